package extract

import "strings"

// A weigher scores the tokens of one sheet, in their order.
type weigher struct {
	*reading
	sheet   *sheet
	phrases []phrase
	// The latest token that a phrase clearly named, and its score.
	named      token
	namedScore float64
}

// A spot is a token with its surroundings.
type spot struct {
	token
	sentence      int
	opens, closes bool // its sentence
	announced     bool // by a colon, or a word such as "is"
	ordered       bool // by a word such as "enter"
	emphasised    bool
	name          phrase // what speaks of it
	tie           float64
}

func (p *spot) alone() bool { return p.opens && p.closes }

// striking reports whether the token would catch the eye as a code.
func (p *spot) striking() bool { return p.emphasised || p.shape == shapeUsual }

// weigh returns the evidence that t is the mail's one-time code.
func (w *weigher) weigh(t token) float64 {
	s := w.sheet
	p := s.locate(t)
	w.tieUp(&p)
	if p.tie == 0 || w.ruledOut(&p) {
		return 0
	}
	score := shapePoints[t.shape] + p.tie + gradePoints[p.name.grade]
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
	if w.commercial(&p) {
		score = min(score, listedScore)
	}
	return w.share(&p, score)
}

// share settles a phrase among the tokens that follow it. The first takes it;
// but the items of a list all score alike, so that none is chosen.
func (w *weigher) share(p *spot, score float64) float64 {
	if p.name.written() && p.name.end <= w.named.start {
		if len(w.named.value) == len(p.value) && w.sheet.adjacent(w.named.end, p.start) {
			w.named = p.token
			return w.namedScore
		}
		return score - 2
	}
	if p.tie >= tieNear && p.shape > shapeOdd {
		w.named, w.namedScore = p.token, score
	}
	return score
}

func (s *sheet) locate(t token) spot {
	p := spot{token: t, sentence: s.sentenceAt(t.start), emphasised: covers(s.emphasis, t.start)}
	sentence := s.sentences[p.sentence]
	p.opens, p.closes = s.blank(sentence.start, t.start), s.blank(t.end, sentence.end)
	lead := strings.TrimRight(s.text[max(0, t.start-24):t.start], " \t\n*_\"'“«「『【[(<>")
	p.announced = strings.ContainsRune(":=—→", runeBefore(lead, len(lead))) || strings.HasSuffix(lead, " -")
	if before := s.mentionBefore(t.start); s.blank(before.end, t.start) {
		p.announced = p.announced || before.sense.has(saysIs)
		p.ordered = before.sense.has(saysEnter)
	}
	return p
}
