package extract

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/cubby/mail/parse"
)

// How much of a text is read. No sender puts a code or its link behind more,
// and it bounds the work that each reading of a huge mail costs.
const (
	maxSheet   = 512 << 10 // bytes
	maxWeighed = 1000      // links
)

// A sheet is one text of a mail (its subject, its plain part or its page) made
// ready for questions about what is said where. Offsets are into text.
type sheet struct {
	raw       string
	text      string // raw, masked and tidied
	shifts    shifts
	mentions  []mention
	sentences []mention // they cover the text, and hold the senses of their words
	sense     sense     // of the whole
	common    int       // how many words showed that the language is listed
	terse     bool      // it is no longer than a text message or two
	links     []parse.Link
	emphasis  []parse.Span
	quotes    []parse.Span
}

func newSheet(p *parse.Page) *sheet {
	s := &sheet{raw: p.Text}
	if len(s.raw) > maxSheet { // drop what the cut divides: half a code is a wrong code
		s.raw = strings.TrimRightFunc(s.raw[:maxSheet], func(r rune) bool { return r > ' ' && r <= '~' || r == utf8.RuneError })
		s.raw = strings.TrimRight(s.raw, "0123456789 ")
	}
	masked, bare := maskAddresses(s.raw)
	s.text, s.shifts = tidy(masked)
	s.terse = len(s.text) < 1000 && utf8.RuneCountInString(s.text) <= 320
	s.mentions = vocabulary().mentions(s.text)
	s.splitSentences()
	all := len(s.mentions)
	s.mentions = slices.DeleteFunc(s.mentions, func(m mention) bool { return m.sense == saysCommon })
	s.common = all - len(s.mentions)
	s.placeLinks(p.Links, bare)
	s.emphasis = s.place(p.Emphasis)
	s.quotes = s.place(p.Quotes)
	return s
}

// place translates spans of the raw text, and merges those that touch.
func (s *sheet) place(spans []parse.Span) []parse.Span {
	spans = slices.SortedFunc(slices.Values(spans), func(a, b parse.Span) int { return cmp.Compare(a.Start, b.Start) })
	placed := spans[:0]
	for _, span := range spans {
		span.Start, span.End = s.shifts.toTidy(span.Start), s.shifts.toTidy(span.End)
		if last := len(placed) - 1; last >= 0 && span.Start <= placed[last].End {
			placed[last].End = max(placed[last].End, span.End)
		} else {
			placed = append(placed, span)
		}
	}
	return placed
}

// placeLinks keeps a page's anchors, and the URLs written out beside them, in order.
func (s *sheet) placeLinks(anchors, bare []parse.Link) {
	all := slices.Concat(anchors, bare)
	slices.SortStableFunc(all, func(a, b parse.Link) int { return cmp.Compare(a.Start, b.Start) })
	s.links = all[:0]
	end := 0
	for _, link := range all {
		if link.Start >= end && link.End <= len(s.raw) && len(s.links) < maxWeighed {
			end = link.End
			link.Start, link.End = s.shifts.toTidy(link.Start), s.shifts.toTidy(link.End)
			s.links = append(s.links, link)
		}
	}
}

// covers reports whether one of the ordered spans holds offset i.
func covers(spans []parse.Span, i int) bool {
	n := sort.Search(len(spans), func(n int) bool { return spans[n].End > i })
	return n < len(spans) && spans[n].Start <= i
}

func (s *sheet) splitSentences() {
	rest := s.mentions
	for start := 0; start < len(s.text); {
		end := runEnd(s.text, sentenceEnd(s.text, start), func(b byte) bool { return b <= ' ' && b != blot })
		sentence := mention{start: start, end: end}
		for ; len(rest) > 0 && rest[0].start < end; rest = rest[1:] {
			sentence.sense |= rest[0].sense
		}
		s.sentences = append(s.sentences, sentence)
		s.sense |= sentence.sense
		start = end
	}
}

