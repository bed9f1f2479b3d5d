package smtpd_test

import (
	"log/slog"
	"net"
	"net/textproto"
	"testing"
	"testing/synctest"
	"time"

	"example.com/cubby/config"
	"example.com/cubby/mail"
	"example.com/cubby/mail/smtpd"
)

// pipes is a listener without sockets, whose deadlines follow synctest's clock.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (pipes) Close() error   { return nil }
func (pipes) Addr() net.Addr { return nil }

// roomy accepts every recipient, has 1 MiB of disk to spare, and must not be given a mail.
type roomy struct{ smtpd.Mailroom }

func (roomy) Accept(*mail.Arrival, string) error { return nil }

func (roomy) CheckDisk(size int64) error {
	if size > 1<<20 {
		return mail.ErrLowDisk
	}
	return nil
}

// beginMail returns a conversation in which a recipient has been accepted.
func beginMail(t *testing.T, cfg config.Config) *textproto.Conn {
	listener := make(pipes, 1)
	client, server := net.Pipe()
	listener <- server
	close(listener)
	_ = smtpd.New(listener, &cfg, roomy{}, nil, slog.New(slog.DiscardHandler)).Serve() // the connection outlives it
	t.Cleanup(func() { _ = client.Close() })

	c := textproto.NewConn(client)
	_, _, _ = c.ReadResponse(220)
	for _, line := range []string{"HELO x", "MAIL FROM:<>", "RCPT TO:<a@cubby.test>"} {
		if got := say(c, line); got != 250 {
			t.Fatalf("%s: got %d", line, got)
		}
	}
	return c
}

func say(c *textproto.Conn, line string) (code int) {
	_ = c.PrintfLine("%s", line) // a failure shows in the answer
	code, _, _ = c.ReadResponse(0)
	return code
}

func TestSlowClientsRunOutOfTime(t *testing.T) {
	for name, c := range map[string]struct {
		first, repeated string // the second is sent every four minutes
		lasts           time.Duration
	}{
		"silent":          {"NOOP", "", 5 * time.Minute},
		"dripping a mail": {"DATA", "a line", 5 * time.Minute},
		"repeating NOOP":  {"NOOP", "NOOP", 30 * time.Minute},
		"an endless mail": {"DATA", sized(64 << 10), 30 * time.Minute},
	} {
		synctest.Test(t, func(t *testing.T) {
			cfg := config.Default()
			cfg.Data = t.TempDir() + "/cubby.db"
			conn, began := beginMail(t, cfg), time.Now()
			say(conn, c.first)
			go func() {
				for time.Sleep(4 * time.Minute); c.repeated != "" && conn.PrintfLine("%s", c.repeated) == nil; {
					time.Sleep(4 * time.Minute)
				}
			}()
			if codes(conn); time.Since(began) != c.lasts {
				t.Errorf("%s: it lasted %s, want %s", name, time.Since(began), c.lasts)
			}
			synctest.Sleep(time.Hour) // for the sender to notice
		})
	}
}

func TestSpoolingLeavesTheDisksReserve(t *testing.T) {
	cfg := config.Default()
	cfg.Data = t.TempDir() + "/cubby.db"
	c := beginMail(t, cfg)
	say(c, "DATA")
	if got := say(c, sized(3<<20)+"."); got != 452 {
		t.Errorf("got %d", got)
	}
}

func TestARefusedChunkLeavesTheConnectionUsable(t *testing.T) {
	cfg := config.Default()
	cfg.SMTP.MaxMessageMB = 1
	c := beginMail(t, cfg)
	_ = c.PrintfLine("BDAT %d LAST", 2<<20)
	code, _, _ := c.ReadResponse(0)
	_ = c.PrintfLine("%s", make([]byte, 2<<20-2)) // a pipe takes the next command in a read of its own
	if next := say(c, "NOOP"); code != 552 || next != 250 {
		t.Errorf("got %d, and then %d", code, next)
	}
}
