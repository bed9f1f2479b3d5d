package push

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"code.dny.dev/ssrf"

	"example.com/cubby/config"
)

const (
	maxURL  = 2048
	timeout = 10 * time.Second // for a whole exchange
)

// Why an address is refused. Neither says what a name resolved to.
var (
	ErrPrivate   = errors.New("the address is private or internal, and not in webhook.allow_networks")
	ErrPlainHTTP = errors.New("the URL must be https; plain http is only for addresses in webhook.allow_networks")
)

var (
	public = ssrf.New(ssrf.WithAnyPort())

	// numericHost matches what some resolvers take for an IPv4 address, such as 127.1 or 0x7f000001.
	numericHost = regexp.MustCompile(`(^|\.)(\d+|0x[0-9a-f]*)$`)
	// internalHost matches the names that the public DNS never answers for.
	internalHost = regexp.MustCompile(`^[^.]*$|\.(local|localdomain|internal|home\.arpa)$`)
)

// A Guard decides where a URL from outside may lead. The zero value allows
// HTTPS to public addresses, on any port.
type Guard struct {
	Allowed config.Networks // may be reached too, also over plain HTTP
}

// CheckAddr refuses an address that must not be dialled for a scheme.
func (g Guard) CheckAddr(scheme string, addr netip.Addr) error {
	switch {
	case g.Allowed.Contains(addr):
		return nil
	case !addr.IsValid() || public.SafeAddr(addr.Unmap()) != nil:
		return ErrPrivate
	case scheme != "https":
		return ErrPlainHTTP
	}
	return nil
}

// CheckURL refuses a URL that is malformed, or that can be seen to lead to a
// forbidden address. It looks nothing up: a name is judged each time it is dialled.
func (g Guard) CheckURL(text string) error {
	u, err := url.Parse(text)
	switch {
	case len(text) > maxURL:
		return errors.New("the URL is longer than " + strconv.Itoa(maxURL) + " bytes")
	case err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || strings.Contains(text, " "):
		return errors.New("the URL does not have the form https://host/path")
	case u.User != nil:
		return errors.New(`the URL holds a user name or password, which belongs in "auth"`)
	}
	if port, err := strconv.ParseUint(u.Port(), 10, 16); u.Port() != "" && (err != nil || port == 0) {
		return errors.New("the URL's port is not from 1 to 65535")
	}
	return g.checkHost(u.Scheme, strings.TrimSuffix(strings.ToLower(u.Hostname()), "."))
}

func (g Guard) checkHost(scheme, host string) error {
	if addr, err := netip.ParseAddr(host); err == nil {
		return g.CheckAddr(scheme, addr)
	}
	switch {
	case numericHost.MatchString(host):
		return errors.New("the URL's host is neither a name nor an IP address in its usual form")
	case host == "localhost" || strings.HasSuffix(host, ".localhost"):
		if g.Allowed.Contains(netip.IPv6Loopback()) {
			return nil
		}
		return g.CheckAddr(scheme, netip.AddrFrom4([4]byte{127, 0, 0, 1}))
	case len(g.Allowed) > 0:
		return nil // any name may lead there
	case internalHost.MatchString(host):
		return ErrPrivate
	case scheme != "https":
		return ErrPlainHTTP
	}
	return nil
}

// PublicClient returns a client that reaches only public addresses, over HTTPS,
// whatever the settings. It follows no redirect, uses no proxy and gives up
// after ten seconds. The caller bounds what it reads.
func PublicClient() *http.Client {
	client := Guard{}.client()
	client.Timeout = timeout
	return client
}

func (g Guard) client() *http.Client {
	return &http.Client{
		Transport:     byScheme{secure: g.transport("https"), plain: g.transport("http")},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// transport checks each address after DNS has answered and before a packet is
// sent, so that a name cannot change its meaning in between.
func (g Guard) transport(scheme string) *http.Transport {
	dialer := &net.Dialer{Timeout: timeout, Control: func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return g.CheckAddr(scheme, to.Addr())
	}}
	return &http.Transport{
		Proxy:                  nil, // it would dial for us, unchecked
		DialContext:            dialer.DialContext,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		TLSHandshakeTimeout:    timeout,
		IdleConnTimeout:        30 * time.Second,
		MaxIdleConns:           100,
		MaxIdleConnsPerHost:    16,
		MaxResponseHeaderBytes: 64 << 10,
	}
}

// byScheme has a transport for each scheme, since a dialer is not told which it serves.
type byScheme struct{ secure, plain *http.Transport }

func (t byScheme) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme == "https" {
		return t.secure.RoundTrip(r)
	}
	return t.plain.RoundTrip(r)
}

func (t byScheme) CloseIdleConnections() {
	t.secure.CloseIdleConnections()
	t.plain.CloseIdleConnections()
}
