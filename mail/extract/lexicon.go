package extract

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A sense is a set of meanings. The head of words.txt explains each.
type sense uint32

const (
	saysCode sense = 1 << iota
	saysOTP
	saysPassword
	saysUser
	saysSecure
	saysVerify
	saysConfirm
	saysSignup
	saysLogin
	saysReset
	saysInvite
	saysEnter
	saysIs
	saysExpiry
	saysIgnore
	saysNotice
	saysDeny
	saysFallback
	saysLink
	saysUndo
	saysAside
	saysTrade
	saysPromo
	saysLabel
	saysMoney
	saysUnit
	saysOld
	saysSpent
	saysCommon

	// saysAuth is what one-time codes are sent for.
	saysAuth = saysVerify | saysSignup | saysLogin | saysReset
	// saysOneTime is the small print that comes with a secret.
	saysOneTime = saysExpiry | saysIgnore
	// saysOther explains a number or code as something else.
	saysOther = saysTrade | saysPromo | saysLabel | saysUser
)

// senseNames are the names of the table's rows, in the order of the constants.
var senseNames = strings.Fields(`code otp password user secure verify confirm signup login reset invite enter
	is expiry ignore notice deny fallback link undo aside trade promo label money unit old spent common`)

// has reports whether s holds any of others.
func (s sense) has(others sense) bool { return s&others != 0 }

//go:embed words.txt
var wordTable string

// A lexicon finds the words of every language in one pass over a text.
type lexicon struct {
	initial trie // entries that begin a word
	inner   trie // entries that may begin anywhere
}

// vocabulary is built on first use, which keeps it out of the server's start.
var vocabulary = sync.OnceValue(func() *lexicon {
	l, err := newLexicon(wordTable)
	if err != nil {
		panic(err) // the table is compiled in, and a test loads it
	}
	return l
})

func newLexicon(table string) (*lexicon, error) {
	l := new(lexicon)
	for row := range strings.Lines(table) {
		if row = strings.TrimSpace(row); row == "" || row[0] == '#' || row[0] == '[' {
			continue
		}
		name, entries, _ := strings.Cut(row, " ")
		bit := slices.Index(senseNames, name)
		if bit < 0 {
			return nil, fmt.Errorf("word table: unknown sense %q", name)
		}
		for entry := range strings.SplitSeq(entries, ",") {
			entry, _ = tidy(strings.TrimSpace(entry))
			entry, anywhere := strings.CutPrefix(entry, "*")
			if entry == "" {
				return nil, fmt.Errorf("word table: empty entry in %q", row)
			}
			branch := &l.initial
			if anywhere || unspaced(runeAt(entry, 0)) {
				branch = &l.inner
			}
			branch.add(entry, 1<<bit)
			// Text messages drop accents. A short word without them is too often another word.
			if bare := unaccented(entry); bare != entry && letterCount(bare) >= 5 {
				branch.add(bare, 1<<bit)
			}
		}
	}
	l.initial.index()
	l.inner.index()
	return l, nil
}

// A mention is a place where a text uses a word of the table.
type mention struct {
	start, end int
	sense      sense
}

// mentions lists the table's words in a tidied text, in order. A compound such
// as "Bestätigungscode" is one mention with the senses of all its parts.
func (l *lexicon) mentions(text string) []mention {
	found := make([]mention, 0, len(text)/24)
	atStart, wordStart := true, 0
	for i := 0; i < len(text); {
		r, size := foldAt(text, i)
		if unspaced(r) { // it is no part of the digits or letters before it
			wordStart = i
		}
		var m match
		if atStart && r != ' ' || r == '%' {
			l.initial.next(r).match(text, i+size, &m)
		}
		l.inner.next(r).match(text, i+size, &m)
		if m.sense != 0 {
			if last := len(found) - 1; last >= 0 && found[last].end > wordStart {
				found[last].sense |= m.sense
				found[last].end = max(found[last].end, m.end)
			} else {
				found = append(found, mention{wordStart, m.end, m.sense})
			}
			size, r = m.spelled-i, runeBefore(text, m.spelled)
		}
		i += size
		if inWord(r) {
			atStart = atStart && m.sense == 0 && clitic(r)
		} else {
			atStart, wordStart = true, i
		}
	}
	return found
}

