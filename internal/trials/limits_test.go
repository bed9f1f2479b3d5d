package trials_test

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"example.com/cubby/account"
	"example.com/cubby/client"
	"example.com/cubby/config"
	"example.com/cubby/internal/refusal"
	st "example.com/cubby/internal/servertest"
	"example.com/cubby/mail"
)

// A limit is the largest n for which a request passes.
type limit struct {
	name    string
	n       int
	refusal int // the status past it
	try     func(n int) *st.Response
}

func tryLimits(t *testing.T, limits []limit) {
	t.Helper()
	for _, l := range limits {
		if got := l.try(l.n); got.Status/100 != 2 {
			t.Errorf("%s, at %d: status %d\n%.300s", l.name, l.n, got.Status, got.Body)
		}
		if got := l.try(l.n + 1); got.Status != l.refusal || !strings.Contains(string(got.Body), fmt.Sprint(l.n)) {
			t.Errorf("%s, past %d: status %d, want %d and the limit named\n%.300s", l.name, l.n, got.Status, l.refusal, got.Body)
		}
	}
}

func xs(n int) string { return strings.Repeat("x", n) }

// padded returns a JSON object, made n bytes long.
func padded(object string, n int) string { return object + strings.Repeat(" ", n-len(object)) }

// addPeople returns the addresses of n new people.
func addPeople(srv *st.Server, n int) []string {
	people := numbered("@person%d", n)
	for _, address := range people {
		srv.AddPerson(address[1:])
	}
	return people
}

func TestMailLimits(t *testing.T) {
	t.Parallel()
	srv := st.Start(t, st.StartRelay(t, st.RelayOptions{}).Use, func(c *config.Config) { c.SMTP.MaxMessageMB, c.Relay.PerDay = 1, 0 })
	ada, people := srv.AddPerson("ada"), addPeople(srv, 101)
	agent := ada.Claim(srv.Signup("atlas"))
	ada.Do("PATCH /v1/account", st.JSON{"send_scope": "any"}).OK()
	srv.Deliver(st.Letter("ada@example.org", "Hello", "Hello."), tagged(agent.Address, 100)...)
	inbox := "/v1/inboxes/" + agent.Address
	get := func(format string) func(int) *st.Response {
		return func(n int) *st.Response { return agent.Get(fmt.Sprintf(format, n)) }
	}
	send := func(to, files int) *st.Response {
		return agent.Do("POST "+inbox+"/messages", client.Letter{To: numbered("to%d@example.org", to), Subject: "Hello", Text: "Hello.",
			Attachments: slices.Repeat([]client.File{{Filename: "a.txt", Content: []byte("a")}}, files)})
	}
	tryLimits(t, []limit{
		{"a body", 1 << 20, 413, func(n int) *st.Response { return agent.Do("PATCH /v1/account", padded("{}", n)) }},
		{"the body of a mail to send", 2 << 20, 413, func(n int) *st.Response {
			return agent.Do("POST "+inbox+"/email-human", padded(`{"subject": "Hello", "text": "Hello."}`, n))
		}},
		{"Idempotency-Key", 255, 400, func(n int) *st.Response {
			return agent.With("Idempotency-Key", xs(n)).Do("POST /v1/messages/delete", st.JSON{"subject": "none"})
		}},
		{"a display name", 64, 400, func(n int) *st.Response { return agent.Do("PATCH "+inbox, st.JSON{"display_name": xs(n)}) }},
		{"readers", 100, 400, func(n int) *st.Response { return ada.Do("PATCH /v1/account", st.JSON{"readers": people[:n]}) }},
		{"allow", 100, 400, func(n int) *st.Response {
			return agent.Do("PATCH "+inbox, st.JSON{"allow": numbered("a%d.example", n)})
		}},
		{"block", 100, 400, func(n int) *st.Response {
			return agent.Do("PATCH "+inbox, st.JSON{"block": numbered("b%d.example", n)})
		}},
		{"a page", 100, 400, get("/v1/messages?limit=%d")},
		{"a wait's timeout", 60, 400, get("/v1/wait?timeout=%d")},
		{"a wait's count", 100, 400, get("/v1/wait?count=%d")},
		{"the subject filter", 1000, 400, func(n int) *st.Response { return agent.Get("/v1/messages?subject=" + xs(n)) }},
		{"the bytes of a search", 1000, 400, func(n int) *st.Response { return agent.Get("/v1/messages?q=" + xs(n)) }},
		{"the words of a search", 32, 400, func(n int) *st.Response { return agent.Get("/v1/messages?q=" + strings.Join(numbered("w%d", n), "+")) }},
		{"recipients", 100, 400, func(n int) *st.Response { return send(n, 0) }},
		{"attachments", 100, 400, func(n int) *st.Response { return send(1, n) }},
	})
}

