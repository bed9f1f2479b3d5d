package trials_test

import (
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/textproto"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/cubby/config"
	st "example.com/cubby/internal/servertest"
	"example.com/cubby/mail"
	"example.com/cubby/mail/smtpd"
)

// dial returns a connection that lasts as long as the test.
func dial(t *testing.T, address string) *net.TCPConn {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	check(t, conn.SetDeadline(time.Now().Add(2*patience)))
	return conn.(*net.TCPConn)
}

// answers returns the codes of an SMTP server's answers, up to the end of the connection.
func answers(conn io.ReadWriteCloser) string {
	var codes []string
	for c := textproto.NewConn(conn); ; {
		code, _, err := c.ReadResponse(0)
		if err != nil {
			return strings.Join(codes, " ")
		}
		codes = append(codes, fmt.Sprint(code))
	}
}

func TestSpoolingLeavesTheDisksReserve(t *testing.T) {
	t.Parallel()
	cfg := config.Default()
	cfg.Data, cfg.MinFreeMB = filepath.Join(t.TempDir(), "cubby.db"), 1<<30
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	s := smtpd.New(l, &cfg, roomy{}, nil, slog.New(slog.DiscardHandler))
	go func() { _ = s.Serve() }()
	defer s.Close(t.Context())

	conn := dial(t, l.Addr().String())
	_, _ = fmt.Fprintf(conn, "HELO x\r\nMAIL FROM:<>\r\nRCPT TO:<a@cubby.test>\r\nDATA\r\n%s.\r\nQUIT\r\n", letter("Large", 1<<20))
	if got := answers(conn); got != "220 250 250 250 354 452 221" {
		t.Errorf("got %s", got)
	}
}

// roomy accepts every recipient, as if the disk had filled up only after RCPT.
type roomy struct{ smtpd.Mailroom }

func (roomy) Accept(*mail.Arrival, string) error { return nil }

func TestSMTPCounts(t *testing.T) {
	t.Parallel()
	srv := st.Start(t, func(c *config.Config) { c.SMTP.MaxConnections = 2 })
	agent, c := srv.Signup("atlas"), srv.DialSMTP()
	c.Envelope("ada@example.org", tagged(agent.Address, 100)...)
	c.Say("RCPT TO:<"+agent.Address+">", 452)
	c.Data(st.Letter("ada@example.org", "Hello", "Hello."), 250)
	if got := agent.Mails("?limit=100"); len(got) != 100 {
		t.Errorf("%d recipients got it", len(got))
	}

	srv.DialSMTP()
	if got := answers(dial(t, srv.Ready.SMTP)); got != "421" {
		t.Errorf("a third connection got %s", got)
	}
}
