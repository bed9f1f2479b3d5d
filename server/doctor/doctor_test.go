package doctor_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/cubby/config"
	"example.com/cubby/internal/dnstest"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/server/certs"
	"example.com/cubby/server/doctor"
)

const (
	domain  = "agents.example.com"
	rightA  = domain + " A 203.0.113.7"
	rightMX = domain + " MX 10 " + domain
)

// vps returns a running server at 203.0.113.7 under these records. Every probe fails, and none leaves the test.
func vps(t *testing.T, records ...string) (doctor.Patient, *dnstest.Server) {
	dns, cfg := dnstest.Start(t, records...), config.Default()
	cfg.Domain, cfg.PublicURL, cfg.Mail.Resolver = domain, "https://"+domain, dns.Addr
	cfg.Data, cfg.MinFreeMB = filepath.Join(t.TempDir(), "cubby.db"), 0
	return doctor.Patient{
		Config: cfg, Now: time.Now(), Running: true, HTTP: "[::]:443", SMTP: "[::]:25",
		Addresses: []netip.Addr{netip.MustParseAddr("203.0.113.7")},
		Dial:      func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("blocked") },
		ClockSet:  func() (bool, bool) { return true, true },
	}, dns
}

// expect wants a finding that matches "level check: words", and no other failure.
func expect(t *testing.T, p doctor.Patient, want string) {
	t.Helper()
	head, words, _ := strings.Cut(want, ": ")
	findings := doctor.Examine(t.Context(), p)
	matches := func(f doctor.Finding) bool {
		return string(f.Level)+" "+f.Check == head && strings.Contains(f.Message+" "+f.Fix, words)
	}
	if !slices.ContainsFunc(findings, matches) {
		t.Errorf("no finding %q in %+v", want, findings)
	}
	for _, f := range findings {
		if (f.Level == doctor.OK) != (f.Fix == "") {
			t.Errorf("a finding has a fix unless all is well: %+v", f)
		}
		if f.Level == doctor.Failed && !strings.HasPrefix(want, "failed") {
			t.Errorf("a false alarm: %+v", f)
		}
	}
}

func TestDNS(t *testing.T) {
	for want, records := range map[string][]string{
		"ok MX: goes to " + domain:         {rightA, rightMX},
		"ok MX: mx.example.com, this":      {rightA, domain + " MX 10 mx.example.com", "mx.example.com A 203.0.113.7"},
		"ok A: mail goes to another name":  {domain + " A 104.16.1.1", domain + " MX 10 mx.example.com", "mx.example.com A 203.0.113.7"},
		"failed A: with 203.0.113.7":       {rightMX},
		"failed A: adds the zone":          {domain + ".example.com A 203.0.113.7"},
		"failed A: Change the A record":    {domain + " A 203.0.113.8", rightMX},
		"failed A: stray A record, 198":    {rightA, domain + " A 198.51.100.1", rightMX},
		"failed A: DNS only":               {domain + " A 104.16.1.1", rightMX},
		"failed AAAA: stray AAAA":          {rightA, domain + " AAAA 2001:db8::1", rightMX},
		"warning A: cannot reach":          {domain + " A 127.0.0.1", rightMX},
		"warning MX: no MX record":         {rightA},
		"failed MX: typo":                  {rightA, domain + " MX 10 agnets.example.com"},
		"failed MX: added the zone":        {rightA, domain + " MX 10 " + domain + ".example.com"},
		"failed MX: null MX":               {rightA, domain + " MX 0 ."},
		"failed MX: IP address":            {rightA, domain + " MX 10 203.0.113.7"},
		"failed MX: subdomain such as":     {rightA, domain + " MX 1 mx.example.net", "mx.example.net A 198.51.100.1"},
		"failed MX: also has an MX record": {rightA, rightMX, domain + " MX 20 mx.example.net", "mx.example.net A 198.51.100.1"},
		"failed MX: Cloudflare":            {rightA, domain + " MX 10 mx.example.com", "mx.example.com A 104.16.1.1"},
		"failed MX: stray address":         {rightA, domain + " MX 10 mx.example.com", "mx.example.com A 203.0.113.7", "mx.example.com A 198.51.100.1"},
	} {
		t.Run(want, func(t *testing.T) {
			p, _ := vps(t, records...)
			expect(t, p, want)
		})
	}
}

func TestBrokenDNSIsUnknown(t *testing.T) {
	p, dns := vps(t, rightA, rightMX)
	dns.Fail(".")
	expect(t, p, "unknown MX: no answer")
}

