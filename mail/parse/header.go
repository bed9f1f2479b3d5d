package parse

import (
	"bufio"
	"bytes"
	"io"
	"strings"

	"github.com/emersion/go-message/textproto"
)

// minHeaderBytes is what a part may still use once the mail's budget is
// spent, so that one huge header does not cost the later parts their types.
const minHeaderBytes = 2 << 10

var byteOrderMark = []byte("\ufeff")

// header splits raw into its header fields and its content.
func (w *walker) header(raw []byte, isFamiliar fieldTest) (fields []Header, content []byte) {
	block, content, clean := findHeader(bytes.TrimPrefix(raw, byteOrderMark), isFamiliar)
	if limit := max(w.headerBudget, minHeaderBytes); len(block) > limit {
		w.warnAlways("The mail has more than 1 MiB of headers; the rest were not read.")
		block, clean = block[:limit], false
	}
	w.headerBudget -= len(block)
	if !clean {
		block = w.repairHeader(block)
	}
	if len(block) == 0 {
		return nil, content
	}
	// Every line is now a field or its continuation, so this cannot fail.
	terminated := io.MultiReader(bytes.NewReader(block), strings.NewReader("\n\n"))
	h, _ := textproto.ReadHeader(bufio.NewReaderSize(terminated, 256))
	fields = make([]Header, 0, h.Len())
	for f := h.Fields(); f.Next(); {
		name := f.Key()
		if line, err := f.Raw(); err == nil && !bytes.HasPrefix(line, []byte(name)) {
			name = string(line[:len(name)]) // as the sender spelled it
		}
		fields = append(fields, Header{name, f.Value()})
	}
	return fields, content
}

// findHeader decides where the header ends, which is at the first empty line
// if the sender followed the rules. A line that is not a field is a slip
// within the header if a familiar field follows it, and otherwise the start of
// the content. With no familiar field at all there is no header: "Code: 4821"
// is text. clean reports that the block has no slips.
func findHeader(raw []byte, isFamiliar fieldTest) (block, content []byte, clean bool) {
	const none = -1
	var (
		offset, emptyLine int
		stray             = none
		familiar          bool
		previous          []byte
	)
	clean = len(raw) == 0 || !isSpace(raw[0])
	for line := range bytes.Lines(raw) {
		text := trimLineEnd(line)
		if len(text) == 0 {
			emptyLine = len(line)
			break
		}
		if familiar && bytes.HasPrefix(text, []byte("--")) {
			break // a boundary: the fields after it are a part's
		}
		switch name := fieldName(text); {
		case offset > 0 && isSpace(text[0]):
		case name != nil && isFamiliar(name):
			familiar, clean, stray = true, clean && stray == none, none
		case name != nil, stray != none:
		case continuesParams(previous, text), familiar && isPartField(text):
			clean = false
		default:
			stray = offset
		}
		offset, previous = offset+len(line), text
	}
	switch {
	case !familiar && offset > 0:
		return nil, raw, true
	case stray != none:
		return raw[:stray], raw[stray:], clean
	}
	return raw[:offset], raw[offset+emptyLine:], clean
}

// repairHeader returns block with only fields and their continuations.
func (w *walker) repairHeader(block []byte) []byte {
	var out, previous []byte
	skipping := false
	for line := range bytes.Lines(block) {
		text := trimLineEnd(line)
		switch indented := len(text) > 0 && isSpace(text[0]); {
		case len(bytes.TrimSpace(text)) == 0, indented && skipping:
			continue
		case indented && previous != nil:
			out = append(out, line...)
		case fieldName(text) != nil:
			out = append(out, bytes.TrimLeft(line, " \t")...)
		case continuesParams(previous, text):
			out = append(append(out, ' '), line...)
		default:
			if len(out) > 0 || !bytes.HasPrefix(text, []byte("From ")) { // how an mbox file begins
				w.warn("A header line is malformed and was skipped.")
			}
			skipping = true
			continue
		}
		previous, skipping = text, false
	}
	return out
}

// fieldName returns the name of the field that line begins, or nil. Space
// before the colon is obsolete but allowed (RFC 5322 §4.5).
func fieldName(line []byte) []byte {
	name, _, ok := bytes.Cut(line, []byte(":"))
	if name = bytes.Trim(name, " \t"); !ok || len(name) == 0 {
		return nil
	}
	for _, c := range name {
		if c <= ' ' || c > '~' {
			return nil
		}
	}
	return name
}

// A fieldTest reports whether name is surely a header's, and not a word that a
// line of text puts before a colon.
type fieldTest func(name []byte) bool

func isPartField(name []byte) bool {
	return hasPrefixFold(name, "content-") || hasPrefixFold(name, "mime-") || hasPrefixFold(name, "x-")
}

func isMailField(name []byte) bool {
	var buf [len("authentication-results")]byte
	switch string(lowerASCII(buf[:copy(buf[:], name)])) {
	case "from", "to", "cc", "bcc", "subject", "date", "sender", "received", "references", "reply-to", "in-reply-to",
		"message-id", "return-path", "delivered-to", "dkim-signature", "authentication-results",
		"auto-submitted", "precedence", "user-agent":
		return true
	}
	return isPartField(name) || hasPrefixFold(name, "list-")
}

func hasPrefixFold(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && bytes.EqualFold(b[:len(prefix)], []byte(prefix))
}

// continuesParams reports whether line is a parameter that lost its indent.
func continuesParams(previous, line []byte) bool {
	name, _, ok := bytes.Cut(line, []byte("="))
	return ok && bytes.HasSuffix(bytes.TrimRight(previous, " \t"), []byte(";")) && isToken(string(name))
}

func trimLineEnd(line []byte) []byte { return bytes.TrimRight(line, "\r\n") }

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

// lowerASCII lowers b in place.
func lowerASCII(b []byte) []byte {
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] = c + 'a' - 'A'
		}
	}
	return b
}
