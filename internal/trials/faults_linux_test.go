package trials_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/sys/unix"

	"example.com/cubby/client"
	"example.com/cubby/internal/dnstest"
)

// limitFiles makes every write of the server fail past this offset in a file.
func (p *process) limitFiles(size uint64) {
	p.t.Helper()
	check(p.t, unix.Prlimit(p.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
}

// wantLater fails the test unless err tells its client to try again later.
func wantLater(t *testing.T, err error) {
	t.Helper()
	bySMTP, ok := errors.AsType[*textproto.Error](err)
	if (!ok || bySMTP.Code != 451) && client.ErrorCode(err) != "storage_unavailable" {
		t.Errorf("got %v, want 451 or 503", err)
	}
}

func TestFailingWritesRefuseAndRecover(t *testing.T) {
	t.Parallel()
	w := newWorkload(serve(t, unlimited...), *seed)
	mix := w.mix()
	work := func() {
		for _, a := range mix {
			a.verify()
			for range 5 {
				check(t, a.step())
			}
		}
	}
	// The file cannot grow; then its later pages fail, which cuts commits in half; then all do.
	for _, share := range []float64{1, 0.5, 0} {
		work()
		w.limitFiles(uint64(share * float64(w.dataSize())))
		var users sync.WaitGroup
		for _, a := range mix {
			users.Go(func() {
				err := a.step()
				for err == nil {
					err = a.step()
				}
				wantLater(t, err)
				a.refused()
			})
		}
		users.Wait()
		w.limitFiles(unix.RLIM_INFINITY)
		check(t, only(w.as("").Health(t.Context())))
		w.cubby("admin", "check")
	}
	work()
	w.kill()
	w.start()
	work()
	w.cubby("admin", "check")
}

func (p *process) dataSize() int64 {
	info, err := os.Stat(p.data())
	check(p.t, err)
	return info.Size()
}

func TestReadingGoesOnWhileWritesFail(t *testing.T) {
	t.Parallel()
	p, ctx := serve(t, unlimited...), t.Context()
	agent := p.signup()
	c := p.as(agent.APIKey)
	check(t, only(c.ChangeAccount(ctx, client.AccountChange{MailEvents: new(true)})))
	check(t, p.deliver(letter("Before", 200), agent.Inbox.Address))

	p.limitFiles(0)
	wantLater(t, p.deliver(letter("Small", 200), agent.Inbox.Address))
	wantLater(t, p.deliver(letter("Spooled", 1<<20), agent.Inbox.Address))
	wantLater(t, only(c.Health(ctx)))
	list, err := c.ListMail(ctx, client.Filter{Query: "verification"}, client.Page{})
	if err != nil || len(list.Messages) != 1 {
		t.Fatalf("the list: %+v, %v", list, err)
	}
	id := list.Messages[0].ID
	check(t, only(c.RawMail(ctx, id)))
	check(t, only(c.Feed(ctx, client.Poll{})))
	if mail, err := c.ReadMail(ctx, id); mail.Code() != "482913" {
		t.Errorf("reading: %v", err)
	}
	wantLater(t, c.DeleteMail(ctx, id))

	p.limitFiles(unix.RLIM_INFINITY)
	check(t, p.deliver(letter("After", 1<<20), agent.Inbox.Address))
	check(t, c.DeleteMail(ctx, id))
	p.cubby("admin", "check")
}

func TestSIGTERMEndsWhateverIsOpen(t *testing.T) {
	t.Parallel()
	dns := dnstest.Start(t)
	p, ctx := serve(t, append(unlimited, "CUBBY_MAIL_VERIFY_SENDERS=true", "CUBBY_MAIL_RESOLVER="+dns.Addr)...), t.Context()
	agent, idle := p.signup(), p.signup()
	c, address := p.as(agent.APIKey), agent.Inbox.Address
	check(t, only(p.as(p.addPerson("ada")).ClaimAccount(ctx, agent.ClaimURL)))
	check(t, only(c.ChangeAccount(ctx, client.AccountChange{MailEvents: new(true)})))
	large := p.largeMail(agent)

	p.hangPush(c)
	p.ask("GET /v1/wait?timeout=60", idle.APIKey, "\r\n")
	p.ask("GET /v1/inbox?wait=60", idle.APIKey, "\r\n")
	p.ask("POST /v1/inboxes", agent.APIKey, "Content-Length: 100\r\n\r\n{")
	p.ask("GET /v1/account", agent.APIKey, "")
	p.beginDownload(agent.APIKey, large)
	stream, _, err := websocket.Dial(ctx, p.URL+"/v1/stream", //nolint:bodyclose // the connection owns the body
		&websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + agent.APIKey}}})
	check(t, err)
	defer stream.CloseNow() //nolint:errcheck // the server has closed it
	for _, ending := range []string{"", "DATA\r\nSubject: Half\r\n", "BDAT 500 LAST\r\nSubject: Half\r\n"} {
		_, _ = fmt.Fprintf(dial(t, p.SMTP), "HELO x\r\nMAIL FROM:<>\r\nRCPT TO:<%s>\r\n%s", address, ending)
	}
	dns.Silence(".")
	outcome := make(chan error)
	go func() { outcome <- p.deliver([]byte("From: ada@silent.example\r\n\r\nHello\r\n"), address) }()
	until(t, "a mail waits for DNS", func() bool { return dns.Queries("_dmarc.silent.example") > 0 })

	began := time.Now()
	check(t, p.cmd.Process.Signal(unix.SIGTERM))
	select {
	case <-p.exited:
	case <-time.After(30 * time.Second): // less than any of them would take to end by itself
		t.Fatal("the server did not stop")
	}
	t.Logf("stopped in %s", time.Since(began))
	if !p.cmd.ProcessState.Success() {
		t.Errorf("the server ended with %s", p.cmd.ProcessState)
	}

	want := map[bool]int{true: 2, false: 1}[<-outcome == nil]
	p.start()
	if a, err := p.as(agent.APIKey).Account(ctx); a.Usage.Messages != want {
		t.Errorf("%d mails got 250, and %d are stored: %v", want, a.Usage.Messages, err)
	}
	p.cubby("admin", "check")
}

