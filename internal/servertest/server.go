// Package servertest runs the real server for Cubby's own tests: on a
// temporary file, on free ports, and with a clock that the test can move.
//
// Every answer is validated against /openapi.json, and every test ends with a
// check of the data file and of the log.
package servertest

import (
	"bytes"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/dnstest"
	"example.com/cubby/server"
)

// Server is a running instance and the test that uses it.
type Server struct {
	*server.Server
	T      testing.TB
	URL    string
	Clock  *clock.Clock
	Config config.Config

	// ErrorsExpected says that the test makes the server fail on purpose.
	ErrorsExpected bool

	log lockedBuffer
}

// Start starts a server with the default settings, except that its proof of
// work is easy and its requests are not rate-limited. Each change is then applied.
func Start(t testing.TB, changes ...func(*config.Config)) *Server {
	t.Helper()
	s := &Server{T: t, Clock: new(clock.Clock), Config: config.Default()}
	s.Config.Data = filepath.Join(t.TempDir(), "cubby.db")
	s.Config.HTTP.Listen, s.Config.SMTP.Listen = "127.0.0.1:0", "127.0.0.1:0"
	s.Config.Signup.Difficulty, s.Config.HTTP.RequestsPerSecond, s.Config.MinFreeMB = 8, 0, 0
	for _, change := range changes {
		change(&s.Config)
	}
	if s.Config.Mail.Resolver == "" {
		s.Config.Mail.Resolver = dnstest.Start(t).Addr // no test may ask the real DNS
	}
	s.start()
	t.Cleanup(func() {
		s.stop()
		if !s.ErrorsExpected && strings.Contains(s.Log(), "level=ERROR") {
			t.Errorf("the server logged an error:\n%s", s.Log())
		}
	})
	return s
}

// Throwaway is the change that makes a throwaway instance.
func Throwaway(cfg *config.Config) { cfg.MakeThrowaway() }

func (s *Server) start() {
	s.T.Helper()
	running, err := server.Start(s.Config, server.Options{Clock: s.Clock, NoSync: true, Log: slog.New(slog.NewTextHandler(&s.log, nil))})
	if err != nil {
		s.T.Fatal(err)
	}
	s.Server, s.URL = running, running.Ready.URL
}

func (s *Server) stop() {
	s.T.Helper()
	transport.CloseIdleConnections()
	if err := s.App.Check(); err != nil {
		s.T.Errorf("the data file is inconsistent:\n%v", err)
	}
	if err := s.Close(); err != nil {
		s.T.Errorf("stopping: %v", err)
	}
}

// Restart stops the server and starts it on the same file, with new ports and
// whatever s.Config now says.
func (s *Server) Restart() {
	s.T.Helper()
	s.stop()
	s.start()
}

// Housekeep does now what the server does every minute.
func (s *Server) Housekeep() {
	s.T.Helper()
	if err := s.App.Housekeep(s.T.Context()); err != nil {
		s.T.Fatal(err)
	}
}

// Log returns what the server has logged.
func (s *Server) Log() string {
	s.log.Lock()
	defer s.log.Unlock()
	return s.log.String()
}

// Until waits for something that another goroutine is about to bring about.
func (s *Server) Until(what string, done func() bool) {
	s.T.Helper()
	for giveUp := time.Now().Add(20 * time.Second); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(giveUp) {
			s.T.Fatalf("gave up waiting until %s", what)
		}
	}
}

// UntilWatched waits until n waits or streams are watching a topic of the store.
func (s *Server) UntilWatched(topic string, n int) {
	s.T.Helper()
	s.Until(topic+" is watched", func() bool { return s.App.DB.Watchers(topic) == n })
}

// A Person is someone with an API token.
type Person struct {
	*Client
	Handle, Email string
	Link          string // sets their password
}

// AddPerson adds someone who is no admin.
func (s *Server) AddPerson(handle string) *Person { return s.addPerson(handle, false) }

// AddAdmin adds an admin.
func (s *Server) AddAdmin(handle string) *Person { return s.addPerson(handle, true) }

func (s *Server) addPerson(handle string, admin bool) *Person {
	s.T.Helper()
	p, link, err := s.App.Accounts.AddPerson(account.Operator, account.Person{Handle: handle, Email: handle + "@example.com", Admin: admin})
	if err != nil {
		s.T.Fatal(err)
	}
	token, err := s.App.Accounts.NewToken(account.Operator, handle, "test")
	if err != nil {
		s.T.Fatal(err)
	}
	return &Person{Client: s.Bearer(token), Handle: p.Handle, Email: p.Email, Link: link}
}

type lockedBuffer struct {
	sync.Mutex
	bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.Buffer.Write(p)
}
