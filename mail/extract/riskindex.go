package extract

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"
)

// A cuePhrase is folded, with a space at each end where a word must end.
type cuePhrase struct {
	text string
	cue  cue
}

// A cueIndex finds phrases by their first bytes: eight, or four of a shorter one.
type cueIndex struct {
	// The filters spare nearly every position a look into the maps: mayBegin has
	// the first four bytes of every phrase, and the other two the maps' keys.
	mayBegin, isLong, isShort [1 << 15]bool
	long                      map[uint64][]cuePhrase
	short                     map[uint64][]cuePhrase
}

var cuePhrases = sync.OnceValue(func() *cueIndex {
	var phrases []cuePhrase
	for c, list := range cueWords {
		for _, entry := range commaList(list) {
			phrases = append(phrases, cuePhrase{foldEntry(entry), cue(c)})
		}
	}
	slices.SortStableFunc(phrases, func(a, b cuePhrase) int { return len(b.text) - len(a.text) })
	x := &cueIndex{long: map[uint64][]cuePhrase{}, short: map[uint64][]cuePhrase{}}
	for _, p := range phrases {
		key, filter, table := fourBytes([]byte(p.text)), &x.isShort, x.short
		if x.mayBegin[filterSlot(key)] = true; len(p.text) >= 8 {
			key, filter, table = binary.LittleEndian.Uint64([]byte(p.text)), &x.isLong, x.long
		}
		filter[filterSlot(key)], table[key] = true, append(table[key], p)
	}
	return x
})

func foldEntry(entry string) string {
	var s cueScanner
	s.fold(entry)
	text := strings.TrimSuffix(string(s.folded), ". ")
	switch {
	case strings.ContainsFunc(entry, unspaced):
		return strings.TrimSpace(text)
	case strings.HasSuffix(entry, "*"):
		return strings.TrimSuffix(text, " ")
	}
	return text
}

func fourBytes(b []byte) uint64 { return uint64(binary.LittleEndian.Uint32(b)) }

func filterSlot(key uint64) uint64 { return key * 0x9e3779b97f4a7c15 >> (64 - 15) }

// next returns the first position from i on at which a phrase may begin, or -1.
func (x *cueIndex) next(folded []byte, i int) int {
	for ; i+4 <= len(folded); i++ {
		if x.mayBegin[filterSlot(fourBytes(folded[i:i+4]))] {
			return i
		}
	}
	return -1
}

// longest returns the longest phrase with which folded begins.
func (x *cueIndex) longest(folded []byte) (cuePhrase, bool) {
	if len(folded) >= 8 {
		if key := binary.LittleEndian.Uint64(folded); x.isLong[filterSlot(key)] {
			if p, ok := firstPrefix(x.long[key], folded); ok {
				return p, true
			}
		}
	}
	if key := fourBytes(folded); x.isShort[filterSlot(key)] {
		return firstPrefix(x.short[key], folded)
	}
	return cuePhrase{}, false
}

func firstPrefix(phrases []cuePhrase, folded []byte) (cuePhrase, bool) {
	for _, p := range phrases {
		if n := len(p.text); n <= len(folded) && string(folded[:n]) == p.text {
			return p, true
		}
	}
	return cuePhrase{}, false
}
