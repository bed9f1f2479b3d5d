package extract

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Bounds on what introduces history. They also bound the work for each line.
const (
	maxHeaderLines      = 12
	maxAttributionLines = 5
	maxAttributionBytes = 600
	maxLabelBytes       = 40
)

// ruleMarks are what mail clients draw lines with.
const ruleMarks = "-_=*—–─━"

// An intro is what a mail client writes above an earlier mail: a separator, a
// copy of its header, or an attribution such as "On 3 May, Ada wrote:".
type intro struct {
	// lines is how many it takes; zero if there is no intro.
	lines int
	// certain is set if history follows even where no quote marks say so.
	certain bool
	// attributes is set for an attribution, which may stand apart from its quote.
	attributes bool
	// before is the author's own text on its first line.
	before string
}

func (t *transcript) introAt(i int) intro {
	line := bareLine(t.lines[i][:min(len(t.lines[i]), maxAttributionBytes)])
	if found := t.runInIntro(line); found.lines > 0 || len(t.lines[i]) > maxAttributionBytes {
		return found
	}
	if isSeparator(line) || isGroupWiseIntro(line) || !t.notifies && isCutLine(line) {
		return intro{lines: 1, certain: true}
	}
	if n := t.headerCopyAt(i); n > 0 {
		return intro{lines: n, certain: true}
	}
	if t.notesHeaderAt(i) {
		return intro{lines: 2, certain: true}
	}
	found := t.attributionAt(i)
	if t.htmlMark != "" && withoutTargets(t.lines[i]) == t.htmlMark {
		found.lines, found.certain = max(found.lines, 1), true
	}
	return found
}

// runInIntro finds an intro that history follows on the same line, as when a
// phone makes the plain part by stripping the tags from its HTML.
func (t *transcript) runInIntro(line string) intro {
	if !t.answers {
		return intro{}
	}
	if before, rest, ok := strings.Cut(line, "--"); ok {
		title, after, _ := strings.Cut(strings.TrimLeft(rest, "-"), "--")
		if label, _, _ := cutLabel(strings.TrimLeft(after, "-")); headerLabels[label] != 0 && isSeparator("--"+title) {
			return intro{lines: 1, certain: true, before: strings.TrimSpace(before)}
		}
	}
	_, afterAddress, _ := strings.Cut(line, "@")
	if _, history, ok := strings.Cut(afterAddress, ": "); ok {
		before, attribution := splitAtOpener(line[:len(line)-len(history)-1])
		if marks := marksOf(attribution); marks.date && marks.time && hasVerb(attribution) {
			return intro{lines: 1, certain: true, before: before}
		}
	}
	return intro{}
}

// bareLine trims a line and drops the direction marks that clients put around dates and names.
func bareLine(line string) string {
	line, _ = tidy(line)
	return strings.TrimSpace(line)
}

// withoutTargets drops whatever is in angle brackets, and all spaces.
func withoutTargets(line string) string {
	inside := false
	return strings.Map(func(r rune) rune {
		if r == '<' || r == '>' {
			inside = r == '<'
		} else if !inside && r != ' ' {
			return r
		}
		return -1
	}, line)
}

// ruledTitle returns the lower-case words of a line such as "--- Title ---",
// and whether it had a rule.
func ruledTitle(line string) (title string, ruled bool) {
	title = strings.Trim(line, " \t#:"+ruleMarks)
	if len(title) > 3*maxLabelBytes {
		return "", false
	}
	return strings.ToLower(title), strings.ContainsRune("#"+ruleMarks, runeAt(line, 0))
}

func isSeparator(line string) bool {
	title, ruled := ruledTitle(line)
	if !ruled {
		return title == "original message" && !endsInColon(line)
	}
	return originalTitles[title]
}

// isCutLine finds the line that a help desk asks one to write above.
func isCutLine(line string) bool {
	title, ruled := ruledTitle(line)
	return ruled && (containsAny(title, cutLineWords) || strings.HasPrefix(line, "##-") && strings.HasSuffix(line, "-##"))
}

func containsAny(s string, pieces []string) bool {
	return slices.ContainsFunc(pieces, func(piece string) bool { return strings.Contains(s, piece) })
}

