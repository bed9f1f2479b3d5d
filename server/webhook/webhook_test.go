package webhook_test

import (
	"bytes"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/cubby/internal/clock"
	st "example.com/cubby/internal/servertest"
	"example.com/cubby/parley"
	"example.com/cubby/parley/httpsig"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/server/push"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

func TestPushesAreSignedWithALastingKey(t *testing.T) {
	s := newScene(t)
	published := s.Anonymous().Get("/.well-known/botparley-keys.json").As[struct{ Keys []push.Key }]().Keys[0]
	key, err := httpsig.ParsePublicKey(published.PublicKey)
	if err != nil {
		t.Fatal(err)
	}
	rc := s.sunny.Hook(hookPath)
	s.Restart()
	id := s.tell()

	p := rc.Next()
	sig, err := httpsig.Parse(p.Request)
	if err != nil {
		t.Fatal(err)
	}
	if err := sig.Verify(p.Request, p.Body, key, s.Clock.Now()); err != nil || sig.KeyID != published.KeyID {
		t.Errorf("signed by %s: %v", sig.KeyID, err)
	}
	polled := s.sunny.Feed("").Messages[0] // a 2xx is not an ack
	if p.Type != "message" || p.Recipient != "sunny" || p.Message.ID != id || p.Message.Cursor != polled.Cursor || !bytes.Equal(p.Message.Body, polled.Body) {
		t.Errorf("pushed %s, polled %+v", p.Body, polled)
	}
}

func TestPushesKeepOrderSkipAckedAndSurviveRestarts(t *testing.T) {
	s := newScene(t)
	rc := s.sunny.Hook(hookPath)
	s.wantPushed(rc, s.tell(), s.tell(), s.tell())

	rc.Answer(stuck)
	cut, acked, last := s.tell(), s.tell(), s.tell()
	rc.Next()
	s.sunny.Ack(acked)
	rc.Answer(nil)
	s.Restart()
	s.wantPushed(rc, cut, last)
}

func TestConcurrentSendsArriveOnceAndInOrder(t *testing.T) {
	s := newScene(t)
	rc, stream := s.sunny.Hook(hookPath), s.sunny.Stream("")
	var senders sync.WaitGroup
	for range 8 {
		senders.Go(func() {
			for range 12 {
				s.tell()
			}
		})
	}
	senders.Wait()
	var ids []string
	for _, m := range s.sunny.Feed("").Messages {
		if ids = append(ids, m.ID); stream.Want("message").Message.ID != m.ID {
			t.Fatalf("the stream differs from the inbox at message %d", len(ids))
		}
	}
	if len(ids) != 8*12 {
		t.Errorf("the inbox has %d messages", len(ids))
	}
	stream.Sync()
	s.wantPushed(rc, ids...)
}

func TestSlowReceiverDelaysNoOther(t *testing.T) {
	s := newScene(t)
	slow := s.nic.AddBot("slow", "nic-bots").Hook("/v1/bots/slow/webhook")
	slow.Answer(stuck)
	rc := s.sunny.Hook(hookPath)
	s.nic.Send("nic-bots", "first", "slow")
	slow.Next()
	if id := s.tell(); rc.Next().Message.ID != id || s.stored("slow").Failures != 0 {
		t.Error("the second push waited for the first")
	}
	s.Clock.Advance(10 * time.Second)
	if hook := s.failed("slow", 1); !strings.Contains(hook.LastError, "timeout") {
		t.Errorf("got %q", hook.LastError)
	}
}

func TestRetriesBackOffUntilUnhealthy(t *testing.T) {
	s := newScene(t)
	rc, phone := s.sunny.Hook(hookPath), s.NewReceiver()
	s.nic.Do("PUT /v1/me/notify", st.JSON{"url": phone.URL}).OK()
	s.wantPushed(rc, s.tell())
	rc.Answer(broken)
	before := clock.At(s.Clock.Now())
	first, second := s.tell(), s.tell()
	home, stop := s.App.DB.Watch(parley.PersonTopic("@nic"))
	defer stop()

	for n, wait := 1, 30*time.Second; n < feed.MaxFailures; n, wait = n+1, 2*wait {
		next, after := s.failed("sunny", n).NotBefore, clock.At(s.Clock.Now())
		if next < before.Add(wait*8/10) || next > after.Add(wait*12/10) || rc.Next().Message.ID != first || len(rc.Pushes) > 0 {
			t.Fatalf("after failure %d the next attempt is in %v, want about %v", n, next.Sub(after), wait)
		}
		before = next
		s.skipPause("sunny")
	}
	<-home
	rc.Next()
	if info := s.info(); info.State != feed.Unhealthy || *info.LastError != "the receiver answered HTTP 500" {
		t.Errorf("got %+v", info)
	}
	if list := s.troubles(); len(list) != 1 || list[0].Subject != "sunny" {
		t.Errorf("the owner's troubles are %+v", list)
	}
	s.skipPause("@nic")
	if line := string(phone.Next().Body); line != "The webhook of sunny is unhealthy after 8 failures: "+s.URL+"/bots/sunny" {
		t.Errorf("the owner got %q", line)
	}

	third := s.tell()
	s.wantPushed(rc)
	rc.Answer(nil)
	s.sunny.Do("POST "+hookPath+"/verify", nil).OK()
	rc.Next()
	s.wantPushed(rc, first, second, third)
	if list := s.troubles(); list != nil {
		t.Errorf("the owner's troubles are %+v", list)
	}
}

func (s scene) troubles() []lifecycle.Trouble {
	list, _ := s.App.DB.Read(func(tx *store.Tx) ([]lifecycle.Trouble, error) { return lifecycle.UnhealthyWebhooks(tx, "@nic"), nil })
	return list
}

func TestSuccessForgivesFailures(t *testing.T) {
	s := newScene(t)
	rc := s.sunny.Hook(hookPath)
	rc.Answer(broken)
	id := s.tell()
	s.failed("sunny", 1)
	rc.Answer(nil)
	s.Restart()
	s.skipPause("sunny")
	s.wantPushed(rc, id, id)
	if info := s.info(); info.Failures != 0 || info.LastError != nil {
		t.Errorf("got %+v", info)
	}
}

func TestDisabledBotGetsNoPushes(t *testing.T) {
	s := newScene(t)
	rc := s.sunny.Hook(hookPath)
	rc.Answer(broken)
	id := s.tell()
	s.failed("sunny", 1)
	rc.Next()
	rc.Answer(nil)

	s.nic.Do("PATCH /v1/bots/sunny", st.JSON{"disabled": true}).OK()
	s.skipPause("sunny")
	s.UntilWatched(parley.PersonTopic("@nic"), 1)
	if len(rc.Pushes) > 0 {
		t.Error("pushed to a disabled bot")
	}
	s.nic.Do("PATCH /v1/bots/sunny", st.JSON{"disabled": false}).OK()
	s.wantPushed(rc, id)
}

func TestNotificationsMergeBursts(t *testing.T) {
	s := newScene(t)
	s.nic.LiftLimits("nic-bots")
	phone := s.NewReceiver()
	s.nic.Do("PUT /v1/me/notify", st.JSON{"url": phone.URL}).OK()

	s.sunny.Send("nic-bots", "the launch code", "@nic")
	s.skipPause("@nic")
	p := phone.Next()
	if !strings.HasPrefix(string(p.Body), "sunny wrote to you in nic-bots: "+s.URL+"/parleys/nic-bots/") || bytes.Contains(p.Body, []byte("launch")) ||
		!strings.HasPrefix(p.Request.Header.Get("Content-Type"), "text/plain") {
		t.Errorf("got %q", p.Body)
	}
	s.settled()

	_ = s.App.DB.Update(func(tx *store.Tx) error {
		for _, line := range []string{"a.", "b\r\n\x1bb", "a.", "c", "d", "e", "f", "g", "a."} {
			feed.Notify(tx, "@nic", line, "/"+line[:1])
		}
		return nil
	})
	s.Restart()
	s.skipPause("@nic")
	if got, want := string(phone.Next().Body), "a (3 times); b b; c; d; e; 2 more: "+s.URL+"/"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}

	s.nic.Do("DELETE /v1/me/notify", nil).OK()
	s.sunny.Send("nic-bots", "hello", "@nic")
	s.wantPushed(phone)
	s.nic.Get("/v1/me/notify").Refused(http.StatusNotFound, "not_found")
}

