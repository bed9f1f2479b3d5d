package trials

import (
	"errors"
	"path"
	"strings"
	"testing"
	"time"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

// wantDistrusted checks that a webhook waits for a new verify, and says why.
func wantDistrusted(t *testing.T, c *servertest.Client, hook, why string) {
	t.Helper()
	info := c.Get(hook).As[lifecycle.WebhookInfo]()
	if info.State != feed.Pending || info.LastError == nil || !strings.Contains(*info.LastError, why) {
		t.Errorf("%s is %+v, want it pending because %q", hook, info, why)
	}
}

func TestReplacingAKeyStopsItsWebhook(t *testing.T) {
	srv := servertest.Start(t, servertest.LoopbackWebhooks)
	nic := srv.AddPerson("nic")
	nic.AddParley("den")
	agent, bot := nic.Claim(srv.Signup("atlas")), nic.AddBot("sunny", "den")
	agent.Do("PATCH /v1/account", `{"mail_events": true}`).OK()
	receivers := map[string]*servertest.Receiver{
		"/v1/account/webhook":    agent.Hook("/v1/account/webhook"),
		"/v1/bots/sunny/webhook": bot.Hook("/v1/bots/sunny/webhook"),
	}

	nic.Do("POST /v1/account/key", nil).OK()
	nic.Do("PATCH /v1/bots/sunny", servertest.JSON{"public_key": srv.NewBot("sunny").PublicKey()}).OK()
	srv.Deliver(servertest.Letter("ada@example.org", "Later", "Hello."), agent.Address)
	nic.Send("den", "Later", "sunny")

	for hook, receiver := range receivers {
		wantDistrusted(t, nic.Client, hook, "key was replaced")
		nic.Do("POST "+hook+"/verify", nil).OK()
		if first, second := receiver.Next(), receiver.Next(); first.Type != "verify" || !strings.Contains(string(second.Body), "Later") {
			t.Errorf("%s got %s and %s, want the challenge and only then what had waited", hook, first.Body, second.Body)
		}
	}
}

func TestAnHeirInheritsNoActiveWebhook(t *testing.T) {
	srv := servertest.Start(t, servertest.LoopbackWebhooks)
	nic, rita, sam := srv.AddPerson("nic"), srv.AddPerson("rita"), srv.AddPerson("sam")
	nic.Claim(srv.Signup("atlas")).Hook("/v1/account/webhook")
	nic.AddBot("sunny").Hook("/v1/bots/sunny/webhook")
	sam.Claim(srv.Signup("borrowed")).Hook("/v1/account/webhook")
	sam.Do("PATCH /v1/account", `{"readers": ["nic"]}`).OK()

	nic.Do("DELETE /v1/me", `{"transfer_to": "rita"}`).OK()
	wantDistrusted(t, rita.Client, "/v1/account/webhook", "new owner")
	wantDistrusted(t, rita.Client, "/v1/bots/sunny/webhook", "new owner")
	if state := sam.Get("/v1/account/webhook").As[lifecycle.WebhookInfo]().State; state != feed.Active {
		t.Errorf("a reader's leaving made the webhook %s", state)
	}
}

func TestReplacingAKeyEndsTheClaimLinkThatItMade(t *testing.T) {
	srv := servertest.Start(t)
	nic, leaked, careful := srv.AddPerson("nic"), srv.Signup("atlas"), srv.Signup("boreas")
	link := leaked.Do("POST /v1/account/claim-link", nil).As[lifecycle.SignedUp]().ClaimURL
	leaked.Do("POST /v1/account/key", nil).OK()
	careful.Do("POST /v1/account/key", nil).OK()

	nic.Do("POST /v1/claim", servertest.JSON{"token": path.Base(link)}).Refused(404, "not_found")
	nic.Claim(careful) // with the link from its signup
}

func TestAnAdminCannotBecomeOrSucceedAnother(t *testing.T) {
	srv := servertest.Start(t)
	ada, app := srv.AddAdmin("ada").Caller(), srv.App
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for handle, begin := range map[string]func(link string){
		"with-password": func(link string) { must(app.Accounts.SetPassword(path.Base(link), "correct horse battery", "")) },
		"with-token":    func(string) { must(app.Accounts.NewToken(account.Operator, "with-token", "")) },
		"with-mail":     func(string) { must(app.CreateAccount("with-mail", "atlas", "")) },
		"with-invite":   func(string) { must(app.Invite(account.Operator, "with-invite", nil)) },
	} {
		_, _, err := app.Accounts.AddPerson(ada, account.Person{Handle: handle, Email: handle + "@example.com"})
		must(nil, err)
		link, err := app.Accounts.ResetLink(ada, handle) // an invitation can be renewed
		must(nil, err)
		begin(link)

		if _, err := app.Accounts.ResetLink(ada, handle); !errors.Is(err, refusal.Forbidden) {
			t.Errorf("a link for %s: %v, want it forbidden", handle, err)
		}
		if err := app.DeletePerson(ada, handle, "ada"); !errors.Is(err, refusal.Forbidden) {
			t.Errorf("inheriting from %s: %v, want it forbidden", handle, err)
		}
		must(app.Accounts.ResetLink(account.Operator, handle))
		must(nil, app.DeletePerson(account.Operator, handle, "ada"))
	}
}

func TestABotInheritsNothingFromANamesake(t *testing.T) {
	for how, free := range map[string]func(*servertest.Person){
		"dismissed": func(p *servertest.Person) { p.Do("DELETE /v1/bots/sunny", nil).OK() },
		"expired":   func(p *servertest.Person) { p.Server.Clock.Advance(clock.Day / 2) }, // and not yet swept away
	} {
		t.Run(how, func(t *testing.T) {
			srv := servertest.Start(t)
			nic, old := srv.AddPerson("nic"), srv.NewBot("sunny")
			old.Register(nic.Email).OK()
			srv.Clock.Advance(7*clock.Day - clock.Day/100)
			tokens := old.Mint()
			useTool(srv.Bearer(tokens.AccessToken), "whoami", "{}").OK()
			old.With("Idempotency-Key", "1").Do("POST /v1/inbox/ack", `{"message_ids": ["msg_1"]}`).OK()
			free(nic)
			srv.Clock.Advance(time.Second) // the log tells namesakes apart by the millisecond

			nic.AddBot("sunny").With("Idempotency-Key", "1").Do("POST /v1/inbox/ack", `{"message_ids": ["msg_2"]}`).OK()
			old.Get("/v1/me").Refused(401, "unauthorized")
			useTool(srv.Bearer(tokens.AccessToken), "whoami", "{}").Refused(401, "unauthorized")
			srv.Anonymous().Do("POST /v1/mcp/token", servertest.JSON{"grant_type": "refresh_token", "refresh_token": tokens.RefreshToken}).
				Refused(401, "unauthorized")
			if log := nic.Get("/v1/audit?bot=sunny").As[account.AuditPage]().Events; len(log) != 1 {
				t.Errorf("its log has more than its claim: %+v", log)
			}
		})
	}
}

func TestAnUnclaimedBotCannotGrowTheAuditLog(t *testing.T) {
	srv := servertest.Start(t)
	bot := srv.NewBot("sunny")
	bot.Register("nobody@example.com").OK()
	mcp := bot.MCP()
	for range 110 {
		useTool(mcp, "whoami", "{}").OK()
		bot.Do("DELETE /v1/bots/sunny/webhook", nil).OK()
	}
	// As a write, this comes after the entries that are still queued.
	log, err := srv.App.DB.Write(func(tx *store.Tx) (account.AuditPage, error) { return account.ReadAudit(tx, "sunny", "", 1000), nil })
	if err != nil || len(log.Events) != 100 {
		t.Errorf("%d events, %v; want the first 100 calls", len(log.Events), err)
	}
}
