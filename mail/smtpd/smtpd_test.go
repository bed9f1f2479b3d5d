package smtpd_test

import (
	"fmt"
	"net"
	"net/textproto"
	"strings"
	"sync"
	"testing"

	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	st "example.com/cubby/internal/servertest"
	"example.com/cubby/mail"
	"example.com/cubby/server/lifecycle"
)

var hello = st.Letter("ada@example.org", "Hello", "Hello there.")

// sized returns a mail of exactly n bytes.
func sized(n int) string {
	return hello + strings.Repeat("x", n-len(hello)-2) + "\r\n"
}

func refusalCodes(agent *st.Agent) (codes []string) {
	for _, r := range agent.Get("/v1/account/refusals").As[struct{ Refusals []mail.Refusal }]().Refusals {
		codes = append(codes, r.Code)
	}
	return codes
}

func TestMailComesBackByteForByte(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	for name, raw := range map[string]string{
		"long header":    "X-Long: " + strings.Repeat("h", 5000) + "\r\n" + hello,
		"one-line body":  "Content-Type: text/html\r\n\r\n" + strings.Repeat("<p>word</p>", 20<<10) + "\r\n",
		"dots":           hello + ".\r\n..\r\n.x\r\n",
		"bare line ends": hello + "a\n.\nb\rc\r\n",
		"not mail":       "\x00\xff\xfe no headers at all\r\n",
		"spool's edge":   sized(64 << 10),
		"buffer's edge":  sized(2 << 20),
		"large":          sized(3<<20 + 1),
	} {
		srv.Deliver(raw, agent.Address)
		if got := agent.Get("/v1/messages/" + agent.Newest().ID + "/raw").OK().Body; string(got) != raw {
			t.Errorf("%s: got %d bytes, sent %d", name, len(got), len(raw))
		}
	}
}

func TestTheEnvelopeAloneRoutes(t *testing.T) {
	srv := st.Start(t)
	atlas, bea := srv.Signup("atlas"), srv.Signup("bea")
	tagged := strings.Replace(strings.ToUpper(atlas.Address), "@", "+Shop@", 1)

	c := srv.DialSMTP()
	for _, extension := range []string{"SIZE", "8BITMIME", "SMTPUTF8", "PIPELINING", "CHUNKING"} {
		if offered := c.Say("EHLO client.example.org", 250); !strings.Contains(offered, extension) || strings.Contains(offered, "AUTH") {
			t.Errorf("want %s and no AUTH in %q", extension, offered)
		}
	}
	c.Say("MAIL FROM:<b+SRS=Ab1=YB@x.example> AUTH=<> SIZE=900 BODY=8BITMIME", 250)
	c.Say("RCPT TO:<nobody@cubby.test>", 550)
	c.Say("RCPT TO:<"+strings.Replace(bea.Address, "cubby.test", "example.org", 1)+">", 550)
	for _, to := range []string{tagged, bea.Address, strings.ToUpper(bea.Address)} {
		c.Say("RCPT TO:<"+to+">", 250)
	}
	c.Say("MAIL FROM:<other@example.org>", 503)
	c.Data("To: someone@example.net\r\n"+hello, 250)

	want := mail.Envelope{From: "b+SRS=Ab1=YB@x.example", To: tagged, Helo: "client.example.org", RemoteIP: "127.0.0.1"}
	if got := atlas.Newest(); got.Envelope != want || got.To[0] != "someone@example.net" {
		t.Errorf("envelope %+v, to %v", got.Envelope, got.To)
	}
	atlas.Do("DELETE /v1/messages/"+atlas.Newest().ID, nil).OK()
	if len(bea.Mails("")) != 1 || bea.Newest().Envelope.To != bea.Address || !strings.Contains(bea.Newest().Text, "Hello there.") {
		t.Errorf("the other copy: %+v", bea.Mails(""))
	}

	c.Envelope("", bea.Address)
	c.Data("Subject: no sender\r\n\r\nbounced\r\n", 250)
	if got := bea.Newest(); !got.Automated || got.From != nil || got.Envelope.From != "" {
		t.Errorf("a bounce: %+v", got)
	}
}

