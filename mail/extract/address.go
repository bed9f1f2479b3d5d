package extract

import (
	"net/netip"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/cubby/mail/parse"
)

// blot stands in for each byte of a masked address.
const blot = '\x1a'

// maskAddresses blots out web, mail and IPv6 addresses, whose words and numbers are
// not the writer's, and returns the http and https ones as links.
func maskAddresses(text string) (string, []parse.Link) {
	var (
		masked []byte
		links  []parse.Link
	)
	for i, done := 0, 0; i < len(text); i++ {
		if b := text[i]; b != ':' && b != '@' && b != '/' {
			continue
		}
		start, end := addressAround(text, done, i)
		if start == end {
			done = i
			continue
		}
		if strings.HasPrefix(text[i:], "://") {
			links = append(links, parse.Link{URL: text[start:end], Start: start, End: end})
		}
		if masked == nil {
			masked = []byte(text)
		}
		for j := start; j < end; j++ {
			masked[j] = blot
		}
		i, done = end-1, end
	}
	if masked == nil {
		return text, nil
	}
	return string(masked), links
}

// addressAround returns the address, if any, that the colon, at sign or slash
// at i belongs to. It looks no further back than from.
func addressAround(text string, from, i int) (start, end int) {
	inName := func(b byte) bool { return alnum(b) || strings.IndexByte(".-_+", b) >= 0 }
	for start = i; start > from && inName(text[start-1]); {
		start--
	}
	name := text[start:i]
	switch text[i] {
	case ':':
		for _, scheme := range []string{"https", "http"} {
			at := i - len(scheme)
			if at >= start && strings.EqualFold(text[at:i], scheme) && strings.HasPrefix(text[i:], "://") {
				return at, urlEnd(text, i)
			}
		}
		const longestIPv6 = 40
		end := runEnd(text[:min(len(text), i+longestIPv6)], i, func(b byte) bool { return alnum(b) || b == ':' })
		if len(name) <= 4 && strings.Count(text[i:end], ":") > 1 {
			if _, err := netip.ParseAddr(text[start:end]); err == nil {
				return start, end
			}
		}
	case '@':
		if name != "" && alnum(byteAt(text, i+1)) {
			return start, i + len(strings.TrimRight(text[i:runEnd(text, i+1, inName)], "."))
		}
	case '/': // a host and path without a scheme
		if dot := strings.LastIndexByte(name, '.'); dot > 0 && small(byteAt(name, dot+1)) {
			return start, urlEnd(text, i)
		}
	}
	return i, i
}

// urlEnd returns where the URL that passes through i ends. Brackets that it
// did not open and the sentence's punctuation are not part of it.
func urlEnd(text string, i int) int {
	end, open, previous := i+1, 0, rune(0)
	for i < len(text) {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case r == '(' || r == '[':
			open++
		case r == ')' || r == ']':
			if open--; open < 0 {
				return end
			}
		case r <= ' ' || strings.ContainsRune("<>\"`", r):
			return end
		case unspaced(r): // prose may follow without a space
			if previous != '/' && previous != '=' && !unspaced(previous) {
				return end
			}
		case r >= utf8.RuneSelf && !unicode.IsLetter(r):
			return end
		}
		i, previous = i+size, r
		if !strings.ContainsRune(".,;:!?'*([", r) {
			end = i
		}
	}
	return end
}
