// Package certs supplies the certificate for HTTPS and STARTTLS: from an ACME
// authority, from files, or signed by the server itself.
//
// No handshake waits for an authority. Until there is a proper certificate, a
// self-signed one stands in, which mail servers accept.
package certs

import (
	"context"
	"crypto/tls"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/crypto/acme"

	"example.com/cubby/config"
	"example.com/cubby/store"
)

// A source has the certificate for a name, or the reason why not. When the
// reason is a failed renewal, it has both. It must answer at once.
type source interface {
	certificate(name string) (*tls.Certificate, error)
}

// Keeper holds a server's certificates.
type Keeper struct {
	cfg        *config.Config
	source     source     // nil if only self-signed
	authority  *authority // nil without ACME
	selfSigned func() (*tls.Certificate, error)
}

// New returns the keeper for cfg. Files are read at once, so that a mistake stops the start.
func New(cfg *config.Config, log *slog.Logger) (*Keeper, error) {
	k := &Keeper{cfg: cfg, selfSigned: sync.OnceValues(func() (*tls.Certificate, error) { return SelfSign(cfg.Domain, time.Now().AddDate(10, 0, 0)) })}
	switch {
	case cfg.TLS.ACME:
		k.authority = newAuthority(cfg, log)
		k.source = k.authority
	case cfg.TLS.On():
		pair := &files{cert: cfg.TLS.CertFile, key: cfg.TLS.KeyFile, log: log}
		if _, err := pair.certificate(""); err != nil {
			return nil, err
		}
		k.source = pair
	}
	return k, nil
}

// Start begins to get and renew certificates from the authority, if there is
// one, and keeps them in db. It stops when ctx ends.
func (k *Keeper) Start(ctx context.Context, db *store.DB) {
	if k.authority != nil {
		k.authority.start(ctx, db)
	}
}

// HTTPS returns the settings for the HTTP listener, or nil if it speaks plain HTTP.
func (k *Keeper) HTTPS() *tls.Config {
	if k.source == nil {
		return nil
	}
	c := &tls.Config{GetCertificate: k.choose, NextProtos: []string{"h2", "http/1.1"}}
	if k.authority != nil {
		c.NextProtos = append(c.NextProtos, acme.ALPNProto)
		c.GetCertificate = func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			if slices.Equal(hello.SupportedProtos, []string{acme.ALPNProto}) { // the authority is testing us (RFC 8737)
				return k.authority.manager.GetCertificate(hello)
			}
			return k.choose(hello)
		}
	}
	return c
}

// STARTTLS returns the settings for the SMTP listener, or nil if it offers no
// TLS. On loopback a self-signed certificate would protect nothing, and would
// make the mail libraries of the applications under test fail.
func (k *Keeper) STARTTLS() *tls.Config {
	if k.cfg.Throwaway || k.source == nil && config.IsLoopback(k.cfg.SMTP.Listen) {
		return nil
	}
	return &tls.Config{GetCertificate: k.choose}
}

func (k *Keeper) choose(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	if cert, _ := k.Current(hello.ServerName); cert != nil {
		return cert, nil
	}
	return k.selfSigned()
}

// Current returns the proper certificate for name, if there is one, and what
// last went wrong in getting it, if anything.
func (k *Keeper) Current(name string) (*tls.Certificate, error) {
	if k.source == nil {
		return nil, nil
	}
	return k.source.certificate(name)
}
