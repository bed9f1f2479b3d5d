package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/cubby/config"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/parley"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store/feed"
)

func TestSignInReturnsOnlyToThisSite(t *testing.T) {
	srv := servertest.Start(t)
	ada := signedIn(srv.AddPerson("ada"))
	stranger(srv).get("/mail?q=a+b").leadsTo("/signin?next=%2Fmail%3Fq%3Da%2Bb")
	for next, want := range map[string]string{
		"/oauth/authorize?redirect_uri=http%3A%2F%2Flocalhost%2Fcb&state=a+b": "/oauth/authorize?redirect_uri=http%3A%2F%2Flocalhost%2Fcb&state=a+b",
		"https://elsewhere.example": "/", "//elsewhere.example": "/", `/\elsewhere.example`: "/", "/\t/elsewhere.example": "/", "": "/",
	} {
		ada.get("/signin?next=" + url.QueryEscape(next)).leadsTo(want)
	}
	stranger(srv).post("/signin?next=%2Fbots", "email", " ADA@example.com", "password", password).leadsTo("/bots")
	stranger(srv).post("/signin", "email", "ada", "password", "a wrong guess").status(http.StatusUnauthorized).shows(`value="ada"`).lacks("a wrong guess")
}

func TestOnlySigningInForOAuthMayEndElsewhere(t *testing.T) {
	v := stranger(servertest.Start(t))
	for next, confined := range map[string]bool{"": true, "/mail": true, "/oauth/authorize": false} {
		if policy := v.get("/signin?next=" + next).Header.Get("Content-Security-Policy"); strings.Contains(policy, "form-action 'self'") != confined {
			t.Errorf("on the way to %q the policy is %s", next, policy)
		}
	}
}

func TestLinksAreNotSpentByLooking(t *testing.T) {
	srv := servertest.Start(t)
	ada := srv.AddPerson("ada")
	stranger(srv).get(ada.Link).status(http.StatusOK)
	stranger(srv).post(ada.Link, "password", "short").status(http.StatusBadRequest).shows("A password has 8")
	v := signedIn(ada)

	ada.AddParley("crew")
	_, invite, _ := strings.Cut(v.post("/parleys/crew", "do", "invite", "parley", "crew").secret(), "--invite ")
	stranger(srv).get(invite).status(http.StatusOK).shows("cubby setup my-agent --invite " + invite)
	bot := srv.NewBot("sunny")
	srv.Anonymous().Do("POST /v1/setup", servertest.JSON{"invite": invite, "name": bot.Name, "public_key": bot.PublicKey()})
	bot.Send("crew", "Here I am", "@ada")
	stranger(srv).get(invite).status(http.StatusNotFound).lacks("cubby setup")
}

func TestThrowawayLoginLink(t *testing.T) {
	srv := servertest.Start(t, servertest.Throwaway)
	v := stranger(srv)
	v.get(srv.Ready.LoginURL).leadsTo("/")
	for n := range 101 {
		srv.Deliver(servertest.Letter("app@example.org", "Welcome", "Hello."), fmt.Sprintf("user%d@any.example", n))
	}
	inboxes := v.get("/").shows("Welcome").find(`href="(/accounts/org_\w+)"`) + "/inboxes"
	pages := v.everyPage(inboxes)
	if n := strings.Count(pages, "@any.example</a>"); n != 101 {
		t.Errorf("the pages list %d inboxes", n)
	}
	links := regexp.MustCompile(`/accounts/\w+\?inbox=\w+`).FindAllString(pages, -1)
	v.get(links[len(links)-1]).shows("selected>user100@any.example") // though the search form lists only so many
}

