package extract

import "strings"

// ruledOut reports whether a token is plainly not a one-time code.
func (w *weigher) ruledOut(p *spot) bool {
	s := w.sheet
	after := func(reach int) sense { return senseOf(s.within(p.end, min(p.end+reach, s.sentences[p.sentence].end))) }
	switch {
	case p.name.grade == gradeForeign, after(2).has(saysMoney | saysUnit), !p.announced && after(24).has(saysSpent),
		s.describes(p), s.namesUser(p), s.appHash(p):
		return true
	case p.name.sense.has(saysPassword) && !p.name.sense.has(saysCode) && !p.numeric() &&
		(p.name.grade == gradePlain || strings.ContainsRune("!?*", runeAt(s.text, p.end))):
		return true // a lasting password, or the start of one with symbols
	case p.shape == shapeWord && !p.echoed && !w.wordIsCode(p):
		return true
	case p.opens:
		return s.captioned(p)
	}
	return s.labelled(p)
}

// unlabelledNumbers counts the numbers that no word explains as something else.
func (s *sheet) unlabelledNumbers() (n int) {
	for t := range s.tokens() {
		if p := s.locate(t); t.numeric() && t.shape > shapeOdd && (p.announced || !s.labelled(&p)) {
			n++
		}
	}
	return n
}

// describes reports whether a token only says which code is meant, as the first
// number does in "The code for 4821 is 771204".
func (s *sheet) describes(p *spot) bool {
	if p.announced || p.name.start > p.start || s.blank(p.name.end, p.start) {
		return false
	}
	next := p.end
	if verb := s.within(p.end, p.end+2); senseOf(verb).has(saysIs) {
		next = verb[0].end
	} else if byteAt(s.text, next) != ':' {
		return false
	}
	next = runEnd(s.text, next, func(b byte) bool { return b == ' ' || b == ':' })
	return runEnd(s.text, next, digit) >= next+4
}

// appHash reports whether a token is the eleven characters that end a text
// message, by which Android knows which app may read it.
func (s *sheet) appHash(p *spot) bool {
	return s.terse && len(p.value) == 11 && !p.announced && !p.unlikeProse() && s.blank(p.end, len(s.text))
}

// namesUser reports whether the last label before a token is that of an account's name.
func (s *sheet) namesUser(p *spot) bool {
	if !s.sense.has(saysUser) || p.name.written() && (p.name.sentence == p.sentence || p.opens) {
		return false
	}
	from := s.sentences[p.sentence].start
	if p.opens && p.announced && p.sentence > 0 {
		from = s.sentences[p.sentence-1].start
	}
	said := senseOf(s.within(from, p.start))
	return said.has(saysUser) && !said.has(saysEnter)
}

// labelled reports whether the word before a token says that it is something
// else: an order number, a telephone, an amount.
func (s *sheet) labelled(p *spot) bool {
	label := s.mentionBefore(p.start)
	if label.sense.has(saysIs) {
		label = s.mentionBefore(label.start)
	}
	if !label.sense.has(saysOther|saysMoney|saysUnit|saysOld) || !s.adjacent(label.end, p.start) || label.start < s.clauseStart(p.start) ||
		strings.ContainsAny(s.text[min(label.end, p.start):p.start], "0123456789") {
		return false
	}
	// "The code for your order is 4821" names a code after all. "OTP (Ref: 4821)" does not.
	aside := strings.ContainsAny(s.text[max(0, label.start-2):label.start], "([,;")
	purposeful := p.name.grade >= gradeLikely || s.around(p.sentence, p.sentence).has(saysConfirm|saysEnter|saysSecure)
	return aside || !purposeful || !p.announced || p.name.sentence != p.sentence || p.name.start > p.start
}

// captioned reports whether the short line or cell before a token labels it as something else.
func (s *sheet) captioned(p *spot) bool {
	if p.sentence == 0 || p.name.written() && p.name.sentence == p.sentence-1 || p.name.start > p.start && p.tie == tieDirect {
		return false
	}
	caption := s.sentences[p.sentence-1]
	_, value, _ := strings.Cut(s.text[caption.start:caption.end], ":") // "Name: Ada" labels nothing further
	return caption.sense.has(saysOther) && !caption.sense.has(saysEnter|saysAuth|saysOneTime) && !strings.ContainsFunc(value, inWord) &&
		s.lettersBetween(caption.start, caption.end, 30) < 30
}

// wordIsCode reports whether something that reads like a word is set out as
// only a code would be.
func (w *weigher) wordIsCode(p *spot) bool {
	s := w.sheet
	if p.tie < tieNear || !p.name.written() || strings.Contains(w.sender, strings.ToLower(p.value)) {
		return false
	}
	for _, m := range s.within(p.start, p.end) {
		if m.start == p.start && m.end == p.end {
			return false
		}
	}
	capitals := p.value == strings.ToUpper(p.value)
	switch {
	case p.name.start > p.start: // "HOLEAB is your code"
		return capitals && p.opens && p.name.grade == gradeCertain && senseOf(s.within(p.end, p.end+2)).has(saysIs) &&
			!capital(byteAt(s.text, p.end+1))
	case capitals && (capital(byteAt(s.text, p.start-2)) && !p.opens || capital(byteAt(s.text, p.end+1)) && !p.closes):
		return false // the whole sentence shouts
	case !p.closes:
		return capitals && p.tie == tieDirect && (p.announced || p.wanted && p.name.grade > gradePlain && len(p.value) >= 6)
	case p.value == strings.ToLower(p.value) && !strings.ContainsAny(p.value, "0123456789") && strings.Count(p.value, "-") < 2:
		return strings.Contains(s.text[max(0, p.start-3):p.start], ":") && p.tie == tieDirect ||
			p.alone() && p.emphasised && p.name.grade == gradeCertain && len(p.value) >= 6
	case p.alone():
		return p.announced || p.emphasised || len(p.value) >= 6 && s.around(p.sentence-1, p.sentence-1).has(saysEnter|saysCode)
	}
	return p.announced || p.unlikeProse() || capitals && p.emphasised
}
