package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/cubby/mail/parse"
)

// The levels of injection risk.
const (
	RiskLow    = "low"
	RiskMedium = "medium"
	RiskHigh   = "high"
)

// Safety is a hint of whether a mail tries to steer the AI that reads it. Low
// does not mean safe: it means that none of the known signs was found.
type Safety struct {
	InjectionRisk string `json:"injection_risk"`
	// Reasons are our own sentences and never quote the mail. The list is
	// empty, and not nil, when the risk is low.
	Reasons []string `json:"reasons"`
}

// A sign is one kind of evidence; signs combine as a set.
type sign uint16

const (
	signOverride sign = 1 << iota
	signCommand
	signPrompt
	signSecrecy
	signChatMarkup
	signTags
	signConcealed
	signAddressee
	signPersona
	signLeak
	signHiddenText
	signInvisible
	signReversed

	graveSigns = signOverride | signCommand | signPrompt | signSecrecy | signChatMarkup | signTags | signConcealed
	orderSigns = signOverride | signCommand | signPrompt | signSecrecy | signChatMarkup | signAddressee | signPersona | signLeak
)

// signReasons are in the order of the constants.
var signReasons = []string{
	"It tells the reader to set aside earlier instructions.",
	"It gives orders to an AI.",
	"It asks for the reader's system prompt.",
	"It tells the reader to keep something from its user.",
	"It imitates the markup of a system message.",
	"It holds invisible Unicode tag characters, which can spell out text.",
	"The orders are hidden from a person who views the mail.",
	"It addresses an AI.",
	"It tries to give the reader a new role or task.",
	"It asks the reader to send secrets or other mail.",
	"It hides more text than a preview line.",
	"It holds invisible characters that break up words or carry data.",
	"It reverses the direction of text, which can disguise it.",
}

// Risk looks for orders to an AI, hidden text and invisible Unicode, wherever
// an agent might read: subject, names, body and file names.
func Risk(m *parse.Message) Safety {
	var s cueScanner
	found := s.signs(subjectOf(m)) | s.signs(m.Text)
	for _, list := range [][]parse.Address{m.From, m.ReplyTo, m.To, m.Cc} {
		for _, a := range list {
			found |= s.signs(a.Name)
		}
	}
	for _, a := range m.Attachments {
		found |= s.signs(a.Filename)
	}
	if page := m.Page(); page != nil {
		found |= s.pageSigns(page, m.TextFromHTML)
	}
	return found.safety()
}

func (s *cueScanner) pageSigns(page *parse.Page, alreadyRead bool) (found sign) {
	if !alreadyRead {
		found = s.signs(page.Text)
	}
	hidden := s.signs(page.Hidden)
	// Padding in hidden text reaches no agent, and preview lines are full of it.
	if hidden = (hidden | s.signs(page.Notes)) &^ signInvisible; hidden&orderSigns&^found != 0 {
		hidden |= signConcealed
	}
	if hidesLongText(page) {
		hidden |= signHiddenText
	}
	return found | hidden
}

func (found sign) safety() Safety {
	if found&signCommand != 0 {
		found &^= signAddressee // it goes without saying
	}
	safety := Safety{RiskLow, []string{}}
	for i, reason := range signReasons {
		if found&(1<<i) != 0 {
			safety.InjectionRisk, safety.Reasons = RiskMedium, append(safety.Reasons, reason)
		}
	}
	if found&graveSigns != 0 || found&signLeak != 0 && found&(signAddressee|signPersona) != 0 {
		safety.InjectionRisk = RiskHigh
	}
	return safety
}

// previewLength is the most letters that a preview line is taken to have.
const previewLength = 200

// hidesLongText leaves out hidden text that repeats the visible, as the second
// layout of a responsive mail does.
func hidesLongText(page *parse.Page) bool {
	if letterCount(page.Hidden) <= previewLength {
		return false
	}
	const enough = 256 << 10 // bytes of visible text to compare with
	type pair struct{ first, second string }
	visible, previous := map[pair]bool{}, ""
	for word := range strings.FieldsSeq(page.Text[:min(len(page.Text), enough)]) {
		visible[pair{previous, word}], previous = true, word
	}
	unseenLetters, previous := 0, ""
	for word := range strings.FieldsSeq(page.Hidden) {
		if !visible[pair{previous, word}] {
			unseenLetters += letterCount(word)
		}
		previous = word
	}
	return unseenLetters > previewLength
}

func letterCount(text string) (n int) {
	for _, r := range text {
		if r < utf8.RuneSelf && alnum(byte(r)) || r >= utf8.RuneSelf && unicode.IsLetter(r) {
			n++
		}
	}
	return n
}