func TestProfileForms(t *testing.T) {
	srv := servertest.Start(t, servertest.LoopbackWebhooks)
	ada := srv.AddPerson("ada")
	v, other := signedIn(ada), stranger(srv)
	other.post("/signin", "email", "ada", "password", password).leadsTo("/")

	v.submit("/profile", "profile.save", "name", "Ada L", "show_email", "on").shows(`value="Ada L"`, `name="show_email" checked`)
	v.post("/profile", "do", "profile.password", "current", "wrong", "password", "a new password").status(http.StatusForbidden).shows("not your current password")
	v.submit("/profile", "profile.password", "current", password, "password", "a new password")
	other.get("/").leadsTo("/signin")

	v.post("/profile", "do", "webhook.set", "url", "ftp://example.org/x").status(http.StatusBadRequest).shows("The URL is refused", `value="ftp://example.org/x"`)
	v.submit("/profile", "webhook.set", "url", srv.NewReceiver().URL, "auth_value", "Bearer tk_a-long-secret").shows("Active").lacks("a-long-secret")
	v.confirm("/profile", "webhook.delete").lacks("Active")

	token := srv.Bearer(v.post("/profile", "do", "token.create", "label", "Scripts").secret())
	token.Get("/v1/me").OK()
	v.confirm("/profile", "token.revoke", "item", v.get("/profile").lacks(token.Token).find(`(?s)Scripts.*?name="item" value="([^"]+)"`))
	token.Get("/v1/me").Want(http.StatusUnauthorized)

	ada.AddBot("sunny")
	grace := srv.AddPerson("grace")
	v.post("/profile", "do", "profile.delete", "confirmed", "yes").status(http.StatusConflict).shows("still owns")
	v.confirm("/profile", "profile.delete", "transfer_to", "@grace").shows("Sign in")
	grace.Get("/v1/bots/sunny").OK()
}

func TestAccountForms(t *testing.T) {
	srv := servertest.Start(t, servertest.StartRelay(t, servertest.RelayOptions{}).Use)
	ada := srv.AddPerson("ada")
	agent, v, reader := ada.Claim(srv.Signup("atlas")), signedIn(ada), signedIn(srv.AddPerson("grace"))
	home := "/accounts/" + agent.OrgID
	inboxes, settings := home+"/inboxes", home+"/settings"

	v.submit(inboxes, "inbox.create", "name", "second").shows("second-")
	v.submit(inboxes, "inbox.save", "item", agent.Inbox.ID, "block", "spam.example,\r\n*@ads.example\r\n").shows("never from spam.example, *@ads.example")
	v.post(settings, "do", "account.readers", "readers", "@grace, @nobody").status(http.StatusBadRequest).shows("no person", `value="@grace, @nobody"`)
	v.submit(settings, "account.readers", "readers", "@grace")
	v.submit(settings, "account.scope", "scope", "any")
	v.submit(settings, "account.events", "mail_events", "on")
	if a := agent.Get("/v1/account").As[lifecycle.AccountInfo](); a.Limits.SendScope != "any" || !a.MailEvents || len(a.Readers) != 1 {
		t.Errorf("the account is %+v", a)
	}

	for _, subject := range []string{"First", "Second"} {
		srv.Deliver(servertest.Letter("eve@example.org", subject, "Hello."), agent.Address)
	}
	newest := "/mail/" + agent.Mails("")[0].ID
	reader.get(newest).shows("Second").lacks("mail.delete")
	reader.get(settings).shows("Only the account’s owner").lacks("account.key")
	reader.post(newest, "do", "mail.delete", "confirmed", "yes").status(http.StatusForbidden)
	v.confirm(newest, "mail.delete").shows("First").lacks("Second")
	v.confirm(inboxes, "inbox.empty", "item", agent.Inbox.ID)
	v.get(home).shows("No mail yet")
	v.confirm(inboxes, "inbox.delete", "item", agent.Inbox.ID).lacks(agent.Address)

	key := v.post(settings, "do", "account.key", "confirmed", "yes").secret()
	agent.Get("/v1/account").Want(http.StatusUnauthorized)
	srv.Bearer(key).Get("/v1/account").OK()
	v.confirm(settings, "account.delete").lacks("atlas")
}

