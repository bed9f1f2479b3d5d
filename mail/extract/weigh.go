package extract

import "strings"

// A weigher scores the tokens of one sheet, in their order.
type weigher struct {
	*reading
	sheet   *sheet
	phrases []phrase
	numbers int // how many could be the code, counted only in a terse mail
	// The latest token that a phrase clearly named, that phrase, and the score.
	named      token
	namedBy    phrase
	namedScore float64
}

// A spot is a token with its surroundings.
type spot struct {
	token
	sentence      int
	opens, closes bool // its sentence
	announced     bool // by a colon, or a word such as "is"
	ordered       bool // by a word such as "enter"
	echoed        bool // in the primary link
	wanted        bool // its sentence says to enter something
	emphasised    bool
	name          phrase // what speaks of it
	tie           float64
}

func (p *spot) alone() bool { return p.opens && p.closes }

// setOff reports whether the token stands apart from the words before it, and has none after.
func (p *spot) setOff() bool { return p.closes && (p.opens || p.announced) }

// striking reports whether the token would catch the eye as a code.
func (p *spot) striking() bool { return p.emphasised || p.shape == shapeUsual }

// weigh returns the evidence that t is the mail's one-time code.
func (w *weigher) weigh(t token) float64 {
	s := w.sheet
	p := s.locate(t)
	p.echoed = t.value == w.secret
	w.tieUp(&p)
	if p.tie == 0 || w.ruledOut(&p) {
		return 0
	}
	score := shapePoints[t.shape] + p.tie + gradePoints[p.name.grade]
	if w.unmistakable(&p) {
		score += 1.5
	}
	if p.alone() {
		score++
	}
	if p.emphasised {
		score += 0.5
	}
	if s.around(p.sentence-1, p.sentence+1).has(saysOneTime) {
		score += 0.5
	}
	if covers(s.quotes, t.start) { // a forward, or mere styling: it yields to one that is not quoted
		score = min(score, acceptedScore)
	}
	if w.otherMotive(&p) {
		score = min(score, listedScore)
	}
	return w.share(&p, score)
}

// unmistakable reports whether a token can hardly be anything else, although its
// shape or its tie is weak.
func (w *weigher) unmistakable(p *spot) bool {
	switch {
	case !p.name.written():
		return false
	case p.echoed:
		return true
	case p.shape <= shapeOdd:
		return w.namedOutright(p)
	case w.numbers != 1 || p.tie == tieDirect || !p.numeric() || p.name.sentence != p.sentence:
		return false
	}
	// It is a text message's only number, in the very sentence that speaks of a code.
	// In a listed language, one that nothing announces is more often a place or a telephone.
	s := w.sheet
	smallPrint := senseOf(s.within(p.end, len(s.text))).has(saysOneTime)
	return p.announced || p.opens || (p.closes || p.name.grade > gradePlain) && (s.common == 0 || smallPrint)
}

// namedOutright reports whether a token that could pass for a word or a year is
// given as the code, in a mail that is expected to have one.
func (w *weigher) namedOutright(p *spot) bool {
	if plainWord(p.value) || p.tie < tieDirect && (!p.closes || !p.announced && !p.emphasised) {
		return false
	}
	if p.name.grade == gradeCertain || (p.announced || p.wanted) && (p.name.grade == gradeLikely || w.signingIn) {
		return true
	}
	// A text message has nothing else to say.
	year := p.numeric() && len(p.value) == 4
	return w.sheet.terse && w.numbers == 0 && (w.sense.has(saysIgnore) || p.announced && (year || p.name.sense.has(saysConfirm)))
}

// share settles a phrase among the tokens that follow it. The first takes it;
// but the items of a list all score alike, so that none is chosen.
func (w *weigher) share(p *spot, score float64) float64 {
	if p.name.written() && p.name == w.namedBy && w.named.end <= p.name.start && !p.announced && !w.sheet.blank(p.name.end, p.start) {
		return score - 2 // "4821 is the code for 7712"
	}
	if p.name.written() && p.name.end <= w.named.start {
		if len(w.named.value) == len(p.value) && w.sheet.adjacent(w.named.end, p.start) {
			w.named = p.token
			return w.namedScore
		}
		return score - 2
	}
	if p.tie >= tieNear && p.shape > shapeOdd {
		w.named, w.namedBy, w.namedScore = p.token, p.name, score
	}
	return score
}

func (s *sheet) locate(t token) spot {
	p := spot{token: t, sentence: s.sentenceAt(t.start), emphasised: covers(s.emphasis, t.start)}
	sentence := s.sentences[p.sentence]
	p.opens, p.closes = s.blank(sentence.start, t.start), s.blank(t.end, sentence.end)
	p.wanted = sentence.sense.has(saysEnter)
	lead := strings.TrimRight(s.text[max(0, t.start-24):t.start], " \t\n*_\"'“«「『【[(<>")
	// "[Acme] 4821": a text message begins after its sender's name.
	p.opens = p.opens || p.sentence == 0 && strings.ContainsRune("]】", runeBefore(lead, len(lead)))
	p.announced = strings.ContainsRune(":=—→", runeBefore(lead, len(lead))) || strings.HasSuffix(lead, " -")
	if before := s.mentionBefore(t.start); s.blank(before.end, t.start) {
		p.announced = p.announced || before.sense.has(saysIs)
		p.ordered = before.sense.has(saysEnter)
	}
	return p
}
