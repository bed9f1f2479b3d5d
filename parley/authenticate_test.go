package parley_test

import (
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/cubby/internal/servertest"
	"example.com/cubby/parley/httpsig"
)

// recorded returns a client that signs its first request as b, and sends the same headers ever after.
func recorded(b *servertest.Bot) *servertest.Client {
	c := b.Server.Anonymous()
	var once sync.Once
	var headers http.Header
	c.Prepare = func(r *http.Request, body []byte) {
		once.Do(func() {
			b.Prepare(r, body)
			headers = r.Header.Clone()
		})
		maps.Copy(r.Header, headers)
	}
	return c
}

func wantReplayRefused(t *testing.T, res *servertest.Response) {
	t.Helper()
	if p := res.Refused(401, "unauthorized"); !strings.HasPrefix(p.Error, "nonce check failed") {
		t.Errorf("refused with %q", p.Error)
	}
}

func TestABadSignatureNamesItsStep(t *testing.T) {
	s := newScene(t)
	for says, sign := range map[string]func(*http.Request, []byte){
		"digest check failed": func(r *http.Request, _ []byte) { s.scout.Prepare(r, []byte("other")) },
		"the server's time is": func(r *http.Request, body []byte) {
			httpsig.Sign(r, body, "scout", s.scout.Key, s.Clock.Now().Add(-6*time.Minute))
		},
		"\n\"@path\": /v1/me\n": func(r *http.Request, body []byte) { httpsig.Sign(r, body, "scout", s.sunny.Key, s.Clock.Now()) },
		"keyid check failed":    s.NewBot("stranger").Prepare,
		"headers check failed":  func(r *http.Request, _ []byte) { r.Header.Set("Signature", "sig1=:AAAA:") },
	} {
		c := s.Anonymous()
		c.Prepare = sign
		if p := c.Get("/v1/me").Refused(401, "unauthorized"); !strings.Contains(p.Error, says) {
			t.Errorf("%q lacks %q", p.Error, says)
		}
	}
}

func TestAQueryIsNotSignedAndIsIgnoredWhereNoneIsTaken(t *testing.T) {
	s := newScene(t)
	for _, path := range []string{"/v1/me", "/v1/inbox", "/v1/parleys", labURL, labURL + "/settings", labURL + "/bots/scout/reply-mode"} {
		s.scout.Get(path + "?nocache=1").OK()
	}
}

func TestOfIdenticalRequestsOnePasses(t *testing.T) {
	s := newScene(t)
	replay := recorded(s.scout)
	equal(t, "statuses", atOnce(20, func(int) int { return replay.Say(lab, "once", "sunny").Status }), map[int]int{200: 1, 401: 19})
	equal(t, "delivered", texts(inbox(s.sunny)), []string{"once"})
}

func TestAReplayIsRefusedAfterARestart(t *testing.T) {
	s := newScene(t)
	sent, refused, read := recorded(s.scout), recorded(s.scout), recorded(s.scout)
	sent.Say(lab, "once", "sunny").OK()
	refused.Say(lab, "early", "late").Refused(403, "invalid_recipient")
	read.Get("/v1/me").OK()

	// A copy of the file as it is now, with no clean stop, is what a crash would leave.
	data, err := os.ReadFile(s.Config.Data)
	if err != nil {
		t.Fatal(err)
	}
	s.Config.Data = filepath.Join(t.TempDir(), "crashed.db")
	if err := os.WriteFile(s.Config.Data, data, 0o600); err != nil {
		t.Fatal(err)
	}
	s.Clock.Advance(4 * time.Minute)
	s.Restart()
	s.Housekeep()
	s.nic.AddBot("late", lab)
	wantReplayRefused(t, sent.Say(lab, "once", "sunny"))
	wantReplayRefused(t, refused.Say(lab, "early", "late"))
	wantReplayRefused(t, read.Get("/v1/me"))
}

func TestANonceFromAFastClockStaysSpentLonger(t *testing.T) {
	s := newScene(t)
	s.scout.Prepare = func(r *http.Request, body []byte) {
		httpsig.Sign(r, body, "scout", s.scout.Key, s.Clock.Now().Add(290*time.Second))
	}
	replay := recorded(s.scout)
	replay.Get("/v1/me").OK()
	s.Clock.Advance(9 * time.Minute)
	s.Housekeep()
	wantReplayRefused(t, replay.Get("/v1/me"))
	s.Restart()
	wantReplayRefused(t, replay.Get("/v1/me"))
}
