package api_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/dnstest"
	st "example.com/cubby/internal/servertest"
	"example.com/cubby/mail"
)

func codeMail(from, code string) string {
	return st.Letter(from, "code", "Your verification code is "+code+".")
}

// waitNow returns what a wait gives without holding: its codes or subjects,
// or after "timeout" the reasons of its near misses.
func waitNow(c *st.Client, query string) string {
	c.Server.T.Helper()
	return outcome(c.Get("/v1/wait?timeout=0&" + query))
}

func outcome(res *st.Response) string {
	result := res.As[mail.WaitResult]()
	var words []string
	for _, m := range result.Messages {
		if m.Extracted.OTP != nil {
			words = append(words, m.Extracted.OTP.Value)
		} else {
			words = append(words, *m.Subject)
		}
	}
	if result.Status == mail.StatusTimeout {
		words = append(words, "timeout")
	}
	for _, miss := range result.NearMisses {
		words = append(words, miss.Failed)
	}
	return strings.Join(words, " ")
}

// holdWaits starts n waits, and returns once they are held.
func holdWaits(agent *st.Agent, n int, query string) <-chan *st.Response {
	answers := make(chan *st.Response, n)
	for range n {
		go func() { answers <- agent.Get("/v1/wait?timeout=60&" + query) }()
	}
	agent.Server.UntilWatched(mail.Topic(agent.OrgID), n)
	return answers
}

func wantOutcome(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("the wait gave %q, want %q", got, want)
	}
}

func TestAWaitEndsWithTheCodeAndNotTheWelcome(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	answer := holdWaits(agent, 1, "require=otp,link&from=shop.example&extract=otp")
	srv.Deliver(st.Letter("hi@shop.example", "welcome", "Glad to have you."), agent.Address)
	srv.Deliver(codeMail("hi@other.example", "111111"), agent.Address)
	srv.Deliver(codeMail("hi@shop.example", "048 213"), agent.Address)
	wantOutcome(t, outcome(<-answer), "048213")

	wantOutcome(t, waitNow(agent.Client, "require=otp&from=shop.example"), "timeout exclude_returned from require")
	wantOutcome(t, waitNow(agent.Client, "require=otp&exclude_returned=false"), "048213")
	wantOutcome(t, waitNow(agent.Client, "exclude_returned=true"), "111111 welcome")
	wantOutcome(t, waitNow(agent.Client, ""), "048213 111111 welcome")
	srv.Clock.Advance(11 * time.Minute)
	wantOutcome(t, waitNow(agent.Client, "exclude_returned=true"), "timeout")
	wantOutcome(t, waitNow(agent.Client, "since=2020-01-01T00:00:00Z&subject=welcome"), "welcome")

	for _, query := range []string{"timeout=61", "timeout=-1", "require=code", "require=,", "count=0", "unverified=perhaps", "limit=1"} {
		agent.Get("/v1/wait?"+query).Refused(400, "invalid_request")
	}
}

func TestAResentCodeMakesTheOldOneStale(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	srv.Deliver(codeMail("a@shop.example", "111111"), agent.Address)
	srv.Deliver(codeMail("a@shop.example", "222222"), tag(agent.Address, "other"))
	srv.Deliver(codeMail("b@bank.example", "333333"), agent.Address)
	srv.Deliver(codeMail("a@shop.example", "444444"), agent.Address)
	for _, want := range []string{"444444", "333333", "222222", "timeout exclude_returned exclude_returned exclude_returned stale"} {
		wantOutcome(t, waitNow(agent.Client, "require=otp"), want)
		srv.Restart()
	}
}

func TestTwoWaitsNeverGetTheSameMail(t *testing.T) {
	srv := st.Start(t, func(c *config.Config) { c.Mail.WaitsPerAccount = 20 })
	agent := srv.Signup("atlas")
	answers := holdWaits(agent, 20, "require=otp")
	agent.Get("/v1/wait").Refused(429, "too_many_waits")
	for i := range 20 {
		srv.Deliver(codeMail(fmt.Sprintf("a@site%d.example", i), fmt.Sprint(730100+i)), agent.Address)
	}
	seen := map[string]bool{}
	for range 20 {
		seen[outcome(<-answers)] = true
	}
	if len(seen) != 20 {
		t.Errorf("codes: %v", seen)
	}
}

