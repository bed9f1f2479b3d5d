package extract

import (
	"net/url"
	"path"
	"strings"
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
	host  string
	sense sense // of the words in its path and query
	key   key
	home  bool // it is a site's front page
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
	rest = rest[tail:]
	if plain, err := url.PathUnescape(rest); err == nil {
		rest = plain // shows the destination inside a redirect
	}
	t.read(rest)
	return t, true
}

// read notes the words and keys in a URL's path, query and fragment.
func (t *target) read(rest string) {
	var words []byte
	secret := false
	for part := range strings.FieldsFuncSeq(rest, func(r rune) bool { return r == '/' || r == '?' || r == '&' || r == '#' }) {
		name, value, isParameter := strings.Cut(part, "=")
		lower := strings.ToLower(name)
		switch {
		case strings.HasPrefix(lower, "utm_"):
			continue
		case isParameter && value != "" && secretName(lower):
			secret = true
		case isParameter && (lower == "action" || lower == "mode" || lower == "type"):
			words = appendWords(words, value)
		case isParameter && opaque(value):
			t.key = keyOpaque
		case !isParameter && picture(lower):
			t.sense |= saysUndo
		}
		if opaque(name) {
			t.key = keyOpaque
		} else {
			words = appendWords(words, name)
		}
	}
	t.sense |= senseOf(vocabulary().mentions(string(words)))
	if secret || t.key == keyOpaque && t.sense.has(saysPurpose) && !t.sense.has(saysAside) {
		t.key = keyNamed
	}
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
	for _, ending := range []string{"token", "secret", "code", "key", "ticket", "otp", "nonce", "signature", "token_hash"} {
		if strings.HasSuffix(name, ending) {
			return true
		}
	}
	return false
}

func picture(name string) bool {
	switch path.Ext(name) {
	case ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp":
		return true
	}
	return false
}

// opaque reports whether part of a URL looks made by a machine.
func opaque(part string) bool {
	if len(part) < 6 || strings.Contains(part, "@") {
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
	case t.sense.has(saysVerify | saysConfirm | saysInvite):
		points++
	case t.sense.has(saysPurpose):
		points -= 2 // the sign-in or "forgot password" form that anyone can open
	}
	return points
}
