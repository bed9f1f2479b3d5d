package certs

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"

	"example.com/cubby/config"
	"example.com/cubby/store"
)

// Let's Encrypt allows five failed validations at once, and one more each 12 minutes.
const (
	firstRetry = 2 * time.Minute
	lastRetry  = 15 * time.Minute
	refresh    = time.Hour // autocert renews by itself; this is how soon we notice
)

// ErrPending is why there is no certificate before the authority's first answer.
var ErrPending = errors.New("the certificate has been asked for")

// authority gets certificates in the background, so that no handshake waits
// for one, and no stranger's handshake spends the authority's rate limit.
type authority struct {
	manager *autocert.Manager
	names   []string // the mail domain first
	log     *slog.Logger

	mu   sync.Mutex
	held map[string]holding
}

type holding struct {
	cert    *tls.Certificate
	problem error
}

func newAuthority(cfg *config.Config, log *slog.Logger) *authority {
	a := &authority{names: []string{cfg.Domain}, log: log, held: map[string]holding{}}
	if public, err := url.Parse(cfg.PublicURL); err == nil && public.Hostname() != cfg.Domain {
		if _, notAddr := netip.ParseAddr(public.Hostname()); notAddr != nil {
			a.names = append(a.names, public.Hostname())
		}
	}
	for _, name := range a.names {
		a.held[name] = holding{problem: ErrPending}
	}
	a.manager = &autocert.Manager{
		Prompt:     autocert.AcceptTOS,
		HostPolicy: autocert.HostWhitelist(a.names...),
		Client:     &acme.Client{DirectoryURL: cmp.Or(cfg.TLS.ACMEDirectory, autocert.DefaultACMEDirectory), UserAgent: "cubby"},
	}
	return a
}

func (a *authority) start(ctx context.Context, db *store.DB) {
	a.manager.Cache = cache{db, a.manager.Client.DirectoryURL}
	for _, name := range a.names {
		go a.keep(ctx, db, name) // not waited for: autocert's requests cannot be cancelled
	}
}

func (a *authority) keep(ctx context.Context, db *store.DB, name string) {
	for retry := firstRetry; ; {
		pause := refresh
		if err := a.fetch(name); err == nil {
			retry = firstRetry
		} else if ctx.Err() == nil {
			pause, retry = retry, min(2*retry, lastRetry)
			a.log.Warn(`no certificate yet; "cubby doctor" may say why`, "name", name, "error", err, "retry_in", pause)
		}
		if db.Clock.Sleep(ctx, pause) != nil {
			return
		}
	}
}

func (a *authority) fetch(name string) error {
	// autocert takes the kind of key from a client's hello.
	cert, err := a.manager.GetCertificate(&tls.ClientHelloInfo{
		ServerName: name, CipherSuites: []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256},
	})
	a.mu.Lock()
	defer a.mu.Unlock()
	a.held[name] = holding{cmp.Or(cert, a.held[name].cert), err}
	return err
}

func (a *authority) certificate(name string) (*tls.Certificate, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	h, ok := a.held[strings.ToLower(name)]
	if !ok { // many mail servers send no name
		h = a.held[a.names[0]]
	}
	return h.cert, h.problem
}

// issued keeps the account's key and the certificates in the data file, and so in its backups.
var issued = store.NewTable[[]byte]("certs.acme") // directory URL, autocert's key

// cache is one authority's part of that table: a staging certificate must not outlast a move to production.
type cache struct {
	db        *store.DB
	directory string
}

func (c cache) Get(_ context.Context, key string) ([]byte, error) {
	return c.db.Read(func(tx *store.Tx) ([]byte, error) {
		data, ok := issued.Get(tx, store.K(c.directory, key))
		if !ok {
			return nil, autocert.ErrCacheMiss
		}
		return data, nil
	})
}

func (c cache) Put(_ context.Context, key string, data []byte) error {
	return c.db.Update(func(tx *store.Tx) error {
		issued.Put(tx, store.K(c.directory, key), data)
		return nil
	})
}

func (c cache) Delete(_ context.Context, key string) error {
	return c.db.Update(func(tx *store.Tx) error {
		issued.Delete(tx, store.K(c.directory, key))
		return nil
	})
}