// sentenceEnd returns where the sentence, line or cell that begins at start ends.
func sentenceEnd(text string, start int) int {
	const longest = 600 // bytes
	line := start
	for i, r := range text[start:] {
		i += start
		switch r {
		case '\n':
			if !continued(text, line, i) {
				return i + 1
			}
			line = i
		case '\t', '。', '।', '؟', '۔', '։', '።', '။':
			return i + utf8.RuneLen(r)
		case '!', '?':
			if !alnum(byteAt(text, i+1)) {
				return i + 1
			}
		case '.':
			if byteAt(text, i+1) <= ' ' && !abbreviation(text, i) {
				return i + 1
			}
		}
		if i-start > longest && !inWord(r) {
			return i
		}
	}
	return len(text)
}

// continued reports whether the sentence on the line from start to end goes on below.
func continued(text string, start, end int) bool {
	const wrapped = 45 // bytes
	next := runeAt(text, end+1)
	return end-start >= wrapped && (unicode.IsLower(next) || runeBefore(text, end) == '、' && unicode.IsLetter(next))
}

// abbreviation reports whether the full stop at i is like that of "No. 5" or "el. paštas".
func abbreviation(text string, i int) bool {
	if byteAt(text, i+1) != ' ' || !digit(byteAt(text, i+2)) && !unicode.IsLower(runeAt(text, i+2)) {
		return false
	}
	for range 4 {
		r, size := utf8.DecodeLastRuneInString(text[:i])
		if !unicode.IsLetter(r) {
			return !unicode.IsDigit(r)
		}
		i -= size
	}
	return false
}

// sentenceAt returns the index of the sentence that holds offset i.
func (s *sheet) sentenceAt(i int) int {
	return max(0, sort.Search(len(s.sentences), func(n int) bool { return s.sentences[n].start > i })-1)
}

// clauseStart returns where the clause that holds offset i begins.
func (s *sheet) clauseStart(i int) int {
	start := s.sentences[s.sentenceAt(i)].start
	for _, comma := range [...]string{", ", "，", "،"} {
		if clause := s.text[start:i]; strings.Contains(clause, comma) { // far quicker than searching backwards in vain
			start += strings.LastIndex(clause, comma) + len(comma)
		}
	}
	return start
}

// around returns the senses of the sentences from first to last, as far as they exist.
func (s *sheet) around(first, last int) (all sense) {
	for n := max(first, 0); n <= last && n < len(s.sentences); n++ {
		all |= s.sentences[n].sense
	}
	return all
}

// mentionFrom returns the index of the first mention that starts at or after i.
func (s *sheet) mentionFrom(i int) int {
	return sort.Search(len(s.mentions), func(n int) bool { return s.mentions[n].start >= i })
}

// within returns the mentions that start between two offsets.
func (s *sheet) within(start, end int) []mention {
	return s.mentions[s.mentionFrom(start):s.mentionFrom(max(start, end))]
}

func senseOf(mentions []mention) (all sense) {
	for _, m := range mentions {
		all |= m.sense
	}
	return all
}

// count returns how many mentions have any of the senses.
func (s *sheet) count(senses sense) (n int) {
	for _, m := range s.mentions {
		if m.sense.has(senses) {
			n++
		}
	}
	return n
}

// lettersBetween measures the writing between two offsets, up to limit: one for
// a letter or digit, and two where a character is a syllable.
func (s *sheet) lettersBetween(start, end, limit int) (n int) {
	for _, r := range s.text[start:max(start, end)] {
		if r >= 0x3040 && unspaced(r) {
			n += 2
		} else if inWord(r) || unspaced(r) || r == blot {
			n++
		}
		if n >= limit {
			return limit
		}
	}
	return n
}

// blank reports whether only spaces and punctuation lie between two offsets.
func (s *sheet) blank(start, end int) bool { return s.lettersBetween(start, end, 1) == 0 }

// adjacent reports whether at most a particle, such as "de" or "is", lies between two offsets.
func (s *sheet) adjacent(start, end int) bool { return s.lettersBetween(start, end, 4) < 4 }

// mentionBefore returns the last mention that starts before i, if it is close.
func (s *sheet) mentionBefore(i int) mention {
	if n := s.mentionFrom(i); n > 0 && i-s.mentions[n-1].end < 48 {
		return s.mentions[n-1]
	}
	return mention{start: i, end: i}
}
