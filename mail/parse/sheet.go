package parse

import "bytes"

// sheet holds the rules of a page's <style> elements whose selector is a tag,
// a class, an id, or a tag with one of those. Rules under @media are left out:
// the page is read as on a wide screen in daylight.
type sheet struct {
	rules map[string]style
	// unsure is what the other rules declare. They might make text legible
	// that seems not to be, so such text is given the benefit of the doubt.
	unsure style
}

// add reads a lower-case style sheet.
func (s *sheet) add(css []byte) {
	css = withoutComments(css)
	for {
		selectors, rest, ok := bytes.Cut(css, []byte("{"))
		if !ok {
			return
		}
		end := blockEnd(rest)
		selectors = bytes.TrimSpace(selectors[bytes.LastIndexByte(selectors, ';')+1:]) // after any @import
		if selectors = bytes.TrimPrefix(selectors, []byte("<!--")); !bytes.HasPrefix(selectors, []byte("@")) {
			s.addRule(selectors, parseStyle(rest[:end]))
		} else if bytes.Contains(selectors, []byte("min-width")) || !bytes.ContainsAny(selectors, "(") {
			s.unsure.declared |= tiny | hasColor | hasBackground
		}
		css = rest[min(end+1, len(rest)):]
	}
}

func (s *sheet) addRule(selectors []byte, declared style) {
	if declared.declared == 0 {
		return
	}
	if s.rules == nil {
		s.rules = map[string]style{}
	}
	for selector := range bytes.SplitSeq(selectors, []byte(",")) {
		selector = bytes.TrimSpace(selector)
		if bytes.ContainsAny(selector, " \t\n>+~[:*") || bytes.Count(selector, []byte("."))+bytes.Count(selector, []byte("#")) > 1 {
			s.unsure.override(declared)
			continue
		}
		rule := s.rules[string(selector)]
		rule.override(declared)
		s.rules[string(selector)] = rule
	}
}

// apply lays the rules for an element over st, the more specific ones last.
func (s *sheet) apply(st *style, tag, classes, id []byte) {
	if len(s.rules) == 0 {
		return
	}
	st.override(s.rules[string(tag)])
	match := func(mark byte, name []byte) {
		var buf [64]byte
		selector := append(append(append(buf[:0], tag[:min(len(tag), 16)]...), mark), name...)
		st.override(s.rules[string(selector[len(selector)-len(name)-1:])])
		st.override(s.rules[string(selector)])
	}
	for class := range bytes.FieldsSeq(classes) {
		match('.', class)
	}
	if len(id) > 0 {
		match('#', id)
	}
}

// blockEnd returns the offset of the brace that closes the block that css is inside.
func blockEnd(css []byte) int {
	depth := 1
	for i, c := range css {
		switch c {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(css)
}

// withoutComments removes comments in place.
func withoutComments(css []byte) []byte {
	out := css[:0]
	for {
		before, rest, found := bytes.Cut(css, []byte("/*"))
		if out = append(out, before...); !found {
			return out
		}
		_, css, _ = bytes.Cut(rest, []byte("*/"))
	}
}
