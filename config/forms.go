package config

import (
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// forms are what an "is" tag can name. Each checks a text that is not empty,
// and returns it in the one spelling that the rest of the server expects.
var forms = map[string]func(string) (string, error){
	"domain":   Domain,
	"host":     host,
	"listener": listener,
	"resolver": resolver,
	"origin":   origin,
	"url":      webURL,
	"relay":    relayURL,
}

var hostNames = idna.New(idna.MapForLookup(), idna.BidiRule(), idna.VerifyDNSLength(true))

// Domain returns a domain name in lower-case ASCII, without a final dot.
func Domain(text string) (string, error) {
	name, err := hostNames.ToASCII(strings.TrimSuffix(text, "."))
	if _, notAddr := netip.ParseAddr(name); err != nil || notAddr == nil || strings.HasSuffix(name, ".") {
		return "", errors.New(`must be a domain name, such as "agents.example.com"`)
	}
	return name, nil
}

// host is [Domain] for where an IP address or a container's name will do too.
func host(text string) (string, error) {
	if name, _, err := net.SplitHostPort(text); err == nil && !strings.Contains(text, "/") {
		text = name
	}
	if addr, err := netip.ParseAddr(text); err == nil {
		return addr.String(), nil
	}
	if name, err := Domain(text); err == nil {
		return name, nil
	}
	if _, err := Domain(strings.ReplaceAll(text, "_", "x")); err == nil {
		return strings.ToLower(text), nil
	}
	return "", errors.New(`must be a host name, such as "agents.example.com"`)
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}

func listener(text string) (string, error) {
	if _, port, err := net.SplitHostPort(text); err != nil || !isPort(port) {
		return "", errors.New(`must be host:port, such as "127.0.0.1:8025", or ":8025" for every interface`)
	}
	return text, nil
}

func resolver(text string) (string, error) {
	if addr, err := netip.ParseAddr(text); err == nil {
		return netip.AddrPortFrom(addr, 53).String(), nil
	}
	if name, port, err := net.SplitHostPort(text); err != nil || name == "" || !isPort(port) {
		return "", errors.New(`must be a DNS server's host:port, such as "127.0.0.1:53"`)
	}
	return text, nil
}

// parseURL returns text as a URL with a host and one of two schemes, or nil.
func parseURL(text, scheme string) *url.URL {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != scheme && u.Scheme != scheme+"s" || u.Hostname() == "" || u.Port() != "" && !isPort(u.Port()) {
		return nil
	}
	return u
}

func webURL(text string) (string, error) {
	if parseURL(text, "http") == nil {
		return "", errors.New("must be a URL that begins with https:// or http://")
	}
	return text, nil
}

// origin spells a URL as a browser's Origin header does, so that they compare equal.
func origin(text string) (string, error) {
	errOrigin := errors.New(`must be a URL with a host and no path, such as "https://agents.example.com"`)
	u := parseURL(text, "http")
	if u == nil || u.User != nil || !isBare(u) {
		return "", errOrigin
	}
	name, err := host(u.Hostname())
	if err != nil {
		return "", errOrigin
	}
	port := u.Port()
	if u.Scheme == "http" && port == "80" || u.Scheme == "https" && port == "443" {
		port = ""
	}
	return u.Scheme + "://" + strings.TrimSuffix(net.JoinHostPort(name, port), ":"), nil
}

func isBare(u *url.URL) bool {
	return strings.Trim(u.Path, "/") == "" && u.RawQuery == "" && u.Fragment == ""
}

func relayURL(text string) (string, error) {
	if u := parseURL(text, "smtp"); u == nil || !isBare(u) {
		return "", errors.New("must be smtp://user:password@host:587 or smtps://user:password@host:465, " +
			"with any / ? # % or space in the password percent-encoded")
	}
	return text, nil
}
