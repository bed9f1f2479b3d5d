package api_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/mail"
	"example.com/cubby/server/lifecycle"
)

// A sender is a claimed agent on a server that has a relay and checks senders.
type sender struct {
	*servertest.Agent
	owner *servertest.Person
	relay *servertest.Relay
}

func startSender(t testing.TB, scope account.Scope, changes ...func(*config.Config)) sender {
	t.Helper()
	relay := servertest.StartRelay(t, servertest.RelayOptions{})
	srv := servertest.Start(t, append([]func(*config.Config){relay.Use, servertest.Vouch(t, "example.org", "cubby.test")}, changes...)...)
	s := sender{owner: srv.AddPerson("nic"), relay: relay}
	s.Agent = s.owner.Claim(srv.Signup("atlas"))
	s.setScope(scope)
	return s
}

func (s sender) setScope(scope account.Scope) {
	s.owner.Do("PATCH /v1/account?account="+s.OrgID, servertest.JSON{"send_scope": scope}).OK()
}

func (s sender) post(body any) *servertest.Response {
	return s.Do("POST /v1/inboxes/"+s.Address+"/messages", body)
}

func (s sender) write(to ...string) *servertest.Response {
	return s.post(mail.SendRequest{To: to, Subject: "Hello", Text: "Some words."})
}

func (s sender) tellHuman() *servertest.Response {
	return s.Do("POST /v1/inboxes/"+s.Address+"/email-human", mail.HumanRequest{Subject: "Done", Text: "All of it."})
}

// receive delivers a mail, and returns its thread.
func (s sender) receive(from string, headers ...string) string {
	s.Server.Deliver(servertest.Letter(from, "Question", "Well?", headers...), s.Address)
	return s.Mails("?limit=1")[0].ThreadID
}

func replyIn(c *servertest.Client, thread string) *servertest.Response {
	return c.Do("POST /v1/threads/"+thread+"/reply", mail.ReplyRequest{Text: "Yes."})
}

func queued(r *servertest.Response) mail.Queued { return r.Want(202).As[mail.Queued]() }

func TestSendingIsRefusedInOrder(t *testing.T) {
	relay := servertest.StartRelay(t, servertest.RelayOptions{})
	srv := servertest.Start(t, servertest.Vouch(t, "example.org"))
	s := sender{Agent: srv.Signup("atlas"), owner: srv.AddPerson("nic")}
	thread := s.receive("ada@example.org")
	all := func(status int, code string) {
		t.Helper()
		s.tellHuman().Refused(status, code)
		replyIn(s.Client, thread).Refused(status, code)
		s.write("ada@example.org").Refused(status, code)
	}
	all(503, "sender_unavailable")
	relay.Use(&srv.Config)
	srv.Restart()
	all(403, "not_claimed")
	s.post(strings.Repeat("x", 1<<20+1)).Refused(413, "payload_too_large") // the larger limit is not for strangers

	s.owner.Claim(s.Agent)
	s.write("ada@example.org").Refused(403, "send_not_allowed")
	s.Do("PATCH /v1/account", servertest.JSON{"send_scope": "any"}).Refused(403, "forbidden")
	s.Attempted(queued(s.tellHuman()).ID, 1)
	if got := relay.Mails(); len(got) != 1 || got[0].From != s.Address || !slices.Equal(got[0].To, []string{s.owner.Email}) {
		t.Errorf("the relay got %+v", got)
	}

	s.setScope(account.SendNone)
	all(403, "send_not_allowed")
	s.setScope(account.SendAny)
	if err := srv.App.Accounts.Suspend(account.Operator, s.OrgID, true); err != nil {
		t.Fatal(err)
	}
	all(403, "org_not_active")

	reader := srv.AddPerson("kim")
	s.owner.Do("PATCH /v1/account", servertest.JSON{"readers": []string{"kim"}}).OK()
	s.Client = reader.Client
	all(403, "forbidden")
	s.Client = srv.AddAdmin("eve").Client
	all(404, "not_found")
}

func TestReplyReachesOnlyAProvenSender(t *testing.T) {
	s := startSender(t, account.SendReply)
	for _, mail := range [][]string{
		{"ceo@bank.example"},
		{"ada@example.org, victim@example.org"},
		{"noreply@example.org"},
		{"ada@example.org", "Auto-Submitted: auto-replied"},
		{"ada@example.org", "Precedence: bulk"},
		{"ada@example.org", "X-Cubby-Agent: yes", "List-Id: <talk.example.org>"},
		{"ceo@bank.example", "X-Cubby-Agent: yes"},
	} {
		replyIn(s.Client, s.receive(mail[0], mail[1:]...)).Refused(403, "send_not_allowed")
	}

	thread := s.receive("Ada <ada@example.org>", "Message-ID: <1@example.org>", "Reply-To: victim@bank.example", "Cc: other@bank.example")
	s.Attempted(queued(replyIn(s.Client, thread)).ID, 1)
	if got := s.relay.Mails(); len(got) != 1 || !slices.Equal(got[0].To, []string{"ada@example.org"}) || strings.Contains(got[0].Raw, "bank.example") {
		t.Errorf("the relay got %+v", got)
	}

	s.receive("ceo@bank.example", "In-Reply-To: <1@example.org>")
	replyIn(s.Client, thread).Refused(403, "send_not_allowed")
	replyIn(s.Client, queued(s.tellHuman()).ThreadID).Refused(403, "send_not_allowed")
	replyIn(s.Client, "thr_none").Refused(404, "not_found")
}

