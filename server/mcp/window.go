package mcp

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// A window moves along the line of a result's units, and shows those that it has room for.
type window struct {
	skip  int // units still to pass before it opens
	shown int // units
	room  int // width; 0 once anything did not fit
}

// window returns the piece that begins at offset, and the offset at which it ends.
func (p *part) window(offset int) (piece []byte, end int) {
	w := window{skip: offset, room: maxResult - markRoom - p.shell}
	piece = w.show(p)
	return piece, offset + w.shown
}

// show returns p with what the window takes of it. Its shell has been paid for.
func (w *window) show(p *part) []byte {
	switch p.kind {
	case '"':
		return quote(w.showText(p))
	case '[':
		return enclose('[', w.showItems(p), ']')
	case '{':
		members := make([][]byte, len(p.parts))
		for i, m := range p.parts {
			members[i] = slices.Concat(quote(m.name), []byte{':'}, w.show(m))
		}
		return enclose('{', members, '}')
	}
	w.shown += p.units
	return p.whole
}

func enclose(opening byte, values [][]byte, closing byte) []byte {
	return slices.Concat([]byte{opening}, bytes.Join(values, []byte{','}), []byte{closing})
}

// passes reports whether all of p lies before the window.
func (w *window) passes(p *part) bool {
	if w.skip < p.units {
		return false
	}
	w.skip -= p.units
	return true
}

func (w *window) showItems(list *part) (items [][]byte) {
	for _, item := range list.parts {
		if w.passes(item) {
			continue
		}
		// An item that would be cut here begins the next piece instead.
		if w.room == 0 || w.shown > 0 && item.width >= w.room {
			w.room = 0
			break
		}
		w.room = max(0, w.room-item.shell-len(","))
		items = append(items, w.show(item))
	}
	if list.backwards {
		slices.Reverse(items)
	}
	return items
}

func (w *window) showText(p *part) string {
	if w.passes(p) {
		return ""
	}
	rest := skipRunes(p.text, w.skip)
	text, used := fitText(rest, w.room)
	w.skip, w.shown, w.room = 0, w.shown+utf8.RuneCountInString(text), w.room-used
	if len(text) < len(rest) {
		w.room = 0
	}
	return text
}

// skipRunes returns s without its first n characters.
func skipRunes(s string, n int) string {
	for i := range s {
		if n--; n < 0 {
			return s[i:]
		}
	}
	return ""
}

// fitText returns as much of the start of s as fits in room inside a JSON string, and the width that it takes.
func fitText(s string, room int) (text string, used int) {
	for i, r := range s {
		needs := utf8.RuneLen(r)
		switch {
		case r == '"' || r == '\\' || r == '\n' || r == '\r' || r == '\t':
			needs = len(`\n`)
		case r < ' ' || r == '<' || r == '>' || r == '&' || r == '\u2028' || r == '\u2029' || r == utf8.RuneError:
			needs = len(`\u0000`)
		}
		if used+needs > room {
			return s[:i], used
		}
		used += needs
	}
	return s, used
}
