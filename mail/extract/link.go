package extract

import (
	"strings"

	"example.com/cubby/mail/parse"
)

const (
	acceptedLink = 5 // the score from which a link is primary
	// saysPurpose is what a primary link can be for.
	saysPurpose = saysAuth | saysConfirm | saysInvite | saysPassword
)

// A lead is one appearance of a link, with all that is said about it.
type lead struct {
	parse.Link
	target target
	label  sense // of the link's own text
	before sense // of the words that introduce it
	score  float64
}

// links lists the body's web links, each once, and chooses the primary one.
func (r *reading) links() ([]Link, *PrimaryLink) {
	var (
		listed  = []Link{}
		index   = map[string]int{}
		targets []target
		best    lead
	)
	for n, link := range r.body.links {
		i, seen := index[link.URL]
		if !seen {
			t, ok := readTarget(link.URL)
			if !ok || len(listed) == maxLinks {
				continue
			}
			i, index[link.URL] = len(listed), len(listed)
			listed, targets = append(listed, Link{URL: link.URL}), append(targets, t)
		}
		if listed[i].Text == "" {
			listed[i].Text = shorten(link.Text, maxLinkText)
		}
		if l := r.weighLink(n, targets[i]); l.score > best.score {
			best = l
		}
	}
	if best.score < acceptedLink {
		return listed, nil
	}
	return listed, &PrimaryLink{URL: best.URL, Kind: r.kindOf(best), Host: best.target.host}
}

// shorten cuts text to at most limit bytes, between characters.
func shorten(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

// weighLink scores the body's nth link.
func (r *reading) weighLink(n int, t target) lead {
	s := r.body
	l := lead{Link: s.links[n], target: t}
	label := s.within(l.Start, l.End)
	l.label = senseOf(label)
	if t.sense.has(saysUndo) || l.label.has(saysUndo|saysDeny) && !l.label.has(saysFallback) ||
		firstOf(label, saysPurpose|saysAside|saysTrade|saysPromo).has(saysAside|saysTrade|saysPromo) {
		return l
	}
	// A link that says nothing itself, "here" or a bare URL, is what its sentence says.
	mute := l.label.has(saysLink) || l.Start < l.End && s.text[l.Start] == blot
	nearest, wider := s.introduction(n)
	if disowned(nearest, l.label, mute) {
		return l
	}
	if mute || l.Button || nearest.has(saysLink) && l.Start < l.End {
		l.before = nearest
		if !nearest.has(saysPurpose | saysAside | saysTrade | saysPromo) {
			l.before |= wider
		}
	}
	l.score = t.points() + r.wordPoints(l) + r.mailPoints(l)
	if covers(s.quotes, l.Start) {
		l.score -= r.quotePenalty(l.score)
	}
	return l
}

// firstOf returns the sense of the first mention that has any of senses.
func firstOf(mentions []mention, senses sense) sense {
	for _, m := range mentions {
		if m.sense.has(senses) {
			return m.sense
		}
	}
	return 0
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
func disowned(introduction, label sense, mute bool) bool {
	if introduction.has(saysFallback) || label.has(saysVerify|saysConfirm|saysInvite) && !mute {
		return false
	}
	if introduction.has(saysDeny) {
		return !introduction.has(saysIgnore) || introduction.has(saysUndo) || mute && introduction.has(saysLink) && !introduction.has(saysPurpose)
	}
	return introduction.has(saysUndo) && !label.has(saysPurpose) && !(introduction.has(saysLink) && introduction.has(saysVerify|saysConfirm|saysInvite))
}

// wordPoints is the evidence of the link's text and introduction.
func (r *reading) wordPoints(l lead) (points float64) {
	switch {
	case l.label.has(saysVerify | saysConfirm | saysReset | saysInvite | saysPassword):
		points = 3
	case l.label.has(saysLogin):
		points = 2
	}
	switch {
	case l.before.has(saysPurpose) && points == 0:
		points = 2.5
	case l.before.has(saysPurpose):
		points += 0.5
	case l.before.has(saysAside|saysTrade|saysPromo) && !l.before.has(saysFallback) && points == 0:
		points = -2
	case l.before.has(saysFallback | saysOneTime):
		points += 0.5
	}
	if l.Button {
		points += 0.5
	}
	return points
}

// mailPoints is the evidence of the mail as a whole.
func (r *reading) mailPoints(l lead) (points float64) {
	said := l.label | l.before | l.target.sense
	if r.subject.sense.has(saysPurpose) {
		points++
	}
	if r.sense.has(saysOneTime) {
		points++
	}
	if r.unlisted && len(r.body.links) <= 6 && l.target.key != keyNone && (l.Button || l.Text == "" && l.Start < l.End || l.Text == l.URL || len(r.body.links) == 1) {
		points += 3
	}
	if l.target.key == keyNamed {
		if r.trading && !said.has(saysAuth|saysInvite|saysPassword) {
			points -= 3
		}
		return points
	}
	// Without a secret in sight, it may be any page behind a click counter.
	if r.trading || r.subject.sense.has(saysPromo) || (l.label | l.before).has(saysPromo|saysTrade) {
		points -= 2.5
	}
	if !said.has(saysVerify|saysConfirm|saysInvite) && !r.sense.has(saysOneTime) && (r.sense.has(saysDeny) || !said.has(saysReset|saysPassword)) {
		points -= 2 // a notice, or the everyday sign-in page
	}
	if len(r.body.links) > 20 && !r.subject.sense.has(saysPurpose) {
		points -= 1.5 // a newsletter
	}
	return points
}

// kindOf lets the link's text, its URL, its introduction and the subject vote.
func (r *reading) kindOf(l lead) string {
	kind, most := KindVerify, 0
	for _, k := range []struct {
		name           string
		sense, weakest sense
	}{
		{KindInvite, saysInvite, 0},
		{KindReset, saysReset, saysPassword},
		{KindVerify, saysVerify, saysConfirm},
		{KindLogin, saysLogin, 0},
	} {
		votes := 0
		for i, said := range []sense{l.before, l.target.sense, r.subject.sense, l.label} {
			if said.has(k.sense) {
				votes += 2 * (i + 2)
			} else if said.has(k.weakest) {
				votes += i + 2
			}
		}
		if votes > most {
			kind, most = k.name, votes
		}
	}
	return kind
}
