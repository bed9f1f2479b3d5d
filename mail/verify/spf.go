package verify

import (
	"context"
	"net"
	"slices"
	"strings"
	"sync"

	"blitiri.com.ar/go/spf"
)

// maxEnvelopeSize bounds the text that a record's macros can repeat thousands of times. It is twice what SMTP allows.
const maxEnvelopeSize = 1024

// checkSPF asks whether the envelope sender's domain allows the connecting address.
func (v *Verifier) checkSPF(ctx context.Context, in Input) claim {
	helo := canonical(in.Helo)
	local, domain := "postmaster", helo // for the null sender (RFC 7208, section 2.4)
	if name, host, ok := strings.CutLast(in.MailFrom, "@"); ok {
		// The library takes the domain from the first "@", and a quoted local part may hold one.
		local, domain = strings.ReplaceAll(name, "@", ""), canonical(host)
	}
	if !in.IP.IsValid() || !strings.Contains(domain, ".") {
		return claim{domain, None}
	}
	if len(local)+len(domain)+len(helo) > maxEnvelopeSize {
		return claim{domain, PermError}
	}
	// The error only says which mechanism decided.
	outcome, _ := spf.CheckHostWithSender(in.IP.Unmap().AsSlice(), helo, local+"@"+domain,
		spf.WithContext(ctx), spf.WithResolver(spfResolver{v.dns}))
	return claim{domain, string(outcome)}
}

// spfResolver limits the time spent on the one part of the DNS that the connecting host controls: its own names.
// It could otherwise stall a record's "ptr" mechanism until the lookups after it fail, and turn fail into temperror.
type spfResolver struct {
	*cachingResolver
}

// LookupAddr returns those of an address's names that promptly resolve to a few addresses, which the library then
// finds in the cache.
func (r spfResolver) LookupAddr(ctx context.Context, addr string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, dnsTime/2)
	defer cancel()
	names, err := r.names.get(ctx, addr)
	if err != nil {
		return nil, err
	}
	const maxNames, maxAddresses = 10, 100 // the first from RFC 7208, section 4.6.4
	names = slices.Clone(names[:min(len(names), maxNames)])
	var running sync.WaitGroup
	for i, name := range names {
		running.Go(func() {
			if addresses, err := r.LookupIPAddr(ctx, name); err != nil || len(addresses) > maxAddresses {
				names[i] = ""
			}
		})
	}
	running.Wait()
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }), nil
}

// LookupMX returns a domain's mail servers.
func (r spfResolver) LookupMX(ctx context.Context, name string) ([]*net.MX, error) {
	return r.servers.get(ctx, absolute(name))
}

// LookupIPAddr returns a host's addresses.
func (r spfResolver) LookupIPAddr(ctx context.Context, host string) ([]net.IPAddr, error) {
	return r.addresses.get(ctx, absolute(host))
}
