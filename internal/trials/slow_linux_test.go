package trials_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/cubby/client"
)

const tenMB = 10_000_000

// staysUnder fails the test if the server's anonymous memory passes limit during do.
func (p *process) staysUnder(limit float64, do func()) {
	p.t.Helper()
	done, highest := make(chan struct{}), make(chan float64)
	go func() {
		for peak := 0.0; ; peak = max(peak, p.anonymousMB()) {
			select {
			case <-time.After(5 * time.Millisecond):
			case <-done:
				highest <- peak
				return
			}
		}
	}()
	defer func() {
		close(done)
		peak := <-highest
		if p.t.Logf("at most %.0f MB of anonymous memory", peak); peak > limit {
			p.t.Errorf("that is more than %.0f MB", limit)
		}
	}()
	do()
}

// ask sends the start of a request. rest follows its first headers.
func (p *process) ask(request, key, rest string) *net.TCPConn {
	p.t.Helper()
	conn := dial(p.t, strings.TrimPrefix(p.URL, "http://"))
	_, _ = fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n%s", request, key, rest) // the server may hang up
	return conn
}

// largeMail returns the id of a new mail that is too large for a socket's buffers.
func (p *process) largeMail(agent client.SignedUp) string {
	p.t.Helper()
	check(p.t, p.deliver(withAttachment(tenMB), agent.Inbox.Address))
	list, err := p.as(agent.APIKey).ListMail(p.t.Context(), client.Filter{}, client.Page{})
	check(p.t, err)
	return list.Messages[0].ID
}

// beginDownload returns a mail's body, unread.
func (p *process) beginDownload(key, id string) io.Reader {
	p.t.Helper()
	res, err := http.ReadResponse(bufio.NewReader(p.ask("GET /v1/messages/"+id+"/raw", key, "\r\n")), nil) //nolint:bodyclose // closing would read it
	check(p.t, err)
	return res.Body
}

func TestFortyLargeMailsAtOnce(t *testing.T) {
	t.Parallel()
	p := serve(t, unlimited...)
	agent, raw := p.signup(), withAttachment(tenMB)
	p.staysUnder(300, func() {
		var senders sync.WaitGroup
		for range 40 {
			senders.Go(func() {
				conn := dial(t, p.SMTP)
				_, _ = fmt.Fprintf(conn, "HELO x\r\nMAIL FROM:<>\r\nRCPT TO:<%s>\r\nDATA\r\n", agent.Inbox.Address)
				_, _ = conn.Write(raw)
				_, _ = io.WriteString(conn, ".\r\nQUIT\r\n")
				if got := answers(conn); got != "220 250 250 250 354 250 221" {
					t.Errorf("a sender got %s", got)
				}
			})
		}
		senders.Wait()
	})
	if a, err := p.as(agent.APIKey).Account(t.Context()); a.Usage.StorageBytes != 40*int64(len(raw)) {
		t.Errorf("%+v, %v", a.Usage, err)
	}
}

func TestHalfSentMailCostsLittleMemory(t *testing.T) {
	t.Parallel()
	p := serve(t, unlimited...)
	agent, half := p.signup(), withAttachment(1<<20)
	p.staysUnder(100, func() {
		for i := range 150 {
			command := []string{"DATA", "BDAT 2000000 LAST"}[i%2]
			_, _ = fmt.Fprintf(dial(t, p.SMTP), "HELO x\r\nMAIL FROM:<>\r\nRCPT TO:<%s>\r\n%s\r\n%s", agent.Inbox.Address, command, half)
		}
		p.largeMail(agent)
	})
}

func TestHalfSentBodiesAreCutOff(t *testing.T) {
	t.Parallel()
	p := serve(t, unlimited...)
	almost := "Content-Length: 1048576\r\n\r\n" + strings.Repeat(" ", 1<<20-1)
	p.staysUnder(200, func() {
		ended := make(chan struct{}, 300)
		for range cap(ended) {
			conn := p.ask("POST /v1/bots", "", almost)
			go func() {
				_, _ = io.Copy(io.Discard, conn)
				ended <- struct{}{}
			}()
		}
		until(t, "all but 32 MiB of them are cut off", func() bool { return len(ended) >= cap(ended)-32 })
		p.signup()
	})
}

func TestUnreadAnswersAreCutOff(t *testing.T) {
	t.Parallel()
	p := serve(t, unlimited...)
	stranger, owned := p.signup(), p.signup()
	check(t, only(p.as(p.addPerson("ada")).ClaimAccount(t.Context(), owned.ClaimURL)))
	trusted, id := p.beginDownload(owned.APIKey, p.largeMail(owned)), p.largeMail(stranger)
	var downloads []io.Reader
	p.staysUnder(450, func() {
		for range 60 {
			downloads = append(downloads, p.beginDownload(stranger.APIKey, id))
		}
	})
	if only(io.Copy(io.Discard, downloads[0])) == nil {
		t.Error("the stalest download was kept")
	}
	check(t, only(io.Copy(io.Discard, downloads[59])))
	check(t, only(io.Copy(io.Discard, trusted)))
}

// TestSilentHTTPClientsAreDropped waits out the longer timeouts only with -soak.
func TestSilentHTTPClientsAreDropped(t *testing.T) {
	t.Parallel()
	p := serve(t, unlimited...)
	const unsent = "Content-Length: 100\r\n\r\n{"
	silent := []*net.TCPConn{p.ask("POST /v1/inboxes", "refused", unsent), p.ask("GET /healthz", "", "")}
	if *soak > 0 {
		silent = append(silent, p.ask("POST /v1/bots", "", unsent), p.ask("GET /healthz", "", "\r\n"))
	}
	began := time.Now()
	for i, conn := range silent {
		check(t, conn.SetDeadline(began.Add(3*time.Minute)))
		check(t, only(io.Copy(io.Discard, conn)))
		t.Logf("client %d was gone after %.0f s", i, time.Since(began).Seconds())
	}
}

func TestIdleConnectionsAreCutOff(t *testing.T) {
	t.Parallel()
	p := serve(t, unlimited...)
	oldest := p.ask("GET /healthz", "", "\r\n") // and then it is kept alive, for two minutes
	check(t, only(oldest.Read(make([]byte, 1))))
	p.staysUnder(100, func() {
		for range 2500 {
			check(t, only(p.ask("GET /healthz", "", "\r\n").Read(make([]byte, 1))))
		}
	})
	check(t, oldest.SetDeadline(time.Now().Add(patience)))
	check(t, only(io.Copy(io.Discard, oldest)))
	p.signup()
}
