package mcp

import "example.com/cubby/mail"

func (m *entrance) sendTools() []tool {
	return []tool{
		define("email_my_human", writesOut, "Emails the person who owns your account. Ten a day.", m.emailMyHuman),
		define("reply_to_email", writesOut, "Answers the sender of a thread's last received email. "+
			"Only a proven sender (aligned_pass) can be answered, and no automated mail.", m.replyToEmail),
		define("send_email", writesOut, "Starts an email to anyone. Only if account_status shows the send_scope any.", m.sendEmail),
	}
}

// sender is the argument that says which inbox a mail comes from.
type sender struct {
	Inbox mail.Text `json:"inbox_id,omitempty" jsonschema:"The id or address of the inbox to send from. By default, your first."`
}

type humanArgs struct {
	mail.HumanRequest
	sender
}

func (m *entrance) emailMyHuman(c call, args humanArgs) (mail.Queued, error) {
	return m.Mail.EmailHuman(c.by, string(args.Inbox), args.HumanRequest)
}

type replyArgs struct {
	ThreadID string `json:"thread_id" jsonschema:"The email's thread_id: thr_…"`
	mail.ReplyRequest
}

func (m *entrance) replyToEmail(c call, args replyArgs) (mail.Queued, error) {
	return m.Mail.Reply(c.by, args.ThreadID, args.ReplyRequest)
}

type sendArgs struct {
	mail.SendRequest
	sender
}

func (m *entrance) sendEmail(c call, args sendArgs) (mail.Queued, error) {
	return m.Mail.Send(c.by, string(args.Inbox), args.SendRequest)
}
