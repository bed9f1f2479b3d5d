package parse

import (
	"cmp"
	"strings"
)

// Address is a mailbox named in a header. Nothing vouches for it, and it may
// lack a domain, as <MAILER-DAEMON> does. A From may be a name alone.
type Address struct {
	Name    string
	Address string
}

// addressList reads a list of addresses (RFC 5322 §3.4). net/mail gives up a
// whole list for one slip, and real lists have many: unquoted commas and dots
// in names, semicolons or nothing between addresses, unclosed brackets.
func addressList(value string) []Address {
	list := scanAddresses(value)
	if len(list) == 0 && strings.Contains(value, "=?") {
		return scanAddresses(decodeWords(value)) // the address was encoded along with the name
	}
	return list
}

// addressScanner gathers the words of one mailbox at a time.
type addressScanner struct {
	list    []Address
	words   []addressWord
	comment string
	// checked counts the words known not to be addresses.
	checked int
	// glue is set while the next token continues the last word.
	glue bool
}

type addressWord struct {
	text []byte
	// at is the offset of the last @ outside quotes, if it is above zero.
	at int
}

func scanAddresses(s string) []Address {
	var sc addressScanner
	for s != "" {
		s = sc.token(s)
	}
	sc.endBare()
	return sc.list
}

// token consumes the start of s and returns the rest.
func (sc *addressScanner) token(s string) (rest string) {
	switch s[0] {
	case ' ', '\t', '>', ')':
		sc.glue = false
	case '"':
		text, rest, closed := delimited(s, '"', '"')
		if !closed { // it must not swallow the address
			return strings.ReplaceAll(s, `"`, "")
		}
		sc.add(text, false)
		return rest
	case '(':
		text, rest, closed := delimited(s, '(', ')')
		if !closed {
			return strings.ReplaceAll(s, "(", " ")
		}
		sc.comment = text
		return rest
	case '<':
		return sc.angle(s[1:])
	case ':':
		if !sc.endBare() {
			sc.reset() // a group's name
		}
	case ',', ';':
		if !sc.endBare() && len(sc.words) > 0 {
			sc.glue = true
			sc.add(s[:1], false) // Doe, Jane <jane@example.org>
			sc.glue = false
		}
	default:
		n, encoded := atomLength(s)
		sc.add(s[:n], !encoded)
		return s[n:]
	}
	return s[1:]
}

// atomLength measures the run at the start of s. An encoded word or a domain
// literal may hold characters that would end any other.
func atomLength(s string) (n int, encoded bool) {
	const longestWord = 256
	head := s[:min(len(s), longestWord)]
	if _, rest, ok := wordStart(head); ok {
		if _, after, closed := strings.Cut(rest, "?="); closed {
			return len(head) - len(after), true
		}
	}
	literal := false
	for i := range len(s) {
		literal = literal && s[i] != ']' || s[i] == '[' && i > 0 && s[i-1] == '@'
		if strings.IndexByte(" \t\"()<>,;", s[i]) >= 0 || s[i] == ':' && !literal {
			return i, false
		}
	}
	return len(s), false
}

func (sc *addressScanner) add(text string, atom bool) {
	if last := len(sc.words) - 1; atom && last >= 0 && sc.words[last].continuesWith(text) {
		sc.glue = true
	}
	if !sc.glue || len(sc.words) == 0 {
		sc.words = append(sc.words, addressWord{})
	}
	w := &sc.words[len(sc.words)-1]
	if at := strings.LastIndexByte(text, '@'); atom && at >= 0 {
		w.at = len(w.text) + at
	}
	w.text, sc.glue = append(w.text, text...), true
}

// continuesWith reports whether text is more of w's domain, after the space
// that RFC 5322 §4.4 still allows around its dots.
func (w addressWord) continuesWith(text string) bool {
	return w.at > 0 && !strings.Contains(text, "@") && (text[0] == '.' || w.text[len(w.text)-1] == '.')
}

// angle ends a mailbox at its bracketed address, with which s begins.
func (sc *addressScanner) angle(s string) (rest string) {
	end := strings.IndexAny(s, "<>")
	if end < 0 {
		end = len(s)
	}
	inner := s[:end]
	if end < len(s) && s[end] == '<' && !strings.Contains(inner, "@") {
		return s // a doubled or stray bracket
	}
	if strings.HasPrefix(inner, "@") || strings.HasPrefix(inner, "mailto:") {
		_, inner, _ = strings.Cut(inner, ":") // an obsolete route, or a pasted link
	}
	if address := addrSpec(inner); address != "" {
		sc.emit(sc.words, address)
	}
	sc.reset()
	return s[end:]
}

// addrSpec drops the comments, spaces and needless quotes from an address.
func addrSpec(s string) string {
	if !strings.ContainsAny(s, " \t\"(") {
		return s
	}
	var local, out strings.Builder
	for s != "" {
		switch s[0] {
		case '"':
			var text string
			text, s, _ = delimited(s, '"', '"')
			local.WriteString(text)
			continue
		case '(':
			_, s, _ = delimited(s, '(', ')')
			continue
		case '@':
			out.WriteString(quoteLocal(local.String()) + "@")
			local.Reset()
		case ' ', '\t':
			// By a dot or the @ a space means nothing. Between two words it is
			// part of the name, or the end of the domain.
			s = strings.TrimLeft(s, " \t")
			if local.Len() > 0 && s != "" && strings.IndexByte(".@(", s[0]) < 0 && !strings.HasSuffix(local.String(), ".") {
				if out.Len() > 0 {
					return out.String() + local.String()
				}
				local.WriteByte(' ')
			}
			continue
		default:
			local.WriteByte(s[0])
		}
		s = s[1:]
	}
	return out.String() + local.String()
}

func quoteLocal(local string) string {
	if !strings.ContainsAny(local, " \t\"()<>[]:;@\\,") {
		return local
	}
	return `"` + strings.ReplaceAll(strings.ReplaceAll(local, `\`, `\\`), `"`, `\"`) + `"`
}

// endBare ends the mailboxes that have no brackets, and reports whether there were any.
func (sc *addressScanner) endBare() bool {
	before, start := len(sc.list), 0
	for i, w := range sc.words[sc.checked:] {
		if i += sc.checked; w.at > 0 && w.at < len(w.text)-1 {
			sc.emit(sc.words[start:i], quoteLocal(string(w.text[:w.at]))+string(w.text[w.at:]))
			start = i + 1
		}
	}
	if sc.checked = len(sc.words); len(sc.list) > before {
		sc.reset()
	}
	return len(sc.list) > before
}

func (sc *addressScanner) emit(words []addressWord, address string) {
	var name strings.Builder
	for i, w := range words {
		if i > 0 {
			name.WriteByte(' ')
		}
		name.Write(w.text)
	}
	sc.list = append(sc.list, Address{
		Name:    strings.TrimSpace(decodeWords(cmp.Or(name.String(), sc.comment))),
		Address: printable(address),
	})
	sc.comment = ""
}

func (sc *addressScanner) reset() {
	sc.words, sc.checked, sc.comment, sc.glue = sc.words[:0], 0, "", false
}

// delimited cuts the quoted string or comment with which s begins, and removes
// its escapes. Comments nest.
func delimited(s string, opening, closing byte) (text, rest string, closed bool) {
	var b strings.Builder
	for i, depth := 1, 1; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\' && i+1 < len(s):
			i++
		case c == closing:
			if depth--; depth == 0 {
				return b.String(), s[i+1:], true
			}
		case c == opening:
			depth++
		}
		b.WriteByte(s[i])
	}
	return b.String(), "", false
}
