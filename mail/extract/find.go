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

// Find returns the code and links of a mail.
func Find(m *parse.Message) Extracted {
	found := readParts(m)
	reply := isReply(m)
	if !reply && len(found.OTPCandidates) < 2 {
		return found
	}
	// The mail may quote an older one, whose code and link are spent.
	own := Reply(m)
	if len(own) >= len(strings.TrimSpace(m.Text)) {
		return found
	}
	fresh := read(m, plainPage(own))
	if reply || fresh.OTP != nil {
		found.OTP, found.OTPCandidates = fresh.OTP, fresh.OTPCandidates
	}
	if reply {
		found.PrimaryLink = fresh.PrimaryLink
	}
	return found
}

// readParts reads the page that a person would see, and turns to the plain part
// for what the page lacks.
func readParts(m *parse.Message) Extracted {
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