func TestParleyForms(t *testing.T) {
	srv := servertest.Start(t)
	ada := srv.AddPerson("ada")
	v, grace := signedIn(ada), signedIn(srv.AddPerson("grace"))
	v.post("/parleys", "name", "My Crew!").status(http.StatusBadRequest).shows(`value="My Crew!"`)
	v.submit("/parleys", "parley.create", "name", "crew")
	sunny, moony := ada.AddBot("sunny", "crew"), ada.AddBot("moony", "crew")
	members, settings := "/parleys/crew/members", "/parleys/crew/settings"

	v.submit(members, "member.add", "handle", "grace").shows("@grace")
	v.post("/parleys/crew", "do", "send", "text", "Unsent").status(http.StatusBadRequest).shows("Choose whom", ">Unsent</textarea>")
	grace.submit("/parleys/crew", "send", "to", "sunny", "to", "@ada", "text", "One\r\ntwo").shows("One\ntwo")
	v.get("/").shows(`aria-label="Unread"`)
	v.get(v.get("/").find(`href="(/parleys/crew/c/\w+)"`))
	v.get("/").lacks(`aria-label="Unread"`)

	v.post(members, "do", "member.save", "item", "sunny", "permissions", "send", "block", "grace").status(http.StatusBadRequest).shows("write a person as", `<details class="more" open>`, `value="grace"`)
	v.submit(members, "member.save", "item", "@grace", "permissions", "send", "block", "sunny", "role", "member").shows("cannot receive · blocks sunny")
	grace.get("/parleys/crew").status(http.StatusOK).lacks("One")
	grace.confirm(settings, "parley.leave", "item", "@grace").shows("in no parley")

	v.post(settings, "do", "parley.save", "loop_limit", "few", "loop_window_min", "5", "bot_rate_per_min", "60").status(http.StatusBadRequest).shows("not a whole number", `value="5"`)
	v.submit(settings, "parley.save", "loop_limit", "1", "loop_window_min", "5", "bot_rate_per_min", "60")
	key := sunny.Send("crew", "Ping", "moony").ConvKey
	moony.Say("crew", "Pong", "sunny").Want(http.StatusTooManyRequests)
	v.get("/parleys/crew/c/"+key).shows("loop limit has stopped", "watching as an owner")
	v.get("/").shows("The loop limit stopped")
	v.submit("/", "loop.resume", "parley", "crew", "item", key).shows("Nothing needs you")
	moony.Send("crew", "Pong", "sunny")

	v.confirm(members, "member.remove", "item", "moony").lacks("member-moony")
	moony.Do("POST /v1/parleys/crew/join", nil).OK()
	v.submit(members, "join.reject", "parley", "crew", "item", "moony").lacks("moony")
	v.confirm(settings, "parley.delete").shows("in no parley")
}

func TestARefusalOutlastsItsForm(t *testing.T) {
	srv := servertest.Start(t)
	ada := srv.AddPerson("ada")
	ada.AddParley("crew")
	chat := "/parleys/crew/c/" + ada.AddBot("sunny", "crew").Send("crew", "Hello", "@ada").ConvKey
	ada.Do("DELETE /v1/parleys/crew/members/sunny", nil).OK()
	v := signedIn(ada)
	for _, page := range []string{"/parleys/crew", chat} {
		v.post(page, "do", "send", "to", "sunny", "text", "Too late").shows(`role="alert"`, ">Too late</textarea>")
	}

	agent, reader := ada.Claim(srv.Signup("atlas")), signedIn(srv.AddPerson("grace"))
	v.submit("/accounts/"+agent.OrgID+"/settings", "account.readers", "readers", "@grace")
	reader.post("/accounts/"+agent.OrgID+"/inboxes", "do", "inbox.save", "item", agent.Inbox.ID).status(http.StatusForbidden).shows(`role="alert"`)
}