func TestParleyLimits(t *testing.T) {
	t.Parallel()
	srv := st.Start(t, st.LoopbackWebhooks)
	ada, people, parleys := srv.AddPerson("ada"), addPeople(srv, 101), numbered("lab-%d", 101)
	for i, address := range people {
		ada.AddParley(parleys[i])
		ada.Do("PUT /v1/parleys/lab-0/members/"+address, st.JSON{}).OK()
	}
	bot, hook := ada.AddBot("sunny", "lab-0"), srv.NewReceiver().URL
	setting := func(name string) func(int) *st.Response {
		return func(n int) *st.Response { return ada.Do("PATCH /v1/parleys/lab-0/settings", st.JSON{name: n}) }
	}
	list := func(name string) func(int) *st.Response {
		return func(n int) *st.Response {
			return ada.Do("PUT /v1/parleys/lab-0/members/sunny", st.JSON{name: people[:n]})
		}
	}
	tryLimits(t, []limit{
		{"a bot's name", 40, 400, func(n int) *st.Response { return srv.NewBot(xs(n)).Register(ada.Email) }},
		{"a parley's name", 40, 400, func(n int) *st.Response { return ada.Do("POST /v1/parleys", st.JSON{"name": xs(n)}) }},
		{"a reason to join", 1000, 400, func(n int) *st.Response {
			return bot.Do("POST /v1/parleys/lab-1/join", st.JSON{"reason": strings.Repeat("é", n)})
		}},
		{"recipients", 100, 400, func(n int) *st.Response { return bot.Say("lab-0", "hello", people[:n]...) }},
		{"idempotency_key", 255, 400, func(n int) *st.Response {
			return bot.Do("POST /v1/parleys/lab-0/messages", client.Draft{To: people[:1], Body: 1, IdempotencyKey: xs(n)})
		}},
		{"allow", 100, 400, list("allow")},
		{"block", 100, 400, list("block")},
		{"loop_limit", 1_000_000, 400, setting("loop_limit")},
		{"loop_window_min", 10_080, 400, setting("loop_window_min")},
		{"bot_rate_per_min", 1_000_000, 400, setting("bot_rate_per_min")},
		{"an invite's parleys", 100, 400, func(n int) *st.Response { return ada.Do("POST /v1/invites", st.JSON{"parleys": parleys[:n]}) }},
		{"a webhook's URL", 2048, 400, func(n int) *st.Response {
			return bot.Do("PUT /v1/bots/sunny/webhook", st.JSON{"url": hook + xs(n-len(hook))})
		}},
		{"a webhook's secret", 4096, 400, func(n int) *st.Response {
			return bot.Do("PUT /v1/bots/sunny/webhook", st.JSON{"url": hook, "auth": client.WebhookAuth{Header: "Authorization", Value: xs(n)}})
		}},
	})
}

func TestLongAnswersAreCut(t *testing.T) {
	t.Parallel()
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	deliver := func(n int) {
		srv.Deliver(st.Letter("ada@example.org", "Hello", "Hello.", "References: <first@example.org>"), tagged(agent.Address, n)...)
	}
	deliver(100)
	thread := "/v1/threads/" + agent.Newest().ThreadID
	for _, more := range []bool{false, true} {
		if got := agent.Get(thread).As[client.Thread](); len(got.Messages) != 100 || got.HasMore != more {
			t.Errorf("a thread's page has %d mails, and has_more is %v", len(got.Messages), got.HasMore)
		}
		deliver(1)
	}
	if got := agent.Get("/v1/wait").As[mail.WaitResult]().Messages; len(got) != 20 {
		t.Errorf("a wait gave %d mails", len(got))
	}
}

func TestLargeFramesAndHeaders(t *testing.T) {
	t.Parallel()
	srv := st.Start(t)
	stream := srv.Signup("atlas").Stream("")
	stream.Send(padded(`{"type": "ping"}`, 1<<20))
	stream.Want("pong")
	_ = stream.Conn.Write(t.Context(), websocket.MessageText, []byte(padded(`{"type": "ping"}`, 1<<20+1))) // it may be cut short
	stream.WantClosed(websocket.StatusMessageTooBig)

	for size, want := range map[int]string{32 << 10: "200", 37 << 10: "431"} { // net/http allows itself 4 KiB more
		conn := dial(t, strings.TrimPrefix(srv.URL, "http://"))
		_, _ = fmt.Fprintf(conn, "%s\r\n\r\n", padded("GET /healthz HTTP/1.1\r\nHost: localhost\r\nPad: x", size-4))
		var version, status string
		if _, err := fmt.Fscan(conn, &version, &status); status != want {
			t.Errorf("%d bytes of headers: status %s, want %s: %v", size, status, want, err)
		}
	}
}

// passes returns how many calls in a row succeed, before one is refused as a conflict.
func passes(t *testing.T, call func(i int) error) (n int) {
	t.Helper()
	for ; n < 2000; n++ {
		if err := call(n); err != nil {
			if refusal.From(err).Status != http.StatusConflict {
				t.Errorf("after %d: %v", n, err)
			}
			break
		}
	}
	return n
}