func TestBehindNATOnlyAGreetingProvesTheAddress(t *testing.T) {
	p, _ := vps(t, rightA, rightMX)
	p.Addresses = []netip.Addr{netip.MustParseAddr("10.0.0.5")}
	expect(t, p, "unknown A: NAT")
	mapped := servertest.Start(t, func(c *config.Config) { c.Domain, c.Mail.VerifySenders = domain, new(false) })
	p.Dial = func(_ context.Context, network, address string) (net.Conn, error) {
		if address != "203.0.113.7:25" {
			return nil, errors.New("blocked")
		}
		return net.Dial(network, mapped.Ready.SMTP)
	}
	expect(t, p, "ok A: where this server answers")
	expect(t, p, "unknown port 25: reaches itself")
}

func TestOnlyAVisitorProvesPort25(t *testing.T) {
	p, _ := vps(t, rightA, rightMX)
	expect(t, p, "unknown port 25: proves nothing")
	p.LastVisit, p.LastVisitor = p.Now, "203.0.113.7" // a program on the same machine
	expect(t, p, "unknown port 25: proves nothing")
	p.LastVisitor = "198.51.100.9"
	expect(t, p, "ok port 25: 198.51.100.9 connected")
}

func TestPublicURL(t *testing.T) {
	status := http.StatusOK
	site := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"domain":%q}`, domain)
	}))
	defer site.Close()
	p, _ := vps(t, rightA, rightMX)
	expect(t, p, "unknown public URL: from elsewhere")
	expect(t, p, "warning proxy: http.trusted_proxies")
	blocked := p.Dial
	p.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if address != "203.0.113.7:443" {
			return blocked(ctx, network, address)
		}
		return net.Dial(network, site.Listener.Addr().String())
	}
	p.Roots = x509.NewCertPool()
	expect(t, p, "failed public URL: no certificate that clients trust")
	p.Roots.AddCert(site.Certificate())
	expect(t, p, "ok public URL: reaches this server")
	status = http.StatusBadGateway
	expect(t, p, "failed public URL: 502")
}

func TestCertificate(t *testing.T) {
	p, _ := vps(t, rightA, rightMX)
	p.Config.TLS.ACME = true
	for want, row := range map[string]struct {
		name string
		day  int // of 90
		err  error
	}{
		"ok certificate: until":                  {domain, 10, nil},
		"warning certificate: expires":           {domain, 80, nil},
		"warning certificate: cannot be renewed": {domain, 10, errors.New("refused")},
		"failed certificate: expired":            {domain, 91, nil},
		"failed certificate: clock":              {domain, -5, nil},
		"failed certificate: other.example":      {"other.example", 10, nil},
		"failed certificate: open port 443":      {"", 0, errors.New("refused")},
		"unknown certificate: again":             {"", 0, certs.ErrPending},
	} {
		p.Now = time.Now().AddDate(0, 0, row.day)
		p.Certificate = func(string) (cert *tls.Certificate, _ error) {
			if row.name != "" {
				cert, _ = certs.SelfSign(row.name, time.Now().AddDate(0, 0, 90))
			}
			return cert, row.err
		}
		expect(t, p, want)
	}
}

func TestTheMachine(t *testing.T) {
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer busy.Close()
	for want, change := range map[string]func(*doctor.Patient){
		"warning SMTP: only this machine": func(p *doctor.Patient) { p.SMTP = "127.0.0.1:25" },
		"warning SMTP: senders use":       func(p *doctor.Patient) { p.SMTP = "[::]:1025" },
		"failed disk: turned away":        func(p *doctor.Patient) { p.Config.MinFreeMB = 1<<31 - 1 },
		"failed disk: last write":         func(p *doctor.Patient) { p.Failing = true },
		"warning clock: set-ntp":          func(p *doctor.Patient) { p.ClockSet = func() (bool, bool) { return false, true } },
		"warning public URL: plain HTTP":  func(p *doctor.Patient) { p.Config.PublicURL = "http://" + domain },
		"failed SMTP: Another program": func(p *doctor.Patient) {
			p.Running, p.Config.HTTP.Listen, p.Config.SMTP.Listen = false, "127.0.0.1:0", busy.Addr().String()
		},
	} {
		p, _ := vps(t, rightA, rightMX)
		change(&p)
		expect(t, p, want)
	}
}

func TestATestDomainStaysOnTheMachine(t *testing.T) {
	p, dns := vps(t)
	p.Config.Domain = "cubby.test"
	p.Dial = func(_ context.Context, _, address string) (net.Conn, error) {
		t.Errorf("it dialled %s", address)
		return nil, errors.New("blocked")
	}
	expect(t, p, "ok domain: for testing")
	if n := dns.Queries("cubby.test") + dns.Queries(domain); n != 0 {
		t.Errorf("it asked DNS %d times", n)
	}
}
