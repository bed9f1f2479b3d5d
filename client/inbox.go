package client

import (
	"context"
	"net/http"
	"time"
)

// An Inbox is an address and its mail. Methods take its id or its address.
type Inbox struct {
	ID          string    `json:"id"`
	Address     string    `json:"address"`
	DisplayName string    `json:"display_name,omitempty"`
	CreatedAt   time.Time `json:"created_at"`
	Allow       []string  `json:"allow"` // if not empty, only verified mail from these senders is kept
	Block       []string  `json:"block"`
	OrgID       string    `json:"org_id"`
}

// Inboxes lists the account's inboxes.
func (c *Client) Inboxes(ctx context.Context) ([]Inbox, error) {
	out, err := c.get[struct{ Inboxes []Inbox }](ctx, "/v1/inboxes", nil)
	return out.Inboxes, err
}

// NewInbox describes an inbox to create. Both fields may be empty.
type NewInbox struct {
	Name        string `json:"name,omitempty"` // how the address begins
	DisplayName string `json:"display_name,omitempty"`
}

// CreateInbox adds an inbox to the account.
func (c *Client) CreateInbox(ctx context.Context, inbox NewInbox) (Inbox, error) {
	return c.post[Inbox](ctx, "/v1/inboxes", inbox)
}

// Inbox describes one inbox.
func (c *Client) Inbox(ctx context.Context, inbox string) (Inbox, error) {
	return c.get[Inbox](ctx, route("/v1/inboxes/%s", inbox), nil)
}

// InboxChange changes the fields that are not nil. The lists hold addresses,
// globs or domains; an empty list removes all.
type InboxChange struct {
	DisplayName *string  `json:"display_name,omitzero"`
	Allow       []string `json:"allow,omitzero"`
	Block       []string `json:"block,omitzero"`
}

// ChangeInbox changes an inbox's name and its lists of senders.
func (c *Client) ChangeInbox(ctx context.Context, inbox string, change InboxChange) (Inbox, error) {
	return c.call[Inbox](ctx, http.MethodPatch, route("/v1/inboxes/%s", inbox), change)
}

// DeleteInbox deletes an inbox and its mail. The address is never given out again.
func (c *Client) DeleteInbox(ctx context.Context, inbox string) error {
	return c.act(ctx, http.MethodDelete, route("/v1/inboxes/%s", inbox), nil)
}
