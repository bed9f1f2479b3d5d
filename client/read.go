package client

import (
	"context"
	"net/http"
	"strings"
	"time"
)

// A Filter picks mail. Every part that is set must hold; letter case is ignored.
type Filter struct {
	Inbox   string    `json:"inbox,omitzero"`   // an id or address; with a +tag, only mail to exactly that address
	From    string    `json:"from,omitzero"`    // an address, a glob such as *@example.com, or a domain
	To      string    `json:"to,omitzero"`      // the address that it was delivered to, tag included
	Subject string    `json:"subject,omitzero"` // text that the subject contains
	Query   string    `json:"q,omitzero"`       // words that all occur in the subject, addresses, text or attachment names
	Since   time.Time `json:"since,omitzero"`
	Unread  *bool     `json:"unread,omitzero"`
}

func (f Filter) query() query {
	return query{}.text("from", f.From).text("to", f.To).text("subject", f.Subject).text("q", f.Query).
		time("since", f.Since).flag("unread", f.Unread)
}

// path returns the route of a verb that one inbox has, and all of them together.
func (f Filter) path(verb string) string {
	if f.Inbox == "" {
		return "/v1/" + verb
	}
	return route("/v1/inboxes/%s/%s", f.Inbox, verb)
}

// A MailList is part of a list of mail, newest first.
type MailList struct {
	Messages []Summary `json:"messages"`
	Paging
}

// ListMail returns a page of the mail that matches.
func (c *Client) ListMail(ctx context.Context, f Filter, p Page) (MailList, error) {
	return c.get[MailList](ctx, f.path("messages"), f.query().page(p))
}

// ListSent is [Client.ListMail] for the mail that was sent.
func (c *Client) ListSent(ctx context.Context, f Filter, p Page) (MailList, error) {
	return c.get[MailList](ctx, f.path("messages"), f.query().text("sent", "true").page(p))
}

// The bulky parts of a mail, which [Client.ReadMail] leaves out unless asked.
const (
	IncludeHTML    = "html"
	IncludeHeaders = "headers"
)

// ReadMail returns a whole mail. Unless a person is calling, that marks it read and returned.
func (c *Client) ReadMail(ctx context.Context, id string, include ...string) (Mail, error) {
	return c.get[Mail](ctx, route("/v1/messages/%s", id), query{}.text("include", strings.Join(include, ",")))
}

// RawMail returns exactly the bytes that were received.
func (c *Client) RawMail(ctx context.Context, id string) ([]byte, error) {
	a, err := c.do(ctx, http.MethodGet, route("/v1/messages/%s/raw", id), nil, nil)
	return a.body, err
}

// Attachment returns the decoded content of a mail's attachment.
func (c *Client) Attachment(ctx context.Context, mailID, attachmentID string) ([]byte, error) {
	a, err := c.do(ctx, http.MethodGet, route("/v1/messages/%s/attachments/%s", mailID, attachmentID), nil, nil)
	return a.body, err
}

// A Thread is part of the mails that answer each other, oldest first.
type Thread struct {
	ID       string `json:"id"`
	Messages []Mail `json:"messages"`
	Paging
}

// Thread returns a thread's mails, from the start if cursor is empty.
func (c *Client) Thread(ctx context.Context, id, cursor string) (Thread, error) {
	return c.get[Thread](ctx, route("/v1/threads/%s", id), query{}.text("cursor", cursor))
}

// SetUnread marks a mail unread or read.
func (c *Client) SetUnread(ctx context.Context, id string, unread bool) error {
	return c.act(ctx, http.MethodPatch, route("/v1/messages/%s", id), map[string]bool{"unread": unread})
}

// DeleteMail deletes one mail.
func (c *Client) DeleteMail(ctx context.Context, id string) error {
	return c.act(ctx, http.MethodDelete, route("/v1/messages/%s", id), nil)
}

// DeleteMatching deletes the mail that matches, and counts it. An empty filter is refused.
func (c *Client) DeleteMatching(ctx context.Context, f Filter) (int, error) {
	return c.deleteMany(ctx, f)
}

// DeleteAllMail empties every inbox of the account, and counts what was in them.
func (c *Client) DeleteAllMail(ctx context.Context) (int, error) {
	return c.deleteMany(ctx, map[string]bool{"all": true})
}

func (c *Client) deleteMany(ctx context.Context, which any) (int, error) {
	out, err := c.post[struct{ Deleted int }](ctx, "/v1/messages/delete", which)
	return out.Deleted, err
}