func TestSentMailJoinsItsThreadAndNothingElse(t *testing.T) {
	s := startSender(t, account.SendReply)
	thread := s.receive("ada@example.org") // with no Message-ID to refer to
	s.Do("PATCH /v1/account", servertest.JSON{"mail_events": true}).OK()
	sent := queued(s.Do("POST /v1/threads/"+thread+"/reply", mail.ReplyRequest{Text: "Your code is 482913."}))
	s.Attempted(sent.ID, 1)

	if w := s.Get("/v1/wait?require=otp&exclude_returned=false&timeout=0").As[mail.WaitResult](); w.Status != "timeout" || len(w.NearMisses) != 1 {
		t.Errorf("a wait saw sent mail: %+v", w)
	}
	if events := s.Get("/v1/inbox").OK().Body; strings.Contains(string(events), sent.ID) {
		t.Errorf("the feed has sent mail: %s", events)
	}
	if u := s.Get("/v1/account").As[lifecycle.AccountInfo]().Usage; u.ReceivedThisMonth != 1 || u.StorageBytes < int64(len(s.relay.Mails()[0].Raw)) {
		t.Errorf("usage is %+v", u)
	}
	for query, want := range map[string]int{"": 1, "?q=482913": 0, "?sent=true&q=482913&to=ada@example.org": 1, "?sent=true&to=bob@example.org": 0} {
		if got := s.Mails(query); len(got) != want {
			t.Errorf("%q lists %+v", query, got)
		}
	}
	if raw := s.Get("/v1/messages/" + sent.ID + "/raw").Body; string(raw) != s.relay.Mails()[0].Raw {
		t.Errorf("kept:\n%s\nsent:\n%s", raw, s.relay.Mails()[0].Raw)
	}

	messageID := *s.Get("/v1/messages/" + sent.ID).As[mail.Message]().MessageID
	s.receive("ada@example.org", "In-Reply-To: <"+messageID+">")
	m := s.Get("/v1/threads/" + thread).As[mail.Thread]().Messages
	if len(m) != 3 || m[0].Delivery != nil || m[1].Delivery.State != "sent" || m[1].Text != "Your code is 482913." || m[1].Unread || sent.ThreadID != thread {
		t.Errorf("the thread is %+v", m)
	}

	for _, step := range []struct {
		body string
		want int
	}{{`{"subject": "Re:"}`, 0}, {`{"all": true}`, 3}} {
		if got := s.Do("POST /v1/messages/delete", step.body).As[struct{ Deleted int }](); got.Deleted != step.want {
			t.Errorf("%s deleted %d, want %d", step.body, got.Deleted, step.want)
		}
	}
}

func TestTwoAgentsStopAtTheThreadLimit(t *testing.T) {
	a := startSender(t, account.SendAny)
	b := a.owner.Claim(a.Server.Signup("echo"))
	turns := []*servertest.Agent{a.Agent, b}
	answer := a.write(b.Address)
	for n := 0; answer.Status == 202 && n < 30; n++ {
		turns[n%2].Attempted(queued(answer).ID, 1)
		relayed, smtp := a.relay.Mails()[n], a.Server.DialSMTP()
		smtp.Envelope(relayed.From, relayed.To...)
		smtp.Data(relayed.Raw, 250)
		next := turns[(n+1)%2]
		answer = replyIn(next.Client, next.Newest().ThreadID)
	}
	if p := answer.Refused(429, "sender_quota"); len(a.relay.Mails()) != 21 || !strings.Contains(p.Message, "thread") {
		t.Errorf("stopped after %d mails: %s", len(a.relay.Mails()), p.Message)
	}
	a.Server.Clock.Advance(clock.Day)
	queued(replyIn(b.Client, b.Newest().ThreadID))
}

func TestSendingQuotas(t *testing.T) {
	s := startSender(t, account.SendAny, func(cfg *config.Config) { cfg.Relay.PerDay, cfg.Claimed.StorageMB = 15, 1 })
	for range 10 {
		queued(s.tellHuman())
	}
	if res := s.tellHuman(); res.Refused(429, "sender_quota").RetryAfter == 0 || res.Header.Get("Retry-After") == "" {
		t.Errorf("no time to retry in %s", res.Body)
	}
	s.Server.Restart()
	var accepted atomic.Int32
	var racing sync.WaitGroup
	for range 8 {
		racing.Go(func() {
			if s.write("a@example.org", "b@example.org", "A@example.org").Status == 202 {
				accepted.Add(1)
			}
		})
	}
	if racing.Wait(); accepted.Load() != 2 {
		t.Errorf("%d mails to two people fitted into five", accepted.Load())
	}
	s.post(mail.SendRequest{To: []string{"a@example.org"}, Subject: "Large", Text: strings.Repeat("x", 1<<20)}).Refused(429, "sender_quota")
	queued(s.write("a@example.org")) // no refusal has used any up
	s.write("a@example.org").Refused(429, "sender_quota")
	s.Server.Clock.Advance(clock.Day)
	queued(s.tellHuman())
}