// A trie holds entries by their folded letters.
type trie struct {
	letters  []rune // sorted
	children []*trie
	direct   []*trie // in a root, which every letter of a text asks: the children by code point
	word     sense   // of entries that end here, with the word
	stem     sense   // of entries that end here, whatever follows
	afterEnd *trie   // goes on after the rest of this word
	afterGap *trie   // goes on after a few words
}

func (t *trie) add(entry string, s sense) {
	entry, isStem := strings.CutSuffix(entry, "*")
	for _, r := range strings.ReplaceAll(entry, " … ", "…") {
		t = t.grow(foldRune(r))
	}
	if isStem || unspaced(runeBefore(entry, len(entry))) {
		t.stem |= s
	} else {
		t.word |= s
	}
}

// grow returns the branch for r, adding it if need be.
func (t *trie) grow(r rune) *trie {
	var branch **trie
	switch r {
	case '*':
		branch = &t.afterEnd
	case '…':
		branch = &t.afterGap
	default:
		i, ok := slices.BinarySearch(t.letters, r)
		if !ok {
			t.letters, t.children = slices.Insert(t.letters, i, r), slices.Insert(t.children, i, nil)
		}
		branch = &t.children[i]
	}
	if *branch == nil {
		*branch = new(trie)
	}
	return *branch
}

// index fills direct for the alphabets, which end where Chinese and Japanese begin.
func (t *trie) index() {
	direct := make([]*trie, 0x3000)
	for i, r := range t.letters {
		if int(r) < len(direct) {
			direct[r] = t.children[i]
		}
	}
	t.direct = direct
}

func (t *trie) next(r rune) *trie {
	if int(r) < len(t.direct) {
		return t.direct[r]
	}
	if i, ok := slices.BinarySearch(t.letters, r); ok {
		return t.children[i]
	}
	return nil
}

// A match is the longest entry found so far at one place.
type match struct {
	spelled int // where the entry's own letters end
	end     int // where its last word ends
	sense   sense
}

func (m *match) offer(spelled, end int, s sense) {
	switch {
	case spelled > m.spelled:
		*m = match{spelled, end, s}
	case spelled == m.spelled:
		m.end, m.sense = max(m.end, end), m.sense|s
	}
}

// match follows text from i, and offers m every entry that it passes.
func (t *trie) match(text string, i int, m *match) {
	for t != nil {
		r, size := foldAt(text, i)
		if t.word != 0 && (!inWord(r) || text[i-1] == '.' || runEnd(text[:min(len(text), i+4)], i, digit) == i+4) {
			m.offer(i, i, t.word)
		}
		if t.stem != 0 {
			m.offer(i, wordEnd(text, i), t.stem)
		}
		if t.afterEnd != nil {
			t.afterEnd.match(text, wordEnd(text, i), m)
		}
		if t.afterGap != nil && r == ' ' {
			// Only the first word is taken, so the words in the gap keep their own senses.
			if s := t.afterGap.matchSoon(text, i); s != 0 {
				m.offer(i, i, s)
			}
		}
		t, i = t.next(r), i+size
	}
}

// matchSoon returns the sense of an entry that begins within a few words of
// the space at i, and within the clause.
func (t *trie) matchSoon(text string, i int) sense {
	const gapWords = 5
	var m match
	for range gapWords + 1 {
		r, size := foldAt(text, i)
		if r != ' ' && r != '\'' {
			break
		}
		t.match(text, i+size, &m)
		i = wordEnd(text, i+size)
	}
	return m.sense
}

// wordEnd returns where the word around i ends. It gives up on a word longer
// than any language's, so that an endless one is not read again and again.
func wordEnd(text string, i int) int {
	if unspaced(runeBefore(text, i)) {
		return i
	}
	for limit := min(len(text), i+64); i < limit; {
		r, size := utf8.DecodeRuneInString(text[i:])
		if !inWord(r) {
			break
		}
		i += size
	}
	return i
}