func TestCredentialCounts(t *testing.T) {
	t.Parallel()
	srv := st.Start(t)
	ada, accounts := srv.AddPerson("ada"), srv.App.Accounts
	ada.AddBot("sunny")
	got := []int{
		passes(t, func(int) error { return only(accounts.NewToken(ada.Caller(), "ada", "test")) }) + 1,
		passes(t, func(int) error { return only(srv.App.IssueBotToken(ada.Caller(), "sunny", "test")) }),
	}
	if want := []int{100, 20}; !slices.Equal(got, want) {
		t.Errorf("a person's tokens, and a bot's: %v, want %v", got, want)
	}
}

func TestPasswordLimits(t *testing.T) {
	t.Parallel()
	srv := st.Start(t)
	accounts, link := srv.App.Accounts, path.Base(srv.AddPerson("ada").Link)
	for _, length := range []int{7, 1025} {
		if only(accounts.SetPassword(link, xs(length), "")) == nil {
			t.Fatalf("a password of %d characters was taken", length)
		}
	}
	check(t, only(accounts.SetPassword(link, xs(1024), "")))
	check(t, only(accounts.SetPassword(path.Base(srv.AddPerson("bob").Link), xs(8), "")))

	signIn := func(password string) error { return only(accounts.SignIn(account.Origin{}, "ada", password, "")) }
	for guess := 1; guess <= 11; guess++ {
		if got := refusal.From(signIn("wrong")).Status; (got == http.StatusTooManyRequests) != (guess == 11) {
			t.Errorf("guess %d: status %d", guess, got)
		}
	}
	srv.Clock.Advance(15 * time.Minute)
	check(t, signIn(xs(1024)))
}

func TestThePostmastersCap(t *testing.T) {
	t.Parallel()
	srv := st.Start(t)
	for range 10 {
		srv.Deliver(st.Letter("ada@example.org", "Hello", "Hello."), tagged("postmaster@cubby.test", 100)...)
	}
	c := srv.DialSMTP()
	c.Envelope("ada@example.org")
	c.Say("RCPT TO:<abuse@cubby.test>", 552)
}

func TestAClaimedCallerHasARateOfItsOwn(t *testing.T) {
	t.Parallel()
	srv := st.Start(t, func(c *config.Config) { c.HTTP.RequestsPerSecond = 1 })
	ada, bob := srv.AddPerson("ada"), srv.AddPerson("bob")
	ada.Get("/v1/me").OK()
	ada.Get("/v1/me").OK()
	until(t, "she is refused", func() bool { return ada.Get("/v1/me").Status == http.StatusTooManyRequests })
	bob.Get("/v1/me").OK()
	srv.Anonymous().Get("/v1/me").Refused(401, "unauthorized")
	srv.Clock.Advance(time.Second)
	ada.Get("/v1/me").OK()
}

func TestExtractionLooksOnlySoFar(t *testing.T) {
	t.Parallel()
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	extracted := func(text string) client.Extracted {
		srv.Deliver(st.Letter("ada@example.org", "Hello", text), agent.Address)
		return agent.Get("/v1/messages/" + agent.Mails("")[0].ID).As[client.Mail]().Extracted
	}
	for kib, found := range map[int]bool{511: true, 512: false} {
		if got := extracted(strings.Repeat("and so, ", kib<<7) + "\nYour code is 482913.").OTP; (got != nil) != found {
			t.Errorf("after %d KiB: %+v", kib, got)
		}
	}
	for before, found := range map[int]bool{999: true, 1000: false} {
		got := extracted(strings.Join(numbered("https://example.org/%d\n", before), "") + "\nVerify your address: https://example.org/verify?token=k3J9x2LmQ8")
		if (got.PrimaryLink != nil) != found || len(got.Links) != 100 {
			t.Errorf("after %d links: %+v, and %d are listed", before, got.PrimaryLink, len(got.Links))
		}
	}
}

func TestALongSearchReturnsWhatItHas(t *testing.T) {
	t.Parallel()
	srv := st.Start(t)
	agent := srv.AddPerson("ada").Claim(srv.Signup("atlas"))
	srv.Deliver(string(letter("Hello", 100<<10)), tagged(agent.Address, 50)...)
	var hurry sync.WaitGroup
	defer hurry.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	hurry.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(100 * time.Microsecond) {
			srv.Clock.Advance(3 * time.Second)
		}
	})

	search := func(cursor string) client.MailList {
		return agent.Get("/v1/messages?q=verification&limit=100" + cursor).As[client.MailList]()
	}
	var page client.MailList
	until(t, "a search is cut short", func() bool { page = search(""); return page.HasMore })
	found := len(page.Messages)
	for ; page.HasMore; found += len(page.Messages) {
		page = search("&cursor=" + page.NextCursor)
	}
	if found != 50 {
		t.Errorf("its pages have %d mails", found)
	}
}
