package mcp

import (
	"bytes"
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"example.com/cubby/mail"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store/feed"
)

func (m *entrance) mailTools() []tool {
	return []tool{
		define("account_status", reads, "Your mail account: its status, expiry, limits, usage and send_scope.", m.accountStatus),
		define("list_inboxes", reads, "Your email addresses. Mail to name+anything@ reaches the same inbox.", m.listInboxes),
		define("create_inbox", takes, "Makes a new email address. An account has few, so prefer a +tag on one that you have.", m.createInbox),
		define("get_verification", takes, "Waits for a sign-up, login or reset email, and returns its one-time code and link. "+
			"Call it right after you ask a site to send one. Always give from, since anyone can mail you a false code. "+
			"Each code is returned once. On status timeout, read near_misses and call again.", m.getVerification),
		define("wait_for_email", takes, "Waits for matching email, counting the last ten minutes, and returns it with its text, marked read. "+
			"For a code or link, use get_verification.", m.waitForEmail),
		define("list_messages", reads, "Lists or searches your email, newest first, as summaries. It does not wait.", m.listMessages),
		define("read_message", marks, "Returns one email: text, code, links and the list of attachments. Marks it read.", m.readMessage),
		define("read_thread", reads, "Returns all emails of a thread, oldest first. reply_text is each one without quoted history.", m.readThread),
		define("read_attachment", reads, "Returns an email's attachment: as text if it is UTF-8 text, else in base64.", m.readAttachment),
	}
}

// inbox is the argument by which a tool is kept to one inbox.
type inbox struct {
	Inbox mail.Text `json:"inbox_id,omitempty" jsonschema:"An inbox's id or address. Without it, all of yours."`
}

func (m *entrance) accountStatus(c call, _ none) (lifecycle.AccountInfo, error) {
	return m.Account(c.by)
}

type inboxList struct {
	Inboxes []mail.Inbox `json:"inboxes"`
}

func (m *entrance) listInboxes(c call, _ piece) (out inboxList, err error) {
	out.Inboxes, err = m.Mail.Inboxes(c.by)
	return out, err
}

func (m *entrance) createInbox(c call, req mail.NewInbox) (mail.Inbox, error) {
	return m.Mail.CreateInbox(c.by, req)
}

type listArgs struct {
	inbox
	mail.ListRequest
	piece
}

type mailPage struct{ mail.Page }

func (p mailPage) cursorAfter(n int) any {
	if n == 0 {
		return nil
	}
	return p.Messages[n-1].ID
}

func (m *entrance) listMessages(c call, args listArgs) (mailPage, error) {
	page, err := m.Mail.List(c.by, string(args.Inbox), args.ListRequest)
	return mailPage{page}, err
}

// message is a mail that does not say a long text twice.
type message struct {
	mail.Message
	ReplyText *string `json:"reply_text,omitempty"`
}

func once(m mail.Message) message {
	if len(m.Text) > maxResult/2 && strings.TrimSpace(m.ReplyText) == strings.TrimSpace(m.Text) {
		return message{Message: m}
	}
	return message{m, &m.ReplyText}
}

type readArgs struct {
	ID      string    `json:"message_id" jsonschema:"The email's id: eml_…"`
	Include mail.Text `json:"include,omitempty" jsonschema:"html, headers or html,headers. Seldom needed."`
	piece
}

func (m *entrance) readMessage(c call, args readArgs) (message, error) {
	include, err := mail.ParseInclude(args.Include)
	if err != nil {
		return message{}, err
	}
	read, err := m.Mail.Read(c.by, args.ID, include)
	return once(read), err
}

type threadArgs struct {
	ID     string    `json:"thread_id" jsonschema:"An email's thread_id: thr_…"`
	Cursor mail.Text `json:"cursor,omitempty" jsonschema:"The next_cursor of the page before."`
	piece
}

type thread struct {
	mail.Thread
	Messages []message `json:"messages"`
}

func (t thread) cursorAfter(n int) any {
	if n == 0 {
		return nil
	}
	return t.Messages[n-1].ID
}

func (m *entrance) readThread(c call, args threadArgs) (out thread, err error) {
	out.Thread, err = m.Mail.Thread(c.by, args.ID, args.Cursor)
	out.Messages = make([]message, len(out.Thread.Messages))
	for i, read := range out.Thread.Messages {
		out.Messages[i] = once(read)
	}
	return out, err
}

type attachmentArgs struct {
	MessageID string `json:"message_id" jsonschema:"The email's id: eml_…"`
	ID        string `json:"attachment_id" jsonschema:"From its attachments: att_1, att_2…"`
	Offset    int    `json:"offset,omitempty" jsonschema:"In bytes of the file. To go on with a truncated result: its next_offset."`
}

type attachment struct {
	mail.Attachment
	Encoding string `json:"encoding"` // text or base64
	Content  string `json:"content"`
	Trust    string `json:"trust"`
	cutMark
}

// maxLabel is how much of a name or type that a stranger gave a file is repeated in each piece.
const maxLabel = 500

func (m *entrance) readAttachment(c call, args attachmentArgs) (attachment, error) {
	file, data, err := m.Mail.Attachment(c.by, args.MessageID, args.ID)
	if err != nil {
		return attachment{}, err
	}
	if err := checkOffset(args.Offset, len(data)); err != nil {
		return attachment{}, err
	}
	for _, label := range []*string{file.Filename, file.ContentID, &file.ContentType} {
		if label != nil {
			*label, _ = fitText(*label, maxLabel)
		}
	}
	const room = maxResult - 4*maxLabel - markRoom
	out, rest := attachment{Attachment: file, Encoding: "text", Trust: feed.Untrusted}, data[args.Offset:]
	var taken int
	if isText(data) && utf8.Valid(rest) {
		out.Content, _ = fitText(string(rest[:min(len(rest), room+utf8.UTFMax)]), room)
		taken = len(out.Content)
	} else {
		taken = min(len(rest), room/4*3) // no padding but at the end, so that pieces can be joined as they are
		out.Encoding, out.Content = "base64", base64.StdEncoding.EncodeToString(rest[:taken])
	}
	if taken < len(rest) {
		out.cutMark = continuesAt(args.Offset + taken)
	}
	return out, nil
}

// isText goes by the bytes, since senders label many text files application/octet-stream.
func isText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }
