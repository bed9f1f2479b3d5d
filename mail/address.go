package mail

import (
	"net/http"
	"path"
	"regexp"
	"strings"
	"unicode"

	"example.com/cubby/account"
	"example.com/cubby/internal/random"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

const (
	maxAddress   = 320 // RFC 3696, section 3
	maxNamePart  = 24
	randomLength = 6
)

// ErrAddressUnavailable is for the rare case that every address tried was taken.
var ErrAddressUnavailable = refusal.Declare(http.StatusServiceUnavailable, "address_unavailable",
	"No free address was found.",
	"Try again; a signup needs a new challenge.")

// holder says who has, or once had, an address.
type holder struct {
	_              struct{} `cbor:",toarray"`
	Inbox, Account string
}

// addresses outlive their inboxes, so that none is given out twice.
var addresses = store.NewTable[holder]("mail.addresses")

// untagged returns the address that mail for address is delivered to: in
// lower case, and without any +tag.
func untagged(address string) string {
	address = strings.ToLower(address)
	local, domain, ok := strings.CutLast(address, "@")
	if name, _, tagged := strings.Cut(local, "+"); ok && tagged && name != "" {
		return name + "@" + domain
	}
	return address
}

// isAddress is as lenient as SMTP clients are.
func isAddress(s string) bool {
	local, domain, _ := strings.CutLast(s, "@")
	return local != "" && domain != "" && isWord(s)
}

func isWord(s string) bool {
	return s != "" && len(s) <= maxAddress && !strings.ContainsFunc(s, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || r == '<' || r == '>' || r == unicode.ReplacementChar
	})
}

// freeAddress returns an unused address that begins with name.
func (s *Service) freeAddress(tx *store.Tx, name string) (string, error) {
	if name = account.Slug(name, maxNamePart); name == "" {
		name = "agent"
	}
	for range 8 {
		address := name + "-" + random.Lower(randomLength) + "@" + s.cfg.Domain
		if !addresses.Has(tx, store.K(address)) {
			return address, nil
		}
	}
	return "", ErrAddressUnavailable
}

// patternForm is an address, a glob or a domain. It rules out what could never
// match: a list, a URL, half an address.
var patternForm = regexp.MustCompile(`^(?:(?:[^@,]*@|".*"@)?(?:[\pL\pN_*?][\pL\pM\pN_*?.-]*|\[.+\])|[^@,]*[*?][^@,]*)$`)

func isPattern(s string) bool { return isWord(s) && patternForm.MatchString(s) }

// literal leaves path.Match only * and ?, and lets them match a slash.
var literal = strings.NewReplacer(`\`, `\\`, `[`, `\[`, "/", "\x00")

// matchSender reports whether address fits pattern: an address, a glob such
// as *@example.com, or a domain, which covers its subdomains.
func matchSender(pattern, address string) bool {
	pattern, address = lowerASCII(pattern), lowerASCII(address)
	domain := address[strings.LastIndexByte(address, '@')+1:]
	switch {
	case address == "":
		return pattern == "*"
	case strings.ContainsAny(pattern, "*?"):
		ok, _ := path.Match(literal.Replace(pattern), strings.ReplaceAll(address, "/", "\x00"))
		return ok
	case strings.LastIndexByte(pattern, '@') > 0:
		return address == pattern
	}
	pattern = strings.TrimPrefix(pattern, "@")
	return domain != address && (domain == pattern || strings.HasSuffix(domain, "."+pattern))
}

// lowerASCII leaves other letters alone: Unicode would lower "vİctim.com",
// which anyone can register, to "victim.com".
func lowerASCII(s string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, s)
}