func TestATimeoutNamesTheMailThatCameTooEarly(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	srv.Deliver(codeMail("a@shop.example", "111111"), agent.Address)
	srv.Deliver(st.Letter("a@shop.example", "welcome", "Glad to have you."), agent.Address)
	srv.Clock.Advance(11 * time.Minute)
	srv.Deliver(st.Letter("b@news.example", "news", "Nothing new."), agent.Address)
	wantOutcome(t, waitNow(agent.Client, "require=otp"), "timeout require since")
	wantOutcome(t, waitNow(agent.Client, "since=2100-01-01T00:00:00Z"), "timeout since")
	wantOutcome(t, waitNow(agent.Client, "from=bank.example"), "timeout from")
	wantOutcome(t, waitNow(agent.Client, "require=otp&since=2020-01-01t00:00:00z"), "111111")
	wantOutcome(t, waitNow(agent.Client, "require=otp"), "timeout require")
}

func TestWaitsForUnreadMailFollowItsState(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	srv.Deliver(codeMail("a@shop.example", "111111"), agent.Address)
	id := agent.Newest().ID
	answers := holdWaits(agent, 10, "unread=true")
	agent.Do("PATCH /v1/messages/"+id, st.JSON{"unread": true}).OK()
	wantOutcome(t, outcome(<-answers), "111111")
	srv.Clock.Advance(time.Minute)
	for range 9 {
		wantOutcome(t, outcome(<-answers), "timeout unread")
	}
}

func TestACallerWhoHasLeftUsesUpNoCode(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	srv.Deliver(codeMail("a@shop.example", "111111"), agent.Address)
	by, err := srv.App.Accounts.Authenticate(agent.APIKey, account.APIKey)
	if err != nil {
		t.Fatal(err)
	}
	gone, leave := context.WithCancel(t.Context())
	leave()
	if got, err := srv.App.Mail.Wait(gone, by, "", mail.WaitRequest{Require: "otp"}); err != nil || len(got.Messages)+len(got.NearMisses) != 0 {
		t.Errorf("got %+v, %v", got, err)
	}
	wantOutcome(t, waitNow(agent.Client, "require=otp"), "111111")
}

func TestAWaitCounts(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	srv.Deliver(codeMail("a@shop.example", "111111"), agent.Address)
	wantOutcome(t, waitNow(agent.Client, "count=2"), "timeout count")
	answer := holdWaits(agent, 1, "count=3&require=otp")
	srv.Deliver(codeMail("a@shop.example", "222222"), agent.Address)
	srv.Deliver(codeMail("a@shop.example", "333333"), agent.Address)
	wantOutcome(t, outcome(<-answer), "333333 222222 111111")
}

func TestATaggedInboxSeesOnlyItsOwn(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	srv.Deliver(codeMail("a@shop.example", "111111"), tag(agent.Address, "one"))
	wait := func(inbox string) string { return outcome(agent.Get("/v1/inboxes/" + inbox + "/wait?timeout=0")) }
	wantOutcome(t, wait(tag(agent.Address, "two")), "timeout")
	wantOutcome(t, wait(tag(agent.Address, "ONE")), "111111")
	wantOutcome(t, wait(agent.Address), "111111")

	answer := make(chan *st.Response)
	hold := func(address string) {
		go func() { answer <- agent.Get("/v1/inboxes/" + strings.ToUpper(address) + "/wait") }()
		srv.UntilWatched(mail.Topic(address), 1)
	}
	hold(tag(agent.Address, "two"))
	srv.Deliver(codeMail("a@shop.example", "222222"), tag(agent.Address, "Two"))
	wantOutcome(t, outcome(<-answer), "222222")
	hold(tag(agent.Address, "three"))
	agent.Do("DELETE /v1/inboxes/"+agent.Address, nil).OK()
	(<-answer).Refused(404, "not_found")
}