func TestPostmasterMailIsForAdmins(t *testing.T) {
	srv := st.Start(t)
	srv.Deliver(hello, "Postmaster", "abuse@cubby.test")
	if got := srv.AddAdmin("ada").Mails("?account=" + account.PostmasterID); len(got) != 2 {
		t.Errorf("an admin sees %d mails", len(got))
	}
	srv.AddPerson("bob").Get("/v1/inboxes/postmaster@cubby.test/messages").Refused(404, "not_found")
}

func TestInactiveAddressesAreRefusedAndNoted(t *testing.T) {
	srv := st.Start(t)
	expired, suspended, deleted := srv.Signup("a"), srv.AddPerson("ada").Claim(srv.Signup("b")), srv.Signup("c")
	deleted.Do("DELETE /v1/inboxes/"+deleted.Address, nil).OK()
	if err := srv.App.Accounts.Suspend(account.Operator, suspended.OrgID, true); err != nil {
		t.Fatal(err)
	}
	srv.Clock.Advance(7 * clock.Day)

	c := srv.DialSMTP()
	c.Envelope("ada@example.org")
	for agent, code := range map[*st.Agent]string{expired: "account_not_active", suspended: "account_not_active", deleted: "unknown_address"} {
		c.Say("RCPT TO:<"+agent.Address+">", 550)
		if got := refusalCodes(agent); len(got) != 1 || got[0] != code {
			t.Errorf("refusals of %s: %v, want %s", agent.Address, got, code)
		}
	}
	for range 101 {
		c.Say("RCPT TO:<"+expired.Address+">", 550)
	}
	if got := refusalCodes(expired); len(got) != 100 {
		t.Errorf("%d refusals are kept", len(got))
	}
}

func TestTheMonthlyCapIsExact(t *testing.T) {
	srv := st.Start(t, func(c *config.Config) { c.Sandbox.ReceivePerMonth = 5 })
	agent, other := srv.Signup("atlas"), srv.Signup("bea")
	var racers []*st.SMTP
	for range 12 {
		c := srv.DialSMTP()
		c.Envelope("ada@example.org", other.Address, agent.Address)
		c.Say("DATA", 354)
		racers = append(racers, c)
	}
	var wg sync.WaitGroup
	codes := make(chan int, len(racers))
	for _, c := range racers {
		wg.Go(func() {
			_ = c.PrintfLine("%s.", hello)
			code, _, _ := c.ReadResponse(0)
			codes <- code
		})
	}
	wg.Wait()
	close(codes)
	count := map[int]int{}
	for code := range codes {
		count[code]++
	}
	if count[250] != 5 || count[451] != 7 || len(agent.Mails("")) != 5 || len(other.Mails("")) != 5 {
		t.Errorf("answers %v, stored %d and %d", count, len(agent.Mails("")), len(other.Mails("")))
	}

	agent.Do("POST /v1/messages/delete", st.JSON{"all": true}).OK()
	c := racers[0]
	c.Envelope("ada@example.org")
	c.Say("RCPT TO:<"+agent.Address+">", 552) // deleting gives nothing back

	srv.AddPerson("ada").Claim(agent)
	srv.Config.Claimed.ReceivePerMonth = 1
	srv.Restart()
	srv.Clock.Advance(31 * clock.Day)
	c = srv.DialSMTP()
	c.Envelope("ada@example.org", agent.Address)
	c.Say("RCPT TO:<"+strings.Replace(agent.Address, "@", "+2@", 1)+">", 552) // or the mail could never pass
	c.Data(hello, 250)
}

