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
	shapeOdd          // a year, or longer than people like to type
	shapeRandom       // K7PX2M, GHWB-STBT
	shapeFour         // digits, like a house number
	shapeDigits       // five, seven or eight
	shapeSix          // the usual one-time code
)

// shapePoints is the evidence that each shape gives.
var shapePoints = [...]float64{shapeWord: 0.5, shapeOdd: 0.5, shapeRandom: 2, shapeFour: 2, shapeDigits: 2.5, shapeSix: 3}

// A token is a stretch of a sheet that could be a code.
type token struct {
	start, end int
	shape      shape
	value      string
}

func (t token) numeric() bool { return runEnd(t.value, 0, digit) == len(t.value) }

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
			if t.shape != shapeNone && freeBefore(s.text, t.start) && freeAfter(s.text, t) && !yield(t) {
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
	if byteAt(text, end) == '-' && digit(byteAt(text, end+1)) && senseOf(s.within(start, end)).has(saysCode|saysOTP) {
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

// spacedToken reads a code written in groups, "482 913", or one character to a
// cell. Uneven groups are a telephone number or an amount: they have no shape.
func spacedToken(text string, start, end int) (token, bool) {
	codeByte := func(b byte) bool { return digit(b) || capital(b) }
	if runEnd(text, start, codeByte) != end {
		return token{}, false
	}
	size, numeric := end-start, runEnd(text, start, digit) == end
	groups := append(make([]string, 0, 8), text[start:end])
	for {
		next := groupStart(text, end, size == 1)
		last := runEnd(text, next, codeByte)
		if next == end || last == next || inWord(runeAt(text, last)) && last-next == 1 || small(byteAt(text, last)) {
			break
		}
		if last-next != size && (!numeric || runEnd(text, next, digit) != last || text[end:next] != " ") {
			break
		}
		groups, end = append(groups, text[next:last]), last
	}
	even := evenGroups(groups)
	if len(groups) == 1 || len(groups) == 2 && !even && min(size, len(groups[1])) <= 2 {
		return token{}, false // "4821 10 minutes" is two numbers
	}
	t := token{start: start, end: end, value: strings.Join(groups, "")}
	switch {
	case !even || size > 4 || len(t.value) < 4 || len(t.value) > 12:
		return t, numeric || len(groups) > 2
	case t.numeric():
		t.shape = digitShape(t.value, groups)
	case size == 1:
		t.shape = letterShape(t.value)
	case letterShape(groups[0]) == shapeRandom || strings.ContainsAny(groups[0], "0123456789"):
		t.shape = shapeRandom
	default:
		return token{}, false // "OTP 482" and "CODE 4821"
	}
	return t, true
}

// groupStart returns where the next group begins after one that ends at i.
// Single characters may each have a cell or a line.
func groupStart(text string, i int, single bool) int {
	switch {
	case strings.HasPrefix(text[i:], " - "):
		return i + 3
	case single:
		return runEnd(text[:min(len(text), i+5)], i, func(b byte) bool { return strings.IndexByte(" \t\n|", b) >= 0 })
	case byteAt(text, i) == ' ' && byteAt(text, i+1) == ' ':
		return i + 2
	case byteAt(text, i) == ' ' || byteAt(text, i) == '\t':
		return i + 1
	}
	return i
}

func evenGroups(groups []string) bool {
	for _, group := range groups {
		if len(group) != len(groups[0]) {
			return false
		}
	}
	return true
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
		return shapeSix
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
	case digits > 0 && digits <= 2 && turns <= 1 && digit(value[0]) && capitals <= 1 && (len(letters) < 4 || wordlike(letters)):
		return shapeNone // 10th, 15min, 6-digit
	case len(value) > 24 && digits > 0:
		return shapeOdd
	case turns > 1, humps > 1 && digits == 0 && len(value) <= 3*humps+2:
		return shapeRandom
	case hyphenated && smalls == 0 && len(first) > 2 && evenGroups(append(strings.Split(rest, "-"), first)):
		return shapeRandom
	case digits > 0 && (digits > 4 || len(letters) < 4), !wordlike(letters) && len(value) > 4:
		return shapeRandom
	case digits == 0 && capitals > 0 && smalls > 0 && (humps == 0 || capitals == humps+1 && humps == 1):
		return shapeNone // Sign-In, GitHub
	}
	return shapeWord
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

// freeBefore reports whether a token at i begins something, rather than
// continuing a word, an amount, a date or a masked card number.
func freeBefore(text string, i int) bool {
	r, before := runeBefore(text, i), byteAt(text, i-2)
	switch {
	case r == ' ':
		r = runeBefore(text, i-1)
		hidden := (r == '*' || r == '.' || r == '•') && r == runeBefore(text, i-1-len(string(r)))
		return !hidden && !strings.ContainsRune("#№©", r) && !unicode.Is(unicode.Sc, r) && (r != ')' || !digit(byteAt(text, i-3)))
	case r == ':' || r == ',' || r == '-':
		return !digit(before)
	case r == '*': // bold in plain text, if it is closed
		return byteAt(text, runEnd(text, i, func(b byte) bool { return alnum(b) || b == '-' || b == ' ' })) == '*'
	case r == '_' || r == '\'' || r == '!' || r == '?':
		return !alnum(before)
	}
	return !(inWord(r) && !clitic(r) || r == blot || unicode.Is(unicode.Sc, r) || strings.ContainsRune(`#№©+/\=&%@.~^•…`, r))
}

// freeAfter is like freeBefore for the token's end.
func freeAfter(text string, t token) bool {
	r, after := runeAt(text, t.end), byteAt(text, t.end+1)
	switch {
	case r == ' ':
		r = runeAt(text, t.end+1)
		return r != '%' && !unicode.Is(unicode.Sc, r)
	case r == ',' && t.shape == shapeSix: // a clause may follow, but not cents
		return runEnd(text, t.end+1, digit) != t.end+3 || unspaced(runeAt(text, t.end+3))
	case r == ',':
		return !digit(after)
	case r == '.' || r == '!':
		return !alnum(after) || capital(after) && t.numeric()
	case inWord(r) || r == blot || unicode.Is(unicode.Sc, r) || strings.ContainsRune(`%/\=&@+#^`, r):
		return false
	}
	return !alnum(after) || strings.ContainsRune("\n\t()[]", r) || r > unicode.MaxASCII
}
