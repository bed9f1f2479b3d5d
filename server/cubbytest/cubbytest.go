// Package cubbytest runs a throwaway Cubby inside a Go test.
//
//	box := cubbytest.Start(t)
//	app := startMyApp(t, box.SMTP)
//	app.SignUp("ada@example.com")
//	app.Confirm(box.Code("ada@example.com"))
//
// The instance keeps mail for any address at any domain, takes any SMTP
// password, and sends nothing out. Its methods end the test when they fail, so
// call them from the test's goroutine; [Server.Client] returns errors instead.
package cubbytest

import (
	"log/slog"
	"testing"
	"time"

	"example.com/cubby/client"
	"example.com/cubby/config"
	"example.com/cubby/server"
)

// Server is a running instance.
type Server struct {
	URL        string // of the API and the web app
	SMTP       string // host:port
	Domain     string
	APIKey     string // of the account that gets all mail
	HumanToken string // of @tester, who owns that account
	LoginURL   string // signs @tester in to the web app

	Client *client.Client // calls with APIKey
	Human  *client.Client // calls with HumanToken

	Timeout time.Duration // of each wait; 30 seconds at first

	t testing.TB
}

// Start starts an instance on free ports of 127.0.0.1. When the test ends, it
// stops and its data is deleted.
func Start(t testing.TB) *Server {
	t.Helper()
	cfg := config.Default()
	cfg.MakeThrowaway()
	cfg.HTTP.Listen, cfg.SMTP.Listen = "127.0.0.1:0", "127.0.0.1:0"
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	running, err := server.Start(cfg, server.Options{Log: log, NoSync: true})
	if err != nil {
		t.Fatalf("cubbytest: starting: %v", err)
	}
	t.Cleanup(func() {
		if err := running.Close(); err != nil {
			t.Errorf("cubbytest: stopping: %v", err)
		}
	})
	r := running.Ready
	return &Server{
		URL: r.URL, SMTP: r.SMTP, Domain: r.Domain, APIKey: r.APIKey, HumanToken: r.HumanToken, LoginURL: r.LoginURL,
		Client: client.New(r.URL, r.APIKey), Human: client.New(r.URL, r.HumanToken), Timeout: 30 * time.Second, t: t,
	}
}

// For returns the same instance with its failures reported to a subtest.
func (s Server) For(t testing.TB) *Server {
	s.t = t
	return &s
}

func (s *Server) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("cubbytest: %v", err)
	}
}