func TestStorageCaps(t *testing.T) {
	srv := st.Start(t, func(c *config.Config) { c.Sandbox.StorageMB, c.Sandbox.TotalStorageMB = 1, 20 })
	rcpt := func(agent *st.Agent, code int) {
		t.Helper()
		c := srv.DialSMTP()
		c.Envelope("ada@example.org")
		c.Say("RCPT TO:<"+agent.Address+">", code)
	}
	old := srv.Signup("old")
	srv.Deliver(sized(1<<20), old.Address)
	rcpt(old, 452)

	// A network may have a tenth of the sandbox: two of these.
	srv.Clock.Advance(5 * clock.Day)
	second, third, fourth := srv.Signup("second"), srv.Signup("third"), srv.Signup("fourth")
	srv.Deliver(sized(1<<20), second.Address)
	rcpt(third, 452)

	srv.Clock.Advance(3 * clock.Day)
	srv.Deliver(sized(1<<20), third.Address) // the expired account makes room
	old.Get("/v1/account").Refused(401, "unauthorized")
	rcpt(fourth, 452)

	srv.AddPerson("ada").Claim(third) // and a claimed one no longer counts
	rcpt(fourth, 250)
}

func TestLowDiskTurnsMailAwayButNotReaders(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	srv.Deliver(hello, agent.Address)
	srv.Config.MinFreeMB = 1 << 30
	srv.Restart()
	c := srv.DialSMTP()
	c.Envelope("ada@example.org")
	c.Say("RCPT TO:<"+agent.Address+">", 452)
	agent.Do("DELETE /v1/messages/"+agent.Newest().ID, nil).OK()
}

func TestSizeLimit(t *testing.T) {
	srv := st.Start(t, func(c *config.Config) { c.SMTP.MaxMessageMB = 1 })
	agent := srv.Signup("atlas")
	c := srv.DialSMTP()
	c.Say(fmt.Sprintf("MAIL FROM:<> SIZE=%d", 1<<20+1), 552)
	for size, code := range map[int]int{1 << 20: 250, 1<<20 + 1: 552, 5 << 20: 552} {
		c.Envelope("ada@example.org", agent.Address)
		c.Data(sized(size), code)
		c.Envelope("ada@example.org", agent.Address)
		chunk(c.Conn, sized(size), " LAST")
		c.Expect("BDAT", code)
	}
	if info := agent.Get("/v1/account").As[lifecycle.AccountInfo](); info.Usage.StorageBytes != 2<<20 || refusalCodes(agent)[0] != "too_large" {
		t.Errorf("usage %+v, refusals %v", info.Usage, refusalCodes(agent))
	}
}

func chunk(c *textproto.Conn, data, last string) {
	_, _ = fmt.Fprintf(c.W, "BDAT %d%s\r\n%s", len(data), last, data)
	_ = c.W.Flush() // a failure shows in the answer
}

func TestChunksAreJoined(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	c := srv.DialSMTP()
	c.Envelope("ada@example.org", agent.Address)
	chunk(c.Conn, "dropped", "")
	c.Expect("BDAT", 250)
	c.Say("RSET", 250)

	c.Envelope("ada@example.org", agent.Address)
	for _, part := range [][2]string{{hello, ""}, {".\r\nmore", ""}, {"", " LAST"}} {
		chunk(c.Conn, part[0], part[1])
		c.Expect("BDAT", 250)
	}
	if got := agent.Get("/v1/messages/" + agent.Newest().ID + "/raw").Body; string(got) != hello+".\r\nmore" || len(agent.Mails("")) != 1 {
		t.Errorf("got %q", got)
	}
}

func TestAnAbandonedMailDoesNotAnswerForTheNext(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	socket, c := dial(t, srv)
	envelope := "MAIL FROM:<>\r\nRCPT TO:<" + agent.Address + ">\r\n"
	round := fmt.Sprintf("%[1]sBDAT 1\r\nxRSET\r\n%[1]sBDAT 0\r\nRSET\r\n%[1]sBDAT %d LAST\r\n%s", envelope, len(hello), hello)
	_, _ = fmt.Fprintf(socket, "HELO x\r\n%sQUIT\r\n", strings.Repeat(round, 50))
	if got, want := codes(c), "[220 250 "+strings.Repeat("250 ", 50*11)+"221]"; got != want || len(agent.Mails("?limit=100")) != 50 {
		t.Errorf("answers %s", got)
	}
}

