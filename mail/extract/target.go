package extract

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
)

// maxNesting is how many redirects deep a URL is read.
const maxNesting = 3

var (
	secretEndings = []string{"token", "token_hash", "secret", "code", "key", "ticket", "otp", "nonce", "signature"}
	publicCodes   = []string{"promo", "coupon", "discount", "country", "lang", "zip", "ref", "track", "sort", "locale"}
	destinations  = []string{"url", "u", "q", "link", "target", "dest"}
	fileTypes     = []string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".pdf", ".zip", ".csv", ".ics"}
)

// A key is what a URL carries that only its recipient could know.
type key int

const (
	keyNone   key = iota
	keyOpaque     // a random part: a secret, or just a click counter
	keyNamed      // one that the URL calls a token, or that follows /verify/
)

// A target is what a URL tells about itself.
type target struct {
	host   string
	sense  sense // of the words in its path and query
	key    key
	secret string // the first value that it calls a token or a code
	file   bool   // it is a picture or a download
	postal bool   // its words speak of a mail address
	home   bool   // it is a site's front page
}

// readTarget reads an http or https URL.
func readTarget(raw string) (target, bool) {
	if len(raw) > maxURL {
		return target{}, false
	}
	// Only the host must be well formed: browsers forgive a stray percent sign in the rest.
	scheme, rest, _ := strings.Cut(raw, "://")
	tail := runEnd(rest, 0, func(b byte) bool { return b != '/' && b != '?' && b != '#' && b != '\\' })
	site, err := url.Parse(scheme + "://" + rest[:tail])
	if err != nil || site.Scheme != "http" && site.Scheme != "https" || site.Hostname() == "" {
		return target{}, false
	}
	t := target{host: strings.ToLower(site.Hostname()), home: len(rest)-tail <= 1}
	t.read(rest[tail:], 0)
	if t.key == keyOpaque && t.sense.has(saysPurpose) && !t.sense.has(saysAside) {
		t.key = keyNamed
	}
	return t, true
}

// read notes the words and keys of a URL's path and query, and those of the
// destination that a click counter carries inside its own.
func (t *target) read(rest string, depth int) {
	route, query, _ := strings.Cut(rest, "?")
	if plain, err := url.PathUnescape(route); err == nil && plain != route && depth < maxNesting {
		t.read(plain+"?"+query, depth+1)
		return
	}
	var words []byte
	for segment := range strings.FieldsFuncSeq(route, func(r rune) bool { return r == '/' || r == '#' }) {
		switch {
		case strings.Contains(segment, "="): // parameters in a fragment
			words = t.readParameters(words, segment, depth)
		case opaque(segment):
			t.key = max(t.key, keyOpaque)
		default:
			words = appendWords(words, segment)
		}
	}
	t.file = slices.Contains(fileTypes, strings.ToLower(path.Ext(route)))
	said := string(t.readParameters(words, query, depth))
	t.sense |= senseOf(vocabulary().mentions(said))
	t.postal = t.postal || strings.Contains(strings.ToLower(said), "mail")
}

// readParameters notes the keys in a query, and appends its words.
func (t *target) readParameters(words []byte, query string, depth int) []byte {
	for parameter := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' || r == '?' || r == '#' }) {
		name, value, _ := strings.Cut(parameter, "=")
		switch lower := strings.ToLower(name); {
		case strings.HasPrefix(lower, "utm_"):
			continue
		case strings.HasPrefix(value, "http"):
			// Other names, such as "next" and "redirect_to", tell where one goes afterwards.
			if plain, err := url.QueryUnescape(value); err == nil && slices.Contains(destinations, lower) && depth < maxNesting {
				t.read(plain, depth+1)
			}
			continue
		case value != "" && secretName(lower):
			t.key = keyNamed
			t.secret = cmp.Or(t.secret, value)
		case lower == "action" || lower == "mode" || lower == "type":
			words = appendWords(words, value)
		case strings.HasSuffix(lower, "id") && runEnd(value, 0, digit) == len(value):
			// A serial number is no secret.
		case opaque(cmp.Or(value, name)):
			t.key = max(t.key, keyOpaque)
		}
		if !opaque(name) {
			words = appendWords(words, name)
		}
	}
	return words
}

// appendWords spells "resetPassword" and "reset_password" as two words.
func appendWords(words []byte, name string) []byte {
	for i := range len(name) {
		b := name[i]
		if capital(b) && small(byteAt(name, i-1)) {
			words = append(words, ' ')
		}
		if b == '_' {
			b = ' '
		}
		words = append(words, b)
	}
	return append(words, '/')
}

func secretName(name string) bool {
	within := func(part string) bool { return strings.Contains(name, part) }
	ends := func(ending string) bool { return strings.HasSuffix(name, ending) }
	return slices.ContainsFunc(secretEndings, ends) && !slices.ContainsFunc(publicCodes, within)
}

// opaque reports whether part of a URL looks made by a machine.
func opaque(part string) bool {
	if len(part) < 6 || strings.Contains(part, "@") || strings.Contains(part, "%40") {
		return false
	}
	turns := 0
	for i := 1; i < len(part); i++ {
		a, b := part[i-1], part[i]
		if alnum(a) && alnum(b) && (digit(a) != digit(b) || small(a) && capital(b)) {
			turns++
		}
	}
	hasDigit := strings.ContainsAny(part, "0123456789")
	return turns >= 4 || hasDigit && (turns >= 2 || runEnd(part, 0, alnum) == len(part))
}

// points is the evidence of the URL alone.
func (t target) points() (points float64) {
	switch {
	case t.home:
		return -2
	case t.key == keyNamed:
		points = 2
	case t.key == keyOpaque:
		points = 1
	}
	switch {
	case t.sense.has(saysAside|saysTrade|saysPromo) && (t.key != keyNamed || !t.sense.has(saysPurpose)):
		points -= 2
	case t.sense.has(saysPurpose) && t.key != keyNone:
		points += 2
	case t.sense.has(saysConsent):
		points++
	case t.sense.has(saysPurpose):
		points -= 2 // the sign-in or "forgot password" form that anyone can open
	}
	return points
}
