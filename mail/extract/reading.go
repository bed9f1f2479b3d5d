package extract

import (
	"slices"
	"strings"
	"unicode"

	"example.com/cubby/internal/clip"
	"example.com/cubby/mail/parse"
)

// A reading is a subject with one body, and what holds for the mail as a whole.
type reading struct {
	subject, body *sheet
	sense         sense  // of both
	sender        string // name and address, in lower case
	secret        string // of its primary link, which often carries the code
	heading       grade  // of the subject's best name for a code
	invitations   int    // how often the body speaks of inviting or joining
	buttons       int    // how many of its links look like one
	signingIn     bool   // the subject speaks of verifying, signing in or resetting
	perishable    bool   // it says that a link expires
	trading       bool   // it is about an order, a booking or a meeting
	priced        bool   // it shows an amount of money
	linked        bool   // it has a primary link, which is reason enough to send it
	modest        bool   // it is short, and has no prices or orders
	listed        bool   // it is in a language of the table
}

func read(m *parse.Message, body *parse.Page) Extracted {
	r := newReading(m, body)
	var found Extracted
	found.Links, found.PrimaryLink = r.links()
	r.linked = found.PrimaryLink != nil
	ranked := r.guesses()
	found.OTP, found.OTPCandidates = chooseCode(ranked), make([]Candidate, len(ranked))
	for i, g := range ranked {
		found.OTPCandidates[i].Value = g.value
	}
	return found
}

func newReading(m *parse.Message, body *parse.Page) *reading {
	r := &reading{subject: newSheet(&parse.Page{Text: subjectOf(m)}), body: newSheet(body)}
	r.sense = r.subject.sense | r.body.sense
	if len(m.From) > 0 {
		r.sender = strings.ToLower(clip.Bytes(m.From[0].Name+" "+m.From[0].Address, 200))
	}
	for _, p := range r.subject.phrases() {
		r.heading = max(r.heading, p.grade)
	}
	r.signingIn = r.subject.sense.has(saysVerify | saysLogin | saysReset)
	r.invitations = r.body.count(saysInvite)
	for _, link := range body.Links {
		if link.Button {
			r.buttons++
		}
	}
	for n, sentence := range r.body.sentences {
		pair := r.body.around(n, n+1) // "Use this link. It expires in an hour."
		r.perishable = r.perishable || sentence.sense.has(saysLink) && pair.has(saysExpiry) && !pair.has(saysPromo|saysCode|saysOTP)
	}
	r.trading = r.subject.sense.has(saysTrade) ||
		r.body.count(saysTrade) > 1 && !r.subject.sense.has(saysAuth|saysOTP|saysPassword)
	r.priced = r.body.showsPrice()
	r.modest = len(r.body.text) < 3000 && !r.priced && !r.trading
	r.listed = r.subject.common+r.body.common >= 2
	return r
}

// showsPrice reports whether the sheet has a currency's sign, or its name beside a number.
func (s *sheet) showsPrice() bool {
	return strings.ContainsFunc(s.text, currency) || slices.ContainsFunc(s.mentions, func(m mention) bool {
		return m.sense.has(saysMoney) && strings.ContainsAny(s.text[max(0, m.start-2):min(len(s.text), m.end+2)], "0123456789")
	})
}

func currency(r rune) bool { return r == '$' || r > unicode.MaxASCII && unicode.Is(unicode.Sc, r) }

// plainPage gives plain text the one piece of layout that it has: quoted lines.
func plainPage(text string) *parse.Page {
	page := &parse.Page{Text: text}
	at := 0
	for line := range strings.Lines(text[:min(len(text), maxSheet)]) {
		if line[0] == '>' && !strings.Contains(line, "<<") {
			page.Quotes = append(page.Quotes, parse.Span{Start: at, End: at + len(line)})
		}
		at += len(line)
	}
	return page
}
