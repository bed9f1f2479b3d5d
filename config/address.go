package config

import (
	"net"
	"net/netip"
)

// Local returns the host:port at which this machine reaches a listener of its own.
func Local(listen string) string {
	host, port, _ := net.SplitHostPort(listen) // checked when it was read
	if addr, _ := netip.ParseAddr(host); host == "" || addr.IsUnspecified() {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port)
}

// IsLoopback reports whether host, with or without a port, is one that only this machine can reach.
func IsLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	addr, _ := netip.ParseAddr(host)
	return host == "localhost" || addr.IsLoopback()
}

// Scheme returns the protocol that the HTTP listener speaks.
func (t TLS) Scheme() string {
	if t.On() {
		return "https"
	}
	return "http"
}

// URLAt returns the public URL of a server that has none set and listens at listen.
func (c *Config) URLAt(listen string) string {
	host := Local(listen)
	if c.TLS.ACME || c.TLS.On() && !IsLoopback(listen) { // the certificate is for a name
		_, port, _ := net.SplitHostPort(listen)
		host = net.JoinHostPort(c.Domain, port)
	}
	if tidy, err := origin(c.TLS.Scheme() + "://" + host); err == nil {
		return tidy
	}
	return c.TLS.Scheme() + "://" + host
}
