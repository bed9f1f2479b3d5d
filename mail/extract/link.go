package extract

import (
	"cmp"
	"strings"

	"example.com/cubby/internal/clip"
	"example.com/cubby/mail/parse"
)

const (
	acceptedLink = 5 // the score from which a link is primary
	fewLinks     = 6 // a mail with one purpose seldom has more
	// saysPurpose is what a primary link can be for.
	saysPurpose = saysAuth | saysConfirm | saysInvite | saysPassword
	// saysProof asks the reader to show that the mail has reached them.
	saysProof = saysVerify | saysConfirm
	// saysConsent is a purpose that no ordinary page has.
	saysConsent = saysProof | saysInvite
)

// A lead is one appearance of a link, with all that is said about it.
type lead struct {
	parse.Link
	target    target
	sole      bool  // no other link could hold a secret
	pointedAt bool  // it is a button, or the words around it speak for it
	label     sense // of the link's own text
	// The senses of the sentence that points at the link, and of a few before it.
	nearest, wider sense
	score          float64
}

// links lists the body's web links, each once, and chooses the primary one.
func (r *reading) links() ([]Link, *PrimaryLink) {
	listed, targets := r.body.listLinks()
	var keyed int
	for _, t := range targets {
		if t.key != keyNone && !t.sense.has(saysUndo) {
			keyed++
		}
	}
	var best lead
	for n, link := range r.body.links {
		t, ok := targets[link.URL]
		if !ok {
			continue
		}
		l := lead{Link: link, target: t, sole: len(targets) == 1 || keyed == 1 && t.key != keyNone && len(targets) <= fewLinks}
		if l.score = r.weighLink(n, &l); l.outranks(&best) {
			best = l
		}
	}
	listed = listed[:min(len(listed), maxLinks)]
	if best.score < acceptedLink {
		return listed, nil
	}
	r.secret = best.target.secret
	return listed, &PrimaryLink{URL: best.URL, Kind: r.kindOf(&best), Host: best.target.host}
}

// outranks reports whether a link is a better answer than an earlier one. A mail
// leads with its purpose, so a later link without words of its own, which often
// cancels the first, needs a clear lead.
func (l *lead) outranks(earlier *lead) bool {
	const margin = 1.5
	if earlier.score >= acceptedLink && l.URL != earlier.URL && !l.label.has(saysPurpose) && l.target.key <= earlier.target.key {
		return l.score > earlier.score+margin
	}
	return l.score > earlier.score
}

// listLinks returns each web link once, with its first text, and what their URLs tell.
func (s *sheet) listLinks() ([]Link, map[string]target) {
	listed, index, targets := []Link{}, map[string]int{}, map[string]target{}
	for _, link := range s.links {
		text := clip.Bytes(link.Text, maxLinkText)
		if i, seen := index[link.URL]; seen {
			listed[i].Text = cmp.Or(listed[i].Text, text)
		} else if t, ok := readTarget(link.URL); ok {
			index[link.URL], targets[link.URL] = len(listed), t
			listed = append(listed, Link{URL: link.URL, Text: text})
		}
	}
	return listed, targets
}

// weighLink fills in what is said about the body's nth link, and scores it.
func (r *reading) weighLink(n int, l *lead) float64 {
	s := r.body
	label := s.within(l.Start, l.End)
	if l.Start == l.End { // an image, which speaks through its description
		description, _ := tidy(clip.Bytes(l.Text, maxLinkText))
		label = vocabulary().mentions(description)
	}
	l.label = senseOf(label)
	if l.target.file || (l.target.sense | l.label).has(saysUndo) || offTopic(label, l.target.key) {
		return 0
	}
	// A link that says nothing itself, "here" or a bare URL, is what its sentence says.
	mute := l.label.has(saysLink) || l.Start < l.End && s.text[l.Start] == blot
	nearest, wider := s.introduction(n)
	if l.disowned(nearest, mute) && !r.fulfilsSubject(l) {
		return 0
	}
	if mute || l.Button || nearest.has(saysLink) && l.Start < l.End {
		l.nearest, l.wider, l.pointedAt = nearest, wider, true
	}
	if r.answersSubject(l) {
		l.wider |= r.subject.sense & saysPurpose
	}
	score := l.target.points() + r.wordPoints(l) + r.mailPoints(l)
	if covers(s.quotes, l.Start) {
		return min(score, acceptedLink)
	}
	return score
}

