package extract

import "strings"

// A grade is how surely a phrase names a one-time code.
type grade int

const (
	gradeForeign grade = iota // "postal code", "promo code"
	gradePlain                // "code", "confirmation code"
	gradeLikely               // "access code", "use this code to sign in"
	gradeCertain              // "verification code", "OTP"
)

var gradePoints = [...]float64{gradeLikely: 1, gradeCertain: 1.5}

// A phrase is a noun for a code together with the words that qualify it.
type phrase struct {
	mention
	sentence int
	grade    grade
}

// written reports whether the phrase is in the text, and not just implied.
func (p phrase) written() bool { return p.end > 0 }

// qualifiers are the senses that say what kind of code a phrase names.
const qualifiers = saysCode | saysOTP | saysPassword | saysSecure | saysAuth | saysConfirm | saysInvite | saysOther | saysOld

// phrases lists the places where the sheet speaks of a code.
func (s *sheet) phrases() []phrase {
	var found []phrase
	for i := 0; i < len(s.mentions); i++ {
		if !s.mentions[i].sense.has(saysCode | saysOTP | saysPassword) {
			continue
		}
		p := phrase{mention: s.mentions[i], sentence: s.sentenceAt(s.mentions[i].start)}
		for j := i - 1; j >= max(0, i-3) && s.qualifies(s.mentions[j], s.mentions[j].end, p.start, true); j-- {
			p.start, p.sense = s.mentions[j].start, p.sense|s.mentions[j].sense
		}
		for ; i+1 < len(s.mentions) && s.qualifies(s.mentions[i+1], p.end, s.mentions[i+1].start, false); i++ {
			p.end, p.sense = s.mentions[i+1].end, p.sense|s.mentions[i+1].sense
		}
		said := s.sentences[p.sentence].sense
		if p.sense.has(saysCode|saysOTP|saysSecure) || s.passwordIsFleeting(said) {
			p.grade = gradeOf(p.sense, said)
			found = append(found, p)
		}
	}
	return found
}

// passwordIsFleeting reports whether a password may be good for one use, given
// the senses of its sentence. Most last, but text messages often call a code so.
func (s *sheet) passwordIsFleeting(sentence sense) bool {
	return sentence.has(saysEnter|saysExpiry|saysConfirm) && !sentence.has(saysReset) ||
		s.terse && s.sense.has(saysOneTime|saysLogin) && !s.sense.has(saysOther|saysReset|saysInvite|saysSignup)
}

// qualifies reports whether m belongs to the phrase across the gap from start to end.
func (s *sheet) qualifies(m mention, start, end int, precedes bool) bool {
	if !m.sense.has(qualifiers) || end-start > 12 || strings.ContainsAny(s.text[start:max(start, end)], "\n\t.,:;!?()[]|。，、،؛【】0123456789") {
		return false
	}
	if precedes {
		return s.lettersBetween(start, end, 3) < 3 && (s.blank(start, end) || unspaced(runeAt(s.text, start)))
	}
	gap := s.text[start:max(start, end)] // "de" joins two words, but "SMS" is a third
	return s.adjacent(start, end) && gap == strings.ToLower(gap)
}

// gradeOf grades a phrase by its own senses and those of its sentence.
func gradeOf(own, sentence sense) grade {
	auth := own.has(saysOTP|saysAuth) || own.has(saysSecure) && own.has(saysPassword)
	switch {
	case own.has(saysOld), own.has(saysPromo) && !own.has(saysOTP|saysVerify|saysLogin):
		return gradeForeign
	case own.has(saysPassword) && !own.has(saysCode|saysOTP|saysSecure):
		return gradePlain
	case auth && own.has(saysTrade):
		return gradeLikely
	case auth:
		return gradeCertain
	case own.has(saysOther) && own.has(saysConfirm|saysSecure):
		return gradePlain
	case own.has(saysOther):
		return gradeForeign
	case own.has(saysSecure) || sentence.has(saysAuth):
		return gradeLikely
	}
	return gradePlain
}
