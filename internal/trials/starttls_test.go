package trials_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"example.com/cubby/config"
	st "example.com/cubby/internal/servertest"
	"example.com/cubby/server/certs"
)

// certificate returns a server's settings for TLS, and those of a client that trusts it.
func certificate(t *testing.T) (config.TLS, *tls.Config) {
	t.Helper()
	cert, err := certs.SelfSign("cubby.test", time.Now().Add(time.Hour))
	check(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(cert.PrivateKey)
	check(t, err)
	file, roots := filepath.Join(t.TempDir(), "cubby.pem"), x509.NewCertPool()
	check(t, os.WriteFile(file, slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Leaf.Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})), 0o600))
	roots.AddCert(cert.Leaf)
	return config.TLS{CertFile: file, KeyFile: file}, &tls.Config{RootCAs: roots, ServerName: "cubby.test"}
}

// corked holds writes back, so that several TLS records arrive together.
type corked struct {
	*net.TCPConn
	on   bool
	held []byte
}

func (c *corked) Write(p []byte) (int, error) {
	if !c.on {
		return c.TCPConn.Write(p)
	}
	c.held = append(c.held, p...)
	return len(p), nil
}

// How a client stops sending.
const (
	stays   = iota
	goodbye // with TLS's close_notify alone
	hangsUp // with the end of the connection alone
)

// sendSecurely begins a mail under STARTTLS, sends each of records as TLS records of its own, and returns the answers to them.
func sendSecurely(t *testing.T, srv *st.Server, trust *tls.Config, to string, records []string, ending int) string {
	t.Helper()
	converse := func(conn net.Conn, lines string, codes ...int) {
		check(t, only(io.WriteString(conn, lines)))
		for c := textproto.NewConn(conn); len(codes) > 0; codes = codes[1:] {
			_, _, err := c.ReadResponse(codes[0])
			check(t, err)
		}
	}
	below := &corked{TCPConn: dial(t, srv.Ready.SMTP)}
	converse(below, "EHLO x\r\nSTARTTLS\r\n", 220, 250, 220)
	secure := tls.Client(below, trust)
	converse(secure, "EHLO x\r\nMAIL FROM:<>\r\nRCPT TO:<"+to+">\r\n", 250, 250, 250)

	below.on = true
	for _, record := range records {
		check(t, only(io.WriteString(secure, record)))
	}
	if ending == goodbye {
		check(t, secure.CloseWrite())
		check(t, below.SetWriteDeadline(time.Time{})) // which that has ended
	}
	check(t, only(below.TCPConn.Write(below.held)))
	if ending == hangsUp {
		check(t, below.CloseWrite())
	}
	return answers(secure)
}

func TestMailUnderSTARTTLS(t *testing.T) {
	t.Parallel()
	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		for _, size := range []int{200, 100 << 10} {
			t.Run(fmt.Sprint(tls.VersionName(version), ",", size), func(t *testing.T) { trySTARTTLS(t, version, string(letter("Hello", size))) })
		}
	}
}

func trySTARTTLS(t *testing.T, version uint16, raw string) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	files, trust := certificate(t)
	srv.Config.TLS, trust.MaxVersion = files, version
	srv.Restart()

	last := fmt.Sprintf("BDAT %d LAST\r\n%s", len(raw), raw)
	next := "MAIL FROM:<>\r\nRCPT TO:<" + agent.Address + ">\r\n" + last + "QUIT\r\n"
	stored := 0
	for _, c := range []struct {
		name    string
		records []string
		ending  int
		want    string
		mails   int
	}{
		{"DATA", []string{"DATA\r\n", st.Stuff(raw) + ".\r\nQUIT\r\n"}, stays, "354 250 221", 1},
		{"chunks", []string{fmt.Sprintf("BDAT %d\r\n%s", len(raw), raw), "BDAT 0 LAST\r\nQUIT\r\n"}, stays, "250 250 221", 1},
		{"QUIT with the last chunk", []string{last + "QUIT\r\n"}, stays, "250 221", 1},
		{"QUIT after it", []string{last, "QUIT\r\n"}, stays, "250 221", 1},
		{"QUIT and a goodbye after it", []string{last + "QUIT\r\n"}, goodbye, "250 221", 1},
		{"another mail after it", []string{last, next}, stays, "250 250 250 250 221", 2},
		{"DATA cut by a goodbye", []string{"DATA\r\n", st.Stuff(raw)}, goodbye, "354 451", 0},
		{"the last chunk cut by a goodbye", []string{last[:len(last)-1]}, goodbye, "451", 0},
		{"the last chunk cut by a hang-up", []string{last[:len(last)-1]}, hangsUp, "451", 0},
	} {
		if got := sendSecurely(t, srv, trust, agent.Address, c.records, c.ending); got != c.want {
			t.Errorf("%s: answers %s, want %s", c.name, got, c.want)
		}
		stored += c.mails
	}

	srv.Config.TLS = config.TLS{}
	srv.Restart()
	mails := agent.Mails("")
	if len(mails) != stored || !agent.Newest().Envelope.TLS {
		t.Errorf("%d mails are stored, want %d, marked as sent under TLS", len(mails), stored)
	}
	for _, m := range mails {
		if got := agent.Get("/v1/messages/" + m.ID + "/raw").Body; string(got) != raw {
			t.Errorf("%s has %d bytes, want %d", m.ID, len(got), len(raw))
		}
	}
}
