package api_test

import (
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	st "example.com/cubby/internal/servertest"
	"example.com/cubby/server/lifecycle"
)

func networks(prefixes ...string) (list config.Networks) {
	for _, p := range prefixes {
		list = append(list, config.Network{Prefix: netip.MustParsePrefix(p)})
	}
	return list
}

func noBurstGuard(c *config.Config) { c.Signup.PerMinute = 0 }

func TestSignupGivesWhatTheContractNames(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("  Zoë\x07 Bot ")
	for value, pattern := range map[string]string{
		agent.OrgID:    `org_[0-9A-Z]{26}`,
		agent.APIKey:   `rz_live_[0-9A-Za-z]{32}`,
		agent.Inbox.ID: `ibx_[0-9A-Z]{26}`,
		agent.Address:  `zoe-bot-[a-z0-9]{6}@cubby\.test`,
		agent.ClaimURL: srv.URL + `/claim/[0-9A-Za-z]{32}`,
	} {
		if !regexp.MustCompile("^" + pattern + "$").MatchString(value) {
			t.Errorf("%q does not match %s", value, pattern)
		}
	}
	info := agent.Get("/v1/account").As[lifecycle.AccountInfo]()
	if info.AgentName != "Zoë Bot" || info.Status != "sandbox" || info.ExpiresAt.Sub(info.CreatedAt) != 7*clock.Day ||
		agent.Limits.Inboxes != 1 || agent.Limits.ReceivePerMonth != 1000 || agent.Limits.SendScope != "none" {
		t.Errorf("account: %+v", info)
	}
	for _, url := range []string{agent.TermsURL, agent.PrivacyURL} {
		srv.Anonymous().Get(strings.TrimPrefix(url, srv.URL)).OK()
	}
}

func TestAgentNames(t *testing.T) {
	srv := st.Start(t, noBurstGuard, func(c *config.Config) { c.Signup.ReservedNames = []string{"Acme Corp"} })
	for name, start := range map[string]string{
		"": "agent", "日本語": "agent", "Badminton": "badminton", "Pineapple": "pineapple", "Straße_9": "strasse-9",
		"support-bot": "support-bot", strings.Repeat("é", 64): strings.Repeat("e", 24), strings.Repeat("a", 23) + " b": strings.Repeat("a", 23),
	} {
		if got := srv.Signup(name).Address; got[:len(got)-len("-123456@cubby.test")] != start {
			t.Errorf("%q got %s, want %s-…", name, got, start)
		}
	}
	c := srv.Anonymous()
	body := c.Solve("")
	for _, name := range []string{"admin", "Adm1n", "p0st-master", "аdmin", "ＡＤＭＩＮ", "no_reply", "PayPal Support", "g00gle", "rnicrosoft", "admin2", "acme-corp", "ad\u200bmin"} {
		body["agent_name"] = name
		c.Do("POST /v1/signup", body).Refused(400, "name_reserved")
	}
	body["agent_name"] = nil
	c.Do("POST /v1/signup", body).Want(201) // the challenge was still good
}

func TestSignupRefusals(t *testing.T) {
	srv := st.Start(t, noBurstGuard)
	c := srv.Anonymous()
	good := c.Solve("atlas")
	challenge := good["challenge"].(string)
	for _, row := range []struct {
		body       any
		status     int
		code, says string
	}{
		{"", 400, "invalid_json", ""},
		{"[]", 400, "invalid_json", ""},
		{"null", 400, "invalid_json", ""},
		{`{"challenge": `, 400, "invalid_json", ""},
		{`{} {}`, 400, "invalid_json", ""},
		{`{"pad":"` + strings.Repeat("x", 16384-9) + `"}`, 413, "payload_too_large", "16384"},
		{`{"pad":"` + strings.Repeat("x", 16384-10) + `"}`, 400, "invalid_request", "challenge"},
		{st.JSON{"challenge": challenge}, 400, "invalid_request", "nonce"},
		{st.JSON{"challenge": challenge, "nonce": 7}, 400, "invalid_request", "nonce"},
		{st.JSON{"challenge": "x", "nonce": "x", "agent_name": 7}, 400, "invalid_request", "agent_name"},
		{st.JSON{"challenge": "x", "nonce": "x", "agent_name": strings.Repeat("a", 65)}, 400, "invalid_request", "64"},
		{st.JSON{"challenge": "x", "nonce": "x", "agent_name": "admin"}, 400, "name_reserved", ""},
		{st.JSON{"challenge": "", "nonce": "x"}, 400, "pow_invalid", "malformed"},
		{st.JSON{"challenge": challenge, "nonce": "a-b"}, 400, "pow_invalid", "malformed"},
		{st.Start(t).Anonymous().Solve(""), 400, "pow_invalid", "bad_signature"},
	} {
		res := c.Do("POST /v1/signup", row.body)
		p := res.Refused(row.status, row.code)
		if !strings.Contains(p.Message, row.says) || res.Header.Get("Content-Type") != "application/problem+json" {
			t.Errorf("%.60v: %s %q", row.body, res.Header.Get("Content-Type"), p.Message)
		}
		c.Get(strings.TrimPrefix(p.Type, srv.URL)).OK()
		c.Get(strings.TrimPrefix(p.Docs, srv.URL)).OK()
	}
	c.Do("POST /v1/signup", good).Want(201)
}