func TestBadMailIsRefusedByField(t *testing.T) {
	s := startSender(t, account.SendAny, func(cfg *config.Config) { cfg.SMTP.MaxMessageMB = 1 })
	file := func(field string, value any) []servertest.JSON {
		return []servertest.JSON{{"filename": "a.txt", "content": "aGk=", field: value}}
	}
	with := func(field string, value any) *servertest.Response {
		return s.post(servertest.JSON{"to": []string{"ada@example.org"}, "subject": "Hello", "text": "Hi", field: value})
	}
	refused := func(field string, value any) {
		t.Helper()
		if p := with(field, value).Refused(400, "invalid_request"); !strings.Contains(p.Message, `"`+field) {
			t.Errorf("%s %q: %s", field, value, p.Message)
		}
	}
	for _, end := range []string{"\r\nBcc: x@example.org", "\n", "\r", "\x00", "\u0085", "\u2028"} {
		refused("subject", "Hello"+end)
		refused("to", []string{"ada@example.org" + end})
		refused("cc", []string{`"Ada` + end + `" <ada@example.org>`})
		refused("attachments", file("filename", "a.txt"+end))
		refused("attachments", file("content_type", "text/plain"+end))
		s.Do("POST /v1/inboxes/"+s.Address+"/email-human", mail.HumanRequest{Subject: "Done" + end, Text: "x"}).Refused(400, "invalid_request")
	}
	for _, address := range []string{"", "ada", "a@example.org, b@example.org", `"a> NOTIFY=NEVER <b"@example.org`, "=?utf-8?q?A=0D=0A?= <a@example.org>", "a@[127.0.0.1]"} {
		refused("to", []string{address})
	}
	refused("to", nil)
	refused("to", "ada@example.org")
	refused("cc", slices.Repeat([]string{"a@example.org"}, 100))
	refused("subject", " ")
	refused("subject", strings.Repeat("x", 901))
	refused("text", "")
	refused("bcc", []string{"a@example.org"})
	refused("attachments", file("content", "not base64"))
	refused("attachments", file("content", nil))
	refused("attachments", file("content_type", "pdf"))

	sized := func(n int) *servertest.Response {
		return with("attachments", file("content", base64.StdEncoding.EncodeToString(make([]byte, n))))
	}
	sized(900<<10).Refused(413, "payload_too_large") // once composed
	with("text", strings.Repeat("x", 2<<20)).Refused(413, "payload_too_large")
	if sent := s.Mails("?sent=true"); len(sent) != 0 {
		t.Errorf("refused mail was kept: %+v", sent)
	}
	queued(sized(740 << 10))
}

func TestRepeatedRequestSendsOnce(t *testing.T) {
	s := startSender(t, account.SendReply)
	s.Client = s.With("Idempotency-Key", "once")
	if first, second := queued(s.tellHuman()), queued(s.tellHuman()); first.ID != second.ID || len(s.Mails("?sent=true")) != 1 {
		t.Errorf("got %+v and %+v", first, second)
	}
}

func TestThrowawayDeliversToItself(t *testing.T) {
	relay := servertest.StartRelay(t, servertest.RelayOptions{})
	srv := servertest.Start(t, relay.Use, servertest.Throwaway)
	c := srv.Bearer(srv.Ready.APIKey)
	srv.Deliver(servertest.Letter("ada@example.org", "Question", "Well?"), "bot+run1@app.test")
	thread := c.Newest().ThreadID
	for range 12 {
		queued(replyIn(c, thread))
	}
	got := c.Get("/v1/inboxes/ada@example.org/wait?count=12&from=bot%2Brun1@app.test").As[mail.WaitResult]().Messages
	if len(got) != 12 || *got[0].Subject != "Re: Question" || got[0].Delivery != nil || relay.Connections() != 0 {
		t.Fatalf("ada got %+v, and the relay %d connections", got, relay.Connections())
	}
	for tag, want := range map[string]int{"run1": 12, "run2": 0} {
		if page := c.Get(fmt.Sprintf("/v1/inboxes/bot+%s@app.test/messages?sent=true", tag)).As[mail.Page](); len(page.Messages) != want {
			t.Errorf("%s sent %d, want %d", tag, len(page.Messages), want)
		}
	}

	c.Attempted(queued(replyIn(c, got[0].ThreadID)).ID, 1)
	if back := c.Newest(); back.Envelope.To != "bot+run1@app.test" || back.ThreadID != thread {
		t.Errorf("ada's answer is %+v", back)
	}
	srv.Deliver(servertest.Letter("noreply@example.org", "Welcome", "Hello"), "bot@app.test")
	replyIn(c, c.Newest().ThreadID).Refused(403, "send_not_allowed")
}
