// Package compose writes a mail as bytes that any relay can carry: seven-bit
// but for addresses that are not, in short lines that end in CRLF.
package compose

import (
	"bytes"
	"encoding/base64"
	"io"
	"mime"
	"mime/quotedprintable"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-message/mail"
	"github.com/emersion/go-message/textproto"

	"example.com/cubby/internal/random"
)

// AgentHeader marks a mail as written by an agent that reads the answers.
const AgentHeader = "X-Cubby-Agent"

// An Address is a mailbox and, if it has one, its name.
type Address = mail.Address

// A Letter is a mail to be written.
type Letter struct {
	From       Address
	To, Cc     []*Address
	Subject    string
	Date       time.Time
	Text, HTML string
	Files      []File

	// A reply names what it answers, by message ids without their angle brackets.
	Reply      bool
	InReplyTo  string
	References []string
}

// Bytes writes the letter, under a new Message-ID.
func (l Letter) Bytes() ([]byte, error) {
	root := l.body()
	var out bytes.Buffer
	out.Grow(l.roughSize())
	if err := textproto.WriteHeader(&out, l.header(root.header)); err != nil {
		return nil, err
	}
	err := root.write(&out)
	return out.Bytes(), err
}

func (l Letter) roughSize() int {
	size := 1<<10 + len(l.Text) + len(l.HTML)
	for _, f := range l.Files {
		size += len(f.Content)
	}
	return size * 7 / 5
}

// header adds the letter's fields to those of its body. The last one set is written first.
func (l Letter) header(content textproto.Header) textproto.Header {
	var h mail.Header
	h.Header.Header = content
	h.Set("MIME-Version", "1.0")
	h.Set(AgentHeader, "yes")
	h.Set("Auto-Submitted", "auto-generated") // RFC 3834, section 5
	if l.Reply {
		h.Set("Auto-Submitted", "auto-replied")
	}
	h.SetMsgIDList("References", wellFormed(l.References...))
	h.SetMsgIDList("In-Reply-To", wellFormed(l.InReplyTo))
	h.SetMessageID(random.Lower(26) + l.From.Address[strings.LastIndexByte(l.From.Address, '@'):])
	h.SetDate(l.Date.UTC())
	h.Set("Subject", encodeText(l.Subject))
	h.SetAddressList("Cc", l.Cc)
	h.SetAddressList("To", l.To)
	h.SetAddressList("From", []*Address{&l.From})
	return h.Header.Header
}

// wellFormed leaves out the message ids, written by strangers, that a header cannot hold.
func wellFormed(ids ...string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return id == "" || len(id) > maxLine || strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' || r == '<' || r == '>' })
	})
}

// encodeText returns s as a header's value. Text that only looks like an
// encoded word is encoded too, or the reader would decode it (RFC 2047, section 7).
func encodeText(s string) string {
	if !strings.Contains(s, "=?") {
		return mime.QEncoding.Encode("utf-8", s)
	}
	var words []string
	for chunk := range slices.Chunk([]rune(s), 10) {
		words = append(words, "=?utf-8?b?"+base64.StdEncoding.EncodeToString([]byte(string(chunk)))+"?=")
	}
	return strings.Join(words, " ")
}

// A part is a node of a mail's MIME tree.
type part struct {
	header textproto.Header
	write  func(io.Writer) error
}

func (l Letter) body() part {
	body := textPart("text/plain", l.Text)
	if l.HTML != "" {
		body = multipart("multipart/alternative", body, textPart("text/html", l.HTML))
	}
	if len(l.Files) == 0 {
		return body
	}
	parts := []part{body}
	for _, f := range l.Files {
		parts = append(parts, filePart(f))
	}
	return multipart("multipart/mixed", parts...)
}

func textPart(mediaType, text string) (p part) {
	p.header.Set("Content-Transfer-Encoding", "quoted-printable")
	p.header.Set("Content-Type", mediaType+"; charset=utf-8")
	p.write = func(w io.Writer) error {
		encoder := quotedprintable.NewWriter(w)
		if _, err := io.WriteString(encoder, text); err != nil {
			return err
		}
		if err := encoder.Close(); err != nil || strings.HasSuffix(text, "\n") {
			return err
		}
		_, err := io.WriteString(w, "=\r\n") // SMTP needs a last line break; this one is no part of the text
		return err
	}
	return p
}

func filePart(f File) (p part) {
	p.header.Set("Content-Transfer-Encoding", "base64")
	p.header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": f.Name}))
	p.header.Set("Content-Type", f.Type)
	p.write = func(w io.Writer) error {
		var line []byte
		for chunk := range slices.Chunk(f.Content, 57) { // 76 characters
			line = append(base64.StdEncoding.AppendEncode(line[:0], chunk), '\r', '\n')
			if _, err := w.Write(line); err != nil {
				return err
			}
		}
		return nil
	}
	return p
}

func multipart(mediaType string, parts ...part) (p part) {
	boundary := random.Lower(32)
	p.header.Set("Content-Type", mediaType+"; boundary="+boundary)
	p.write = func(w io.Writer) error {
		parent := textproto.NewMultipartWriter(w)
		if err := parent.SetBoundary(boundary); err != nil {
			return err
		}
		for _, child := range parts {
			w, err := parent.CreatePart(child.header)
			if err != nil {
				return err
			}
			if err := child.write(w); err != nil {
				return err
			}
		}
		return parent.Close()
	}
	return p
}
