package extract

import (
	"sort"
	"strings"
)

// The points for how closely a token is tied to a phrase.
const (
	tieDirect = 4   // "code: 4821", "4821 is your code"
	tieNear   = 3   // on its own line below the phrase
	tieLoose  = 1.5 // somewhere in its sentence
)

// A weigher scores the tokens of one sheet, in their order.
type weigher struct {
	*reading
	sheet   *sheet
	phrases []phrase
	named   token // the latest token that a phrase clearly named
}

// A spot is a token with its surroundings.
type spot struct {
	token
	sentence      int
	opens, closes bool // its sentence
	announced     bool // by a colon, or a word such as "is"
	emphasised    bool
}

func (p spot) alone() bool { return p.opens && p.closes }

// weigh returns the evidence that t is the mail's one-time code.
func (w *weigher) weigh(t token) float64 {
	s := w.sheet
	p := s.locate(t)
	name, tie := w.nameOf(p)
	if name.grade == gradeForeign || s.explained(p, name, tie) || t.shape == shapeWord && !w.wordIsCode(p, name, tie) {
		return 0
	}
	if name.sense.has(saysPassword) && !name.sense.has(saysCode) && !t.numeric() &&
		(name.grade == gradePlain || strings.ContainsRune("!?*", runeAt(s.text, t.end))) {
		return 0 // a lasting password, or the start of one with symbols
	}
	score := shapePoints[t.shape] + tie + gradePoints[name.grade]
	if p.alone() {
		score++
	}
	if p.emphasised {
		score += 0.5
	}
	if tie >= tieLoose && s.around(p.sentence-1, p.sentence+1).has(saysOneTime) {
		score += 0.5
	}
	if w.spokenFor(p, name) {
		score -= 2
	} else if tie >= tieNear && t.shape > shapeOdd {
		w.named = t
	}
	if covers(s.quotes, t.start) {
		score -= w.quotePenalty(score)
	}
	if w.commercial(p, name) {
		return min(score, listedScore)
	}
	return score
}

func (s *sheet) locate(t token) spot {
	p := spot{token: t, sentence: s.sentenceAt(t.start), emphasised: covers(s.emphasis, t.start)}
	sentence := s.sentences[p.sentence]
	p.opens, p.closes = s.blank(sentence.start, t.start), s.blank(t.end, sentence.end)
	lead := strings.TrimRight(s.text[max(0, t.start-24):t.start], " \t\n*_\"'“«「『【[(<>")
	before := s.mentionBefore(t.start)
	p.announced = strings.ContainsRune(":=—→", runeBefore(lead, len(lead))) || strings.HasSuffix(lead, " -") ||
		before.sense.has(saysIs) && s.blank(before.end, t.start)
	return p
}

// mentionBefore returns the last mention that starts before i, if it is close.
func (s *sheet) mentionBefore(i int) mention {
	if n := s.mentionFrom(i); n > 0 && i-s.mentions[n-1].end < 48 {
		return s.mentions[n-1]
	}
	return mention{start: i, end: i}
}

// nameOf returns the phrase that speaks of the token, and how closely they are tied.
func (w *weigher) nameOf(p spot) (phrase, float64) {
	best, tie := w.implied(p)
	offer := func(name phrase, points float64) {
		if points > tie || points == tie && points > 0 && best.end == 0 {
			best, tie = name, points
		}
	}
	next := sort.Search(len(w.phrases), func(i int) bool { return w.phrases[i].end > p.start })
	for i := next - 1; i >= max(0, next-3); i-- {
		points := w.tieAfter(w.phrases[i], p)
		if i < next-1 && points == tie && best.grade != gradeForeign && w.phrases[i].grade > best.grade {
			best = w.phrases[i] // "Your sign-in code is below. Enter the code:"
		}
		offer(w.phrases[i], points)
	}
	if next < len(w.phrases) && w.phrases[next].start >= p.end {
		offer(w.phrases[next], w.tieBefore(w.phrases[next], p))
	}
	if w.heading != gradeForeign && p.alone() && (p.emphasised || p.shape == shapeSix || p.sentence < 4) {
		offer(phrase{sentence: p.sentence, grade: w.heading}, tieLoose)
	}
	return best, tie
}

