package cubbytest

import (
	"bytes"
	"crypto/rand"
	"io"
	"net/smtp"
	"strings"

	"github.com/emersion/go-message/mail"

	"example.com/cubby/client"
)

// NewAddress returns an address that nothing else uses.
func (s *Server) NewAddress() string { return strings.ToLower(rand.Text()) + "@" + s.Domain }

// Send delivers a plain mail over SMTP.
func (s *Server) Send(from, to, subject, text string) {
	s.t.Helper()
	var header mail.Header
	header.SetAddressList("From", []*mail.Address{{Address: from}})
	header.SetAddressList("To", []*mail.Address{{Address: to}})
	header.SetSubject(subject)
	header.SetContentType("text/plain", map[string]string{"charset": "utf-8"})
	var raw bytes.Buffer
	body, err := mail.CreateSingleInlineWriter(&raw, header)
	s.must(err)
	_, err = io.WriteString(body, text)
	s.must(err)
	s.must(body.Close())
	s.SendRaw(from, to, raw.Bytes())
}

// SendRaw delivers a whole message, such as an .eml file, over SMTP.
func (s *Server) SendRaw(from, to string, message []byte) {
	s.t.Helper()
	s.must(smtp.SendMail(s.SMTP, nil, from, []string{to}, message))
}

// Code waits for a mail to this address that has a one-time code, and returns
// the code. It returns no code twice.
func (s *Server) Code(to string) string {
	s.t.Helper()
	code, err := s.Client.WaitForCode(s.t.Context(), client.Filter{Inbox: to}, s.Timeout)
	s.must(err)
	return code
}

// Link is [Server.Code] for a link that verifies, signs in, resets or invites.
func (s *Server) Link(to string) string {
	s.t.Helper()
	link, err := s.Client.WaitForLink(s.t.Context(), client.Filter{Inbox: to}, s.Timeout)
	s.must(err)
	return link
}

// Mail waits for unread mail to this address, and returns the oldest, whole
// and with its HTML and headers. Each call thus gives the next.
func (s *Server) Mail(to string) client.Mail {
	s.t.Helper()
	ctx, unread := s.t.Context(), client.Filter{Inbox: to, Unread: new(true)}
	// A person's wait marks nothing, so the other mails stay unread.
	_, err := s.Human.WaitForMail(ctx, client.Wait{Filter: unread, Again: true}, s.Timeout)
	s.must(err)
	list, oldest := client.MailList{HasMore: true}, ""
	for list.HasMore {
		list, err = s.Client.ListMail(ctx, unread, client.Page{Limit: 100, Cursor: list.NextCursor})
		s.must(err)
		for _, m := range list.Messages {
			oldest = m.ID
		}
	}
	m, err := s.Client.ReadMail(ctx, oldest, client.IncludeHTML, client.IncludeHeaders)
	s.must(err)
	return m
}
