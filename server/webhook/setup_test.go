package webhook_test

import (
	"bytes"
	"net/http"
	"strings"
	"testing"

	"example.com/cubby/config"
	st "example.com/cubby/internal/servertest"
	"example.com/cubby/store/feed"
)

func TestNothingIsPushedUntilVerified(t *testing.T) {
	s := newScene(t)
	rc := s.NewReceiver()
	s.sunny.Do("PUT "+hookPath, st.JSON{"url": " " + rc.URL + "\n"}).OK()
	id := s.tell()
	s.wantPushed(rc)

	rc.Answer(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	s.sunny.Do("POST "+hookPath+"/verify", "{}").Refused(http.StatusBadRequest, "webhook_not_verified")
	if p := rc.Next(); p.Type != "verify" || !strings.HasPrefix(p.Challenge, "chal_") {
		t.Errorf("got %s", p.Body)
	}
	if info := s.info(); info.State != feed.Pending || info.URL != rc.URL || !strings.Contains(*info.LastError, "echo") {
		t.Errorf("got %+v", info)
	}

	s.sunny.Do("POST "+hookPath+"/verify", st.JSON{"mode": "any"}).Refused(http.StatusBadRequest, "invalid_request")
	s.nic.Do("POST "+hookPath+"/verify", st.JSON{"mode": "any_2xx"}).OK()
	rc.Next()
	s.wantPushed(rc, id)
	if info := s.info(); info.State != feed.Active || info.LastError != nil {
		t.Errorf("got %+v", info)
	}
}

func TestVerifyDoesNotVouchForAnotherURL(t *testing.T) {
	s := newScene(t)
	rc := s.NewReceiver()
	s.sunny.Do("PUT "+hookPath, st.JSON{"url": rc.URL}).OK()
	rc.Answer(func(http.ResponseWriter, *http.Request) {
		s.sunny.Do("PUT "+hookPath, st.JSON{"url": rc.URL + "/other"}).OK()
	})
	s.sunny.Do("POST "+hookPath+"/verify", st.JSON{"mode": "any_2xx"}).Refused(http.StatusConflict, "conflict")
	if info := s.info(); info.State != feed.Pending {
		t.Errorf("got %+v", info)
	}
}

func TestAuthHeader(t *testing.T) {
	s := newScene(t)
	rc, elsewhere := s.NewReceiver(), s.NewReceiver()
	const secret = "Bearer 0123456789abcd"
	auth := st.JSON{"header": "Authorization", "value": secret}
	for _, step := range []struct {
		name  string
		body  st.JSON
		to    *st.Receiver
		state feed.State
		sent  string
	}{
		{"set", st.JSON{"url": rc.URL, "auth": auth}, rc, feed.Pending, secret},
		{"left out", st.JSON{"url": rc.URL}, rc, feed.Active, secret},
		{"another path", st.JSON{"url": rc.URL + "/2"}, rc, feed.Pending, secret},
		{"null", st.JSON{"url": rc.URL + "/2", "auth": nil}, rc, feed.Active, ""},
		{"set again", st.JSON{"url": rc.URL + "/2", "auth": auth}, rc, feed.Active, secret},
		{"another origin", st.JSON{"url": elsewhere.URL}, elsewhere, feed.Pending, ""},
	} {
		res := s.sunny.Do("PUT "+hookPath, step.body).OK()
		hinted := bytes.Contains(res.Body, []byte(`{"header":"Authorization","value_hint":"Bearer ••••abcd"}`))
		if bytes.Contains(res.Body, []byte("0123456789")) || hinted != (step.sent != "") || s.info().State != step.state {
			t.Errorf("%s: got %s", step.name, res.Body)
		}
		s.sunny.Do("POST "+hookPath+"/verify", nil).OK()
		if got := step.to.Next().Request.Header.Get("Authorization"); got != step.sent {
			t.Errorf("%s: sent %q", step.name, got)
		}
	}
	for _, bad := range []any{"Bearer x", st.JSON{"header": "Content-Type", "value": "x"}, st.JSON{"header": "X-Key"}} {
		s.sunny.Do("PUT "+hookPath, st.JSON{"url": rc.URL, "auth": bad}).Refused(http.StatusBadRequest, "invalid_request")
	}
}

func TestWhoMayHaveAWebhook(t *testing.T) {
	s := newScene(t)
	body := st.JSON{"url": s.sunny.Hook(hookPath).URL}
	for _, stranger := range []*st.Client{s.nic.AddBot("other").Client, s.AddAdmin("eve").Client} {
		stranger.Do("PUT "+hookPath, body).Refused(http.StatusNotFound, "not_found")
		for _, request := range []string{"GET " + hookPath, "DELETE " + hookPath, "POST " + hookPath + "/verify"} {
			stranger.Do(request, nil).Refused(http.StatusNotFound, "not_found")
		}
	}
	stray := s.NewBot("stray")
	stray.Register(s.nic.Email).OK()
	stray.Do("PUT /v1/bots/stray/webhook", body).Refused(http.StatusForbidden, "forbidden")
	s.Signup("atlas").Do("PUT /v1/account/webhook", body).Refused(http.StatusForbidden, "forbidden")
	s.sunny.Do("PUT /v1/me/notify", body).Refused(http.StatusForbidden, "forbidden")

	s.sunny.Do("DELETE "+hookPath, nil).OK()
	s.sunny.Get(hookPath).Refused(http.StatusNotFound, "not_found")
	s.sunny.Do("POST "+hookPath+"/verify", nil).Refused(http.StatusNotFound, "not_found")
}

func TestGuardJudgesEveryPush(t *testing.T) {
	s := newScene(t)
	rc := s.sunny.Hook(hookPath)
	s.Config.Webhook = config.Default().Webhook
	s.Restart()

	s.tell()
	if hook := s.failed("sunny", 1); !strings.Contains(hook.LastError, "webhook.allow_networks") || len(rc.Pushes) > 0 {
		t.Errorf("got %q and %d pushes", hook.LastError, len(rc.Pushes))
	}
	s.sunny.Do("PUT "+hookPath, st.JSON{"url": rc.URL}).Refused(http.StatusBadRequest, "invalid_request")
}

func TestAccountWebhook(t *testing.T) {
	s := newScene(t)
	agent := s.nic.Claim(s.Signup("atlas"))
	agent.Do("PATCH /v1/account", st.JSON{"mail_events": true}).OK()
	rc := agent.Hook("/v1/account/webhook")
	s.Deliver(st.Letter("ada@example.org", "Lunch", "At noon."), agent.Address)
	if p := rc.Next(); p.Recipient != agent.OrgID || p.Message.SenderType != "email" {
		t.Errorf("got %s", p.Body)
	}
	s.nic.Get("/v1/account/webhook?account=" + agent.OrgID).OK()

	s.sunny.Hook(hookPath)
	agent.Do("DELETE /v1/account", nil).OK()
	s.sunny.Do("DELETE /v1/me", nil).OK()
	for _, subject := range []string{agent.OrgID, "sunny"} {
		if hook := s.stored(subject); hook.State != "" {
			t.Errorf("%s is deleted, and has %+v", subject, hook)
		}
	}
}