// tieAfter ties a token to a phrase that precedes it.
func (w *weigher) tieAfter(name phrase, p spot) float64 {
	switch away := p.sentence - name.sentence; {
	case away == 0 && (w.sheet.adjacent(name.end, p.start) || p.announced && w.sheet.lettersBetween(name.end, p.start, 16) < 16):
		return tieDirect
	case away == 0 && (p.announced || p.emphasised):
		return tieNear
	case away == 0:
		return tieLoose
	case away == 1 && p.opens && (p.announced || p.alone() && w.sheet.adjacent(name.end, p.start)):
		return tieDirect
	case away <= 4 && p.alone():
		return tieNear
	case away <= 2 && (p.announced && p.closes || p.opens && p.shape == shapeSix || p.emphasised):
		return tieLoose
	case away <= 8 && p.alone() && (p.emphasised || p.shape == shapeSix):
		return tieLoose
	}
	return 0
}

// tieBefore ties a token to a phrase that follows it.
func (w *weigher) tieBefore(name phrase, p spot) float64 {
	s := w.sheet
	switch away := name.sentence - p.sentence; {
	case away == 0 && s.lettersBetween(p.end, name.start, 40) < 40:
		before, after := s.mentionBefore(p.start), senseOf(s.within(p.end, p.end+5))
		if p.opens || before.sense.has(saysEnter) && s.blank(before.end, p.start) || after.has(saysIs) {
			return tieDirect
		}
		if s.adjacent(p.end, name.start) || p.announced {
			return tieNear
		}
		return tieLoose
	case away == 0:
		return tieLoose
	case away <= 2 && p.alone() && name.grade != gradeForeign:
		if p.emphasised || p.shape == shapeSix {
			return tieNear
		}
		return tieLoose
	}
	return 0
}

// implied returns what stands in for a phrase when no noun names the token:
// "Enter 4821 to sign in", or the look of a mail in a language that is not listed.
func (w *weigher) implied(p spot) (phrase, float64) {
	s := w.sheet
	name := phrase{sentence: p.sentence, grade: gradePlain}
	said := s.sentences[p.sentence].sense
	if p.alone() {
		said = s.around(p.sentence-2, p.sentence)
	}
	before := s.mentionBefore(p.start)
	told := before.sense.has(saysEnter) && s.blank(before.end, p.start)
	purpose := said.has(saysAuth | saysSecure | saysConfirm)
	switch {
	case p.shape <= shapeOdd:
		return name, 0
	case said.has(saysEnter) && (told || p.alone() || p.announced && p.closes) && (purpose || w.subject.sense.has(saysAuth)):
		name.grade = gradeLikely
		return name, tieNear
	case p.shape == shapeSix && said.has(saysVerify) && p.closes && (p.alone() || p.announced) && !said.has(saysOther):
		return name, tieNear
	case p.shape == shapeSix && p.alone() && w.sense.has(saysAuth) && w.sense.has(saysOneTime):
		name.grade = gradeLikely
		return name, tieLoose
	case w.unlisted && !w.priced && (p.alone() || p.shape == shapeSix && (p.emphasised || p.announced)):
		if p.shape == shapeSix || p.emphasised {
			return name, tieNear
		}
		return name, tieLoose
	}
	return name, 0
}

// explained reports whether the words beside a token say that it is something
// else: an order number, a telephone, an amount.
func (s *sheet) explained(p spot, name phrase, tie float64) bool {
	sentence := s.sentences[p.sentence]
	if after := s.within(p.end, min(p.end+2, sentence.end)); senseOf(after).has(saysUnit) {
		return true
	}
	if p.opens {
		return s.captioned(p, name)
	}
	before := s.mentionBefore(p.start)
	if before.sense.has(saysIs) {
		before = s.mentionBefore(before.start)
	}
	if !before.sense.has(saysOther|saysUnit|saysOld) || before.start < sentence.start || !s.adjacent(before.end, p.start) {
		return false
	}
	// "The code for your order is 4821" and "enter this number: 4821" name a code after all.
	names := name.grade >= gradeLikely && tie >= tieNear && name.sentence == p.sentence && name.start < p.start
	return !(names && p.announced && !s.bracketed(before.start)) && !(before.start >= name.start && before.end <= name.end && tie == tieDirect && !before.sense.has(saysOther&^name.sense) && (p.announced || name.grade == gradeCertain && before.end < name.end))
}

