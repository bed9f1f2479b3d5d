package client

import (
	"context"
	"time"
)

// A Letter is a mail to send. Addresses are bare, or written as "Name <address>".
type Letter struct {
	To          []string `json:"to"`
	Cc          []string `json:"cc,omitempty"`
	Subject     string   `json:"subject"`
	Text        string   `json:"text"`
	HTML        string   `json:"html,omitempty"` // the same content, for readers that show HTML
	Attachments []File   `json:"attachments,omitempty"`
}

// A File is an attachment to send.
type File struct {
	Filename    string `json:"filename"`
	ContentType string `json:"content_type,omitempty"` // by default, what the name suggests
	Content     []byte `json:"content"`
}

// Queued says that a mail is on the server's disk. [Summary.Delivery] tells the rest.
type Queued struct {
	ID       string    `json:"id"`
	Status   string    `json:"status"`
	QueuedAt time.Time `json:"queued_at"`
	ThreadID string    `json:"thread_id"`
	To       []string  `json:"to"`
}

// Delivery is how far a sent mail has come.
type Delivery struct {
	State       string      `json:"state"` // queued, sent or failed
	LastError   string      `json:"last_error,omitempty"`
	Attempts    int         `json:"attempts"`
	NextAttempt time.Time   `json:"next_attempt_at,omitzero"`
	Recipients  []Recipient `json:"recipients"`
}

// A Recipient is how far a sent mail has come for one address.
type Recipient struct {
	Address   string `json:"address"`
	State     string `json:"state"`
	LastError string `json:"last_error,omitempty"`
}

// SendMail sends a mail from an inbox to anyone. It needs the send scope "any".
func (c *Client) SendMail(ctx context.Context, inbox string, l Letter) (Queued, error) {
	return c.post[Queued](ctx, route("/v1/inboxes/%s/messages", inbox), l)
}

// ReplyToThread answers the proven sender of the last mail that a thread received.
func (c *Client) ReplyToThread(ctx context.Context, threadID, text string, attachments ...File) (Queued, error) {
	return c.post[Queued](ctx, route("/v1/threads/%s/reply", threadID), struct {
		Text        string `json:"text"`
		Attachments []File `json:"attachments,omitempty"`
	}{text, attachments})
}

// EmailHuman sends a mail from an inbox to the account's owner.
func (c *Client) EmailHuman(ctx context.Context, inbox, subject, text string) (Queued, error) {
	return c.post[Queued](ctx, route("/v1/inboxes/%s/email-human", inbox), fields{"subject": subject, "text": text})
}
