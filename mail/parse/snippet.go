package parse

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/cubby/internal/clip"
)

const snippetLength = 160

// Snippet returns the first words that a person would see, on one line of at
// most 160 characters and an ellipsis, without links' targets.
func (m *Message) Snippet() string {
	if page := m.Page(); page != nil && page.Text != "" {
		return snippet(page.Text)
	}
	return snippet(m.Text)
}

func snippet(text string) string {
	const enough = 64 << 10 // bytes, even of a mail that opens with long links
	text = text[:min(len(text), enough)]
	line := make([]rune, 0, snippetLength+1)
	firstLink := ""
	for word := range strings.FieldsSeq(text) {
		if i := linkStart(word); i >= 0 {
			if firstLink == "" {
				firstLink = word
			}
			word = strings.TrimRight(word[:i], "<[(")
		}
		if isRule(word) {
			continue
		}
		if len(line) > 0 {
			line = append(line, ' ')
		}
		for _, r := range word {
			if len(line) >= snippetLength {
				return strings.TrimSpace(string(line[:snippetLength])) + "…"
			}
			if !isUnseen(r) {
				line = append(line, r)
			}
		}
	}
	if len(line) == 0 { // a mail that is only a link
		return printable(clip.Bytes(firstLink, snippetLength))
	}
	return string(line)
}

func linkStart(word string) int {
	if before, _, ok := strings.Cut(word, "://"); ok {
		return strings.LastIndex(before, "http")
	}
	return -1
}

// isRule reports whether word only decorates or pads: a row of dashes, a
// quote mark, the brackets left by a link.
func isRule(word string) bool {
	if word != "" && isBase64(word[0]) || len(word) == 1 && strings.ContainsAny(word, "-=*#") {
		return false
	}
	return !strings.ContainsFunc(word, func(r rune) bool {
		return !strings.ContainsRune("-=_*~#<>()[]|", r) && !isUnseen(r) && !isPadding(r)
	})
}

// isUnseen reports whether r draws nothing and shapes nothing.
func isUnseen(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Cf) && r != '\u200c' && r != '\u200d'
}
