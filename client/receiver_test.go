package client_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"example.com/cubby/client"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/parley/httpsig"
)

// hookUp points the bot's webhook at h.
func (s *scene) hookUp(h http.Handler, mode string) {
	endpoint := httptest.NewServer(h)
	s.T.Cleanup(endpoint.Close)
	ok(s.bot.SetWebhook(s.T.Context(), client.BotHook("sunny"), endpoint.URL+"/hook", nil))
	ok(s.bot.VerifyWebhook(s.T.Context(), client.BotHook("sunny"), mode))
}

func TestReceiverAnswersTheChallengeAndTakesPushes(t *testing.T) {
	s := newScene(t, servertest.Throwaway)
	got := make(chan string, 1)
	s.hookUp(s.bot.NewReceiver("sunny").Handler(func(_ context.Context, m client.Message) error {
		got <- m.Text()
		return nil
	}), client.VerifyEcho)
	s.tell("hello")
	want(t, <-got, "hello")
}

func TestReceiverRefusesWhatIsNotGenuine(t *testing.T) {
	s := newScene(t, servertest.Throwaway)
	type captured struct {
		header http.Header
		body   []byte
	}
	pushes := make(chan captured, 2)
	s.hookUp(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		pushes <- captured{r.Header, ok(io.ReadAll(r.Body))}
	}), client.VerifyAny2xx)
	<-pushes // the challenge
	s.tell("hello")
	push := <-pushes
	request := func(body []byte) *http.Request {
		r := httptest.NewRequest(http.MethodPost, "/hook", bytes.NewReader(body))
		r.Header = push.header.Clone()
		return r
	}
	bad := func(rc *client.Receiver, r *http.Request, why string) {
		t.Helper()
		if _, err := rc.Verify(r); !errors.Is(err, client.ErrBadPush) || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v, want a bad push: %s", err, why)
		}
	}

	rc := s.bot.NewReceiver("sunny")
	bad(rc, httptest.NewRequest(http.MethodPost, "/hook", nil), "not signed")
	bad(rc, request(bytes.Replace(push.body, []byte("hello"), []byte("hullo"), 1)), "digest")
	bad(s.bot.NewReceiver("other"), request(push.body), "another recipient")
	for keyID, why := range map[string]string{"stranger": "not one of the server's", ok(httpsig.Parse(request(nil))).KeyID: "signature"} {
		forged := request(push.body)
		httpsig.Sign(forged, push.body, keyID, client.NewIdentity("").Key, time.Now())
		bad(rc, forged, why)
	}

	want(t, ok(rc.Verify(request(push.body))).Message.Text(), "hello")
	for later, why := range map[time.Duration]string{0: "received before", 4 * time.Minute: "received before", 6 * time.Minute: "clock"} {
		rc.SetClock(func() time.Time { return time.Now().Add(later) })
		bad(rc, request(push.body), why)
	}
}
