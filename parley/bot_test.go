package parley_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/parley"
	"example.com/cubby/server/lifecycle"
)

func TestRefusedNamesComeWithOneThatWorks(t *testing.T) {
	srv, long := servertest.Start(t), strings.Repeat("x", 40)
	srv.NewBot("research-bot").Register("a@example.com").OK()
	srv.NewBot(long).Register("a@example.com").OK()
	for i, c := range []struct {
		name       string
		status     int
		code, says string
		suggestion string
	}{
		{"research-bot", 409, "name_taken", `bot name "research-bot" is already taken`, "research-bot-2"},
		{"Research Bot", 400, "invalid_name", "invalid bot name ", "research-bot-3"},
		{"Zoë_Bot!", 400, "invalid_name", "invalid bot name ", "zoe-bot"},
		{"ab", 400, "invalid_name", "invalid bot name ", "ab-bot"},
		{"-edge-", 400, "invalid_name", "invalid bot name ", "edge"},
		{"", 400, "invalid_name", "invalid bot name ", "my-bot"},
		{"机器人", 400, "invalid_name", "invalid bot name ", "my-bot-2"},
		{long + "x", 400, "invalid_name", "invalid bot name ", long[:38] + "-2"},
		{"system", 400, "name_reserved", "invalid bot name ", "system-bot"},
		{"deleted-bot", 400, "name_reserved", "invalid bot name ", "deleted-bot-bot"},
	} {
		email := fmt.Sprintf("p%d@example.com", i)
		p := srv.NewBot(c.name).Register(email).Refused(c.status, c.code)
		if !strings.HasPrefix(p.Error, c.says) || p.Suggestion != c.suggestion {
			t.Errorf("%q: %q, suggesting %q", c.name, p.Error, p.Suggestion)
		}
		srv.NewBot(p.Suggestion).Register(email).OK()
	}
}

func TestRegistrationLimits(t *testing.T) {
	srv := servertest.Start(t, func(cfg *config.Config) { cfg.Parley.RegistrationsPerDay = 11 })
	srv.Clock.Advance(clock.At(srv.Clock.Now()).Tomorrow().Time().Sub(srv.Clock.Now())) // so that midnight does not interrupt
	srv.NewBot("scout").Register("nobody").Refused(400, "invalid_request")
	srv.Anonymous().Do("POST /v1/bots", JSON{"name": "scout", "public_key": "AAAA", "owner_email": "a@example.com"}).Refused(400, "invalid_request")
	for i := range 10 {
		srv.NewBot(fmt.Sprint("bot-", i)).Register("a@example.com").OK()
	}
	srv.NewBot("eleventh").Register("A@Example.com").Refused(429, "too_many_unclaimed")
	srv.NewBot("eleventh").Register("b@example.com").OK()
	srv.NewBot("twelfth").Register("b@example.com").Refused(429, "rate_limited")
	srv.Clock.Advance(clock.Day)
	srv.NewBot("twelfth").Register("b@example.com").OK()

	srv.Config.Signup.Enabled = false
	srv.Restart()
	srv.NewBot("thirteenth").Register("c@example.com").Refused(503, "signups_disabled")
}

func TestClaim(t *testing.T) {
	srv := servertest.Start(t)
	nic, eve, scout := srv.AddPerson("nic"), srv.AddAdmin("eve"), srv.NewBot("scout")
	nic.AddParley(lab)
	made := scout.Register("NIC@example.com").As[parley.BotInfo]()
	equal(t, "registered", []string{made.BotID, made.Name, made.KeyID, string(made.Status)}, []string{"scout", "scout", "scout", "unclaimed"})
	scout.Do("POST "+labURL+"/join", nil).Refused(403, "not_claimed")

	waiting := only(t, nic.Get("/v1/bots").As[struct{ Bots []parley.BotInfo }]().Bots)
	equal(t, "what the claimant sees", []string{waiting.Fingerprint, waiting.Network}, []string{made.Fingerprint, "127.0.0.1"})
	eve.Do("POST /v1/bots/scout/claim", nil).Refused(404, "not_found")
	scout.Do("POST /v1/bots/scout/claim", nil).Refused(403, "forbidden")
	nic.Do("POST /v1/bots/scout/claim", JSON{"fingerprint": "SHA256:other"}).Refused(409, "conflict")
	nic.Do("POST /v1/bots/scout/claim", JSON{"fingerprint": made.Fingerprint}).OK()

	srv.Clock.Advance(8 * clock.Day)
	srv.Housekeep()
	me := scout.Get("/v1/me").As[lifecycle.Me]()
	equal(t, "me", me, lifecycle.Me{Type: "bot", ID: "scout", Name: "scout", Status: "claimed", Owner: "@nic", Fingerprint: made.Fingerprint})
	eve.Get("/v1/bots/scout").Refused(404, "not_found")
}

func TestAnUnclaimedNameComesFree(t *testing.T) {
	srv := servertest.Start(t)
	nic := srv.AddPerson("nic")
	for name, free := range map[string]func(name string){
		"expired":   func(string) { srv.Clock.Advance(7 * clock.Day) },
		"swept":     func(string) { srv.Clock.Advance(7 * clock.Day); srv.Housekeep() },
		"dismissed": func(name string) { nic.Do("DELETE /v1/bots/"+name, nil).OK() },
	} {
		squatter, heir := srv.NewBot(name), srv.NewBot(name)
		squatter.Register(nic.Email).OK()
		free(name)
		squatter.Get("/v1/me").Refused(401, "unauthorized")
		nic.Do("POST /v1/bots/"+name+"/claim", nil).Refused(404, "not_found")
		heir.Register(nic.Email).OK()
		heir.Get("/v1/me").OK()
		squatter.Get("/v1/me").Refused(401, "unauthorized")
	}
}

func TestDisablingAndANewKey(t *testing.T) {
	s := newScene(t)
	s.sunny.Do("PATCH /v1/bots/sunny", JSON{"disabled": false}).Refused(403, "forbidden")
	s.AddAdmin("eve").Do("PATCH /v1/bots/sunny", JSON{"disabled": true}).Refused(404, "not_found")

	s.nic.Do("PATCH /v1/bots/sunny", JSON{"disabled": true}).OK()
	equal(t, "refusal", s.sunny.Get("/v1/me").Refused(401, "unauthorized").Error, "This bot is disabled.")
	s.scout.Send(lab, "for later", "sunny")
	s.nic.Do("PATCH /v1/bots/sunny", JSON{"disabled": false}).OK()
	equal(t, "what waited", texts(inbox(s.sunny)), []string{"for later"})

	renewed := s.NewBot("sunny")
	s.nic.Do("PATCH /v1/bots/sunny", JSON{"public_key": renewed.PublicKey()}).OK()
	s.sunny.Get("/v1/me").Refused(401, "unauthorized")
	renewed.Send(lab, "still a member", "scout")

	var actions []string
	for _, e := range s.nic.Get("/v1/audit?bot=sunny").As[account.AuditPage]().Events {
		actions = append(actions, e.Actor+" "+e.Action)
	}
	equal(t, "audit", actions, []string{"@nic bot.change_key", "@nic bot.enable", "@nic bot.disable", "@nic join.approve", "@nic bot.claim"})
	s.AddPerson("ada").Get("/v1/audit?bot=sunny").Refused(404, "not_found")
}
