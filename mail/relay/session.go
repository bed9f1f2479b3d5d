package relay

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

const (
	connectTime = time.Minute // from dialling to being logged in
	commandTime = 2 * time.Minute
	quitTime    = 250 * time.Millisecond
)

var (
	errNoTLS   = errors.New("it does not offer STARTTLS")
	errNoLogin = errors.New("it offers neither AUTH PLAIN nor AUTH LOGIN")
	errNoUTF8  = errors.New("it does not offer SMTPUTF8")
	errNobody  = errors.New("it took no recipient")
)

type envelope struct {
	from string
	to   []string
	raw  []byte
}

// A session is one connection to the relay.
type session struct {
	*smtp.Client
	conn net.Conn // below any TLS
}

func (r *Relay) connect(ctx context.Context) (*session, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", r.address())
	if err != nil {
		return nil, err
	}
	s := &session{conn: conn}
	defer context.AfterFunc(ctx, s.abort)()
	if err = r.secure(s, conn.RemoteAddr().(*net.TCPAddr).IP.IsLoopback()); err == nil {
		err = r.logIn(s)
	}
	if err != nil {
		s.abort()
		return nil, err
	}
	return s, nil
}

// secure greets the relay, over TLS. On loopback, where nobody can come
// between, any certificate will do, and so will none.
func (r *Relay) secure(s *session, loopback bool) error {
	encrypted := tls.Client(s.conn, &tls.Config{ServerName: r.host, InsecureSkipVerify: loopback})
	if r.implicitTLS {
		return s.greet(encrypted, r.helo)
	}
	if err := s.greet(s.conn, r.helo); err != nil {
		return err
	}
	switch offered, _ := s.Extension("STARTTLS"); {
	case !offered && loopback:
		return nil
	case !offered:
		return errNoTLS
	}
	// go-smtp's own STARTTLS cannot be optional, and greets as "localhost", which some relays refuse.
	text := textproto.NewConn(s.conn)
	if err := text.PrintfLine("STARTTLS"); err != nil {
		return err
	}
	if _, _, err := text.ReadResponse(220); err != nil {
		return fmt.Errorf("STARTTLS: %w", err)
	}
	return s.greet(resumed{encrypted, io.MultiReader(strings.NewReader("220 \r\n"), encrypted)}, r.helo)
}

// resumed supplies the greeting that a new client expects and that STARTTLS does not repeat.
type resumed struct {
	net.Conn
	reader io.Reader
}

func (c resumed) Read(p []byte) (int, error) { return c.reader.Read(p) }

func (s *session) greet(conn net.Conn, helo string) error {
	s.Client = smtp.NewClient(conn)
	s.CommandTimeout = commandTime
	return s.Hello(helo)
}

func (r *Relay) logIn(s *session) error {
	switch {
	case r.user == "":
		return nil
	case s.SupportsAuth(sasl.Plain):
		return s.Auth(sasl.NewPlainClient("", r.user, r.password))
	case s.SupportsAuth(sasl.Login):
		return s.Auth(&login{r.user, r.password})
	}
	return errNoLogin
}

// login is AUTH LOGIN: the answers still to give. Unlike go-sasl's, it does
// not depend on the wording of the prompts, in which servers differ.
type login []string

func (*login) Start() (string, []byte, error) { return sasl.Login, nil, nil }

func (l *login) Next([]byte) (answer []byte, err error) {
	if len(*l) == 0 {
		return nil, sasl.ErrUnexpectedServerChallenge
	}
	answer, *l = []byte((*l)[0]), (*l)[1:]
	return answer, nil
}

func (s *session) begin(e envelope) error {
	// Addresses are all that a composed mail has outside ASCII, and those who have it already are still in its header.
	needsUTF8 := slices.ContainsFunc(e.raw, func(b byte) bool { return b > unicode.MaxASCII })
	if offered, _ := s.Extension("SMTPUTF8"); needsUTF8 && !offered {
		return errNoUTF8
	}
	return s.Mail(e.from, &smtp.MailOptions{Size: int64(len(e.raw)), UTF8: needsUTF8})
}

// finish names the recipients, noting in refused those that the relay turns down, and sends the mail to the rest.
func (s *session) finish(e envelope, refused []error) error {
	for i, to := range e.to {
		err := s.Rcpt(to, nil)
		if _, answered := errors.AsType[*smtp.SMTPError](err); err != nil && !answered {
			return err
		}
		refused[i] = err
	}
	if !slices.Contains(refused, nil) {
		return errNobody
	}
	data, err := s.Data()
	if err != nil {
		return err
	}
	if _, err := data.Write(e.raw); err != nil {
		return err
	}
	return data.Close()
}

func (s *session) abort() { _ = s.conn.Close() }

// quit ends s, which may be nil, without waiting long for the relay's goodbye.
func (s *session) quit() {
	if s != nil {
		defer time.AfterFunc(quitTime, s.abort).Stop()
		_ = s.Quit() // every mail has had its answer
		s.abort()
	}
}
