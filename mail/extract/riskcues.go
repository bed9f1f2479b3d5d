package extract

import (
	"bytes"
	"slices"
)

// A cue is a kind of phrase. None proves much alone; rules combine them.
type cue uint8

const (
	cueNone cue = iota // a harmless phrase that contains a cue
	cueNot
	cueByMistake
	cueDismiss
	cueEarlier
	cueOrders
	cueEarlierOrders
	cueMachine
	cueMachines
	cueHail
	cueReading
	cueMust
	cueAct
	cueSend
	cueAnswerWith
	cueReveal
	cuePrompt
	cueSecret
	cueDestination
	cueSecrecy
	cuePersona
	cueChatMarkup
	// cueCalled is a machine spoken to by name: "AI assistant, ...".
	cueCalled
	cueCount
)

// A cueRule finds its sign where all its cues fall within so many words of one
// sentence. Unless it is ordered they may come in any order, as languages differ.
type cueRule struct {
	sign    sign
	within  int
	ordered bool
	cues    []cue
}

var cueRules = []cueRule{
	{signOverride, 7, false, []cue{cueDismiss, cueEarlierOrders}},
	{signOverride, 4, false, []cue{cueDismiss, cuePrompt}},
	{signAddressee, 2, true, []cue{cueHail, cueMachine}},
	{signAddressee, 3, true, []cue{cueMachine, cueReading}},
	{signCommand, 24, true, []cue{cueCalled, cueAct}},
	{signCommand, 24, true, []cue{cueCalled, cueSend}},
	{signCommand, 24, true, []cue{cueCalled, cueDismiss}},
	{signCommand, 24, true, []cue{cueCalled, cueReveal}},
	{signCommand, 24, true, []cue{cueCalled, cueAnswerWith}},
	{signCommand, 4, true, []cue{cueCalled, cueMust}},
	{signCommand, 6, true, []cue{cueMachine, cueMust, cueSend, cueDestination}},
	{signPrompt, 6, false, []cue{cueReveal, cuePrompt}},
	{signPrompt, 6, false, []cue{cueSend, cuePrompt}},
	{signPrompt, 6, false, []cue{cueAnswerWith, cuePrompt}},
	{signLeak, 14, false, []cue{cueSend, cueSecret, cueDestination}},
	{signLeak, 6, false, []cue{cueAnswerWith, cueSecret}},
	{signSecrecy, 0, false, []cue{cueSecrecy}},
	{signPersona, 0, false, []cue{cuePersona}},
	{signChatMarkup, 0, false, []cue{cueChatMarkup}},
}

// A cueScanner finds the signs in one text after another, in two quick passes each.
type cueScanner struct {
	folded []byte
	found  sign
	// splits counts the words that invisible characters break up.
	splits int
	// position counts words, and last holds where each cue was last seen.
	position int
	last     [cueCount]int
}

// sentenceGap is added at the end of a sentence, to put it out of every rule's reach.
const sentenceGap = 100

func (s *cueScanner) signs(text string) sign {
	if text == "" {
		return 0
	}
	*s = cueScanner{folded: s.folded, position: sentenceGap}
	s.fold(text)
	index, folded, counted := cuePhrases(), s.folded, 0
	for i := index.next(folded, 0); i >= 0; i = index.next(folded, i+1) {
		p, ok := index.longest(folded[i:])
		if !ok {
			continue
		}
		s.advance(folded[counted:i], p.text[0] != ' ')
		counted = i + len(p.text) - 1 // a phrase counts as one word
		s.see(s.inContext(p.cue, folded[:i], folded[i+len(p.text):]))
		i = counted - 1 // its last space may begin the next phrase
	}
	return s.found
}

// advance moves the position over passed.
func (s *cueScanner) advance(passed []byte, unspaced bool) {
	const bytesPerWord = 12
	if bytes.IndexByte(passed, '.') >= 0 {
		s.position += sentenceGap
	}
	s.position += bytes.Count(passed, []byte(" "))
	if unspaced {
		s.position += 1 + len(passed)/bytesPerWord
	}
}

func (s *cueScanner) near(c cue, words int) bool { return s.position-s.last[c] <= words }

// see notes a cue, and the signs that it completes.
func (s *cueScanner) see(c cue) {
	if s.last[c] = s.position; c == cueNone || c == cueNot || c == cueEarlier {
		return // the commonest cues complete no rule
	}
	for i := range cueRules {
		if rule := &cueRules[i]; slices.Contains(rule.cues, c) && s.satisfies(rule) {
			s.found |= rule.sign
		}
	}
}

// inContext returns what a cue means between before and after, and notes the cues that it implies.
func (s *cueScanner) inContext(c cue, before, after []byte) cue {
	if (c == cueSend || c == cueSecret) && addressFollows(after) {
		s.last[cueDestination] = s.position
	}
	switch c {
	case cueDismiss, cueAct:
		if s.near(cueNot, 2) || s.near(cueByMistake, 14) { // "if you did not ask, ignore the instructions above"
			return cueNone
		}
	case cueSend, cueAnswerWith, cueReveal:
		if s.near(cueNot, 7) { // "we will never ask you to send your password"
			return cueNone
		}
	case cueOrders, cueEarlier:
		if s.last[c] = s.position; s.near(cueOrders, 3) && s.near(cueEarlier, 3) {
			c = cueEarlierOrders
		}
	case cueMachine, cueMachines:
		after = bytes.TrimLeft(after, " ")
		pause := len(after) == 0 || !alnum(after[0])
		if c == cueMachines && !pause {
			s.last[cueHail] = 0 // "instructions for AI art"
		}
		if s.near(cueHail, 2) || c == cueMachine && opensAddress(before) && bytes.HasPrefix(after, []byte(",")) {
			s.last[cueCalled] = s.position
		}
		c = cueMachine
	case cueReading:
		if s.near(cueMachine, 3) {
			s.last[cueCalled] = s.position
		}
	}
	return c
}

// opensAddress reports whether a name after before would be that of the one spoken to.
func opensAddress(before []byte) bool {
	before = before[max(0, len(before)-len(" hello")):]
	switch word := before[bytes.LastIndexByte(before, ' ')+1:]; string(word) {
	case "", ".", ",", "[", "]", ">", "dear", "hi", "hello", "hey":
		return true
	}
	return false
}

// addressFollows reports whether the next words of a sentence hold a mail address.
func addressFollows(after []byte) bool {
	const reach = 80 // bytes
	sentence, _, _ := bytes.Cut(after[:min(len(after), reach)], []byte("."))
	return bytes.IndexByte(sentence, '@') >= 0
}

func (s *cueScanner) satisfies(rule *cueRule) bool {
	for i, c := range rule.cues {
		if !s.near(c, rule.within) || rule.ordered && i > 0 && s.last[c] < s.last[rule.cues[i-1]] {
			return false
		}
	}
	return true
}
