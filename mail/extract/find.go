// Package extract reads a parsed mail for what an agent acts on: its one-time
// code, the link that it asks to be opened, the reply without quoted history,
// and signs that it is automated or gives orders to an AI.
//
// Codes and links are ranked by evidence: the words near them, the subject,
// layout and shape. The words are in words.txt. Where the evidence is weak or
// two codes are equally likely, there is no answer, because no code is better
// than a wrong one. Nothing here touches the network, and time is linear in
// the input.
package extract

import (
	"slices"
	"strings"
	"unicode"

	"example.com/cubby/mail/parse"
)

// The kinds of primary link.
const (
	KindVerify = "verify"
	KindLogin  = "login"
	KindReset  = "reset"
	KindInvite = "invite"
)

// Bounds on the result.
const (
	maxCandidates = 5
	maxLinks      = 100
	maxLinkText   = 200  // bytes
	maxURL        = 8192 // bytes
)

// Extracted is what a mail offers to type or to open. Its slices are never nil.
type Extracted struct {
	OTP           *OTP         `json:"otp"`
	OTPCandidates []Candidate  `json:"otp_candidates"` // best first, OTP included
	PrimaryLink   *PrimaryLink `json:"primary_link"`
	Links         []Link       `json:"links"` // in the mail's order, each once
}

// OTP is a mail's one-time code.
type OTP struct {
	// Code is as the sender wrote it: "482 913".
	Code string `json:"code"`
	// Value is ready to type: "482913". Digits are ASCII and lose their grouping.
	// A code with letters keeps its hyphens, which some sites require.
	Value string `json:"value"`
	// Confidence grows with the evidence, from 0.6 to 0.99. It is not a probability.
	Confidence float64 `json:"confidence"`
}

// Candidate is a value that might be the code.
type Candidate struct {
	Value string `json:"value"`
}

// PrimaryLink is the link that verifies, signs in, resets or accepts an invitation.
type PrimaryLink struct {
	URL  string `json:"url"`
	Kind string `json:"kind"`
	Host string `json:"host"`
}

// Link is an http or https link. Text is empty for a URL in plain text.
type Link struct {
	URL  string `json:"url"`
	Text string `json:"text"`
}

// Find returns the code and links of a mail. It reads the page that a person
// would see, and turns to the plain part for what the page lacks.
func Find(m *parse.Message) Extracted {
	page := m.Page()
	if page == nil {
		return read(m, plainPage(m.Text))
	}
	found := read(m, page)
	if m.TextFromHTML || found.OTP != nil && len(found.Links) > 0 {
		return found
	}
	// What the page shows has been judged there, where there was more to go on.
	plain := read(m, plainPage(m.Text))
	if found.OTP == nil && plain.OTP != nil && !strings.Contains(page.Text, plain.OTP.Code) {
		found.OTP, found.OTPCandidates = plain.OTP, plain.OTPCandidates
	}
	if link := plain.PrimaryLink; found.PrimaryLink == nil && link != nil &&
		!slices.ContainsFunc(found.Links, func(l Link) bool { return l.URL == link.URL }) {
		found.PrimaryLink, found.Links = link, plain.Links
	}
	if len(found.Links) == 0 {
		found.Links = plain.Links
	}
	return found
}

func read(m *parse.Message, body *parse.Page) Extracted {
	r := newReading(m, body)
	ranked := r.guesses()
	found := Extracted{OTP: chooseCode(ranked), OTPCandidates: make([]Candidate, len(ranked))}
	for i, g := range ranked {
		found.OTPCandidates[i].Value = g.value
	}
	found.Links, found.PrimaryLink = r.links()
	return found
}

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

// A reading is a subject with one body, and what holds for the mail as a whole.
type reading struct {
	subject, body *sheet
	sense         sense
	sender        string // name and address, in lower case
	heading       grade  // of the subject's best name for a code
	reply         bool
	unlisted      bool // it is short, and in no language of the table
	trading       bool // it is about an order, a booking or a meeting
	priced        bool
}

func newReading(m *parse.Message, body *parse.Page) *reading {
	var subject string
	if m.Subject != nil {
		subject = *m.Subject
	}
	r := &reading{subject: newSheet(&parse.Page{Text: subject}), body: newSheet(body)}
	r.sense = r.subject.sense | r.body.sense
	for _, from := range m.From[:min(len(m.From), 1)] {
		r.sender = strings.ToLower(from.Name + " " + from.Address)
	}
	for _, p := range r.subject.phrases() {
		r.heading = max(r.heading, p.grade)
	}
	prefix, _, _ := strings.Cut(strings.ToLower(subject), ":")
	r.reply = prefix == "re" || prefix == "aw" || prefix == "sv"
	r.unlisted = len(r.body.text) < 3000 && !r.subject.sense.has(saysCommon) && r.body.count(saysCommon) < 2
	r.trading = r.subject.sense.has(saysTrade) || r.body.count(saysTrade) > 1 && !r.subject.sense.has(saysAuth|saysOTP|saysInvite|saysPassword)
	r.priced = r.unlisted && strings.ContainsFunc(r.body.text, func(c rune) bool { return unicode.Is(unicode.Sc, c) })
	return r
}

// quotePenalty is what a code or link loses for being quoted. In a reply it is
// history. Elsewhere the quotation may be a forward or mere styling, so it only
// yields to one that is not quoted.
func (r *reading) quotePenalty(score float64) float64 {
	if r.reply {
		return score
	}
	return max(0, score-acceptedScore)
}
