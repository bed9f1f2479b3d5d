package doctor

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"log/slog"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"example.com/cubby/config"
	"example.com/cubby/mail/verify"
	"example.com/cubby/server/certs"
)

// patience bounds each look-up and each probe. They run side by side.
const patience = 4 * time.Second

// A Patient is an instance, and the machine that it is on.
type Patient struct {
	Config  config.Config // with its public URL
	Now     time.Time
	Running bool

	// These are known only of a running server.
	HTTP, SMTP  string    // where it listens
	Failing     bool      // its last commit failed
	LastVisit   time.Time // when the internet last connected to its SMTP listener
	LastVisitor string

	// Certificate returns the proper one for a name, and what last went wrong in getting it.
	Certificate func(name string) (*tls.Certificate, error)

	Machine
}

// A Machine is the surroundings of an instance.
type Machine struct {
	Addresses []netip.Addr // of its interfaces
	Dial      func(ctx context.Context, network, address string) (net.Conn, error)
	Roots     *x509.CertPool // the system's, if nil
	ClockSet  func() (synchronized, known bool)
}

// ThisMachine returns the surroundings of this process.
func ThisMachine() Machine {
	m := Machine{Dial: new(net.Dialer).DialContext, ClockSet: clockSet}
	addrs, _ := net.InterfaceAddrs() // without them, whose an address is stays unknown
	for _, a := range addrs {
		if prefix, err := netip.ParsePrefix(a.String()); err == nil {
			m.Addresses = append(m.Addresses, prefix.Addr().Unmap())
		}
	}
	return m
}

// Stopped returns the patient for settings that no server is running with.
func Stopped(cfg config.Config) Patient {
	cfg.PublicURL = cmp.Or(cfg.PublicURL, cfg.URLAt(cfg.HTTP.Listen))
	return Patient{Config: cfg, Now: time.Now(), Machine: ThisMachine(), Certificate: func(name string) (*tls.Certificate, error) {
		keeper, err := certs.New(&cfg, slog.New(slog.DiscardHandler))
		if err != nil {
			return nil, err
		}
		return keeper.Current(name)
	}}
}

// exam is one examination.
type exam struct {
	Patient
	resolver *net.Resolver
}

// Examine runs every check. Under a domain made for testing, it contacts nothing outside the machine.
func Examine(ctx context.Context, p Patient) []Finding {
	x := &exam{p, verify.Resolver(p.Config.Mail.Resolver)}
	checks := []func(context.Context) []Finding{x.listeners, x.testDomain}
	if !p.Config.ForTesting() {
		checks = []func(context.Context) []Finding{x.listeners, x.addresses, x.exchangers, x.port25, x.publicURL, x.proxy}
	}
	checks = append(checks, x.certificate, x.relay, x.disk, x.clock)

	found := make([][]Finding, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() {
			ctx, cancel := context.WithTimeout(ctx, 2*patience)
			defer cancel()
			found[i] = check(ctx)
		})
	}
	running.Wait()
	return slices.Concat(found...)
}

func one(f Finding) []Finding { return []Finding{f} }

func (x *exam) testDomain(context.Context) []Finding {
	return one(topic("domain").ok("%s is for testing, so the internet cannot send to it and DNS was not checked. "+
		`For real mail, see "cubby init".`, x.Config.Domain))
}