// offTopic reports whether a link's text leads with something other than a
// purpose: "Help with signing in", but not "Join Support Team". Without a secret,
// so does a purpose whose object is for sale: "Activate offer".
func offTopic(label []mention, k key) bool {
	for i, m := range label {
		if m.sense.has(saysPurpose) {
			return k != keyNamed && i+1 < len(label) && label[i+1].start <= m.end+1 && label[i+1].sense.has(saysTrade|saysPromo)
		}
		if m.sense.has(saysAside | saysTrade | saysPromo | saysDeny) {
			return true
		}
	}
	return false
}

// answersSubject reports whether a link that says only "Continue" is the way to
// do what the subject asks. A subject may just as well report what is done, so
// the mail must show that it is a request.
func (r *reading) answersSubject(l *lead) bool {
	subject := r.subject.sense
	if !l.pointedAt || !l.sole && !l.Button || r.heading != gradeForeign || (l.label | l.nearest).has(saysPurpose) {
		return false
	}
	asks := r.sense.has(saysIgnore) || subject.has(saysLink) || l.nearest.has(saysLink) && subject.has(saysVerify|saysPassword)
	return r.perishable || asks && (l.sole || r.buttons == 1) && !subject.has(saysNotice)
}

// fulfilsSubject reports whether a link is the mail's only secret and does what
// the subject announces, which outweighs a doubtful sentence before it.
func (r *reading) fulfilsSubject(l *lead) bool {
	both := func(purpose sense) bool { return r.subject.sense.has(purpose) && l.target.sense.has(purpose) }
	return l.sole && l.target.key == keyNamed && !r.subject.sense.has(saysNotice) &&
		(both(saysReset|saysPassword) || both(saysProof) || both(saysInvite))
}

// introduction returns the senses of the sentence that leads to the nth link,
// and those of a few before it. Words beyond another link belong to that one.
func (s *sheet) introduction(n int) (nearest, wider sense) {
	link := s.links[n]
	from, to := 0, len(s.text)
	for i := n - 1; i >= max(0, n-3) && from == 0; i-- {
		if s.links[i].URL != link.URL {
			from = s.links[i].End
		}
	}
	if n+1 < len(s.links) && s.links[n+1].URL != link.URL {
		to = s.links[n+1].Start
	}
	if link.Start == len(s.text) {
		return 0, 0
	}
	at := s.sentenceAt(link.Start)
	said := func(at int) sense {
		return senseOf(s.within(max(from, s.sentences[at].start), min(link.Start, s.sentences[at].end)))
	}
	sentence := s.sentences[at]
	if sentence.end <= to || link.Text != "" && link.Text != link.URL {
		nearest = senseOf(s.within(link.End, min(to, sentence.end))) // "click here to verify"
	}
	if at > 0 && s.blank(sentence.start, link.Start) && s.blank(link.End, sentence.end) {
		at--
	}
	nearest |= said(at)
	if at > 0 && strings.ContainsAny(s.text[max(0, s.sentences[at].start-4):s.sentences[at].start], "?؟") {
		nearest |= said(at-1) & (saysDeny | saysAside) // "Not you? Click here."
	}
	for i := max(0, at-3); i < at; i++ {
		wider |= said(i) & (saysPurpose | saysLink)
	}
	return nearest, wider
}

// disowned reports whether a link is offered to someone who did not ask for the
// mail, or who wants no more of it.
func (l *lead) disowned(introduction sense, mute bool) bool {
	label, points := l.label, introduction.has(saysLink)
	switch {
	case introduction.has(saysFallback) && !introduction.has(saysUndo), label.has(saysConsent) && !mute:
		return false
	case introduction.has(saysDeny) && !introduction.has(saysIgnore):
		return true
	case introduction.has(saysDeny): // "ignore this mail, or tell us here"
		return introduction.has(saysUndo) || mute && points && !introduction.has(saysPurpose)
	case introduction.has(saysUndo): // "accept or decline at this link" is fine, "cancel the confirmation" is not
		return !label.has(saysPurpose) && (!points || !introduction.has(saysConsent) || !l.sole && !introduction.has(saysInvite))
	}
	return false
}
