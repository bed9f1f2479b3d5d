package doctor

import (
	"context"
	"crypto/x509"
	"errors"
	"time"

	"example.com/cubby/config"
	"example.com/cubby/server/certs"
)

const certificate = topic("certificate")

func (x *exam) certificate(context.Context) []Finding {
	cfg, name := x.Config, x.webHost()
	if config.IsLoopback(name) {
		name = cfg.Domain
	}
	if !cfg.TLS.On() {
		if cfg.Throwaway || config.IsLoopback(cfg.SMTP.Listen) {
			return one(certificate.ok("None is set, so this server itself offers no TLS."))
		}
		return one(certificate.ok("None is set, so STARTTLS has a self-signed one, which mail servers accept."))
	}
	renew := "Renew the files in tls.cert_file and tls.key_file. The server notices by itself."
	if cfg.TLS.ACME {
		renew = "Point " + name + " here and open port 443. The server tries again by itself, and at each start."
	}
	switch cert, err := x.Certificate(name); {
	case errors.Is(err, certs.ErrPending):
		return one(certificate.unknown("The running server gets it from the authority, and has not told of one yet.").
			fix("Run this again when the server has been up for a minute."))
	case cert == nil:
		return one(certificate.failed("There is none for %s: %v.", name, err).fix("%s", renew))
	default:
		return one(x.judgeCertificate(cert.Leaf, name, err, renew))
	}
}

func (x *exam) judgeCertificate(leaf *x509.Certificate, name string, renewal error, renew string) Finding {
	until := leaf.NotAfter.UTC().Format(time.DateOnly)
	switch life := leaf.NotAfter.Sub(leaf.NotBefore); {
	case x.Now.After(leaf.NotAfter):
		return certificate.failed("It expired on %s.", until).fix("%s", renew)
	case x.Now.Before(leaf.NotBefore):
		return certificate.failed("It is not valid before %s.", leaf.NotBefore.UTC().Format(time.DateTime)).fix("Set this machine's clock.")
	case leaf.VerifyHostname(name) != nil:
		return certificate.failed("It is for %q, not for %s.", leaf.DNSNames, name).fix("Get one for %s, or correct public_url.", name)
	case renewal != nil:
		return certificate.warning("It lasts until %s, but cannot be renewed: %v.", until, renewal).fix("%s", renew)
	case leaf.NotAfter.Sub(x.Now) < min(life/5, 14*24*time.Hour): // renewal is due with a third left
		return certificate.warning("It expires on %s.", until).fix("%s", renew)
	}
	return certificate.ok("It is for %s, until %s.", name, until)
}
