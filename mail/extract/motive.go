package extract

import "strings"

// otherMotive reports whether a token is more likely the code of a discount, a
// booking or a fault. The vaguer its name, the more the mail must sound like a sign-in.
func (w *weigher) otherMotive(p *spot) bool {
	s := w.sheet
	own := s.around(p.sentence, p.sentence) | s.around(p.name.sentence, p.name.sentence)
	near := s.around(p.sentence-2, p.sentence+2)
	switch {
	case p.name.grade == gradeCertain:
		receipt := w.priced && w.subject.sense.has(saysTrade) && w.heading == gradeForeign && !w.sense.has(saysOneTime|saysEnter)
		return receipt || !p.numeric() && own.has(saysPromo)
	case (own | w.subject.sense).has(saysPromo):
		return true
	case (near.has(saysIgnore) || w.signingIn) && !w.subject.sense.has(saysTrade):
		return false
	case p.sixDigits() && w.heading > gradeForeign && !(own | w.subject.sense).has(saysOther):
		return false // it is what the subject promised, whatever the footer sells
	case w.sense.has(saysPromo) && (!p.numeric() || p.name.grade == gradePlain && near.has(saysPromo)):
		return true
	case w.trading || w.priced || own.has(saysTrade):
		return !w.guardsTrade(p, own, near)
	case w.sense.has(saysNotice) && !w.sense.has(saysOneTime|saysAuth) && !own.has(saysEnter|saysNotice) && w.heading == gradeForeign:
		return true // the receipt for something that is done
	}
	return p.name.grade == gradePlain && p.name.written() && w.incidental(p, own, near)
}

// guardsTrade reports whether a code beside an order or a price is there to
// approve it, and not to identify it.
func (w *weigher) guardsTrade(p *spot, own, near sense) bool {
	switch {
	case w.sheet.terse && w.subject.text == "" && p.numeric() && !w.sense.has(saysTrade|saysNotice):
		return true // a bank sends a text message before it pays
	case p.name.grade == gradeLikely:
		return near.has(saysOneTime) || own.has(saysVerify|saysOTP|saysLogin)
	}
	return p.numeric() && (w.signingIn || near.has(saysIgnore) || own.has(saysEnter) && (near.has(saysExpiry) || own.has(saysConfirm)))
}

// incidental reports whether something that is merely called a code turns up in
// a mail about another matter.
func (w *weigher) incidental(p *spot, own, near sense) bool {
	s := w.sheet
	unheralded := w.listed && w.subject.text != "" && w.heading == gradeForeign && !w.subject.sense.has(saysConfirm)
	switch {
	case w.sense.has(saysIgnore | saysAuth | saysSecure | saysInvite):
		return false
	case !p.numeric() && own.has(saysEnter) && w.heading == gradeForeign && !w.sense.has(saysConfirm): // "use code BF2027"
		return true
	case w.sense.has(saysExpiry):
		return false
	case unheralded && p.shape != shapeUsual && len(s.sentences) > 1 && !near.has(saysEnter):
		return true // nothing says what it is for, or what to do with it
	case unheralded && !p.alone() && strangeWord(s.text, p.name.start):
		return true // "cost code", "colour code"
	case w.sense.has(saysConfirm):
		return false
	case p.alone() && p.shape == shapeRandom && p.unlikeProse():
		// Nothing but a code is displayed so.
	case p.tie < tieDirect && p.shape != shapeUsual && !own.has(saysEnter) && !p.announced: // code that programmers write
		return true
	}
	// "The job failed with code 1377."
	return (w.subject.sense | senseOf(s.within(s.clauseStart(p.name.start), p.name.start))).has(saysLabel)
}

// strangeWord reports whether the word before offset i is a common noun that the
// table lacks. Capitals would make it the sender's name, and a short one is an article.
func strangeWord(text string, i int) bool {
	before := strings.TrimSuffix(text[max(0, i-24):i], " ")
	word := before[strings.LastIndexAny(before, " \t\n")+1:]
	return len(word) > 3 && runEnd(word, 0, small) == len(word) && len(vocabulary().mentions(word)) == 0
}
