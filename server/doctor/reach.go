package doctor

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"example.com/cubby/config"
)

const smtpPort = 25

// greets reports whether an SMTP server of our domain answers at addr.
func (x *exam) greets(ctx context.Context, addr netip.Addr) bool {
	if !x.Running {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, patience/2)
	defer cancel()
	conn, err := x.Dial(ctx, "tcp", netip.AddrPortFrom(addr, smtpPort).String())
	if err != nil {
		return false
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	line, _ := bufio.NewReader(io.LimitReader(conn, 1<<10)).ReadString('\n')
	return strings.TrimSpace(line) == "220 "+x.Config.Domain+" ESMTP Service Ready"
}

// port25 says whether the internet gets through. A probe from here cannot
// prove it either way: it skips the provider's firewall on the way in, and
// many providers block the port on the way out.
func (x *exam) port25(ctx context.Context) []Finding {
	const t = topic("port 25")
	if !x.Running {
		return nil
	}
	if visitor, _ := netip.ParseAddr(x.LastVisitor); visitor.IsValid() && !x.has(visitor) {
		return one(t.ok("It is open: %s connected at %s.", visitor, x.LastVisit.UTC().Format("2006-01-02 15:04 MST")))
	}
	probe := "This machine's own probe failed, which proves nothing: many providers block port 25 on the way out."
	if _, port, _ := net.SplitHostPort(x.SMTP); port != "25" {
		probe = "It was not probed, since the server listens on another port."
	} else if addrs, _ := x.lookUp(ctx, "ip4", x.Config.Domain); len(addrs) > 0 && x.greets(ctx, addrs[0]) {
		probe = "This machine reaches itself, but a firewall could still stop others."
	}
	return one(t.unknown("Nobody outside has connected since the server started. %s", probe).
		fix("Send a mail to postmaster@%s and run this again. If nothing changes, open port 25 in your provider's firewall.", x.Config.Domain))
}

func (x *exam) webHost() string {
	public, _ := url.Parse(x.Config.PublicURL) // checked when it was read
	return public.Hostname()
}

func (x *exam) publicURL(ctx context.Context) []Finding {
	const t = topic("public URL")
	public := x.Config.PublicURL
	switch {
	case config.IsLoopback(x.webHost()):
		return one(t.warning("Links begin with %s, which only this machine can open.", public).
			fix(`Set public_url = "https://%s".`, x.Config.Domain))
	case strings.HasPrefix(public, "http:"):
		return one(t.warning("%s is plain HTTP, so keys and passwords cross the network in the clear.", public).
			fix("Turn on tls.acme, or put a proxy with TLS in front, and begin public_url with https."))
	case !x.Running:
		return nil
	}
	status, domain, err := x.fetchHealth(ctx)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted:
		return one(t.failed("%s has no certificate that clients trust: %v.", public, errors.Unwrap(err)).
			fix("See the certificate's finding; behind a proxy, see the proxy's log."))
	case errors.Is(err, errNoAddress):
		return one(t.failed("%s has no address in DNS.", x.webHost()).fix("Create an A record for it with %s.", x.wanted(ipv4)))
	case err != nil:
		return one(t.unknown("This machine cannot open %s: %v.", public, errors.Unwrap(err)).
			fix("Open %s/healthz from elsewhere. If that fails too, check the firewall, and the proxy if there is one.", public))
	case status != http.StatusOK || domain != x.Config.Domain:
		return one(t.failed("%s/healthz answers %d, and not for this server.", public, status).
			fix("Have the proxy pass requests for %s to %s, with the Host header unchanged.", x.webHost(), config.Local(x.HTTP)))
	}
	return one(t.ok("%s reaches this server.", public))
}

var errNoAddress = errors.New("no address")

func (x *exam) fetchHealth(ctx context.Context) (status int, domain string, err error) {
	transport := &http.Transport{DialContext: x.dialByName, TLSClientConfig: &tls.Config{RootCAs: x.Roots}, DisableKeepAlives: true}
	client := http.Client{Transport: transport, Timeout: patience + time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, x.Config.PublicURL+"/healthz", nil)
	if err != nil {
		return 0, "", err
	}
	res, err := client.Do(req)
	if err != nil {
		return 0, "", err
	}
	defer res.Body.Close()
	var health struct{ Domain string }
	_ = json.NewDecoder(io.LimitReader(res.Body, 1<<10)).Decode(&health) // anything else is not ours
	return res.StatusCode, health.Domain, nil
}

// dialByName dials through the configured resolver, so that every check sees the same DNS.
func (x *exam) dialByName(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, _ := net.SplitHostPort(address)
	if _, err := netip.ParseAddr(host); err == nil {
		return x.Dial(ctx, network, address)
	}
	addrs, err := x.lookUp(ctx, "ip", host)
	if err != nil {
		return nil, err
	} else if len(addrs) == 0 {
		return nil, errNoAddress
	}
	return x.Dial(ctx, network, net.JoinHostPort(addrs[0].String(), port))
}

func (x *exam) proxy(context.Context) []Finding {
	cfg := x.Config
	if cfg.TLS.On() || !strings.HasPrefix(cfg.PublicURL, "https:") || len(cfg.HTTP.TrustedProxies) > 0 {
		return nil
	}
	return one(topic("proxy").warning("A proxy is in front but is not trusted, so all clients share its rate limits and signup quota.").
		fix(`Set http.trusted_proxies to the proxy's address, such as ["127.0.0.1", "::1"].`))
}
