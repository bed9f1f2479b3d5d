// Package verify decides how far a mail's From address can be believed, by SPF, DKIM and DMARC.
//
// It believes only the connection, the signatures and the DNS, never a header in which someone reports a check.
// A DNS failure is never a failed check, and trouble in a domain that could not have vouched for the From address
// never excuses a mail: a forger chooses those domains.
package verify

import (
	"context"
	"net/netip"
	"sync"
	"time"
)

// The words for a check's outcome (RFC 8601, section 2.7). SPF may also give "softfail" and "neutral".
const (
	Pass      = "pass"
	Fail      = "fail"
	None      = "none"
	TempError = "temperror"
	PermError = "permerror"
)

// The levels of trust in a sender.
const (
	AlignedPass     = "aligned_pass" // SPF or DKIM passed for the From address's domain
	DKIMPass        = "dkim_pass"    // some other domain signed the mail
	Unauthenticated = "unauthenticated"
)

// dnsTime is the time that one mail may spend on the DNS. It leaves a second of the five that a check may take for
// hashing a large mail once its keys are in.
const dnsTime = 4 * time.Second

// Input is a mail and what its connection showed.
type Input struct {
	Raw      []byte
	IP       netip.Addr
	Helo     string
	MailFrom string   // empty for the null sender
	From     []string // every address of every From header
}

// Result is the outcome of each check, and the trust that follows from them.
type Result struct {
	SPF, DKIM, DMARC string
	Trust            string
	// Temporary means that Trust might be AlignedPass but for a DNS failure.
	Temporary bool
}

// Unchecked is the result for a mail on which no check was run.
var Unchecked = Result{SPF: None, DKIM: None, DMARC: None, Trust: Unauthenticated}

// Verifier checks mail. It is safe for concurrent use.
type Verifier struct {
	dns *cachingResolver
}

// New returns a Verifier that asks the DNS server at resolver (host:port), or the system's if that is empty.
// Cached answers age by now.
func New(resolver string, now func() time.Time) *Verifier {
	return &Verifier{dns: newCachingResolver(Resolver(resolver), now)}
}

// claim is one domain's word for a mail: the outcome of SPF, or of one DKIM signature.
type claim struct {
	domain, outcome string
}

// Check runs all three checks. When ctx ends, lookups that are still open count as DNS failures.
func (v *Verifier) Check(ctx context.Context, in Input) Result {
	ctx, cancel := context.WithTimeout(ctx, dnsTime)
	defer cancel()

	// The checks run side by side so that a forger's slow domain cannot use up the time for his victim's.
	var (
		running    sync.WaitGroup
		signatures []claim
		rule       policy
	)
	running.Go(func() { signatures = v.checkDKIM(ctx, in.Raw) })
	running.Go(func() { rule = v.findPolicy(ctx, in.From) })
	envelope := v.checkSPF(ctx, in)
	running.Wait()

	aligned := Fail
	if len(in.From) == 1 {
		aligned = rule.align(domainOf(in.From[0]), envelope, signatures)
	}
	result := Result{
		SPF:       envelope.outcome,
		DKIM:      bestOutcome(signatures),
		DMARC:     rule.outcome(aligned),
		Trust:     Unauthenticated,
		Temporary: aligned == TempError,
	}
	switch {
	case aligned == Pass:
		result.Trust = AlignedPass
	case result.DKIM == Pass && len(in.From) <= 1:
		result.Trust = DKIMPass
	}
	return result
}

// bestOutcome sums up claims of which one passing is enough.
func bestOutcome(claims []claim) string {
	for _, outcome := range []string{Pass, TempError, Fail, PermError} {
		for _, c := range claims {
			if c.outcome == outcome {
				return outcome
			}
		}
	}
	return None
}
