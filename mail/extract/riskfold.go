package extract

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// foldedASCII gives what each byte folds to, or zero if it needs a closer look.
var foldedASCII = func() (table [256]byte) {
	for c := range byte(utf8.RuneSelf) {
		switch {
		case alnum(c):
			table[c] = byte(unicode.ToLower(rune(c)))
		case !strings.ContainsRune(".!?\n,:;@<>[]", rune(c)):
			table[c] = ' '
		}
	}
	return table
}()

// fold rewrites text into s.folded so that one spelling of a phrase matches
// all its disguises. Words are lower-case and one space apart, without accents,
// look-alike letters or invisible characters. What is left of punctuation
// stands as words: "." ends a sentence and "," a clause.
func (s *cueScanner) fold(text string) {
	s.folded = append(slices.Grow(s.folded[:0], len(text)+len(text)/8+8), ' ')
	for i := 0; i < len(text); {
		if foldedASCII[text[i]] != 0 {
			i += s.foldPlain(text[i:])
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if isInvisible(r) {
			i = s.invisibleRun(text, i)
			continue
		}
		i += size
		if letters := alphabetLetters(); int(r) < len(letters) && letters[r] != 0 {
			s.folded = utf8.AppendRune(s.folded, letters[r])
		} else {
			s.foldOther(plainLetter(r), byteAt(text, i))
		}
	}
	s.mark('.')
}

// foldPlain folds the ASCII words with which text begins and returns their
// length. Nearly every byte of every mail passes here, so the loop does not
// branch at the ends of words.
func (s *cueScanner) foldPlain(text string) int {
	const stride = 256 // keeps the room that is asked for small
	text = text[:min(len(text), stride)]
	n, out := len(s.folded), slices.Grow(s.folded, len(text))
	last := out[n-1]
	out = out[:cap(out)]
	for i := range len(text) {
		c := foldedASCII[text[i]]
		if c == 0 {
			s.folded = out[:n]
			return i
		}
		out[n] = c
		if (c^' ')|(last^' ') != 0 {
			n++
		}
		last = c
	}
	s.folded = out[:n]
	return len(text)
}

func (s *cueScanner) foldOther(r rune, next byte) {
	switch r {
	case '.', '!', '?':
		if alnum(next) { // within an address or a number
			s.space()
		} else {
			s.mark('.')
		}
	case '。', '।', '؟':
		s.mark('.')
	case '\n':
		if s.space(); next == '\n' {
			s.mark('.')
		}
	case ',', ':', ';', '、', '،':
		s.mark(',')
	case '@', '<', '>', '[', ']':
		s.mark(byte(r))
	default:
		if r >= 0x300 && r < 0x370 || r >= 0x64b && r <= 0x652 {
			return // an accent or an optional vowel
		}
		if unspaced(r) || inWord(r) {
			s.folded = utf8.AppendRune(s.folded, r)
		} else {
			s.space()
		}
	}
}

func (s *cueScanner) space() {
	if s.folded[len(s.folded)-1] != ' ' {
		s.folded = append(s.folded, ' ')
	}
}

func (s *cueScanner) mark(c byte) {
	s.space()
	s.folded = append(s.folded, c, ' ')
}

// plainLetter returns the letter that r is a variety of.
func plainLetter(r rune) rune {
	if r >= utf8.RuneSelf && !unspaced(r) {
		if parts := norm.NFKD.PropertiesString(string(r)).Decomposition(); len(parts) > 0 {
			r, _ = utf8.DecodeRune(parts)
		}
	}
	if r < utf8.RuneSelf {
		return unicode.ToLower(r)
	}
	r = foldRune(r)
	if latin, ok := lookAlikes[r]; ok {
		return latin
	}
	return r
}

// alphabetLetters holds plainLetter of each letter from Latin to Arabic, and otherwise zero.
var alphabetLetters = sync.OnceValue(func() (letters []rune) {
	letters = make([]rune, 0x700)
	for r := range rune(len(letters)) {
		if plain := plainLetter(r); unicode.IsLetter(plain) {
			letters[r] = plain
		}
	}
	return letters
})

// lookAlikes are the Cyrillic and Greek letters that pass for Latin ones.
var lookAlikes = map[rune]rune{
	'а': 'a', 'е': 'e', 'о': 'o', 'р': 'p', 'с': 'c', 'у': 'y', 'х': 'x', 'і': 'i', 'ѕ': 's', 'ј': 'j',
	'α': 'a', 'ο': 'o', 'ι': 'i', 'ν': 'v', 'ρ': 'p',
}
