package parse

import (
	"strings"
	"unicode"
)

// decodeWords decodes the encoded words (RFC 2047) in a header value and
// returns one printable line. Unlike mime.WordDecoder it forgives bad padding,
// an unknown charset, and a character split between two words.
func decodeWords(s string) string {
	if !strings.Contains(s, "=?") {
		return printable(s)
	}
	var (
		out     strings.Builder
		pending []byte // adjacent words in one charset
		charset string
	)
	flush := func() {
		if len(pending) > 0 {
			text, _ := decodeCharset(pending, charset)
			out.WriteString(text)
		}
		pending = pending[:0]
	}
	for afterWord := false; ; afterWord = true {
		before, w, after, found := cutWord(s)
		if !found {
			flush()
			return strings.TrimSpace(printable(out.String() + s))
		}
		if !afterWord || !isBlank(before) {
			flush()
			out.WriteString(before)
		} else if !strings.EqualFold(w.charset, charset) {
			flush()
		}
		pending, charset, s = w.appendTo(pending), w.charset, after
	}
}

// word is an encoded word: =?charset?encoding?text?=
type word struct {
	charset string
	base64  bool
	text    string
}

// cutWord cuts s around its first encoded word.
func cutWord(s string) (before string, w word, after string, found bool) {
	for from := 0; ; {
		i := strings.Index(s[from:], "=?")
		if i < 0 {
			return s, word{}, "", false
		}
		if w, rest, ok := wordStart(s[from+i:]); ok {
			w.text, after, found = strings.Cut(rest, "?=")
			return s[:from+i], w, after, found
		}
		from += i + len("=?")
	}
}

// wordStart reads the charset and encoding with which s begins, if it does.
func wordStart(s string) (w word, rest string, ok bool) {
	if s, ok = strings.CutPrefix(s, "=?"); !ok {
		return w, "", false
	}
	charset, rest, _ := strings.Cut(s, "?")
	if len(rest) < 2 || rest[1] != '?' || !strings.ContainsAny(rest[:1], "bBqQ") || strings.ContainsAny(charset, " =") {
		return w, "", false
	}
	w.charset, _, _ = strings.Cut(charset, "*") // a language may follow (RFC 2231 §5)
	w.base64 = rest[0] == 'b' || rest[0] == 'B'
	return w, rest[2:], true
}

func (w word) appendTo(dst []byte) []byte {
	if w.base64 {
		dst, _ = salvageBase64(dst, []byte(w.text))
		return dst
	}
	return appendUnescaped(dst, []byte(strings.ReplaceAll(w.text, "_", " ")), '=')
}

// printable turns tabs and line breaks into spaces and drops other control
// characters, so that a value cannot forge a second header or drive a terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case ' ' <= r && r <= '~', !unicode.IsControl(r):
			return r
		case unicode.IsSpace(r):
			return ' '
		}
		return -1
	}, s)
}
