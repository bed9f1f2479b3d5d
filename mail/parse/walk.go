package parse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// maxWarnings keeps a mail with a thousand broken parts from being answered
// with a thousand lines.
const maxWarnings = 20

// walker holds what one mail's parts share, those of attached mails included.
type walker struct {
	parts        int
	headerBudget int
	warnings     []string
}

func (w *walker) warn(format string, args ...any) {
	if len(w.warnings) < maxWarnings {
		w.warnAlways(format, args...)
	}
}

// warnAlways is for the limits, which lesser warnings must not crowd out.
func (w *walker) warnAlways(format string, args ...any) {
	if line := fmt.Sprintf(format, args...); !slices.Contains(w.warnings, line) {
		w.warnings = append(w.warnings, line)
	}
}

// body is what a part and those inside it give to read.
type body struct {
	plain, html []string
	// htmlLeads is set when the HTML comes first and has no plain
	// alternative, as when a mailing list adds its footer to an HTML mail.
	htmlLeads bool
	// spare is the first attachment that could stand in for a missing body.
	spare func() string
}

func (b body) empty() bool { return len(b.plain) == 0 && len(b.html) == 0 }

// then adds a part that is shown after b.
func (b body) then(next body) body {
	if b.empty() {
		b.htmlLeads = next.htmlLeads
	}
	b.plain = append(b.plain, next.plain...)
	b.html = append(b.html, next.html...)
	if b.spare == nil {
		b.spare = next.spare
	}
	return b
}

// or adds a part that says the same as b in another form.
func (b body) or(other body) body {
	if len(b.plain) == 0 || b.htmlLeads && !other.htmlLeads && len(other.plain) > 0 {
		b.plain, b.htmlLeads = other.plain, other.htmlLeads
	}
	if len(b.html) == 0 {
		b.html = other.html
	}
	if len(b.plain) == 0 {
		b.htmlLeads = len(b.html) > 0
	}
	if b.spare == nil {
		b.spare = other.spare
	}
	return b
}

// reading is the walk over one mail's own parts.
type reading struct {
	*walker
	attachments       []Attachment
	sawPlain, sawHTML bool
	// charset is the first that a text part declares.
	charset string
}

// message reads a mail, or a mail attached at that depth.
func (w *walker) message(raw []byte, depth int) *Message {
	r := reading{walker: w}
	root := w.part(raw, "text/plain", isMailField)
	b := r.read(root, depth)
	if b.empty() && b.spare != nil {
		b.plain = []string{b.spare()}
	}
	m := &Message{Attachments: r.attachments}
	m.setHeaders(root.fields, r.charset)
	m.setBody(b)
	return m
}

func (r *reading) read(p part, depth int) body {
	switch {
	case strings.HasPrefix(p.mediaType, "multipart/"):
		return r.multipart(p, depth)
	case p.mediaType == "text/plain":
		return r.textPart(p, &r.sawPlain)
	case p.mediaType == "text/html":
		return r.textPart(p, &r.sawHTML)
	}
	r.attach(p)
	switch {
	case p.mediaType == "message/rfc822", p.mediaType == "message/global":
		if p.disposition == "attachment" {
			return body{spare: func() string { return r.forwarded(p, depth) }}
		}
		return body{plain: []string{r.forwarded(p, depth)}}
	case strings.HasPrefix(p.mediaType, "text/") && p.filename == "":
		return body{spare: func() string { return r.text(p) }}
	}
	return body{}
}

func (r *reading) multipart(p part, depth int) body {
	if r.tooDeep(depth) {
		return body{}
	}
	s, ok := r.splitter(p)
	if !ok {
		r.warn("A multipart has no parts; it was read as plain text.")
		p.mediaType = "text/plain"
		return r.read(p, depth)
	}
	defaultType, add := "text/plain", body.then
	switch p.mediaType {
	case "multipart/digest":
		defaultType = "message/rfc822"
	case "multipart/alternative":
		add = body.or
	}
	var b body
	for raw := range s.parts {
		if r.parts++; r.parts > maxParts {
			r.warnAlways("The mail has more than %d parts; the rest were not read.", maxParts)
			return b
		}
		b = add(b, r.read(r.part(raw, defaultType, isPartField), depth+1))
	}
	if !s.closed {
		r.warn("A multipart has no closing boundary; the mail may be cut short.")
	}
	return b
}

func (w *walker) tooDeep(depth int) bool {
	if depth >= maxDepth {
		w.warnAlways("Parts are nested more than %d deep; the deeper ones were not read.", maxDepth)
	}
	return depth >= maxDepth
}

// textPart reads a plain or HTML part. One with a name is a file, but some
// mailers name the body too, so the first of its type is also shown.
func (r *reading) textPart(p part, seen *bool) body {
	if p.disposition == "attachment" || p.filename != "" {
		r.attach(p)
		switch {
		case p.filename == "" && p.mediaType == "text/plain":
			return body{spare: func() string { return r.text(p) }}
		case p.disposition == "attachment", *seen:
			return body{}
		}
	}
	r.charset = cmp.Or(r.charset, p.params.get("charset"))
	text := r.text(p)
	if isBlank(text) {
		return body{}
	}
	*seen = true
	if p.mediaType == "text/html" {
		return body{html: []string{text}, htmlLeads: true}
	}
	return body{plain: []string{text}}
}

func (r *reading) attach(p part) {
	id := strings.Trim(printable(toUTF8(p.field("Content-ID"), "")), "<> ")
	r.attachments = append(r.attachments, Attachment{
		Filename:    p.filename,
		ContentType: p.mediaType,
		ContentID:   id,
		Inline:      p.disposition == "inline" || p.disposition == "" && id != "",
		encoding:    p.encoding,
		encoded:     p.content,
	})
}

// forwarded returns an attached mail as a mail client would show it.
func (w *walker) forwarded(p part, depth int) string {
	if w.tooDeep(depth) {
		return ""
	}
	raw, _ := decodeTransfer(p.encoding, p.content)
	m := w.message(raw, depth+1)
	var head strings.Builder
	head.WriteString("---------- Forwarded message ----------\n")
	for _, name := range []string{"From", "Date", "Subject", "To"} {
		if value := m.Header(name); value != "" {
			head.WriteString(name + ": " + value + "\n")
		}
	}
	return head.String() + "\n" + m.Text
}
