package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"unicode/utf8"

	"example.com/cubby/internal/plainjson"
)

// A result that is too long is cut so that each piece is JSON of the same
// shape. An object's short members, such as a mail's id, sender and code, are
// in every piece. Its long strings and lists are laid end to end, and a piece
// shows a window on them. An offset counts units along that line: the
// characters of a string, and the items of a list.

const (
	// maxShell is the most of a piece that may go to what cannot be cut.
	maxShell = 20_000
	// No result of ours has as many long members or levels. Where a message's
	// body has more, that part of it is cut as one string of its JSON.
	maxLongMembers = 16
	maxDepth       = 7
	// markRoom is kept free for a [cutMark].
	markRoom = 250
)

// A part is a JSON value, ready to be cut.
type part struct {
	kind      byte    // '"', '[' or '{' if it is cut, else 0
	name      string  // as a member of an object
	whole     []byte  // if it is not cut
	text      string  // of a string
	parts     []*part // of a list or an object
	backwards bool    // parts are in the reverse of their order in JSON

	units int // its length on the line
	shell int // its width in a piece that shows none of its units
	width int
}

func uncut(data []byte, units int) *part {
	w := width(data)
	return &part{whole: data, units: units, shell: w, width: w}
}

// layOut prepares valid, compact JSON for cutting. In no piece will its shell,
// with those of the items inside it, be wider than allowance.
func layOut(data []byte, allowance, depth int) *part {
	p := &part{kind: data[0], shell: len(`""`), width: width(data)}
	switch {
	case p.kind == '"':
		_ = json.Unmarshal(data, &p.text) // it is valid
	case p.kind == '[' && depth < maxDepth && allowance > 100:
		p.layOutItems(data, allowance-len(`[,]`), depth)
		return p
	case p.kind == '{' && depth < maxDepth && p.layOutMembers(data, allowance, depth):
		return p
	default:
		*p = part{kind: '"', text: string(data), shell: len(`""`), width: 2 * p.width}
	}
	p.units = utf8.RuneCountInString(p.text)
	return p
}

func (p *part) layOutItems(data []byte, allowance, depth int) {
	var items []json.RawMessage
	_ = json.Unmarshal(data, &items) // it is valid
	for _, data := range items {
		item := uncut(data, 1)
		if item.width > allowance {
			item = layOut(data, allowance, depth+1)
		}
		p.parts, p.units = append(p.parts, item), p.units+item.units
	}
}

// layOutMembers keeps the shortest members whole, within a third of the
// allowance, and reports whether the others can be cut.
func (p *part) layOutMembers(data []byte, allowance, depth int) bool {
	p.parts = members(data)
	var long []*part
	nested, kept := 0, 0
	for _, m := range slices.SortedStableFunc(slices.Values(p.parts), func(a, b *part) int { return cmp.Compare(a.width, b.width) }) {
		if p.shell += width(quote(m.name)) + len(`:,`); p.shell > allowance {
			return false
		}
		if kept+m.width <= allowance/3 {
			kept += m.width
		} else if long = append(long, m); m.whole[0] != '"' {
			nested++
		}
	}
	p.shell += kept
	spare := allowance - p.shell - len(`""`)*len(long)
	if spare < 0 || len(long) > maxLongMembers {
		return false
	}
	for _, m := range long {
		name := m.name
		*m = *layOut(m.whole, spare/max(1, nested), depth+1)
		m.name, p.shell, p.units = name, p.shell+m.shell, p.units+m.units
	}
	return true
}

// members returns an object's, in their order.
func members(object []byte) (all []*part) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	_, _ = decoder.Token() // the brace; nothing fails, since the JSON is valid
	for decoder.More() {
		var value json.RawMessage
		name, _ := decoder.Token()
		_ = decoder.Decode(&value)
		m := uncut(value, 0)
		m.name, _ = name.(string)
		all = append(all, m)
	}
	return all
}

func quote(s string) []byte {
	data, _ := plainjson.Marshal(s) // a string cannot fail
	return data
}

// member returns the one of this name, or a part that is in no piece.
func (p *part) member(name string) *part {
	if i := slices.IndexFunc(p.parts, func(m *part) bool { return m.name == name }); i >= 0 {
		return p.parts[i]
	}
	return new(part)
}

// replace changes a short member, without moving the ends of the pieces.
func (p *part) replace(value any) { p.whole, _ = plainjson.Marshal(value) }

func (p *part) reverse() {
	slices.Reverse(p.parts)
	p.backwards = true
}

// wholeWithin returns how many of a list's items lie within its first units,
// and whether those end where an item does.
func (p *part) wholeWithin(units int) (n int, exactly bool) {
	for ; n < len(p.parts) && p.parts[n].units <= units; n++ {
		units -= p.parts[n].units
	}
	return n, units == 0
}
