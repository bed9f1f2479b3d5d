package smtpd

import (
	"crypto/tls"
	"errors"
	"io"
	"runtime"
	"sync"

	"github.com/emersion/go-smtp"

	"example.com/cubby/mail"
)

// session is one client's conversation, from its greeting on.
type session struct {
	*Server
	client *smtp.Conn
	conn   *conn

	mu      sync.Mutex // with BDAT, Data runs in a goroutine of its own
	arrival mail.Arrival
}

func (s *Server) newSession(client *smtp.Conn) (smtp.Session, error) {
	below := client.Conn()
	if secure, ok := below.(*tls.Conn); ok {
		below = secure.NetConn()
	}
	ses := &session{Server: s, client: client, conn: below.(*conn)}
	if s.cfg.Throwaway {
		return anyAuth{ses}, nil
	}
	return ses, nil
}

func (s *session) Mail(from string, opts *smtp.MailOptions) error {
	if s.tooLarge(opts.Size) {
		return s.answer(mail.ErrTooLarge)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn.inMail.Load() {
		// go-smtp would keep the recipients of the first MAIL (RFC 5321, section 4.1.4).
		return &smtp.SMTPError{Code: 503, EnhancedCode: smtp.EnhancedCode{5, 5, 1}, Message: "A mail is under way; send RSET first"}
	}
	_, secure := s.client.TLSConnectionState()
	s.arrival = mail.Arrival{From: from, Size: opts.Size, Helo: s.client.Hostname(), RemoteIP: s.conn.origin.Addr, TLS: secure}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.room.Accept(&s.arrival, to); err != nil {
		s.room.NoteRefused(s.arrival, to, err)
		return s.answer(err)
	}
	s.conn.inMail.Store(true)
	return nil
}

func (s *session) Data(r io.Reader) error {
	s.mu.Lock()
	arrival := s.arrival
	s.mu.Unlock()

	body, err := s.readBody(r)
	defer body.discard()
	if err == nil {
		err = s.store(arrival, body)
	}
	if errors.Is(err, mail.ErrTooLarge) || errors.Is(err, mail.ErrUndecided) {
		s.room.NoteAllRefused(arrival, err)
	}
	if chunks, ok := r.(*io.PipeReader); ok && err != nil {
		vanishIfAbandoned(chunks)
	}
	return s.answer(err)
}

// vanishIfAbandoned returns once go-smtp waits for the outcome of a BDAT mail.
// If the client has given that mail up, it ends the goroutine instead: go-smtp
// would take the outcome for that of the connection's next mail.
func vanishIfAbandoned(chunks *io.PipeReader) {
	if _, err := chunks.Read(nil); errors.Is(err, smtp.ErrDataReset) {
		runtime.Goexit()
	}
}

func (s *session) store(arrival mail.Arrival, body *spool) error {
	s.storing.RLock()
	defer s.storing.RUnlock()
	if s.ctx.Err() != nil {
		return errClosing
	}
	if body.file != nil {
		weight := min(body.size, memoryBudget)
		if s.memory.Acquire(s.ctx, weight) != nil {
			return errClosing
		}
		defer s.memory.Release(weight)
	}
	raw, err := body.bytes()
	if err != nil {
		return err
	}
	return s.room.Receive(s.ctx, arrival, raw)
}

func (s *session) Reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.arrival = mail.Arrival{}
	s.conn.endMail()
}

func (s *session) Logout() error {
	s.Reset()
	return nil
}
