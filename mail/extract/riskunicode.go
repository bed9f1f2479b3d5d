package extract

import (
	"strings"
	"unicode/utf8"
)

const (
	blackFlag       = '\U0001f3f4'
	cancelTag       = "\U000e007f"
	reverseOverride = "\u202e"
)

// isInvisible reports whether r draws nothing by itself.
func isInvisible(r rune) bool {
	switch {
	case r < '\u2000':
		return r == '\u00ad' || r == '\u034f' || r == '\u061c' || r == '\u180e'
	case r < '\u2070':
		return unseen(r)
	}
	return r == '\u3164' || r == '\ufeff' || isSelector(r) || isTag(r)
}

func isTag(r rune) bool { return r >= 0xe0000 && r <= 0xe007f }

func isSelector(r rune) bool { return r >= 0xfe00 && r <= 0xfe0f || r >= 0xe0100 && r <= 0xe01ef }

// invisibleRun judges the invisible characters that begin at text[start], and
// returns where they end. Joiners in emoji and in Persian or Indic words,
// direction marks, and the repeated padding of a preview line are all ordinary.
func (s *cueScanner) invisibleRun(text string, start int) (end int) {
	var length, tags, selectors int
	for end = start; end < len(text); length++ {
		r, size := utf8.DecodeRuneInString(text[end:])
		if !isInvisible(r) {
			break
		}
		if end += size; isTag(r) {
			tags++
		} else if isSelector(r) {
			selectors++
		}
	}
	const (
		longestFlag = 7  // tags, as in the flag of Scotland
		longestRun  = 15 // characters that direction marks and joiners add up to by chance
		splitWords  = 3
	)
	run := text[start:end]
	isFlag := runeBefore(text, start) == blackFlag && tags <= longestFlag && strings.Contains(run, cancelTag)
	if run != "\u00ad" && isLatin(byteAt(text, start-1)) && isLatin(byteAt(text, end)) {
		s.splits++
	}
	switch {
	case tags > 0 && !isFlag:
		s.found |= signTags
	case strings.Contains(run, reverseOverride):
		s.found |= signReversed
	case selectors > 3, s.splits >= splitWords, length > longestRun && !repeats(run):
		s.found |= signInvisible
	}
	return end
}

func isLatin(b byte) bool { return small(b) || capital(b) }

// repeats reports whether run is one short pattern over and over, apart from
// its ends, and so carries no data.
func repeats(run string) bool {
	const longestPattern, ends = 21, 9 // bytes
	run = run[ends : len(run)-ends]
	for period := 1; period <= longestPattern && period < len(run); period++ {
		if run[period:] == run[:len(run)-period] {
			return true
		}
	}
	return false
}