func isForwardMark(line string) bool {
	title, ruled := ruledTitle(strings.TrimSpace(line))
	return forwardTitles[title] || ruled && (strings.HasPrefix(title, "forwarded ") || strings.HasPrefix(title, "fwd"))
}

// headerCopyAt returns how many lines a copy of an earlier mail's header takes
// from line i on, or zero. A form's "From: … Subject: …" is no such copy, so
// more is asked of a mail that is not a reply.
func (t *transcript) headerCopyAt(i int) int {
	if _, _, ok := cutLabel(t.lines[i]); !ok {
		return 0
	}
	h := readHeaderCopy(t.lines[i:min(len(t.lines), i+maxHeaderLines)])
	kinds := bits.OnesCount8(uint8(h.labels))
	ruled := i > 0 && strings.ContainsAny(t.lines[i-1], ruleMarks) && strings.Trim(t.lines[i-1], " "+ruleMarks) == ""
	// Without an address, From, To and Date may be a journey, and Date and Subject a lesson.
	sure := h.marks.address || h.labels&labelSent != 0 ||
		h.labels&labelFrom != 0 && (h.labels&labelSubject != 0 || h.marks.time && h.marks.date && h.labels&labelTo == 0)
	var copied bool
	switch {
	case h.first == 0:
		copied = t.answers && h.firstHasAddress && h.labels&labelFrom == 0 && h.fields >= 4 && h.marks.date && h.marks.time
	case h.labels&(labelFrom|labelDate|labelSent) == 0:
	case t.answers:
		copied = kinds >= 2 && sure || h.first == labelFrom && h.firstHasAddress && endsInAddress(bareLine(t.lines[i]))
	default:
		copied = kinds >= 3 && sure && (h.labels&labelSent != 0 || ruled && h.labels&labelTo != 0)
	}
	if !copied {
		return 0
	}
	return h.lines
}

// notesHeaderAt finds the header that Lotus Notes copies: the sender, the time,
// and then labels on lines of their own.
func (t *transcript) notesHeaderAt(i int) bool {
	if !t.answers || i+2 >= len(t.lines) || !endsInAddress(t.lines[i]) || len(t.lines[i+1]) > maxLabelBytes {
		return false
	}
	when := marksOf(t.lines[i+1])
	return when.date && when.time && slices.ContainsFunc(t.lines[i+2:min(len(t.lines), i+maxHeaderLines)], func(line string) bool {
		return len(line) < maxLabelBytes && headerLabels[strings.ToLower(strings.TrimSpace(line))] == labelTo
	})
}

// headerCopy describes a run of "Label: value" lines.
type headerCopy struct {
	lines, fields   int
	first, labels   headerLabel
	firstHasAddress bool
	marks           lineMarks
}

func readHeaderCopy(lines []string) (h headerCopy) {
	// Long values wrap, and HTML may leave a blank line after each field.
	const maxBetween = 2
	afterBlank := false
	for n, line := range lines {
		line = line[:min(len(line), maxAttributionBytes)]
		name, value, ok := cutLabel(line)
		label := headerLabels[name]
		if n-h.lines > maxBetween || afterBlank && label == 0 && strings.TrimSpace(line) != "" || isQuoted(line) {
			break
		}
		if afterBlank = strings.TrimSpace(line) == ""; !ok {
			continue
		}
		marks := marksOf(bareLine(value))
		if n == 0 {
			h.first, h.firstHasAddress = label, marks.address
		}
		h.lines, h.fields, h.labels = n+1, h.fields+1, h.labels|label
		h.marks = lineMarks{h.marks.date || marks.date, h.marks.time || marks.time, h.marks.address || marks.address}
	}
	return h
}

// cutLabel splits "*Label:* value" and lowers the label.
func cutLabel(line string) (label, value string, ok bool) {
	line = strings.TrimSpace(line)
	i := strings.IndexAny(line[:min(len(line), maxLabelBytes)], ":：")
	if i <= 0 || strings.ContainsFunc(line[:i], unicode.IsDigit) {
		return "", "", false
	}
	_, size := utf8.DecodeRuneInString(line[i:])
	return strings.ToLower(strings.Trim(bareLine(line[:i]), "* ")), line[i+size:], true
}
