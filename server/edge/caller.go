package edge

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
)

// ErrCrossOrigin refuses a request that another site made a browser send.
var ErrCrossOrigin = refusal.Declare(http.StatusForbidden, "cross_origin",
	"The request came from a page of another site.",
	"Use this server's own pages, or send a token instead of a cookie.")

// Origin returns where r came from: its peer, or behind trusted proxies the
// rightmost address in X-Forwarded-For that is not one of them.
func (e *Edge) Origin(r *http.Request) account.Origin {
	from, trusted := parseAddr(r.RemoteAddr), e.cfg.HTTP.TrustedProxies
	forwarded := r.Header.Values("X-Forwarded-For")
	if !trusted.Contains(from) {
		return account.Origin{Addr: from, Relayed: forwarded != nil || r.Header["Forwarded"] != nil || r.Header["X-Real-Ip"] != nil}
	}
	if forwarded == nil {
		return account.Origin{Addr: from}
	}
	for _, hop := range slices.Backward(strings.Split(strings.Join(forwarded, ","), ",")) {
		addr := parseAddr(strings.TrimSpace(hop))
		if !addr.IsValid() {
			return account.Origin{Addr: from, Relayed: true}
		}
		if from = addr; !trusted.Contains(from) {
			break
		}
	}
	return account.Origin{Addr: from}
}

// parseAddr reads an IP address, with or without a port.
func parseAddr(s string) netip.Addr {
	if withPort, err := netip.ParseAddrPort(s); err == nil {
		return withPort.Addr().Unmap()
	}
	addr, _ := netip.ParseAddr(s)
	return addr.Unmap()
}

// Bearer returns the secret in r's Authorization or X-Api-Key header, or "".
func Bearer(r *http.Request) string {
	if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret)
	}
	return r.Header.Get("X-Api-Key")
}

// Session returns the person whose cookie r carries. It refuses a change, or a
// WebSocket, that comes from another origin.
func (e *Edge) Session(r *http.Request) (account.Caller, error) {
	cookie, err := r.Cookie(e.cookie("").Name)
	if err != nil {
		return account.Caller{}, refusal.Unauthorized
	}
	if err := e.CheckOrigin(r); err != nil {
		return account.Caller{}, err
	}
	return e.accounts.Authenticate(cookie.Value, account.Session)
}

// CheckOrigin refuses a change, or a WebSocket, that another site's page asked for.
func (e *Edge) CheckOrigin(r *http.Request) error {
	if r.Header.Get("Upgrade") != "" {
		r = &http.Request{Method: http.MethodPost, Host: r.Host, URL: r.URL, Header: r.Header} // a GET always passes
	}
	if e.origins.Check(r) != nil {
		return ErrCrossOrigin
	}
	return nil
}

// SetSession gives the browser a session's secret; an empty one signs it out.
func (e *Edge) SetSession(w http.ResponseWriter, secret string) { http.SetCookie(w, e.cookie(secret)) }

func (e *Edge) cookie(secret string) *http.Cookie {
	c := &http.Cookie{
		Name: "cubby_session", Value: secret, Path: "/", MaxAge: int(account.SessionLife.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: e.public.Scheme == "https",
	}
	if c.Secure {
		c.Name = "__Host-" + c.Name // which a sibling subdomain cannot set
	}
	if secret == "" {
		c.MaxAge = -1
	}
	return c
}
