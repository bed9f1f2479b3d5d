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

// A cueIndex finds phrases by their first four bytes.
type cueIndex struct {
	// filter spares nearly every position a look into phrases.
	filter  [1 << 16]bool
	phrases map[uint32][]cuePhrase // the longest first
}

var cuePhrases = sync.OnceValue(func() *cueIndex {
	index := &cueIndex{phrases: map[uint32][]cuePhrase{}}
	for c, list := range cueWords {
		for _, entry := range commaList(list) {
			text := foldEntry(entry)
			key := binary.LittleEndian.Uint32([]byte(text))
			index.filter[filterSlot(key)] = true
			index.phrases[key] = append(index.phrases[key], cuePhrase{text, cue(c)})
		}
	}
	for _, list := range index.phrases {
		slices.SortStableFunc(list, func(a, b cuePhrase) int { return len(b.text) - len(a.text) })
	}
	return index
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

func filterSlot(key uint32) uint16 { return uint16(key * 0x9e3779b1 >> 16) }

// next returns the first position from i on at which a phrase may begin, or -1.
func (x *cueIndex) next(folded []byte, i int) int {
	for ; i+4 <= len(folded); i++ {
		if x.filter[filterSlot(binary.LittleEndian.Uint32(folded[i:i+4]))] {
			return i
		}
	}
	return -1
}

func (x *cueIndex) longest(folded []byte) (cuePhrase, bool) {
	for _, p := range x.phrases[binary.LittleEndian.Uint32(folded)] {
		if n := len(p.text); n <= len(folded) && folded[n-1] == p.text[n-1] && string(folded[:n]) == p.text {
			return p, true
		}
	}
	return cuePhrase{}, false
}