func TestRefusalsAreWordedForPeople(t *testing.T) {
	srv := servertest.Start(t, func(cfg *config.Config) { cfg.Claimed.Inboxes = 1 })
	ada := srv.AddPerson("ada")
	ada.AddParley("crew")
	ada.AddBot("sunny", "crew")
	v, inboxes := signedIn(ada), "/accounts/"+ada.Claim(srv.Signup("atlas")).OrgID+"/inboxes"
	for want, form := range map[string][]string{
		`^Parley name "crew" is already taken\. Try "crew-\w+"\.$`: {"/parleys", "name", "crew"},
		`^Invalid parley name "My Crew": .* Try "my-crew"\.$`:      {"/parleys", "name", "My Crew"},
		`^The name "admin" is reserved: [^.]+\.( Try "[^"]+"\.)?$`: {inboxes, "do", "inbox.create", "name", "admin"},
		`^The account has as many inboxes as it may \(1\)\.$`:      {inboxes, "do", "inbox.create"},
		`^The loop limit field must be 0 to \d+\.$`:                {"/parleys/crew/settings", "do", "parley.save", "loop_limit", "-1", "loop_window_min", "5", "bot_rate_per_min", "1"},
		`^sunny has already been approved\.$`:                      {"/", "do", "join.reject", "parley", "crew", "item", "sunny"},
		`^No URL has been set\.$`:                                  {"/bots/sunny", "do", "webhook.verify"},
		`^There is no person "@nobody"\. Check the handle`:         {"/parleys/crew/members", "do", "member.add", "handle", "nobody"},
	} {
		if got := v.post(form[0], form[1:]...).find(`class="problem".*?<span>(.*?)</span>`); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%v is told %q", form, got)
		}
	}
}

func TestAHeldMessageIsShownWhole(t *testing.T) {
	srv := servertest.Start(t)
	ada := srv.AddPerson("ada")
	ada.AddParley("crew")
	bot, v := ada.AddBot("sunny", "crew"), signedIn(ada)
	ada.SetReplyMode("crew", "sunny", "approve")
	for body, want := range map[string]string{
		`{"text":"fine","run":"the other field"}`:                             "the other field",
		`{"text":"the first of two","text":"fine"}`:                           "the first of two",
		`[12345678901234567890]`:                                              "12345678901234567890",
		string(parley.Text(strings.Repeat("long ", 10_000) + "the very end")): "the very end",
	} {
		bot.Do("POST /v1/parleys/crew/messages", `{"to":["@ada"],"body":`+body+`}`).OK()
		v.get("/").shows(want)
	}
}

func TestBotForms(t *testing.T) {
	srv := servertest.Start(t)
	ada := srv.AddPerson("ada")
	v, agent, bot := signedIn(ada), ada.Claim(srv.Signup("atlas")), ada.AddBot("sunny")
	const page = "/bots/sunny"

	fingerprint := srv.NewBot("squatter").Register(ada.Email).As[parley.BotInfo]().Fingerprint
	v.post("/bots", "do", "bot.claim", "item", "squatter", "fingerprint", "SHA256:another").status(http.StatusConflict)
	v.confirm("/bots", "bot.dismiss", "item", "squatter", "fingerprint", fingerprint).lacks("squatter")
	claimed := ada.Get("/v1/bots/sunny").As[parley.BotInfo]() // as from a page left open since before
	v.post("/bots", "do", "bot.dismiss", "item", "sunny", "fingerprint", claimed.Fingerprint, "confirmed", "yes").status(http.StatusNotFound).shows("no longer waits")

	v.post(page, "do", "bot.link", "account", "org_gone", "mail_events", "on").status(http.StatusNotFound).shows(`name="mail_events" checked`)
	v.submit(page, "bot.link", "account", agent.OrgID)
	bot.Get("/v1/inboxes").OK()
	v.submit(page, "bot.link", "account", "")
	bot.Get("/v1/inboxes").Want(http.StatusForbidden)

	made := v.post(page, "do", "bot.token", "label", "Laptop")
	made.shows(`"Authorization": "Bearer `+made.secret()+`"`, srv.URL+"/mcp")
	v.confirm(page, "bot.revoke", "item", made.find(`(?s)Laptop.*?name="item" value="([^"]+)"`)).shows("token.revoke").lacks("Laptop")

	v.confirm(page, "bot.disable").shows("Enable")
	bot.Get("/v1/me").Want(http.StatusUnauthorized)
	v.submit(page, "bot.enable")
	renewed := srv.NewBot("sunny")
	v.confirm(page, "bot.key", "public_key", renewed.PublicKey())
	renewed.Get("/v1/me").OK()
	v.confirm(page, "bot.delete").shows("No bots yet")
}

