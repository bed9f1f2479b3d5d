package verify

import (
	"context"
	"slices"
	"strings"
	"sync"
)

// maxAuthors is the number of From addresses whose policies are looked up.
const maxAuthors = 4

// policy is what a domain's DMARC record says about alignment. What it asks receivers to do with a failure (p, sp, pct)
// plays no part, because a failure marks a mail and never drops it.
type policy struct {
	published             bool
	strictSPF, strictDKIM bool
	// unsure means that a lookup failed, so a record may exist and may be strict.
	unsure bool
}

// findPolicy returns the policy of the one From address. Of several it tells only whether any is under a policy.
func (v *Verifier) findPolicy(ctx context.Context, from []string) policy {
	if len(from) > maxAuthors {
		return policy{published: true} // or a forger could hide his victim among addresses that are not looked up
	}
	policies := make([]policy, len(from))
	var running sync.WaitGroup
	for i, address := range from {
		running.Go(func() { policies[i] = v.domainPolicy(ctx, domainOf(address)) })
	}
	running.Wait()

	var found policy
	for _, p := range policies {
		if p.published {
			return p
		}
		found.unsure = found.unsure || p.unsure
	}
	return found
}

// domainPolicy returns a domain's own policy, or else its organisation's (RFC 7489, section 6.6.3).
func (v *Verifier) domainPolicy(ctx context.Context, domain string) policy {
	if domain == "" {
		return policy{}
	}
	org := organisation(domain)
	if org == domain {
		return v.lookupPolicy(ctx, domain)
	}
	// Ask for both at once: a forger can pick a subdomain whose servers never answer.
	fallback := make(chan policy, 1)
	go func() { fallback <- v.lookupPolicy(ctx, org) }()
	own := v.lookupPolicy(ctx, domain)
	if own.published {
		return own
	}
	inherited := <-fallback
	if own.unsure {
		return policy{published: inherited.published, unsure: true}
	}
	return inherited
}

func (v *Verifier) lookupPolicy(ctx context.Context, domain string) policy {
	records, err := v.dns.LookupTXT(ctx, "_dmarc."+domain)
	if err != nil {
		return policy{unsure: !isNotFound(err)}
	}
	var found policy
	for _, record := range records {
		// Two records are as good as none to the standard. They still show that the domain expects its mail to align.
		p := parsePolicy(record)
		found.published = found.published || p.published
		found.strictSPF = found.strictSPF || p.strictSPF
		found.strictDKIM = found.strictDKIM || p.strictDKIM
	}
	return found
}

// parsePolicy reads a TXT record. It skips tags that it does not need, as RFC 7489, section 6.3 asks for faulty ones;
// go-msgauth's parser refuses the whole record, which would leave a domain open to forgery over a typo in "fo".
func parsePolicy(record string) policy {
	tags := strings.Split(strings.ToLower(strings.Join(strings.Fields(record), "")), ";")
	if tags[0] != "v=dmarc1" {
		return policy{}
	}
	return policy{published: true, strictSPF: slices.Contains(tags, "aspf=s"), strictDKIM: slices.Contains(tags, "adkim=s")}
}

// align returns Pass if a claim vouches for the From domain, TempError if one might but for a DNS failure, or else Fail.
// Without a record, alignment is relaxed.
func (p policy) align(from string, envelope claim, signatures []claim) string {
	if from == "" {
		return Fail
	}
	org := organisation(from)
	aligned := Fail
	for i, c := range append([]claim{envelope}, signatures...) {
		strict := p.strictDKIM
		if i == 0 {
			strict = p.strictSPF
		}
		exact := c.domain == from
		if !exact && (strict || organisation(c.domain) != org) {
			continue
		}
		if c.outcome == Pass && (exact || !p.unsure) {
			return Pass
		}
		if c.outcome == Pass || c.outcome == TempError {
			aligned = TempError
		}
	}
	return aligned
}

// outcome returns DMARC's word for a mail, given what align returned.
func (p policy) outcome(aligned string) string {
	switch {
	case p.published:
		return aligned
	case p.unsure:
		return TempError
	}
	return None
}
