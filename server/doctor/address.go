package doctor

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// cloudflare is the networks that a record there points to while it is "proxied",
// from cloudflare.com/ips. Its proxy carries no SMTP.
var cloudflare = strings.Fields(`173.245.48.0/20 103.21.244.0/22 103.22.200.0/22 103.31.4.0/22 141.101.64.0/18
	108.162.192.0/18 190.93.240.0/20 188.114.96.0/20 197.234.240.0/22 198.41.128.0/17 162.158.0.0/15 104.16.0.0/13
	104.24.0.0/14 172.64.0.0/13 131.0.72.0/22 2400:cb00::/32 2606:4700::/32 2803:f800::/32 2405:b500::/32
	2405:8100::/32 2a06:98c0::/29 2c0f:f248::/32`)

func isProxied(addr netip.Addr) bool {
	return slices.ContainsFunc(cloudflare, func(network string) bool { return netip.MustParsePrefix(network).Contains(addr) })
}

// carrierNAT is private in effect (RFC 6598), and is where Tailscale puts its addresses.
var carrierNAT = netip.MustParsePrefix("100.64.0.0/10")

func isPublic(addr netip.Addr) bool {
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !carrierNAT.Contains(addr)
}

// Public returns the machine's addresses on the internet: those of IPv6, or of IPv4.
func (m Machine) Public(v6 bool) (found []netip.Addr) {
	for _, addr := range m.Addresses {
		if isPublic(addr) && addr.Is6() == v6 {
			found = append(found, addr)
		}
	}
	return found
}

func (m Machine) has(addr netip.Addr) bool {
	return addr.IsLoopback() || slices.Contains(m.Addresses, addr)
}

// mayBeMapped reports whether addr could lead here through NAT, as on most large clouds.
func (m Machine) mayBeMapped(addr netip.Addr) bool {
	return isPublic(addr) && !isProxied(addr) && addr.Is4() && len(m.Public(false)) == 0
}

// A family is one kind of address record.
type family struct {
	record, network string
	v6              bool
}

var (
	ipv4 = family{"A", "ip4", false}
	ipv6 = family{"AAAA", "ip6", true}
)

// lookUp returns a name's addresses in order, and none if it has no such record.
func (x *exam) lookUp(ctx context.Context, network, name string) ([]netip.Addr, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	addrs, err := x.resolver.LookupNetIP(ctx, network, strings.TrimSuffix(name, ".")+".")
	if isAbsent(err) {
		return nil, nil
	}
	for i := range addrs {
		addrs[i] = addrs[i].Unmap()
	}
	slices.SortFunc(addrs, netip.Addr.Compare)
	return addrs, err
}

func isAbsent(err error) bool {
	dns, ok := errors.AsType[*net.DNSError](err)
	return ok && dns.IsNotFound
}

func noAnswer(t topic, name string, err error) Finding {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		err = errors.New(dns.Err) // the rest names the system's resolver, even if another was asked
	}
	return t.unknown("DNS gave no answer for %s: %v.", name, err).
		fix("Try again. If it lasts, check the domain's name servers and DNSSEC, or set mail.resolver.")
}

func (x *exam) addresses(ctx context.Context) (found []Finding) {
	for _, f := range []family{ipv4, ipv6} {
		t, name := topic(f.record), x.Config.Domain
		addrs, err := x.lookUp(ctx, f.network, name)
		switch {
		case err != nil:
			found = append(found, noAnswer(t, name, err))
		case len(addrs) == 0:
			found = append(found, x.noAddress(ctx, f))
		}
		for _, addr := range addrs {
			found = append(found, x.judge(ctx, t, f, addr, slices.ContainsFunc(addrs, x.has)))
		}
	}
	return found
}

// wanted names the value that an address record should have.
func (x *exam) wanted(f family) string {
	if own := x.Public(f.v6); len(own) > 0 {
		return own[0].String()
	}
	return "this machine's public address"
}

func (x *exam) noAddress(ctx context.Context, f family) Finding {
	t, name := topic(f.record), x.Config.Domain
	switch {
	case f.v6:
		return t.ok("%s has no AAAA record, and needs none.", name)
	case x.webHost() != name && !x.isMailHost(ctx, name):
		return t.ok("%s has no A record, and needs none: mail and the web use other names.", name)
	}
	missing := t.failed("%s has no A record.", name)
	for _, slip := range doubled(name) {
		if addrs, _ := x.lookUp(ctx, f.network, slip); len(addrs) > 0 {
			return missing.fix("There is one at %s: your DNS provider adds the zone to each name, so leave that part out.", slip)
		}
	}
	return missing.fix("Create an A record for %s with %s. A new record can take some minutes to show.", name, x.wanted(f))
}

// doubled returns what name becomes in a DNS form that adds its zone to whatever is typed.
func doubled(name string) (slips []string) {
	for zone := name; strings.Contains(zone, "."); _, zone, _ = strings.Cut(zone, ".") {
		slips = append(slips, name+"."+zone)
	}
	return slips
}

// judge says whether one of the domain's addresses is right. another tells whether some other is this machine's.
func (x *exam) judge(ctx context.Context, t topic, f family, addr netip.Addr, another bool) Finding {
	name := x.Config.Domain
	switch {
	case x.has(addr) && isPublic(addr):
		return t.ok("%s is %s, this machine.", name, addr)
	case x.has(addr):
		return t.warning("%s is %s, this machine, but the internet cannot reach that address.", name, addr).
			fix("Unless all senders are on your network, change the record to %s.", x.wanted(f))
	case x.webHost() != name && !x.isMailHost(ctx, name):
		return t.ok("%s is %s, which does not matter: mail and the web use other names.", name, addr)
	case isProxied(addr) && !x.isMailHost(ctx, name):
		return t.ok("%s is %s, Cloudflare's proxy, and mail goes to another name.", name, addr)
	case isProxied(addr):
		return t.failed("%s is %s, Cloudflare's proxy, which carries no mail.", name, addr).
			fix(`Set the record to "DNS only".`)
	case x.greets(ctx, addr):
		return t.ok("%s is %s, where this server answers.", name, addr)
	case x.mayBeMapped(addr):
		return t.unknown("%s is %s. This machine is behind NAT, so it cannot tell whether that is its own.", name, addr).
			fix("Compare it with the public address that your provider shows.")
	case another || f.v6 && len(x.Public(true)) == 0:
		return t.failed("%s has a stray %s record, %s, which is not this machine. Some senders will go there.", name, f.record, addr).
			fix("Delete that record.")
	}
	return t.failed("%s is %s, which is not this machine.", name, addr).fix("Change the %s record to %s.", f.record, x.wanted(f))
}
