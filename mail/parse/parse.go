// Package parse turns the bytes of a mail into headers, text and attachments.
//
// It never refuses a mail: whatever is malformed or past a limit is read as
// far as it goes and named in the warnings. Every string that it returns is
// valid UTF-8, and time and memory grow no faster than the input.
package parse

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"time"
)

// Past these limits the rest of a mail is left unread, with a warning.
const (
	maxDepth       = 30
	maxParts       = 1000
	maxHeaderBytes = 1 << 20
)

// Message is a parsed mail. It is safe to read from several goroutines.
type Message struct {
	// Headers are in the order written.
	Headers []Header
	// Subject is nil if the mail has none.
	Subject *string
	// Each list holds the addresses of every header of its name, with groups
	// flattened, so that a second From cannot hide behind the first.
	From, To, Cc, ReplyTo []Address
	// Date is in UTC, and zero if absent or unreadable.
	Date time.Time
	// Message identifiers come without their angle brackets.
	MessageID             string
	InReplyTo, References []string
	// Text is the plain body, with "\n" line ends. Where the mail has only
	// HTML, it is what a person would see, with each link's target after it in
	// angle brackets and "> " before the lines of a block quote.
	Text string
	// TextFromHTML reports that Text begins with the text of Page.
	TextFromHTML bool
	// HTML is the HTML body as sent. It is not safe to show.
	HTML        string
	Attachments []Attachment
	// Warnings name what was wrong with the mail, apart from damage inside
	// attachments, which [Attachment.Decode] reports.
	Warnings []string

	render sync.Once
	page   *Page
}

// Header is one header field, unfolded and decoded.
type Header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Mail parses raw. It never modifies raw, but the attachments refer to it.
func Mail(raw []byte) *Message {
	if bytes.IndexByte(raw, '\n') < 0 {
		raw = bytes.ReplaceAll(raw, []byte("\r"), []byte("\n")) // classic Mac OS line ends
	}
	w := walker{headerBudget: maxHeaderBytes}
	m := w.message(raw, 0)
	m.Warnings = w.warnings
	return m
}

// Header returns the value of the first header of that name, in any letter
// case, or "" if there is none.
func (m *Message) Header(name string) string { return firstValue(m.Headers, name) }

func firstValue(headers []Header, name string) string {
	for _, h := range headers {
		if len(h.Name) == len(name) && strings.EqualFold(h.Name, name) {
			return h.Value
		}
	}
	return ""
}

// Page returns the HTML body as a person sees it, or nil if there is none.
func (m *Message) Page() *Page {
	m.render.Do(func() {
		if m.HTML != "" {
			m.page = renderPage(m.HTML)
		}
	})
	return m.page
}

// setHeaders fills in everything that comes from the header.
func (m *Message) setHeaders(fields []Header, charset string) {
	m.Headers = make([]Header, len(fields))
	for i, f := range fields {
		value := toUTF8(f.Value, charset)
		m.Headers[i] = Header{f.Name, decodeWords(value)}
		switch strings.ToLower(f.Name) {
		case "from":
			m.From = append(m.From, addressList(value)...)
		case "to":
			m.To = append(m.To, addressList(value)...)
		case "cc":
			m.Cc = append(m.Cc, addressList(value)...)
		case "reply-to":
			m.ReplyTo = append(m.ReplyTo, addressList(value)...)
		case "subject":
			if m.Subject == nil {
				m.Subject = new(m.Headers[i].Value)
			}
		}
	}
	if len(m.From) == 0 { // bounces come from "Mail Delivery System <>"
		if name := strings.Trim(m.Header("From"), ` "<>`); name != "" && !strings.HasSuffix(name, ";") {
			m.From = []Address{{Name: name}}
		}
	}
	m.Date = parseDate(m.Header("Date"))
	m.InReplyTo = messageIDs(m.Header("In-Reply-To"))
	m.References = messageIDs(m.Header("References"))
	if ids := messageIDs(m.Header("Message-ID")); len(ids) > 0 {
		m.MessageID = ids[0]
	}
}

// setBody fills in Text and HTML.
func (m *Message) setBody(b body) {
	m.HTML = strings.Join(b.html, "\n")
	texts := b.plain
	if m.TextFromHTML = b.htmlLeads; m.TextFromHTML {
		texts = slices.Insert(texts, 0, m.Page().plain())
	}
	m.Text = joinTexts(texts)
}

// joinTexts puts one blank line between texts, and leaves a single one as it is.
func joinTexts(texts []string) string {
	texts = slices.DeleteFunc(texts, isBlank)
	for i := range len(texts) - 1 {
		texts[i] = strings.TrimRight(texts[i], "\n")
	}
	return strings.Join(texts, "\n\n")
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }
