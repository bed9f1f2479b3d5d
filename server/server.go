// Package server runs Cubby: it opens the data file, binds the listeners,
// connects the entrances and stops them in order. It has no rules of its own.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	"example.com/cubby/mail/smtpd"
	"example.com/cubby/server/admin"
	"example.com/cubby/server/certs"
	"example.com/cubby/server/edge"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store"
)

const (
	stopTime          = 3 * time.Second // for answers that are on their way out
	housekeepingEvery = time.Minute
)

// Options are what a server takes besides its settings.
type Options struct {
	Log    *slog.Logger // slog's default, if nil
	Clock  *clock.Clock // the system's, if nil
	NoSync bool         // for tests, which outlive no machine
}

// Ready is what a started server tells its users. It is the ready file's content.
type Ready struct {
	URL    string `json:"url"`
	SMTP   string `json:"smtp"`
	Domain string `json:"domain"`
	lifecycle.Welcome
}

// Server is a running instance.
type Server struct {
	Ready Ready
	App   *lifecycle.App
	Edge  *edge.Edge

	httpAddr, smtpAddr string // as bound

	certs    *certs.Keeper
	smtp     *smtpd.Server
	visits   visits
	ctx      context.Context // ends when the server begins to stop
	stop     context.CancelCauseFunc
	workers  sync.WaitGroup
	cleanups []func() error // run last to first
	once     sync.Once
	closeErr error
}

// Start starts a server. When it returns, both listeners accept.
func Start(cfg config.Config, opts Options) (*Server, error) {
	s := new(Server)
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	opts.Log = cmp.Or(opts.Log, slog.Default())
	if err := s.start(&cfg, opts); err != nil {
		_ = s.Close() // what failed to start is the news
		return nil, err
	}
	return s, nil
}

func (s *Server) start(cfg *config.Config, opts Options) error {
	// The ports come first, so that a start that cannot have them leaves the file alone.
	httpListener, err := s.listen("HTTP", cfg.HTTP.Listen, "--http")
	if err != nil {
		return err
	}
	smtpListener, err := s.listen("SMTP", cfg.SMTP.Listen, "--smtp")
	if err != nil {
		return err
	}
	s.httpAddr, s.smtpAddr = httpListener.Addr().String(), smtpListener.Addr().String()
	s.Ready = Ready{URL: cfg.TLS.Scheme() + "://" + config.Local(s.httpAddr), SMTP: config.Local(s.smtpAddr), Domain: cfg.Domain}
	cfg.PublicURL = cmp.Or(cfg.PublicURL, cfg.URLAt(s.httpAddr))
	if s.certs, err = certs.New(cfg, opts.Log); err != nil {
		return err
	}

	if err := s.open(cfg, opts); err != nil {
		return err
	}
	s.smtp = smtpd.New(smtpListener, cfg, s.App.Mailroom(), s.certs.STARTTLS(), opts.Log)
	if err := s.mount(); err != nil {
		return err
	}
	s.certs.Start(s.ctx, s.App.DB)
	s.serve(httpListener)
	s.serveAdmin()
	s.startWorkers()
	return nil
}

func (s *Server) open(cfg *config.Config, opts Options) (err error) {
	if cfg.Throwaway {
		dir, err := os.MkdirTemp("", "cubby-throwaway-")
		if err != nil {
			return fmt.Errorf("making a folder for throwaway data: %w", err)
		}
		s.onClose(func() error { return os.RemoveAll(dir) })
		cfg.Data = filepath.Join(dir, "cubby.db")
	}
	if s.App, err = lifecycle.Open(cfg, store.Options{Clock: opts.Clock, NoSync: opts.NoSync}, opts.Log); err != nil {
		return err
	}
	s.onClose(s.App.Close)
	if s.Ready.Welcome, err = s.App.Prepare(); err != nil {
		return err
	}
	return admin.Remember(s.App)
}

func (s *Server) serve(l net.Listener) {
	web := &http.Server{
		Handler:           s.measured(),
		BaseContext:       func(net.Listener) context.Context { return s.ctx }, // so that stopping ends waits and streams
		ConnState:         s.Edge.ConnState,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    32 << 10,
		ErrorLog:          slog.NewLogLogger(s.App.Log.Handler(), slog.LevelDebug),
	}
	if secure := s.certs.HTTPS(); secure != nil {
		l = tls.NewListener(l, secure)
	}
	s.work(func(context.Context) { s.stop(web.Serve(l)) })
	s.work(func(context.Context) { s.stop(s.smtp.Serve()) })
	s.onClose(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), stopTime)
		defer cancel()
		s.workers.Go(func() { s.smtp.Close(ctx) })
		if web.Shutdown(ctx) != nil {
			_ = web.Close() // on clients that will not take their answers
		}
		s.workers.Wait()
		return nil
	})
}

// serveAdmin opens the operator's socket. Some file systems hold none, and mail matters more.
func (s *Server) serveAdmin() {
	socket, err := admin.Listen(s.App.Config.Data)
	if err != nil {
		s.App.Log.Warn(`no socket beside the data file: "cubby admin" and "cubby doctor" cannot reach this server`, "error", err)
		return
	}
	s.work(func(ctx context.Context) { socket.Serve(ctx, admin.Instance{App: s.App, Diagnose: s.diagnose}) })
}

// work runs fn beside the server, which waits for it before closing the data file.
func (s *Server) work(fn func(context.Context)) { s.workers.Go(func() { fn(s.ctx) }) }

func (s *Server) housekeep(ctx context.Context) {
	for ok := true; ok; ok = s.App.DB.Clock.Sleep(ctx, housekeepingEvery) == nil {
		if err := s.App.Housekeep(ctx); err != nil && ctx.Err() == nil {
			s.App.Log.Error("housekeeping", "error", err)
		}
	}
}

func (s *Server) onClose(cleanup func() error) { s.cleanups = append(s.cleanups, cleanup) }

// Wait serves until ctx ends or a listener fails, and then closes the server.
func (s *Server) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return s.Close()
	case <-s.ctx.Done():
		return errors.Join(context.Cause(s.ctx), s.Close())
	}
}

// Close ends waits and streams, finishes the writes under way, and releases
// the ports and the data file.
func (s *Server) Close() error {
	s.once.Do(func() {
		s.stop(nil)
		for _, cleanup := range slices.Backward(s.cleanups) {
			s.closeErr = errors.Join(s.closeErr, cleanup())
		}
	})
	return s.closeErr
}
