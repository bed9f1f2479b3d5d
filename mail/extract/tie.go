package extract

import "sort"

// The points for how closely a token is tied to a phrase.
const (
	tieDirect = 4   // "code: 4821", "4821 is your code"
	tieNear   = 3   // on its own line below the phrase
	tieLoose  = 1.5 // somewhere in its sentence
)

// tieUp finds the phrase that speaks of a token, and how closely they are tied.
func (w *weigher) tieUp(p *spot) {
	offer := func(name phrase, tie float64) {
		if tie > p.tie {
			p.name, p.tie = name, tie
		}
	}
	next := sort.Search(len(w.phrases), func(i int) bool { return w.phrases[i].end > p.start })
	for i := next - 1; i >= max(0, next-3); i-- {
		name := w.phrases[i]
		tie := w.sheet.tieAfter(name, p)
		if tie > 0 && p.name.grade == gradePlain && !p.name.sense.has(saysOther) {
			// In "Your sign-in code is below. Enter the code:" both phrases name one thing.
			p.name.grade = max(p.name.grade, min(name.grade, gradeLikely))
		}
		offer(name, tie)
	}
	if next < len(w.phrases) && w.phrases[next].start >= p.end {
		offer(w.phrases[next], w.sheet.tieBefore(w.phrases[next], p))
	}
	if p.tie > 0 && p.name.grade == gradeForeign {
		return
	}
	said := w.sheet.around(p.name.sentence, p.name.sentence)
	if p.tie > 0 && !p.name.sense.has(saysOther) && (!said.has(saysPromo) || said.has(saysVerify)) {
		p.name.grade = max(p.name.grade, w.heading) // "this code" is the one in the subject
		if (p.announced || p.emphasised) && w.signingIn && !said.has(saysOther) {
			p.name.grade = max(p.name.grade, gradeLikely)
		}
	}
	implied, tie := w.implied(p)
	offer(phrase{sentence: p.sentence, grade: implied}, tie)
}

// tieAfter ties a token to a phrase that precedes it.
func (s *sheet) tieAfter(name phrase, p *spot) float64 {
	away := p.sentence - name.sentence
	if away == 0 {
		switch {
		case s.blank(name.end, p.start), p.unlikeProse() && s.adjacent(name.end, p.start),
			p.announced && s.lettersBetween(name.end, p.start, 16) < 16:
			return tieDirect
		case p.announced, p.emphasised, p.closes && (p.shape == shapeUsual || s.adjacent(name.end, p.start)):
			return tieNear
		case p.shape != shapeUsual && s.clauseStart(p.start) > name.end: // "never share the code, or call 7726"
			return 0
		}
		return tieLoose
	}
	if !p.alone() {
		switch {
		case away == 1 && p.opens && p.announced:
			return tieDirect
		case away <= 2 && (p.ordered || p.announced && p.closes || p.emphasised || p.opens && p.shape == shapeUsual):
			return tieLoose
		}
		return 0
	}
	switch {
	case away == 1 && (p.announced || s.adjacent(name.end, p.start)):
		return tieDirect
	case away <= 2, away <= 4 && (p.striking() || p.announced), away <= 3 && p.shape == shapeRandom:
		return tieNear
	case away <= 8 && p.striking():
		return tieLoose
	}
	return 0
}

// tieBefore ties a token to a phrase that follows it.
func (s *sheet) tieBefore(name phrase, p *spot) float64 {
	away := name.sentence - p.sentence
	if away > 0 {
		switch {
		case away > 2 || !p.alone() || name.grade == gradeForeign:
			return 0
		case p.striking():
			return tieNear
		}
		return tieLoose
	}
	switch {
	case s.lettersBetween(p.end, name.start, 40) == 40:
		return tieLoose
	case p.opens, p.ordered, senseOf(s.within(p.end, p.end+5)).has(saysIs):
		return tieDirect
	case p.announced, s.adjacent(p.end, name.start):
		return tieNear
	}
	return tieLoose
}

// implied returns what stands in for a phrase where no noun names the token:
// "Enter 4821 to sign in", the subject, or the look of a mail in a language
// that is not listed.
func (w *weigher) implied(p *spot) (grade, float64) {
	if p.shape <= shapeOdd {
		return gradeForeign, 0
	}
	said := w.sheet.around(p.sentence, p.sentence)
	if p.alone() {
		said = w.sheet.around(p.sentence-2, p.sentence)
	}
	next := w.sheet.around(p.sentence, p.sentence+2)
	// "Use the button below" speaks of no code.
	linking := func(said sense) bool { return said.has(saysLink) && len(w.body.links) > 0 }
	setOff := p.alone() || p.announced && p.closes
	guessing := w.unlisted && (!w.linked || p.alone() && p.striking())
	purposeful := said.has(saysAuth|saysSecure|saysConfirm|saysExpiry) || w.subject.sense.has(saysAuth) || w.heading >= gradeLikely ||
		w.terse && p.ordered && p.shape == shapeUsual && !w.sense.has(saysOther)
	switch {
	case purposeful && (p.ordered || setOff && said.has(saysEnter) && !linking(said)):
		return gradeLikely, tieNear
	case setOff && p.shape == shapeUsual && said.has(saysVerify) && !said.has(saysOther):
		return gradePlain, tieNear
	case p.shape == shapeUsual && (p.opens || p.announced) && next.has(saysExpiry) && next.has(saysIgnore):
		return gradePlain, tieNear
	case guessing && (setOff && p.shape == shapeUsual || p.alone() && (p.emphasised || p.announced)), w.onlyFooterListed(p):
		return gradePlain, tieNear
	case p.alone() && w.heading == gradePlain && p.shape == shapeUsual && w.terse:
		return gradePlain, tieNear
	case p.alone() && w.heading != gradeForeign && (p.striking() || p.sentence < 4):
		return w.heading, tieLoose
	case p.alone() && p.striking() && w.sense.has(saysAuth) && w.sense.has(saysOneTime) && !linking(w.sense):
		return gradeLikely, tieLoose
	case guessing && (p.alone() || p.shape == shapeUsual):
		return gradePlain, tieLoose
	}
	return gradeForeign, 0
}

// onlyFooterListed reports whether a token is displayed like a code under words
// that the table lacks, in a mail whose small print alone is in a listed language.
func (w *weigher) onlyFooterListed(p *spot) bool {
	const sentenceLetters = 30
	return w.modest && p.alone() && p.emphasised && p.shape == shapeUsual &&
		!(w.subject.sense | w.sheet.around(0, p.sentence+1)).has(saysCommon|saysOther) &&
		w.sheet.lettersBetween(0, p.start, sentenceLetters) == sentenceLetters
}
