package trials_test

import (
	"fmt"
	"io"
	"net"
	"net/textproto"
	"strings"
	"testing"
	"time"

	"example.com/cubby/config"
	st "example.com/cubby/internal/servertest"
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