// bracketed reports whether an aside opens at i, as in "OTP (Ref: 4821)".
func (s *sheet) bracketed(i int) bool {
	return strings.ContainsAny(s.text[max(0, i-2):i], "([,;")
}

// captioned reports whether the short line or cell before a token labels it as something else.
func (s *sheet) captioned(p spot, name phrase) bool {
	if p.sentence == 0 {
		return false
	}
	caption := s.sentences[p.sentence-1]
	named := name.end > 0 && name.sentence == p.sentence-1
	return !named && caption.sense.has(saysOther) && !caption.sense.has(saysEnter|saysAuth|saysOneTime) &&
		s.lettersBetween(caption.start, caption.end, 30) < 30
}

// wordIsCode reports whether something that reads like a word is set out as
// only a code would be.
func (w *weigher) wordIsCode(p spot, name phrase, tie float64) bool {
	s := w.sheet
	if tie < tieNear || name.end == 0 || name.start > p.start || strings.Contains(w.sender, strings.ToLower(p.value)) {
		return false
	}
	for _, m := range s.within(p.start, p.end) {
		if m.end-m.start > 3 && m.end == p.end || m.start == p.start && m.end == p.end {
			return false
		}
	}
	shouting := !p.opens && capital(byteAt(s.text, p.start-2))
	switch {
	case !p.closes:
		return tie == tieDirect && p.announced && !shouting && p.value == strings.ToUpper(p.value) && !capital(byteAt(s.text, p.end+1))
	case p.value != strings.ToLower(p.value) || strings.Count(p.value, "-") > 1:
		return (p.announced || p.alone() && (p.emphasised || tie == tieDirect || len(p.value) >= 6 && s.around(p.sentence-1, p.sentence-1).has(saysEnter))) && !shouting
	}
	return p.announced && (p.alone() || p.emphasised || strings.Contains(s.text[max(0, p.start-3):p.start], ":"))
}

// spokenFor reports whether an earlier token has already answered the phrase.
// The items of a list are exempt, so that they tie and none is chosen.
func (w *weigher) spokenFor(p spot, name phrase) bool {
	listed := len(w.named.value) == len(p.value) && w.sheet.adjacent(w.named.end, p.start)
	return name.end > 0 && name.end <= w.named.start && !listed
}

// commercial reports whether the token is more likely a discount, booking or meeting code.
func (w *weigher) commercial(p spot, name phrase) bool {
	s := w.sheet
	near := s.around(p.sentence-2, p.sentence+2)
	own := s.around(p.sentence, p.sentence) | s.around(name.sentence, name.sentence)
	switch {
	case name.grade == gradeCertain:
		return !p.numeric() && own.has(saysPromo)
	case (own | w.subject.sense).has(saysPromo):
		return true
	case w.sense.has(saysPromo) && !near.has(saysIgnore) && (!p.numeric() || near.has(saysPromo) && name.grade == gradePlain):
		return !w.subject.sense.has(saysAuth|saysOTP) || p.shape == shapeWord
	case name.grade == gradePlain && name.end > 0 && own.has(saysLabel) && !(own | near).has(saysOneTime|saysEnter|saysConfirm):
		return senseOf(s.within(s.sentences[name.sentence].start, name.start)).has(saysLabel)
	case !w.trading && !own.has(saysTrade):
		return false
	case name.grade == gradeLikely:
		return !near.has(saysOneTime) && !own.has(saysVerify|saysOTP)
	}
	return !p.numeric() || !near.has(saysIgnore) && !(near.has(saysExpiry) && own.has(saysEnter))
}
