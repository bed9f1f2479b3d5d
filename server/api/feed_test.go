package api_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/cubby/config"
	st "example.com/cubby/internal/servertest"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store/feed"
)

// feedScene is a bot, and its owner who writes to it.
type feedScene struct {
	*st.Server
	nic   *st.Person
	sunny *st.Bot
}

func newFeedScene(t *testing.T, changes ...func(*config.Config)) feedScene {
	srv := st.Start(t, changes...)
	nic := srv.AddPerson("nic")
	nic.AddParley("nic-bots")
	return feedScene{srv, nic, nic.AddBot("sunny", "nic-bots")}
}

// tell sends the bot n messages, and returns their ids.
func (s feedScene) tell(n int, text string) (ids []string) {
	for range n {
		ids = append(ids, s.nic.Send("nic-bots", text, "sunny").ID)
	}
	return ids
}

// hold starts a long poll, and returns when it is waiting.
func (s feedScene) hold(query string) <-chan *st.Response {
	done, before := make(chan *st.Response, 1), s.App.DB.Watchers(feed.Topic("sunny"))
	go func() { done <- s.sunny.Get("/v1/inbox" + query) }()
	s.UntilWatched(feed.Topic("sunny"), before+1)
	return done
}

func wantFeed(t *testing.T, page lifecycle.InboxPage, more bool, ids ...string) {
	t.Helper()
	var got []string
	for _, m := range page.Messages {
		got = append(got, m.ID)
	}
	if !slices.Equal(got, ids) || page.HasMore != more {
		t.Errorf("the feed has %v, more: %v; want %v, %v", got, page.HasMore, ids, more)
	}
}

func TestFeedPagesUntilAcked(t *testing.T) {
	s := newFeedScene(t)
	ids := s.tell(102, "hello")
	wantFeed(t, s.sunny.Feed("?limit=500"), true, ids[:100]...)

	first := s.sunny.Feed("?after=0&limit=2")
	wantFeed(t, first, true, ids[:2]...)
	if m := first.Messages[1]; m.Cursor != first.NextCursor || m.From != "@nic" || string(m.Body) != `{"text":"hello"}` {
		t.Errorf("got %+v, with next_cursor %d", m, first.NextCursor)
	}
	rest := s.sunny.Feed(fmt.Sprint("?after=", first.NextCursor))
	wantFeed(t, rest, false, ids[2:]...)
	if end := s.sunny.Feed(fmt.Sprint("?after=", rest.NextCursor)); len(end.Messages) != 0 || end.NextCursor != rest.NextCursor {
		t.Errorf("past the end: %+v", end)
	}

	if n := s.nic.AddBot("other").Ack(ids...); n != 0 {
		t.Errorf("another bot acknowledged %d", n)
	}
	if n := s.sunny.Ack(append([]string{"msg_unknown", "", ids[1]}, ids[1:]...)...); n != 101 {
		t.Errorf("acknowledged %d, want 101", n)
	}
	s.Restart()
	wantFeed(t, s.sunny.Feed(""), false, ids[0])
}

func TestFeedPageIsBoundedInBytes(t *testing.T) {
	s := newFeedScene(t)
	ids := s.tell(20, strings.Repeat("x", 60_000))
	wantFeed(t, s.sunny.Feed(""), true, ids[:18]...)
}

func TestFeedRefusals(t *testing.T) {
	s := newFeedScene(t)
	for _, query := range []string{"after=-1", "after=undefined", "limit=-1", "wait=-1", "wait=soon"} {
		name, _, _ := strings.Cut(query, "=")
		if p := s.sunny.Get("/v1/inbox?"+query).Refused(http.StatusBadRequest, "invalid_request"); !strings.Contains(p.Message, name) {
			t.Errorf("%s: %s", query, p.Message)
		}
	}
	for _, body := range []string{``, `{"ids":["a"]}`, `{"message_ids":"a"}`, `{"message_ids":[1]}`} {
		s.sunny.Do("POST /v1/inbox/ack", body).Refused(http.StatusBadRequest, "invalid_request")
	}
	s.sunny.Do("POST /v1/inbox/ack", `{"message_ids":[]}`).OK()
	s.nic.Get("/v1/inbox").Refused(http.StatusForbidden, "forbidden")
	s.Anonymous().Get("/v1/inbox").Refused(http.StatusUnauthorized, "unauthorized")
}

func TestFeedWait(t *testing.T) {
	s := newFeedScene(t, func(c *config.Config) { c.Mail.WaitsPerAccount = 1 })
	waiting := s.hold("?wait=600")
	s.sunny.Get("/v1/inbox?wait=1").Refused(http.StatusTooManyRequests, "too_many_waits")
	s.Clock.Advance(time.Minute)
	wantFeed(t, (<-waiting).As[lifecycle.InboxPage](), false)

	waiting = s.hold("?wait=60")
	ids := s.tell(1, "wake up")
	wantFeed(t, (<-waiting).As[lifecycle.InboxPage](), false, ids...)
	s.sunny.Ack(ids...)

	waiting = s.hold("?wait=60")
	s.nic.Do("PATCH /v1/bots/sunny", st.JSON{"disabled": true}).OK()
	(<-waiting).Refused(http.StatusUnauthorized, "unauthorized")
}

func TestFeedOfAnAccount(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	agent.Do("PATCH /v1/account", st.JSON{"mail_events": true}).OK()
	stream := agent.Stream("")
	srv.Deliver(st.Letter("ada@example.org", "Lunch", "At noon."), agent.Address)

	event := stream.Want("message").Message
	if event.SenderType != "email" || event.Cursor == 0 || !strings.Contains(string(event.Body), `"subject":"Lunch"`) {
		t.Errorf("got %+v", event)
	}
	wantFeed(t, agent.Feed(""), false, event.ID)
	agent.Do("DELETE /v1/messages/"+event.ID, nil).OK()
	wantFeed(t, agent.Feed(""), false)

	agent.Do("POST /v1/account/key", nil).OK()
	if f := stream.Want("error"); f.Code != "unauthorized" {
		t.Errorf("after the key was replaced: %+v", f)
	}
}
