package extract

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A shift pairs an offset in a text with the same place in its tidied form.
type shift struct{ raw, tidy int }

// shifts translate offsets between a text and its tidied form.
type shifts []shift

func (s shifts) toTidy(raw int) int {
	i := sort.Search(len(s), func(i int) bool { return s[i].raw > raw })
	if i == 0 {
		return raw
	}
	return s[i-1].tidy + raw - s[i-1].raw
}

func (s shifts) toRaw(tidy int) int {
	i := sort.Search(len(s), func(i int) bool { return s[i].tidy > tidy })
	if i == 0 {
		return tidy
	}
	return s[i-1].raw + tidy - s[i-1].tidy
}

// tidy writes every digit, space and hyphen in ASCII and drops what cannot be
// seen, so that the rules need know only one way to write a code.
func tidy(text string) (string, shifts) {
	var (
		out    strings.Builder
		moved  shifts
		copied int
	)
	for i, r := range text {
		if r < utf8.RuneSelf {
			continue
		}
		plain := tidyRune(r)
		if plain == r {
			continue
		}
		out.WriteString(text[copied:i])
		if plain >= 0 {
			out.WriteRune(plain)
		}
		copied = i + utf8.RuneLen(r)
		moved = append(moved, shift{copied, out.Len()})
	}
	if copied == 0 {
		return text, nil
	}
	out.WriteString(text[copied:])
	return out.String(), moved
}

// tidyRune returns the plain form of r, or -1 if it is to be dropped.
func tidyRune(r rune) rune {
	switch {
	case r >= 'À' && r < 0x300, r >= 0x370 && r < 0x590, r >= 0x3041 && r < 0xa000:
		return r // most letters
	case r == '，': // kept apart, since it never joins the digits of one number
		return r
	case r >= '！' && r <= '～':
		return r - '！' + '!'
	case r >= '‐' && r <= '–', r == '−':
		return '-'
	case r >= 0x64b && r <= 0x652, r >= 0x5b0 && r <= 0x5bd, r == 'ـ': // optional Arabic and Hebrew marks
		return -1
	case unseen(r):
		return -1
	case unicode.IsSpace(r):
		return ' '
	case unicode.IsDigit(r):
		zero := r // Unicode encodes digits in runs of ten
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}
	return r
}

// unseen reports whether r leaves no mark: joiners, direction marks and the like.
func unseen(r rune) bool { return r == '\u034f' || unicode.Is(unicode.Cf, r) }

// foldAt returns the folded rune at i and its size; a run of blanks is one space,
// and takes in the asterisk that opens emphasis.
// At the end of text the rune is utf8.RuneError.
func foldAt(text string, i int) (rune, int) {
	if i < len(text) && text[i] >= 'a' && text[i] <= 'z' {
		return rune(text[i]), 1
	}
	r, size := utf8.DecodeRuneInString(text[i:])
	if r = foldRune(r); r == ' ' {
		for i+size < len(text) && (text[i+size] == ' ' || text[i+size] == '*') {
			size++
		}
	}
	return r, size
}

// foldRune merges cases, and letters that writers use for one another.
func foldRune(r rune) rune {
	if r >= 0x3000 {
		return r
	}
	switch r = unicode.ToLower(r); r {
	case '-', '\n':
		return ' '
	case '’':
		return '\''
	case 'ı':
		return 'i'
	case 'ș':
		return 'ş'
	case 'ț':
		return 'ţ'
	case 'ё':
		return 'е'
	case 'أ', 'إ', 'آ':
		return 'ا'
	case 'ی', 'ى':
		return 'ي'
	case 'ک':
		return 'ك'
	}
	if r >= 'ά' && r <= 'ώ' { // Greek capitals carry no accent
		const marked, bare = "άέήίόύώς", "αεηιουωσ"
		if i := strings.IndexRune(marked, r); i >= 0 {
			return runeAt(bare, i)
		}
	}
	return r
}

// unaccented spells Latin letters as a keyboard without accents would.
func unaccented(text string) string {
	if !unicode.Is(unicode.Latin, runeAt(text, 0)) {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == 'ł':
			return 'l'
		case r == 'đ':
			return 'd'
		case unicode.Is(unicode.Mn, r):
			return -1
		}
		return r
	}, norm.NFD.String(text))
}

// unspaced reports whether r is of a script in which spaces do not end words:
// Thai, Lao, Burmese, Khmer, Japanese, Chinese, and Korean with its particles.
func unspaced(r rune) bool {
	return r >= 0xe00 && (r < 0xf00 || r >= 0x1000 && r < 0x10a0 || r >= 0x1780 && r < 0x1800 ||
		r >= 0x3040 && r < 0xa000 || r >= 0xac00 && r < 0xd7b0)
}

// inWord reports whether r continues a word of a script that uses spaces.
func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return alnum(byte(r))
	}
	return !unspaced(r) && (unicode.IsLetter(r) || unicode.IsMark(r))
}

// clitic reports whether r can be one of the particles that Arabic and Hebrew
// write as part of the next word.
func clitic(r rune) bool {
	return r >= 'א' && r <= 'ي' && strings.ContainsRune("الوبفובלהמשכ", r)
}

func digit(b byte) bool   { return b >= '0' && b <= '9' }
func capital(b byte) bool { return b >= 'A' && b <= 'Z' }
func small(b byte) bool   { return b >= 'a' && b <= 'z' }
func alnum(b byte) bool   { return small(b) || digit(b) || capital(b) }

// byteAt returns text[i], or a line break outside text.
func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return '\n'
	}
	return text[i]
}

func runeAt(text string, i int) rune {
	r, _ := utf8.DecodeRuneInString(text[i:])
	return r
}

func runeBefore(text string, i int) rune {
	r, _ := utf8.DecodeLastRuneInString(text[:i])
	return r
}

// runEnd returns where the bytes from i that satisfy in end.
func runEnd(text string, i int, in func(byte) bool) int {
	for i < len(text) && in(text[i]) {
		i++
	}
	return i
}