// hangPush returns once the account's first event is on its way to a receiver that never answers.
func (p *process) hangPush(c *client.Client) {
	calls := make(chan struct{}, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if calls <- struct{}{}; len(calls) > 1 { // the first is the challenge
			<-p.t.Context().Done()
		}
	}))
	p.t.Cleanup(receiver.Close)
	check(p.t, only(c.SetWebhook(p.t.Context(), client.AccountHook, receiver.URL, nil)))
	check(p.t, only(c.VerifyWebhook(p.t.Context(), client.AccountHook, client.VerifyAny2xx)))
	until(p.t, "a push hangs", func() bool { return len(calls) > 1 })
}

// A signed send is two writes, its nonce and its message, which may fall into different commits.
func TestASendThatIsRefusedIsNotDelivered(t *testing.T) {
	t.Parallel()
	w := newWorkload(serve(t, unlimited...), *seed)
	var senders sync.WaitGroup
	var mix []*talking
	for range 4 {
		mix = append(mix, w.newTalking())
	}
	for _, k := range mix {
		senders.Go(func() {
			for range 150 {
				if _, err := k.send(k.free, k.nextLabel(), "hooked acking "); err != nil {
					wantLater(t, err)
					k.refused()
				}
			}
		})
	}
	done := make(chan struct{})
	go func() { senders.Wait(); close(done) }()
	for i := uint64(0); ; i++ {
		select {
		case <-time.After(200 * time.Microsecond):
			w.limitFiles(i % 2 * unix.RLIM_INFINITY)
		case <-done:
			w.limitFiles(unix.RLIM_INFINITY)
			for _, k := range mix {
				k.compare(t, k.look())
			}
			return
		}
	}
}
