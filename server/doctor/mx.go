package doctor

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"
)

const mx = topic("MX")

// mailHosts returns the names in the domain's MX records, most preferred first.
func (x *exam) mailHosts(ctx context.Context) (hosts []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	records, err := x.resolver.LookupMX(ctx, x.Config.Domain+".")
	if isAbsent(err) {
		return nil, nil
	}
	slices.SortStableFunc(records, func(a, b *net.MX) int { return int(a.Pref) - int(b.Pref) })
	for _, r := range records {
		hosts = append(hosts, strings.ToLower(strings.TrimSuffix(r.Host, ".")))
	}
	return hosts, err
}

// isMailHost reports whether senders connect to name, as they do to the domain itself if it has no MX.
func (x *exam) isMailHost(ctx context.Context, name string) bool {
	hosts, _ := x.mailHosts(ctx)
	return len(hosts) == 0 && name == x.Config.Domain || slices.Contains(hosts, name)
}

func (x *exam) exchangers(ctx context.Context) (found []Finding) {
	domain := x.Config.Domain
	hosts, err := x.mailHosts(ctx)
	switch {
	case err != nil && strings.Contains(err.Error(), "invalid names"): // the resolver drops these records
		return one(mx.failed("An MX record of %s holds something that is no host name.", domain).fix("%s", x.rightMX()))
	case err != nil:
		return one(noAnswer(mx, domain, err))
	case len(hosts) == 0:
		return one(mx.warning("%s has no MX record. Mail falls back to its A record, but many signup forms refuse such an address.", domain).
			fix("Create an MX record for %s with priority 10 and the value %s.", domain, domain))
	}
	var foreign []string
	for _, host := range hosts {
		if f, ours := x.exchanger(ctx, host); ours {
			found = append(found, f)
		} else {
			foreign = append(foreign, host)
		}
	}
	switch list := strings.Join(foreign, ", "); {
	case len(foreign) == len(hosts):
		found = append(found, mx.failed("Mail for %s goes to %s, not to this machine.", domain, list).
			fix("If people get mail there, leave it, and set domain to a subdomain such as agents.%s. If not: %s", domain, x.rightMX()))
	case len(foreign) > 0:
		found = append(found, mx.failed("%s also has an MX record for %s, which is not this machine. Some mail will go there.", domain, list).
			fix("Delete that record; or if people get mail there, move Cubby to a subdomain."))
	}
	return found
}

func (x *exam) rightMX() string {
	return "Make the MX record's value " + x.Config.Domain + "., with its final dot."
}

// exchanger judges one MX record, unless it belongs to some other mail server.
func (x *exam) exchanger(ctx context.Context, host string) (_ Finding, ours bool) {
	domain := x.Config.Domain
	if host == "" {
		return mx.failed("%s has a null MX record, which says that it takes no mail.", domain).fix("%s", x.rightMX()), true
	}
	if _, err := netip.ParseAddr(host); err == nil {
		return mx.failed("The MX record holds an IP address, %s, and must hold a name.", host).fix("%s", x.rightMX()), true
	}
	addrs, err := x.lookUp(ctx, "ip", host)
	own, _ := x.lookUp(ctx, "ip4", domain)
	leadsHere := func(addr netip.Addr) bool {
		return x.has(addr) || x.mayBeMapped(addr) && slices.Contains(own, addr) || x.greets(ctx, addr)
	}
	switch {
	case err != nil:
		return noAnswer(mx, host, err), true
	case host == domain: // whose addresses have findings of their own
		return mx.ok("Mail for %s goes to %s.", domain, host), true
	case slices.Contains(doubled(domain), host):
		return mx.failed("The MX record names %s: your DNS provider added the zone to its value.", host).fix("%s", x.rightMX()), true
	case len(addrs) == 0:
		return mx.failed("The MX record names %s, which has no address. It may be a typo.", host).fix("%s", x.rightMX()), true
	case slices.ContainsFunc(addrs, isProxied):
		return mx.failed("The MX record names %s, which is behind Cloudflare's proxy. That carries no mail.", host).
			fix(`Set the record of %s to "DNS only".`, host), true
	}
	strays := slices.DeleteFunc(slices.Clone(addrs), leadsHere)
	if len(strays) > 0 {
		return mx.failed("The MX record names %s, which has a stray address, %s.", host, strays[0]).
			fix("Delete that record of %s.", host), len(strays) < len(addrs)
	}
	return mx.ok("Mail for %s goes to %s, this machine.", domain, host), true
}