func TestAChallengeIsGoodOnceAndForTenMinutes(t *testing.T) {
	srv := st.Start(t, noBurstGuard)
	c := srv.Anonymous()
	spent, kept, late, easy := c.Solve("a"), c.Solve("b"), c.Solve("c"), c.Solve("d")
	var created atomic.Int32
	var wg sync.WaitGroup
	for range 10 {
		wg.Go(func() {
			if c.Do("POST /v1/signup", spent).Status == 201 {
				created.Add(1)
			}
		})
	}
	wg.Wait()
	if created.Load() != 1 {
		t.Errorf("one challenge made %d accounts", created.Load())
	}
	srv.Restart()
	c.Do("POST /v1/signup", spent).Refused(400, "pow_reused")
	c.Do("POST /v1/signup", kept).Want(201)

	srv.Config.Signup.Difficulty++
	srv.Restart()
	c.Do("POST /v1/signup", easy).Refused(400, "pow_expired")
	srv.Config.Signup.Difficulty--
	srv.Restart()
	srv.Clock.Advance(10*time.Minute + time.Second)
	c.Do("POST /v1/signup", late).Refused(400, "pow_expired")
}

func TestSignupLimitsAreByNetworkAndSurviveARestart(t *testing.T) {
	srv := st.Start(t, func(c *config.Config) {
		c.Signup.PerMinute, c.Signup.PerDay, c.HTTP.TrustedProxies = 6, 2, networks("127.0.0.0/8", "10.0.0.0/8")
	})
	now := clock.At(srv.Clock.Now())
	srv.Clock.Advance(now.Tomorrow().Sub(now) + time.Hour)
	from := func(hops string) *st.Client { return srv.Anonymous().With("X-Forwarded-For", hops) }
	for i := range 2 {
		c := from(fmt.Sprintf("192.0.2.%d, 2001:db8:0:1::%d, 10.0.0.1", i, i+1))
		c.Do("POST /v1/signup", c.Solve("")).Want(201)
	}
	srv.Restart()

	same, other := from("2001:db8:0:1:ffff::9"), from("2001:db8:0:2::1")
	body := same.Solve("")
	res := same.Do("POST /v1/signup", body)
	if p := res.Refused(429, "signup_limit"); p.RetryAfter > 23*3600 || p.RetryAfter < 23*3600-60 || res.Header.Get("Retry-After") != strconv.Itoa(p.RetryAfter) {
		t.Errorf("retry after %d, header %q", p.RetryAfter, res.Header.Get("Retry-After"))
	}
	other.Do("POST /v1/signup", body).Refused(400, "pow_reused")
	if p := same.Do("POST /v1/signup", "not JSON").Refused(429, "rate_limited"); p.RetryAfter != 60 {
		t.Errorf("retry after %d", p.RetryAfter)
	}
	other.Do("POST /v1/signup", other.Solve("")).Want(201)

	srv.Clock.Advance(clock.Day)
	srv.Housekeep()
	same.Do("POST /v1/signup", same.Solve("")).Want(201)
}

func TestClosedSignup(t *testing.T) {
	closed := st.Start(t, func(c *config.Config) { c.Signup.Enabled = false }).Anonymous()
	closed.Do("POST /v1/signup", "not JSON").Refused(503, "signups_disabled")
	if p := closed.Get("/v1/signup/challenge").Refused(503, "signups_disabled"); p.RetryAfter != 3600 {
		t.Errorf("retry after %d", p.RetryAfter)
	}
	local := st.Start(t, func(c *config.Config) { c.Signup.AllowNetworks = networks("127.0.0.0/8") }).Anonymous()
	local.Get("/v1/signup/challenge").OK()
	local.With("X-Forwarded-For", "127.0.0.1").Get("/v1/signup/challenge").Refused(503, "signups_disabled")
}
