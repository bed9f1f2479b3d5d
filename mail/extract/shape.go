package extract

import (
	"iter"
	"strings"
	"unicode"
)

// A shape is what a token looks like, whatever is said about it.
type shape int

const (
	shapeNone   shape = iota
	shapeWord         // ACME, SAVE20, blue-fox-run: codes can look so, but words do too
	shapeOdd          // a year, B002, or longer than people like to type
	shapeRandom       // K7PX2M
	shapeFour         // digits, like a house number
	shapeDigits       // five, seven or eight
	shapeUsual        // six digits, or GHWB-STBT
)

// shapePoints is the evidence that each shape gives.
var shapePoints = [...]float64{shapeWord: 0.5, shapeOdd: 0.5, shapeRandom: 2, shapeFour: 2, shapeDigits: 2.5, shapeUsual: 3}

// A token is a stretch of a sheet that could be a code.
type token struct {
	start, end int
	shape      shape
	value      string
}

func (t token) numeric() bool { return runEnd(t.value, 0, digit) == len(t.value) }

func (t token) sixDigits() bool { return t.shape == shapeUsual && t.numeric() }

// unlikeProse reports whether the token has digits and no small letters, as no word or commit has.
func (t token) unlikeProse() bool {
	return t.value == strings.ToUpper(t.value) && strings.ContainsAny(t.value, "0123456789")
}

// tokens yields what could be a code, leaving out the parts of dates, times,
// prices, telephone numbers and names of files.
func (s *sheet) tokens() iter.Seq[token] {
	return func(yield func(token) bool) {
		for i := 0; i < len(s.text); {
			if !alnum(s.text[i]) {
				i++
				continue
			}
			t := s.tokenAt(i)
			if t.shape != shapeNone && freeBefore(s.text, t.start) && freeAfter(s.text, t) && !yield(unglue(t)) {
				return
			}
			i = t.end
		}
	}
}

func (s *sheet) tokenAt(start int) token {
	text := s.text
	end := runEnd(text, start, alnum)
	if t, ok := spacedToken(text, start, end); ok {
		return t
	}
	if byteAt(text, end) == '-' && runEnd(text, end+1, digit) > end+4 && senseOf(s.within(start, end)).has(saysCode|saysOTP) {
		return token{start: start, end: end + 1} // "OTP-482913": the hyphen is a colon
	}
	for byteAt(text, end) == '-' && alnum(byteAt(text, end+1)) {
		end = runEnd(text, end+1, alnum)
	}
	t := token{start: start, end: end, value: text[start:end]}
	switch {
	case len(t.value) < 4 || len(t.value) > 64:
	case runEnd(t.value, 0, func(b byte) bool { return digit(b) || b == '-' }) == len(t.value):
		if groups := strings.Split(t.value, "-"); evenGroups(groups) {
			t.value = strings.Join(groups, "")
			t.shape = digitShape(t.value, groups)
		}
	case runEnd(t.value, 1, small) == len(t.value) && (capital(t.value[0]) || byteAt(text, end) != '\n'):
		// A word of running prose.
	default:
		t.shape = letterShape(t.value)
	}
	return t
}

// unglue frees digits from a word that markup left no space after or before:
// "is482913", "OTP482913", "482913Expires".
func unglue(t token) token {
	first := strings.IndexAny(t.value, "0123456789")
	if first < 0 || len(t.value) != t.end-t.start {
		return t
	}
	last := runEnd(t.value, first, digit)
	before, digits, after := t.value[:first], t.value[first:last], t.value[last:]
	if len(digits) < 4 || before+after == "" {
		return t
	}
	named := vocabulary().mentions(before)
	if before != "" && (len(named) == 0 || named[len(named)-1].end != first || !senseOf(named).has(saysCode|saysOTP|saysIs)) ||
		after != "" && (len(after) < 4 || runEnd(after, 1, small) != len(after) || !wordlike(after)) {
		return t
	}
	return token{t.start + first, t.start + last, digitShape(digits, nil), digits}
}

func digitShape(digits string, groups []string) shape {
	year := func(s string) bool { return len(s) == 4 && s >= "1950" && s < "2050" }
	switch n := len(digits); {
	case n > 12 || len(groups) > 1 && (len(groups[0]) > 4 || n > 9 || year(groups[0]) && year(groups[1])):
		return shapeNone
	case n > 8 || year(digits) || len(groups) > 1 && len(groups[0]) == 2 && n == 4:
		return shapeOdd
	case n == 4:
		return shapeFour
	case n == 6:
		return shapeUsual
	}
	return shapeDigits
}

// letterShape judges a token that has letters.
func letterShape(value string) shape {
	var digits, capitals, smalls, turns, humps int
	for i := range len(value) {
		b, before := value[i], byteAt(value, i-1)
		switch {
		case digit(b):
			digits++
		case capital(b):
			capitals++
		case small(b):
			smalls++
		}
		if alnum(b) && alnum(before) && digit(b) != digit(before) {
			turns++
		}
		if capital(b) && small(before) {
			humps++
		}
	}
	first, rest, hyphenated := strings.Cut(value, "-")
	letters := strings.Trim(value, "0123456789-")
	switch {
	case digits > 0 && len(value) >= 6 && len(value) <= 24 && strings.Trim(value, "0123456789abcdef") == "":
		return shapeRandom // 61face
	case digits > 0 && digits <= 2 && turns <= 1 && digit(value[0]) && capitals <= 1 && (hyphenated && wordlike(letters) || measure(letters)):
		return shapeNone // 10th, 15min, 6-digit
	case len(value) > 24 && digits > 0, len(value) == 4 && turns == 1:
		return shapeOdd
	case turns > 1, digits > 0 && capitals > 2 && humps > 0, humps > 1 && digits == 0 && len(value) <= 3*humps+2:
		return shapeRandom
	case capitals == len(value)-1 && len(first) == len(rest) && len(first) > 2 && !wordlike(first+rest):
		return shapeUsual
	case hyphenated && smalls == 0 && len(first) > 2 && evenGroups(append(strings.Split(rest, "-"), first)):
		return shapeRandom
	case digits > 0 && (digits > 4 || len(letters) < 4), !wordlike(letters) && len(value) > 4:
		return shapeRandom
	case digits == 0 && capitals > 0 && smalls > 0 && (humps == 0 || capitals == humps+1 && humps == 1):
		return shapeNone // Sign-In, GitHub
	}
	return shapeWord
}

// plainWord reports whether value is written as prose would be: in small letters
// after the first, and with no digits.
func plainWord(value string) bool {
	return runEnd(value, 1, func(b byte) bool { return small(b) || b == '-' }) == len(value) && !digit(value[0])
}

// measure reports whether letters after a small number could say what it counts.
func measure(letters string) bool {
	return len(letters) < 4 || wordlike(letters) && (len(letters) < 6 || len(vocabulary().mentions(letters)) > 0)
}

// wordlike reports whether letters could be pronounced.
func wordlike(letters string) bool {
	vowels, consonants := 0, 0
	for _, r := range letters {
		if strings.ContainsRune("aeiouy-", unicode.ToLower(r)) {
			vowels, consonants = vowels+1, 0
		} else if consonants++; consonants > 4 {
			return false
		}
	}
	return vowels > 0
}
