package parse

import (
	"unicode"
	"unicode/utf8"
)

// gap is the white space owed before the next word. Of two, the wider wins.
type gap uint8

const (
	gapNone gap = iota
	gapSpace
	gapCell
	gapLine
	gapParagraph
)

var gapText = [...]string{"", " ", "\t", "\n", "\n\n"}

// layout collects text, collapsing white space as a browser does.
type layout struct {
	text []byte
	gap  gap
}

func (l *layout) widen(g gap) { l.gap = max(l.gap, g) }

// lineBreak ends the line, or leaves one empty if it has ended already.
func (l *layout) lineBreak() { l.gap = min(max(l.gap+1, gapLine), gapParagraph) }

// write adds text and returns the offset of its first character, or -1 if it
// was all white space.
func (l *layout) write(text []byte, keepLines bool) (start int) {
	start = -1
	for len(text) > 0 {
		n := plainRun(text)
		if n == 0 {
			var r rune
			if r, n = utf8.DecodeRune(text); l.absorb(r, keepLines) {
				text = text[n:]
				continue
			}
		}
		if len(l.text) > 0 {
			l.text = append(l.text, gapText[l.gap]...)
		}
		if start < 0 {
			start = len(l.text)
		}
		l.text, l.gap, text = append(l.text, text[:n]...), gapNone, text[n:]
	}
	return start
}

// plainRun measures the ASCII words, one space apart, with which text begins.
func plainRun(text []byte) int {
	previous := byte(' ')
	n := len(text)
	for i, c := range text {
		// One test for two spaces, since a branch at every space would be mispredicted.
		if c-' ' > '~'-' ' || (c^' ')|(previous^' ') == 0 {
			n = i
			break
		}
		previous = c
	}
	if n > 0 && text[n-1] == ' ' {
		n--
	}
	return n
}

// absorb takes r if it is white space or draws nothing. Zero-width characters
// within a word stay, since they shape some scripts and may be evidence.
func (l *layout) absorb(r rune, keepLines bool) bool {
	switch {
	case r == '\n' && keepLines:
		l.lineBreak()
	case unicode.IsSpace(r), r == '\u2800':
		l.widen(gapSpace)
	case unicode.IsControl(r), r == '\u00ad':
	default:
		return isPadding(r) && (l.gap != gapNone || len(l.text) == 0)
	}
	return true
}

// isPadding reports whether r is one of the zero-width characters with which
// senders fill the rest of a preview line.
func isPadding(r rune) bool {
	return '\u200b' <= r && r <= '\u200f' || r == '\u034f' || r == '\u2060' || r == '\ufeff'
}
