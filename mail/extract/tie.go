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
		if name.sense.has(saysOld) && p.sentence > name.sentence+1 {
			continue // "Your old code has expired. Here is another:"
		}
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
		case p.announced, p.emphasised, p.closes && (p.shape == shapeUsual || p.shape == shapeRandom && p.unlikeProse() || s.adjacent(name.end, p.start)):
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