func TestWhatEndsAHeldWait(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	agent.Do("PATCH /v1/inboxes/"+agent.Inbox.ID, st.JSON{"block": []string{"spam.example"}}).OK()

	answer := holdWaits(agent, 1, "")
	c := srv.DialSMTP()
	c.Envelope("a@spam.example", agent.Address)
	c.Data(codeMail("a@spam.example", "111111"), 550)
	srv.Clock.Advance(time.Minute)
	if got := (<-answer).As[mail.WaitResult](); got.Status != "timeout" || len(got.Refusals) != 1 || got.Refusals[0].Code != "sender_blocked" {
		t.Errorf("at the timeout: %+v", got)
	}

	answer = holdWaits(agent, 1, "")
	srv.Restart()
	wantOutcome(t, outcome(<-answer), "timeout")

	answer = holdWaits(agent, 1, "")
	key := agent.Do("POST /v1/account/key", nil).As[map[string]string]()["api_key"]
	(<-answer).Refused(401, "unauthorized")

	srv.Clock.Advance(7 * clock.Day)
	wantOutcome(t, outcome(srv.Bearer(key).Get("/v1/wait?timeout=60")), "timeout")
}

// withDNS checks senders against a zone in which loopback may send for good.example only.
func withDNS(t *testing.T) (*dnstest.Server, func(*config.Config)) {
	dns := dnstest.Start(t,
		dnstest.TXT("good.example", "v=spf1 ip4:127.0.0.1 -all"), dnstest.TXT("_dmarc.good.example", "v=DMARC1; p=reject"),
		dnstest.TXT("evil.example", "v=spf1 +all"))
	return dns, func(c *config.Config) { c.Mail.VerifySenders, c.Mail.Resolver = new(true), dns.Addr }
}

func TestAWaitSkipsForgeries(t *testing.T) {
	_, verifying := withDNS(t)
	srv := st.Start(t, verifying)
	agent := srv.Signup("atlas")
	c := srv.DialSMTP()
	c.Envelope("id@good.example", agent.Address)
	c.Data(codeMail("id@good.example", "111111"), 250)
	c.Envelope("x@evil.example", agent.Address)
	c.Data("Authentication-Results: cubby.test; dmarc=pass\r\n"+codeMail("id@good.example", "666666"), 250)

	if forged := agent.Newest(); forged.SenderTrust != "unauthenticated" || forged.Auth.DMARC != "fail" {
		t.Errorf("the forgery: %+v", forged)
	}
	wantOutcome(t, waitNow(agent.Client, "require=otp"), "111111") // reading the forgery did not make it stale
	wantOutcome(t, waitNow(agent.Client, "from=good.example"), "111111 unverified")
	wantOutcome(t, waitNow(agent.Client, "from=good.example&unverified=true"), "666666 111111")
}

func TestAllowAndBlock(t *testing.T) {
	dns, verifying := withDNS(t)
	srv := st.Start(t, verifying)
	picky, open := srv.Signup("picky"), srv.Signup("open")
	picky.Do("PATCH /v1/inboxes/"+picky.Address, st.JSON{"allow": []string{"a b"}}).Refused(400, "invalid_request")
	picky.Do("PATCH /v1/inboxes/"+picky.Address, st.JSON{"allow": []string{"good.example", "slow.example"}, "block": []string{"ads@*"}}).OK()
	dns.Fail("slow.example")

	c := srv.DialSMTP()
	for _, row := range []struct {
		envelope, from string
		code           int
		to             []string
	}{
		{"id@good.example", "id@good.example", 250, []string{picky.Address}},
		{"ads@good.example", "ads@good.example", 550, []string{picky.Address}},
		{"x@evil.example", "id@good.example", 550, []string{picky.Address}},
		{"x@evil.example", "x@evil.example", 250, []string{picky.Address, open.Address}},
		{"id@slow.example", "id@slow.example", 451, []string{open.Address, picky.Address}},
	} {
		c.Envelope(row.envelope, row.to...)
		c.Data(codeMail(row.from, "111111"), row.code)
	}
	var codes []string
	for _, r := range picky.Get("/v1/account/refusals").As[struct{ Refusals []mail.Refusal }]().Refusals {
		codes = append(codes, r.Code)
	}
	if got := strings.Join(codes, " "); got != "dns_failure sender_not_allowed sender_unverified sender_blocked" ||
		len(picky.Mails("")) != 1 || len(open.Mails("")) != 1 || picky.Newest().SenderTrust != "aligned_pass" {
		t.Errorf("refusals: %s; mail: %+v", got, picky.Mails(""))
	}
}
