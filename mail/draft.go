package mail

import (
	"encoding/base64"
	"fmt"
	"strings"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/mail/compose"
)

const (
	maxRecipients = 100 // what every relay must take (RFC 5321, section 4.5.3.1.8)
	maxFiles      = 100
)

// A File is an attachment of a mail that is to be sent.
type File struct {
	Filename    string  `json:"filename"`
	ContentType string  `json:"content_type,omitempty" jsonschema:"By default, what the name suggests."`
	Content     *string `json:"content" jsonschema:"The bytes, in base64."`
}

// HumanRequest is a mail to the account's owner.
type HumanRequest struct {
	Subject string `json:"subject"`
	Text    string `json:"text"`
}

// ReplyRequest is an answer in a thread.
type ReplyRequest struct {
	Text        string `json:"text"`
	Attachments []File `json:"attachments,omitempty"`
}

// SendRequest is a mail to anyone.
type SendRequest struct {
	To          []string `json:"to" jsonschema:"Addresses, each bare or as Name <address>."`
	Cc          []string `json:"cc,omitempty"`
	Subject     string   `json:"subject"`
	Text        string   `json:"text"`
	HTML        string   `json:"html,omitempty" jsonschema:"The same content, for readers that show HTML."`
	Attachments []File   `json:"attachments,omitempty"`
}

// letter checks the request, and returns it as a letter without a sender.
func (req SendRequest) letter() (l compose.Letter, err error) {
	switch {
	case len(req.To) == 0:
		return l, refusal.Invalid(`"to" is missing.`)
	case len(req.To)+len(req.Cc) > maxRecipients:
		return l, refusal.Invalid(`"to" and "cc" may have at most %d addresses together.`, maxRecipients)
	case len(req.Attachments) > maxFiles:
		return l, refusal.Invalid(`"attachments" may have at most %d files.`, maxFiles)
	case strings.TrimSpace(req.Text) == "":
		return l, refusal.Invalid(`"text" is missing.`)
	}
	if err := compose.CheckSubject(req.Subject); err != nil {
		return l, badField("subject", err)
	}
	l = compose.Letter{Subject: strings.TrimSpace(req.Subject), Text: req.Text, HTML: req.HTML, Files: make([]compose.File, len(req.Attachments))}
	if l.To, err = parseAddresses("to", req.To); err != nil {
		return l, err
	}
	if l.Cc, err = parseAddresses("cc", req.Cc); err != nil {
		return l, err
	}
	for i, f := range req.Attachments {
		if l.Files[i], err = f.decode(fmt.Sprintf("attachments[%d]", i)); err != nil {
			return l, err
		}
	}
	return l, nil
}

func parseAddresses(field string, list []string) (parsed []*compose.Address, err error) {
	parsed = make([]*compose.Address, len(list))
	for i, s := range list {
		if parsed[i], err = compose.ParseAddress(s); err != nil {
			return nil, badField(fmt.Sprintf("%s[%d]", field, i), err)
		}
	}
	return parsed, nil
}

func (f File) decode(field string) (file compose.File, err error) {
	file.Name = f.Filename
	if err := compose.CheckFilename(f.Filename); err != nil {
		return file, badField(field+".filename", err)
	}
	if file.Type, err = compose.FileType(f.ContentType, f.Filename); err != nil {
		return file, badField(field+".content_type", err)
	}
	if f.Content == nil {
		return file, refusal.Invalid("%q is missing.", field+".content")
	}
	if file.Content, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(*f.Content, "=\r\n")); err != nil {
		return file, refusal.Invalid("%q is not base64: %v.", field+".content", err)
	}
	return file, nil
}

func badField(field string, why error) error { return refusal.Invalid("%q %v.", field, why) }