func TestAnUnhealthyWebhookNeedsItsOwner(t *testing.T) {
	srv := servertest.Start(t, servertest.LoopbackWebhooks)
	ada := srv.AddPerson("ada")
	agent, v, receiver := ada.Claim(srv.Signup("atlas")), signedIn(ada), srv.NewReceiver()
	settings := "/accounts/" + agent.OrgID + "/settings"
	v.submit(settings, "account.events", "mail_events", "on")
	v.submit(settings, "webhook.set", "url", receiver.URL).shows(">Pending<", "Verify")
	receiver.Answer(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	v.post(settings, "do", "webhook.verify", "mode", "any_2xx").status(http.StatusBadRequest).shows(`value="any_2xx" checked`)
	receiver.Answer(nil)
	v.submit(settings, "webhook.verify").shows(">Active<")

	receiver.Answer(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	srv.Deliver(servertest.Letter("eve@example.org", "News", "Hello."), agent.Address)
	srv.Until("the webhook is unhealthy", func() bool {
		srv.Clock.Advance(time.Minute)
		return agent.Get("/v1/account/webhook").As[lifecycle.WebhookInfo]().State == feed.Unhealthy
	})
	v.get("/").shows("is unhealthy", "Last error", settings+"#webhook")
	v.post("/", "do", "webhook.retry", "item", agent.OrgID).status(http.StatusBadRequest).shows("was not verified")
	receiver.Answer(nil)
	v.submit("/", "webhook.retry", "item", agent.OrgID).shows("Nothing needs you")
}

func TestAdminForms(t *testing.T) {
	srv := servertest.Start(t)
	v, agent := signedIn(srv.AddAdmin("ada")), srv.Signup("atlas")
	limits := func() config.Plan { return agent.Get("/v1/account").As[lifecycle.AccountInfo]().Limits.Plan }

	srv.Deliver(servertest.Letter("eve@example.org", "Private", "Hello."), agent.Address)
	v.submit("/admin", "signups.pause").shows("Paused", "1 in 30 days")
	srv.Anonymous().Get("/v1/signup/challenge").Want(http.StatusServiceUnavailable)
	v.submit("/admin", "signups.resume")
	srv.Anonymous().Get("/v1/signup/challenge").OK()

	const accounts, people = "/admin/accounts", "/admin/people"
	v.submit(accounts, "limits.save", "item", agent.OrgID, "inboxes", "7", "inboxes_per_day", "8", "receive_per_month", "0", "storage_mb", "9").lacks("Private")
	if got := limits(); got != (config.Plan{Inboxes: 7, InboxesPerDay: 8, StorageMB: 9}) {
		t.Errorf("the limits are %+v", got)
	}
	v.get(agent.ClaimURL).shows("<td>7</td>", "<td>No limit</td>") // claiming keeps what an admin has set
	v.submit(accounts, "limits.reset", "item", agent.OrgID)
	if got := limits(); got != srv.Config.Sandbox.Plan {
		t.Errorf("the limits are %+v", got)
	}
	v.confirm(accounts, "account.suspend", "item", agent.OrgID).shows(">Suspended<")
	v.submit(accounts, "account.resume", "item", agent.OrgID).shows(">Sandbox<")
	v.confirm(accounts, "account.remove", "item", agent.OrgID).shows("No accounts yet")

	v.post(people, "do", "person.add", "handle", "grace", "email", "grace", "admin", "on").status(http.StatusBadRequest).shows(`value="grace"`, `name="admin" checked`).lacks("/password/")
	first := v.post(people, "do", "person.add", "handle", "grace", "email", "grace@example.com").shows("Invited").secret()
	second := v.post(people, "do", "person.link", "item", "@grace").secret()
	stranger(srv).get(first).status(http.StatusNotFound)
	stranger(srv).get(second).status(http.StatusOK)
	v.confirm(people, "person.remove", "item", "@grace").lacks("@grace")
}