func TestNotificationsArePaced(t *testing.T) {
	s := newScene(t)
	s.nic.LiftLimits("nic-bots")
	s.nic.Do("PUT /v1/me/notify", st.JSON{"url": s.NewReceiver().URL}).OK()
	start := s.Clock.Now()
	for range 20 {
		s.sunny.Send("nic-bots", "hello", "@nic")
		s.skipPause("@nic")
		s.settled()
	}
	if took := s.Clock.Now().Sub(start); took < 10*30*time.Second {
		t.Errorf("20 pushes went out in %v of the server's time", took)
	}
}

func TestNotificationURLRevivesItself(t *testing.T) {
	s := newScene(t)
	phone := s.NewReceiver()
	phone.Answer(broken)
	s.nic.Do("PUT /v1/me/notify", st.JSON{"url": phone.URL}).OK()
	s.sunny.Send("nic-bots", "hello", "@nic")
	for n := range feed.MaxFailures {
		s.skipPause("@nic")
		s.failed("@nic", n+1)
	}
	s.settled()
	if state := s.stored("@nic").State; state != feed.Unhealthy {
		t.Errorf("it is %s", state)
	}
	phone.Answer(nil)
	s.sunny.Send("nic-bots", "hello again", "@nic")
	s.skipPause("@nic")
	s.Until("it works again", func() bool { return s.stored("@nic").State == feed.Active })
}
