package extract

// implied returns what stands in for a phrase where no noun names the token:
// the words around it, or failing those its place in the mail.
func (w *weigher) implied(p *spot) (grade, float64) {
	if p.shape <= shapeOdd {
		return gradeForeign, 0
	}
	if g := w.impliedByWords(p); g != gradeForeign {
		return g, tieNear
	}
	return w.impliedByLayout(p)
}

// impliedByWords grades what is said of a token without naming it.
func (w *weigher) impliedByWords(p *spot) grade {
	said := w.sheet.around(p.sentence, p.sentence)
	if p.alone() {
		said = w.sheet.around(p.sentence-2, p.sentence)
	}
	next := w.sheet.around(p.sentence, p.sentence+2)
	purposeful := said.has(saysAuth|saysSecure|saysConfirm|saysExpiry) || w.subject.sense.has(saysAuth) || w.heading >= gradeLikely ||
		w.body.terse && p.ordered && p.shape == shapeUsual && !w.sense.has(saysOther)
	// In a text message with no link, the one number is likely to be the point.
	sole := w.numbers == 1 && p.numeric() && !w.linked && !w.sense.has(saysTrade|saysPromo|saysNotice)
	switch {
	case purposeful && (p.ordered || p.setOff() && said.has(saysEnter) && !w.pointsAtLink(said)):
		return gradeLikely // "Enter 4821 to sign in"
	case sole && p.opens != p.closes && said.has(saysVerify) && !w.sense.has(saysCode|saysOTP):
		return gradeLikely // "Verify your phone with 4821"
	case w.signingIn && !w.linked && p.setOff() && p.unlikeProse() && said.has(saysAuth|saysSecure) &&
		next.has(saysOneTime) && !said.has(saysOther) && !next.has(saysPassword):
		return gradeLikely // "Your sign-in cipher: 4821. It lasts five minutes."
	case p.shape != shapeUsual:
		return gradeForeign
	case p.setOff() && said.has(saysVerify) && !said.has(saysOther), sole && w.heading >= gradeLikely && !said.has(saysOther):
		return gradePlain
	case (p.opens || p.announced) && next.has(saysIgnore) && (next.has(saysExpiry) || sole && !w.sense.has(saysOther)):
		return gradePlain // "482913. Never share it."
	}
	return gradeForeign
}

// impliedByLayout ties a token that is displayed like a code to the subject, or
// to words that the table lacks.
func (w *weigher) impliedByLayout(p *spot) (grade, float64) {
	guessing := w.modest && !w.listed && (!w.linked || p.alone() && p.striking())
	expected := w.sense.has(saysAuth) && w.sense.has(saysOneTime) || w.subject.sense.has(saysVerify) && !w.linked
	switch {
	case guessing && (p.setOff() && p.shape == shapeUsual || p.alone() && (p.emphasised || p.announced)), w.onlyFooterListed(p):
		return gradePlain, tieNear
	case p.alone() && w.heading == gradePlain && p.shape == shapeUsual && w.body.terse:
		return gradePlain, tieNear
	case p.alone() && w.heading != gradeForeign && (p.striking() || p.sentence < 4):
		return w.heading, tieLoose
	case p.alone() && p.striking() && expected && !w.pointsAtLink(w.sense):
		return gradeLikely, tieLoose
	case guessing && (p.alone() || p.shape == shapeUsual):
		return gradePlain, tieLoose
	}
	return gradeForeign, 0
}

// pointsAtLink reports whether words are like "use the button below", which speak of no code.
func (w *weigher) pointsAtLink(said sense) bool { return said.has(saysLink) && len(w.body.links) > 0 }

// onlyFooterListed reports whether a token is displayed like a code under words
// that the table lacks, in a mail whose small print alone is in a listed language.
func (w *weigher) onlyFooterListed(p *spot) bool {
	const sentenceLetters = 30
	return w.modest && p.alone() && p.emphasised && p.shape == shapeUsual &&
		!(w.subject.sense | w.sheet.around(0, p.sentence+1)).has(saysCommon|saysOther) &&
		w.sheet.lettersBetween(0, p.start, sentenceLetters) == sentenceLetters
}
