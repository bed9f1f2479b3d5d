package extract

import (
	"strings"
	"unicode"
)

// freeBefore reports whether a token at i begins something, rather than
// continuing a word, an amount, a date or a masked card number.
func freeBefore(text string, i int) bool {
	r, before := runeBefore(text, i), byteAt(text, i-2)
	switch r {
	case ' ':
		r = runeBefore(text, i-1)
		hidden := (r == '*' || r == '.' || r == '•') && r == runeBefore(text, i-1-len(string(r)))
		if hidden && r == '*' { // unless the stars frame it
			hidden = byteAt(text, runEnd(text, i, func(b byte) bool { return alnum(b) || b == ' ' })) != '*'
		}
		return !hidden && !strings.ContainsRune("#№©", r) && !currency(r) && (r != ')' || !digit(byteAt(text, i-3)))
	case ':', ',', '-', '=':
		return !digit(before)
	case '*': // bold in plain text, if it is closed
		return byteAt(text, runEnd(text, i, func(b byte) bool { return alnum(b) || b == '-' || b == ' ' })) == '*'
	case '_', '\'', '!', '?':
		return !alnum(before)
	}
	return (!inWord(r) || clitic(r)) && r != blot && !currency(r) && !strings.ContainsRune(`#№©+/\&%@.~^•…`, r)
}

// freeAfter is like freeBefore for the token's end.
func freeAfter(text string, t token) bool {
	r, after := runeAt(text, t.end), byteAt(text, t.end+1)
	switch {
	case r == ' ':
		r = runeAt(text, t.end+1)
		return r != '%' && !currency(r)
	case r == ',': // a clause may follow, but not cents
		end := runEnd(text, t.end+1, digit)
		return !digit(after) || unspaced(runeAt(text, end)) || t.shape == shapeUsual && end != t.end+3
	case r == '\'' && t.numeric(): // a Turkish suffix, but not Swiss thousands
		return !digit(after)
	case r == '.' || r == '!':
		return !alnum(after) || capital(after) && t.numeric()
	case inWord(r) || r == blot || currency(r) || strings.ContainsRune(`%/\=&@+#^`, r):
		return false
	}
	return !alnum(after) || strings.ContainsRune("\n\t()[]", r) || r > unicode.MaxASCII
}
