package mail

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strconv"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/mail/extract"
	"example.com/cubby/mail/parse"
	"example.com/cubby/store"
)

// answerBudget is how many bytes of mail one answer gathers before it stops adding more.
const answerBudget = 16 << 20

const attachmentPrefix = "att_"

// A Message is all that an agent needs of a mail.
type Message struct {
	Summary
	Cc          []string          `json:"cc"`
	ReplyTo     []string          `json:"reply_to"`
	Date        clock.Stamp       `json:"date" jsonschema:"What the sender's Date header says."`
	MessageID   *string           `json:"message_id"`
	Envelope    Envelope          `json:"envelope"`
	Text        string            `json:"text" jsonschema:"What a person would see."`
	ReplyText   string            `json:"reply_text" jsonschema:"The text without quoted history."`
	Extracted   extract.Extracted `json:"extracted"`
	Attachments []Attachment      `json:"attachments"`
	Auth        Auth              `json:"auth"`
	Safety      extract.Safety    `json:"safety"`
	Automated   bool              `json:"automated"`
	Warnings    []string          `json:"warnings"`
	HTML        *string           `json:"html,omitzero" jsonschema:"With include=html: as sent, so not safe to show."`
	Headers     []parse.Header    `json:"headers,omitzero" jsonschema:"With include=headers."`
}

// An Attachment describes a file in a mail.
type Attachment struct {
	ID          string  `json:"id"`
	Filename    *string `json:"filename"`
	ContentType string  `json:"content_type"`
	Size        int     `json:"size"`
	SHA256      string  `json:"sha256"`
	ContentID   *string `json:"content_id"`
	Inline      bool    `json:"inline"`
}

// SaveAs returns a name for the file that leads into no other folder.
func (a Attachment) SaveAs() string {
	if a.Filename != nil {
		if name := (*a.Filename)[strings.LastIndexAny(*a.Filename, `/\`)+1:]; strings.Trim(name, ". ") != "" {
			return name
		}
	}
	return a.ID
}

// Include names the bulky parts of a mail, which are left out unless asked for.
type Include struct{ HTML, Headers bool }

// ParseInclude reads a list such as "html,headers".
func ParseInclude(list Text) (include Include, err error) {
	for name := range strings.FieldsFuncSeq(string(list), isSeparator) {
		switch name {
		case "html":
			include.HTML = true
		case "headers":
			include.Headers = true
		default:
			return include, refusal.Invalid(`"include" takes html, headers or both, not %q.`, name)
		}
	}
	return include, nil
}

func isSeparator(r rune) bool { return r == ',' || r == ' ' }

func (r record) message(m *parse.Message, include Include) Message {
	msg := Message{
		Summary: r.summary(), Cc: bare(m.Cc), ReplyTo: bare(m.ReplyTo), Date: clock.At(m.Date), MessageID: orNull(m.MessageID),
		Envelope: r.Envelope, Text: m.Text, ReplyText: extract.Reply(m), Extracted: extract.Find(m),
		Attachments: make([]Attachment, len(m.Attachments)), Auth: r.Auth, Safety: extract.Risk(m),
		Automated: extract.Automated(m, r.Envelope.From), Warnings: append([]string{}, m.Warnings...),
	}
	msg.To, msg.Subject, msg.InjectionRisk = bare(m.To), m.Subject, msg.Safety.InjectionRisk
	for i, a := range m.Attachments {
		data, warning := a.Decode()
		msg.Attachments[i] = describeAttachment(i, a, data)
		if warning != "" {
			msg.Warnings = append(msg.Warnings, warning)
		}
	}
	if include.HTML {
		msg.HTML = &m.HTML
	}
	if include.Headers {
		msg.Headers = append([]parse.Header{}, m.Headers...)
	}
	return msg
}

func describeAttachment(i int, a parse.Attachment, data []byte) Attachment {
	sum := sha256.Sum256(data)
	return Attachment{
		ID: attachmentPrefix + strconv.Itoa(i+1), Filename: orNull(a.Filename), ContentType: a.ContentType,
		Size: len(data), SHA256: hex.EncodeToString(sum[:]), ContentID: orNull(a.ContentID), Inline: a.Inline,
	}
}

// load returns a mail's record and a copy of its bytes.
func (s *Service) load(by account.Caller, id string) (r record, raw []byte, err error) {
	err = s.db.View(func(tx *store.Tx) (err error) {
		r, err = openRecord(tx, by, id, account.Read)
		raw = bodies.Get(tx, r.bodyKey())
		return err
	})
	return r, raw, err
}

// Read returns a whole mail. When an agent reads it, it is marked read and returned.
func (s *Service) Read(by account.Caller, id string, include Include) (Message, error) {
	r, raw, err := s.load(by, id)
	if err != nil {
		return Message{}, err
	}
	msg := r.message(parse.Mail(raw), include)
	if !marks(by) || r.Read && r.Returned {
		return msg, nil
	}
	err = s.db.Update(func(tx *store.Tx) error {
		r, err := openRecord(tx, by, id, account.Read)
		if err == nil {
			msg.Unread, msg.ReturnedBefore = false, r.Returned
			r.markReturned(tx, msg.Extracted)
		}
		return err
	})
	if errors.Is(err, refusal.StorageUnavailable) {
		return msg, nil // a full disk must not keep an agent from the mail that it has
	}
	return msg, err
}

// marks reports whether by's reading counts. A person who looks at an agent's
// mail must not change what the agent is given.
func marks(by account.Caller) bool { return by.Type() != account.TypePerson }

// Raw returns exactly the bytes that were received.
func (s *Service) Raw(by account.Caller, id string) ([]byte, error) {
	_, raw, err := s.load(by, id)
	return raw, err
}

// Attachment returns one of a mail's attachments, decoded.
func (s *Service) Attachment(by account.Caller, id, attachmentID string) (Attachment, []byte, error) {
	_, raw, err := s.load(by, id)
	if err != nil {
		return Attachment{}, nil, err
	}
	for i, a := range parse.Mail(raw).Attachments {
		if attachmentID == attachmentPrefix+strconv.Itoa(i+1) {
			data := a.Bytes()
			return describeAttachment(i, a, data), data, nil
		}
	}
	return Attachment{}, nil, refusal.NotFound.Saying("The mail has no such attachment.").Fixing("Take the id from its attachments.")
}

// SetUnread marks a mail unread or read.
func (s *Service) SetUnread(by account.Caller, id string, unread bool) (Summary, error) {
	return s.db.Write(func(tx *store.Tx) (Summary, error) {
		r, err := openRecord(tx, by, id, account.Use)
		if err != nil {
			return Summary{}, err
		}
		r.Read = !unread
		r.save(tx)
		return r.summary(), nil
	})
}
