package servertest

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"example.com/cubby/config"
	"example.com/cubby/internal/dnstest"
	"example.com/cubby/mail"
)

// The login of every test relay. Both need percent-encoding in a URL.
const (
	RelayUser     = "cubby@example.com"
	RelayPassword = "s3cr:et/p@ss%word#?"
)

// RelayOptions make a relay differ from the usual one: STARTTLS, then AUTH PLAIN.
type RelayOptions struct {
	ImplicitTLS, NoTLS bool
	Mechanism          string
	NoUTF8             bool
}

// Relayed is a mail that a relay took.
type Relayed struct {
	From, Helo string
	To         []string
	Raw        string
	TLS        bool
}

// An Answerer gives a relay's answer to MAIL, RCPT or DATA; nil accepts. For
// DATA the argument is the mail. It may block, to play a relay that hangs.
type Answerer func(command, argument string) *smtp.SMTPError

// Relay is a submission server on loopback that demands a login.
type Relay struct {
	URL  string
	Addr string

	t       testing.TB
	options RelayOptions
	stop    func()

	mu          sync.Mutex
	answerer    Answerer
	mails       []Relayed
	connections int
}

// StartRelay runs a relay until the test ends.
func StartRelay(t testing.TB, options RelayOptions) *Relay {
	t.Helper()
	r := &Relay{Addr: "127.0.0.1:0", t: t, options: options}
	r.Resume()
	t.Cleanup(r.Stop)
	u := url.URL{Scheme: "smtp", User: url.UserPassword(RelayUser, RelayPassword), Host: r.Addr}
	if options.ImplicitTLS {
		u.Scheme = "smtps"
	}
	r.URL = u.String()
	return r
}

// Use is the change that makes a server send through r.
func (r *Relay) Use(cfg *config.Config) { cfg.Relay.URL = r.URL }

// Stop closes the relay's port and its connections.
func (r *Relay) Stop() { r.stop() }

// Resume undoes [Relay.Stop].
func (r *Relay) Resume() {
	r.t.Helper()
	l, err := net.Listen("tcp", r.Addr)
	if err != nil {
		r.t.Fatal(err)
	}
	r.Addr, l = l.Addr().String(), relayListener{l, r}
	s := smtp.NewServer(smtp.BackendFunc(func(c *smtp.Conn) (smtp.Session, error) { return &submission{relay: r, conn: c}, nil }))
	s.EnableSMTPUTF8, s.AllowInsecureAuth, s.MaxLineLength, s.ErrorLog = !r.options.NoUTF8, r.options.NoTLS, 1000, log.New(io.Discard, "", 0)
	if r.options.ImplicitTLS {
		l = tls.NewListener(l, r.selfSigned())
	} else if !r.options.NoTLS {
		s.TLSConfig = r.selfSigned()
	}
	go s.Serve(l) //nolint:errcheck // it ends when the listener closes
	r.stop = func() { _, _ = l.Close(), s.Close() }
}

func (r *Relay) selfSigned() *tls.Config {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		r.t.Fatal(err)
	}
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}
}

// Answer sets how the relay answers from now on; nil accepts everything.
func (r *Relay) Answer(a Answerer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answerer = a
}

// Mails returns what the relay has taken, oldest first.
func (r *Relay) Mails() []Relayed {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.mails)
}

// Connections returns how many the relay has had.
func (r *Relay) Connections() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.connections
}

type relayListener struct {
	net.Listener
	relay *Relay
}

func (l relayListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.relay.mu.Lock()
		defer l.relay.mu.Unlock()
		l.relay.connections++
	}
	return conn, err
}

// A submission is the relay's side of one connection.
type submission struct {
	relay    *Relay
	conn     *smtp.Conn
	loggedIn bool
	mail     Relayed
}

func (s *submission) AuthMechanisms() []string {
	return []string{cmp.Or(s.relay.options.Mechanism, sasl.Plain)}
}

func (s *submission) Auth(mechanism string) (sasl.Server, error) {
	if mechanism == sasl.Login {
		return &relayLogin{submission: s}, nil
	}
	return sasl.NewPlainServer(func(_, user, password string) error { return s.logIn(user, password) }), nil
}

// logIn repeats a wrong password, as a careless server might.
func (s *submission) logIn(user, password string) error {
	if s.loggedIn = user == RelayUser && password == RelayPassword; !s.loggedIn {
		return &smtp.SMTPError{Code: 535, Message: "Wrong login: " + password}
	}
	return nil
}

type relayLogin struct {
	*submission
	user string
}

func (l *relayLogin) Next(answer []byte) (prompt []byte, done bool, err error) {
	switch {
	case answer == nil:
		return []byte("User Name"), false, nil
	case l.user == "":
		l.user = string(answer)
		return []byte("Password"), false, nil
	}
	return nil, true, l.logIn(l.user, string(answer))
}

func (s *submission) answer(command, argument string) error {
	s.relay.mu.Lock()
	answerer := s.relay.answerer
	s.relay.mu.Unlock()
	if !s.loggedIn {
		return &smtp.SMTPError{Code: 530, Message: "Log in first"}
	}
	if answerer != nil {
		if err := answerer(command, argument); err != nil {
			return err
		}
	}
	return nil
}

func (s *submission) Mail(from string, _ *smtp.MailOptions) error {
	_, secure := s.conn.TLSConnectionState()
	s.mail = Relayed{From: from, Helo: s.conn.Hostname(), TLS: secure}
	return s.answer("MAIL", from)
}

func (s *submission) Rcpt(to string, _ *smtp.RcptOptions) error {
	err := s.answer("RCPT", to)
	if err == nil {
		s.mail.To = append(s.mail.To, to)
	}
	return err
}

func (s *submission) Data(body io.Reader) error {
	raw, err := io.ReadAll(body)
	if s.mail.Raw = string(raw); err == nil {
		err = s.answer("DATA", s.mail.Raw)
	}
	if err == nil {
		s.relay.mu.Lock()
		defer s.relay.mu.Unlock()
		s.relay.mails = append(s.relay.mails, s.mail)
	}
	return err
}

func (*submission) Reset()        {}
func (*submission) Logout() error { return nil }

// Vouch returns the change that makes a server check senders, against a DNS in
// which SPF lets this machine send for the domains. What [Server.Deliver]
// brings from someone at example.org is then aligned_pass.
func Vouch(t testing.TB, domains ...string) func(*config.Config) {
	t.Helper()
	dns := dnstest.Start(t)
	for _, domain := range domains {
		dns.Add(dnstest.TXT(domain, "v=spf1 ip4:127.0.0.1 -all"))
	}
	return func(cfg *config.Config) { cfg.Mail.VerifySenders, cfg.Mail.Resolver = new(true), dns.Addr }
}

// Attempted waits until a sent mail has had n attempts, and returns how it stands.
func (c *Client) Attempted(id string, n int) (d mail.Delivery) {
	c.Server.T.Helper()
	c.Server.Until("the mail has been tried", func() bool {
		if found := c.Get("/v1/messages/" + id).As[mail.Message]().Delivery; found != nil {
			d = *found
		}
		return d.Attempts >= n || c.Server.T.Failed()
	})
	return d
}