// dial returns a conversation whose socket the test can half close.
func dial(t *testing.T, srv *st.Server) (*net.TCPConn, *textproto.Conn) {
	t.Helper()
	conn, err := net.Dial("tcp", srv.Ready.SMTP)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn.(*net.TCPConn), textproto.NewConn(conn)
}

// codes returns the code of each answer, up to the end of the connection.
func codes(c *textproto.Conn) string {
	var all []int
	for {
		code, _, err := c.ReadResponse(0)
		if err != nil {
			return fmt.Sprint(all)
		}
		all = append(all, code)
	}
}

func TestACutMailIsNotStored(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	for ending, want := range map[string]string{
		"DATA\r\n" + hello:          "[220 250 250 250 354 451]",
		"BDAT 500 LAST\r\n" + hello: "[220 250 250 250 451]",
	} {
		socket, c := dial(t, srv)
		_, _ = fmt.Fprintf(socket, "HELO x\r\nMAIL FROM:<>\r\nRCPT TO:<%s>\r\n%s", agent.Address, ending)
		_ = socket.CloseWrite()
		if got := codes(c); got != want {
			t.Errorf("%.4s: answers %s, want %s", ending, got, want)
		}
	}
	if got := agent.Mails(""); len(got) != 0 {
		t.Errorf("stored %+v", got)
	}
}

func TestAnEndlessCommandEndsTheConnection(t *testing.T) {
	socket, _ := dial(t, st.Start(t))
	line := []byte(strings.Repeat("x", 1<<20))
	for range 60 {
		if _, err := socket.Write(line); err != nil {
			return
		}
	}
	t.Error("the server took 60 MiB as one line")
}

func TestConnectionsAreLimited(t *testing.T) {
	srv := st.Start(t, func(c *config.Config) { c.SMTP.MaxConnectionsPerNetwork = 2 })
	first, _ := srv.DialSMTP(), srv.DialSMTP()
	if _, c := dial(t, srv); codes(c) != "[421]" {
		t.Error("a third connection was served")
	}
	first.Say("QUIT", 221)
	codes(first.Conn)
	srv.DialSMTP().Say("NOOP", 250)
}

func TestStoppingEndsIdleAndUnfinishedConnections(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	idle, sending := srv.DialSMTP(), srv.DialSMTP()
	sending.Envelope("ada@example.org", agent.Address)
	sending.Say("DATA", 354)
	srv.Restart()
	idle.Expect("nothing", 421)
	sending.Expect("half a mail", 451)
}

func TestThrowawayKeepsEverything(t *testing.T) {
	srv := st.Start(t, st.Throwaway)
	for _, dialogue := range [][]string{
		{"AUTH PLAIN AAA="}, {"AUTH PLAIN", "AHUAcA=="}, {"AUTH LOGIN", "", ""}, {"AUTH LOGIN dQ==", "cA=="}, {"AUTH LOGIN =", "="},
	} {
		c := srv.DialSMTP()
		for _, line := range dialogue[:len(dialogue)-1] {
			c.Say(line, 334)
		}
		c.Say(dialogue[len(dialogue)-1], 235)
	}
	srv.Deliver(hello, "a@[192.0.2.1]", "New+1@example.com", "new+2@example.com", "用户@例子.example")

	tester := srv.Bearer(srv.Ready.APIKey)
	for inbox, want := range map[string]int{"new@example.com": 2, "new%2B1%40example.com": 1, "a@[192.0.2.1]": 1, "用户@例子.example": 1, "unused@example.com": 0} {
		if got := tester.Get("/v1/inboxes/" + inbox + "/messages").As[mail.Page]().Messages; len(got) != want {
			t.Errorf("%s has %d mails, want %d", inbox, len(got), want)
		}
	}
	srv.Signup("stranger").Get("/v1/inboxes/not-theirs@example.com").Refused(404, "not_found")
	if got := tester.Get("/v1/account").As[lifecycle.AccountInfo](); got.Usage.Inboxes != 4 || got.Owner != "@tester" {
		t.Errorf("account: %+v", got)
	}
}
