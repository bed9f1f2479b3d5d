package extract

import (
	"strings"

	"example.com/cubby/mail/parse"
)

// maxReplyLines bounds memory; whatever follows is taken as one more line.
const maxReplyLines = 200_000

// Reply returns the mail's text without quoted history. Answers written
// between quotes stay, as does whatever is forwarded, and the result is empty
// only if the text is. In doubt it keeps a line: an extra one costs a reader
// less than a lost one.
func Reply(m *parse.Message) string {
	whole := strings.TrimSpace(m.Text)
	if isForward(m) {
		return whole
	}
	t := transcript{
		lines:    strings.SplitN(m.Text, "\n", maxReplyLines),
		answers:  isReply(m) || len(m.InReplyTo) > 0,
		notifies: strings.EqualFold(m.Header("Auto-Submitted"), "auto-generated"),
		htmlMark: htmlHistoryMark(m),
	}
	if own := t.ownWords(); own != "" {
		return own
	}
	return whole
}

// htmlHistoryMark returns the line with which the HTML's own markup says that
// history begins, as withoutTargets writes it. It needs no knowledge of the language.
func htmlHistoryMark(m *parse.Message) string {
	if !m.TextFromHTML || len(m.Page().Quotes) == 0 {
		return ""
	}
	page := m.Page()
	start := page.Quotes[0].Start
	line, _, _ := strings.Cut(page.Text[start:], "\n")
	// Authors also type inside that markup, around the quotes that it holds.
	typed := !strings.ContainsAny(line, ":：@") && strings.Contains(m.Text, "\n>")
	if typed || strings.Contains(page.Text[:start], line) {
		return ""
	}
	return withoutTargets(line)
}

// A transcript is a mail's text, to be divided into own words and history.
type transcript struct {
	lines []string
	// answers is set if the headers say that the mail is a reply.
	answers bool
	// notifies is set if a program wrote the mail. "Reply above this line" is
	// then its own request, and the news is below.
	notifies bool
	htmlMark string
	own      []string
}

func (t *transcript) ownWords() string {
	for i := 0; i < len(t.lines); {
		i = t.step(i)
	}
	return strings.TrimSpace(strings.Join(t.own, "\n"))
}

// step deals with what begins at line i, and returns the next line to look at.
func (t *transcript) step(i int) (next int) {
	line := t.lines[i]
	switch {
	case strings.TrimSpace(line) == "":
		t.own = append(t.own, line)
		return i + 1
	case isForwardMark(unquoted(line)):
		t.own = append(t.own, t.lines[i:]...)
		return len(t.lines)
	case isQuoted(line) && !isGroupWiseIntro(line):
		return t.bareQuote(i)
	}
	if intro := t.introAt(i); intro.lines > 0 {
		first := t.skipBlank(i + intro.lines)
		switch quoted := first < len(t.lines) && isQuoted(t.lines[first]); {
		case quoted:
			t.endParagraph(intro.before)
			return t.skipBlank(t.quoteEnd(first))
		case intro.attributes && t.quoteNear(first):
			t.endParagraph(intro.before)
			return first
		case intro.certain:
			// Without quote marks, nothing tells where history ends.
			t.endParagraph(intro.before)
			return len(t.lines)
		}
	}
	t.own = append(t.own, line)
	return i + 1
}

// quoteNear reports whether a quote with no intro of its own begins soon after
// line i. An attribution above belongs to that quote, and what lies between is
// the author's: a greeting, or "[...]".
func (t *transcript) quoteNear(i int) bool {
	const reach = 6
	for end := min(i+reach, len(t.lines)); i < end; i++ {
		if isQuoted(t.lines[i]) {
			return !t.quotesIntro(i)
		}
		if t.introAt(i).lines > 0 {
			break
		}
	}
	return false
}

// quotesIntro reports whether the quote at line i has its intro inside it.
func (t *transcript) quotesIntro(i int) bool {
	inner := transcript{answers: t.answers}
	for _, line := range t.lines[i:min(t.quoteEnd(i), i+maxHeaderLines)] {
		inner.lines = append(inner.lines, unquoted(line))
	}
	first := inner.skipBlank(0)
	return first < len(inner.lines) && inner.introAt(first).lines > 0
}

// bareQuote deals with a quote that nothing introduces. Outside a reply it is
// usually the author's own: a comment in a notification, a command to type.
func (t *transcript) bareQuote(i int) (next int) {
	end := t.quoteEnd(i)
	closes := t.skipBlank(end) == len(t.lines)
	if (closes || t.answers) && !t.announced(i) || t.quotesIntro(i) {
		t.endParagraph("")
		return t.skipBlank(end)
	}
	t.own = append(t.own, t.lines[i:end]...)
	return end
}

// announced reports whether the author leads into line i with a colon.
func (t *transcript) announced(i int) bool {
	for i--; i >= 0; i-- {
		if line := strings.TrimSpace(t.lines[i]); line != "" {
			return endsInColon(line)
		}
	}
	return false
}

// quoteEnd returns the line after the quote that begins at line i.
func (t *transcript) quoteEnd(i int) int {
	for {
		switch next := t.skipBlank(i + 1); {
		case next < len(t.lines) && isQuoted(t.lines[next]):
			i = next
		case next == i+1 && next+1 < len(t.lines) && isQuoted(t.lines[next+1]) && spills(t.lines[i], t.lines[next]):
			i = next + 1
		default:
			return i + 1
		}
	}
}

// spills reports whether line is the end of the quoted line above it, which a
// mailer wrapped without marking.
func spills(above, line string) bool {
	const fullLine = 70
	above, line = strings.TrimSpace(above), strings.TrimSpace(line)
	lastWord := above[strings.LastIndexByte(above, ' ')+1:]
	if strings.HasPrefix(line, "http") && strings.Contains(lastWord, "://") {
		return false // one link answers another
	}
	if strings.HasPrefix(line, "(http") || strings.HasPrefix(line, "<http") ||
		strings.Contains(lastWord, "://") && !strings.Contains(line, " ") && strings.ContainsAny(line, "/=&)>%") {
		return true
	}
	return len(above) >= fullLine && alnum(above[len(above)-1]) && small(line[0])
}

func (t *transcript) skipBlank(i int) int {
	for i < len(t.lines) && strings.TrimSpace(t.lines[i]) == "" {
		i++
	}
	return i
}

// endParagraph ends the own words above some history, with any that share its first line.
func (t *transcript) endParagraph(last string) {
	if last != "" {
		t.own = append(t.own, last)
	}
	// Blank lines and rules only separated the two.
	for len(t.own) > 0 && strings.Trim(t.own[len(t.own)-1], " \t\u00a0"+ruleMarks) == "" {
		t.own = t.own[:len(t.own)-1]
	}
	t.own = append(t.own, "")
}

// isQuoted is false for a line that only looks quoted: ">>> Click here <<<",
// and the "From" that an mbox file escaped.
func isQuoted(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, ">") && !strings.HasSuffix(line, "<<") && !strings.HasPrefix(line, ">From ")
}

func unquoted(line string) string { return strings.TrimLeft(line, "> \t") }
