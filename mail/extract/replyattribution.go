package extract

import (
	"slices"
	"strings"
)

// attributionAt finds an attribution, which may be wrapped over several lines.
func (t *transcript) attributionAt(i int) intro {
	before, text := splitAtOpener(bareLine(t.lines[i]))
	marks := marksOf(text)
	opens := attributionOpeners[strings.ToLower(firstWord(strings.TrimLeft(text, " "+ruleMarks)))]
	wraps := marks.date && (opens || marks.time || marks.address) || opens && marks.time ||
		// Where the name comes first, a line may end before the date begins.
		strings.HasSuffix(text, " <") ||
		marks.address && strings.Contains(text, ">") && i+1 < len(t.lines) && verbFollowsAddress(text+" "+t.lines[i+1])
	var best intro
	for n := 1; ; n++ {
		if likely, certain := judgeAttribution(text, opens, t.answers); likely {
			best = intro{lines: n, certain: certain, attributes: certain, before: before}
		}
		if !wraps || n == maxAttributionLines || i+n == len(t.lines) || endsInColon(text) && best.lines > 0 ||
			len(text)+len(t.lines[i+n]) > maxAttributionBytes || !continuesAttribution(text, t.lines[i+n:]) {
			return best
		}
		text = strings.TrimSpace(text + " " + bareLine(t.lines[i+n]))
	}
}

// continuesAttribution reports whether the first of rest may belong to text.
func continuesAttribution(text string, rest []string) bool {
	line := bareLine(rest[0])
	switch {
	case line == "":
		return len(rest) > 1 && strings.HasPrefix(rest[1], "<")
	case strings.Count(text, "<") > strings.Count(text, ">"):
		return true
	case line[0] == '>':
		return false
	case strings.HasSuffix(text, "!"), strings.HasSuffix(text, "?"),
		strings.HasSuffix(text, ".") && capital(line[0]) && !strings.Contains(line, "@"):
		return false // a sentence has ended
	}
	return line[0] == '<' || !marksOf(line).date || !marksOf(text).date && !hasVerb(line)
}

// judgeAttribution reports whether text could introduce a quote, and whether
// it could be nothing else.
func judgeAttribution(text string, opens, inReply bool) (likely, certain bool) {
	core := strings.Trim(text, " "+ruleMarks)
	ruled, colon := strings.HasPrefix(text, "--"), endsInColon(core)
	core = strings.TrimRight(core, " :")
	marks := marksOf(core)
	if !colon && !ruled && !marks.date && !marks.address {
		return false, false
	}
	lower := strings.ToLower(core)
	verb := containsAny(lower, wroteVerbs)
	endsInVerb := verb && slices.ContainsFunc(wroteVerbs, func(v string) bool { return strings.HasSuffix(lower, v) })
	switch {
	case verb && ruled:
		return true, true
	case verb && (colon || endsInVerb || endsInAddress(core)):
		dated := marks.date && (marks.time || marks.address) || inReply && opens && colon && (marks.date || marks.time)
		signed := marks.address && colon && (inReply || endsInVerb && strings.Contains(core, ">"))
		return true, dated || signed
	case verb && (marks.date && marks.time && strings.HasSuffix(core, ")") || strings.Contains(core, "> wrote in message")):
		return true, false
	case colon && marks.date && marks.address:
		return true, marks.time && (inReply && strings.ContainsAny(core, "<([") || strings.HasSuffix(core, ">"))
	case colon:
		return marks.time && (marks.date || marks.address) || endsInAddress(core), false
	}
	likely = marks.date && endsInAddress(core)
	return likely, likely && inReply && digit(core[0])
}

func hasVerb(s string) bool { return containsAny(strings.ToLower(s), wroteVerbs) }

// verbFollowsAddress finds "<ada@example.org> wrote".
func verbFollowsAddress(s string) bool {
	address, rest, ok := strings.Cut(s, "> ")
	return ok && strings.Contains(address, "@") &&
		slices.ContainsFunc(wroteVerbs, func(verb string) bool { return strings.HasPrefix(rest, verb) })
}

// isGroupWiseIntro finds ">>> Ada <ada@example.org> 5/3/24 9:15 >>>", below which history has no marks.
func isGroupWiseIntro(line string) bool {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, ">>> ") || !strings.HasSuffix(line, " >>>") {
		return false
	}
	marks := marksOf(line)
	return marks.date && marks.time
}

// splitAtOpener separates an author's last words from an attribution that a
// client ran into them: "Thanks! On 3 May 2024, Ada wrote:".
func splitAtOpener(line string) (before, attribution string) {
	if !endsInColon(line) {
		return "", line
	}
	const reach = 24 // bytes from an opener to its date's first digit
	for i := 1; i < len(line); i++ {
		if !capital(line[i]) || alnum(line[i-1]) {
			continue
		}
		if marksOf(line[:i]).date {
			break
		}
		if rest := line[i:]; attributionOpeners[strings.ToLower(firstWord(rest))] && marksOf(rest).date &&
			strings.ContainsAny(rest[:min(len(rest), reach)], "0123456789") {
			if before = strings.TrimRight(line[:i], " "+ruleMarks); before != "" {
				return before, rest
			}
			break
		}
	}
	return "", line
}

func firstWord(s string) string {
	word, _, _ := strings.Cut(s, " ")
	return word
}

func endsInColon(s string) bool { return strings.HasSuffix(s, ":") || strings.HasSuffix(s, "：") }

func endsInAddress(s string) bool {
	s = strings.TrimRight(s, " ")
	open := strings.LastIndexAny(s, "<[(")
	return open >= 0 && strings.ContainsRune(">])", runeBefore(s, len(s))) && strings.Contains(s[open:], "@")
}

// lineMarks are the signs of an attribution that need no language.
type lineMarks struct{ date, time, address bool }

func marksOf(s string) (m lineMarks) {
	for i := 0; i < len(s); i++ {
		if s[i] == '@' {
			m.address = m.address || alnum(byteAt(s, i-1)) && alnum(byteAt(s, i+1))
		}
		if !digit(s[i]) {
			continue
		}
		end := runEnd(s, i, digit)
		second := runEnd(s, min(end+1, len(s)), digit)
		switch next, width := byteAt(s, end), end-i; {
		case width == 4 && !small(byteAt(s, i-1)) && next != '@' && slices.Contains(centuries, s[i:i+2]):
			m.date = true
		case width > 2 || second <= end+1:
		case strings.IndexByte("/.-", next) >= 0 && byteAt(s, second) == next && digit(byteAt(s, second+1)):
			m.date = true
		case strings.IndexByte(":.h", next) >= 0 && second == end+3 && byteAt(s, i-1) != '.':
			m.time = true
		}
		i = end - 1
	}
	return m
}

// centuries begin the years of the Gregorian, Buddhist, Persian and Islamic calendars.
var centuries = []string{"19", "20", "25", "14"}
