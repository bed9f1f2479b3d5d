package verify

import (
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// lookupProfile is idna.Lookup, but admits the underscore of "_domainkey".
var lookupProfile = idna.New(idna.MapForLookup(), idna.StrictDomainName(false))

// domainOf returns the canonical domain of an address, or "" if it has none.
func domainOf(address string) string {
	_, domain, _ := strings.CutLast(address, "@")
	return canonical(domain)
}

// canonical spells a name as the DNS does: lower-case ASCII (RFC 8616) without a final dot.
//
// A malformed name stays malformed, so that it resolves to nothing, but keeps its sound last labels:
// "a..bank.example" still answers to the policy of "bank.example".
func canonical(name string) string {
	const maxLength = 1024 // of a name in UTF-8; Punycode takes quadratic time
	if len(name) > maxLength {
		_, wholeLabels, _ := strings.Cut(name[len(name)-maxLength:], ".")
		name = "." + wholeLabels
	}
	ascii, _ := lookupProfile.ToASCII(name) // converts what it can, even on an error
	return strings.TrimRight(ascii, ".")
}

// organisation returns a domain's public suffix with one label more (RFC 7489, section 3.2).
// Unlike publicsuffix.EffectiveTLDPlusOne, it has an answer for malformed names.
func organisation(domain string) string {
	// With its colons, the library would take "::1%x.bank.example" for an IP address that has no organisation.
	suffix, _ := publicsuffix.PublicSuffix(domain[strings.LastIndexByte(domain, ':')+1:])
	rest := strings.TrimSuffix(domain, "."+suffix)
	if rest == domain {
		return domain
	}
	return domain[strings.LastIndexByte(rest, '.')+1:]
}
