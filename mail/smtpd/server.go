// Package smtpd is the SMTP entrance. It carries a conversation, asks about
// each recipient, hands over the bytes, and answers 250 only once they are stored.
package smtpd

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/emersion/go-smtp"
	"golang.org/x/sync/semaphore"

	"example.com/cubby/config"
	"example.com/cubby/mail"
)

const (
	maxRecipients = 100             // the least that RFC 5321 asks for
	idleTimeout   = 5 * time.Minute // RFC 5321, section 4.5.3.2.7
	writeTimeout  = time.Minute
	maxLifetime   = 30 * time.Minute // or NOOP could hold a connection for ever

	// memoryBudget is how many bytes of large mail are parsed and stored at once.
	memoryBudget = 24 << 20
)

// A Mailroom decides about mail. It is [mail.Service], or something built on it.
type Mailroom interface {
	Accept(in *mail.Arrival, address string) error
	CheckDisk(size int64) error
	Receive(ctx context.Context, in mail.Arrival, raw []byte) error
	NoteRefused(in mail.Arrival, address string, err error)
	NoteAllRefused(in mail.Arrival, err error)
}

// Server serves SMTP on one listener.
type Server struct {
	cfg      *config.Config
	room     Mailroom
	log      *slog.Logger
	smtp     *smtp.Server
	listener *listener
	spoolDir string
	memory   *semaphore.Weighted // bytes of spooled mail being stored
	roomy    *semaphore.Weighted // mails with a roomy buffer

	// Observe, if set before serving, hears the code of each answer to a mail or a recipient.
	Observe func(code int)

	ctx      context.Context // ends at shutdown
	cancel   context.CancelFunc
	storing  sync.RWMutex // read-locked while a mail is being stored
	outsider atomic.Pointer[Visit]
}

// A Visit is a connection from the internet, which proves that port 25 is open to it.
type Visit struct {
	At   time.Time `json:"at"`
	From string    `json:"from"`
}

// New returns a server for l. It offers STARTTLS if tlsConfig is not nil.
func New(l net.Listener, cfg *config.Config, room Mailroom, tlsConfig *tls.Config, log *slog.Logger) *Server {
	s := &Server{cfg: cfg, room: room, log: log, spoolDir: filepath.Dir(cfg.Data)}
	s.memory, s.roomy = semaphore.NewWeighted(memoryBudget), semaphore.NewWeighted(roomyMails)
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.listener = newListener(l, s)

	s.smtp = smtp.NewServer(smtp.BackendFunc(s.newSession))
	s.smtp.Domain = cfg.Domain
	s.smtp.TLSConfig = tlsConfig
	s.smtp.EnableSMTPUTF8 = true
	s.smtp.AllowInsecureAuth = cfg.Throwaway
	s.smtp.MaxRecipients = maxRecipients
	s.smtp.ReadTimeout, s.smtp.WriteTimeout = idleTimeout, writeTimeout
	s.smtp.MaxLineLength = 0 // it would apply to the body too; conn bounds command lines instead
	s.smtp.ErrorLog = slog.NewLogLogger(log.Handler(), slog.LevelDebug)
	if limit := cfg.SMTP.MaxMessageMB.Bytes(); limit > 0 {
		s.smtp.MaxMessageBytes = limit + 1 // go-smtp refuses DATA of exactly its limit
	}
	return s
}

// Serve accepts connections until [Server.Close].
func (s *Server) Serve() error {
	if err := s.smtp.Serve(s.listener); s.ctx.Err() == nil {
		return err
	}
	return nil
}

// Close stops listening, lets the mails that are being stored get their
// answer, and ends every connection, at the latest when ctx ends.
func (s *Server) Close(ctx context.Context) {
	s.cancel()
	s.listener.shutDown(ctx)
	s.storing.Lock() // a BDAT's goroutine can outlive its connection
	defer s.storing.Unlock()
}

// LastOutsider returns the latest connection from a public address since the start, or nil.
func (s *Server) LastOutsider() *Visit { return s.outsider.Load() }

func (s *Server) tooLarge(size int64) bool {
	limit := s.cfg.SMTP.MaxMessageMB.Bytes()
	return limit > 0 && size > limit
}

// Port returns the port that the server listens on.
func (s *Server) Port() int { return s.listener.Addr().(*net.TCPAddr).Port }
