package client

import (
	"context"
	"net/http"
	"time"
)

// Me is the caller. Which fields are set depends on its type.
type Me struct {
	Type   string `json:"type"` // bot, human or account
	ID     string `json:"id"`   // a bot's name, a person's @handle, or an account's org_id
	Name   string `json:"name"`
	Status string `json:"status"`

	Owner       string    `json:"owner,omitempty"`
	ExpiresAt   time.Time `json:"expires_at,omitzero"`
	Fingerprint string    `json:"fingerprint,omitempty"`
	Account     string    `json:"account,omitempty"` // a bot's linked account
	Bot         string    `json:"bot,omitempty"`     // an account's linked bot

	Handle    string `json:"handle,omitempty"`
	Email     string `json:"email,omitempty"`
	Admin     bool   `json:"admin,omitempty"`
	ShowEmail bool   `json:"show_email,omitempty"`
}

// Me says who the caller is.
func (c *Client) Me(ctx context.Context) (Me, error) { return c.get[Me](ctx, "/v1/me", nil) }

// PersonChange changes the fields that are not nil.
type PersonChange struct {
	Name      *string `json:"name,omitzero"`
	ShowEmail *bool   `json:"show_email,omitzero"` // to bots
}

// ChangeMe changes how the calling person is shown.
func (c *Client) ChangeMe(ctx context.Context, change PersonChange) (Me, error) {
	return c.call[Me](ctx, http.MethodPatch, "/v1/me", change)
}

// DeleteMe deletes the calling bot or person for good. A person who still owns
// something names the handle that gets it; otherwise transferTo is empty.
func (c *Client) DeleteMe(ctx context.Context, transferTo string) error {
	return c.act(ctx, http.MethodDelete, "/v1/me", fields{"transfer_to": transferTo})
}

// An Event is a tool call or an owner's action.
type Event struct {
	At      time.Time `json:"at"`
	Actor   string    `json:"actor"`
	Via     string    `json:"via,omitempty"` // the bot whose grant acted for the person
	Action  string    `json:"action"`
	Target  string    `json:"target,omitempty"`
	Parley  string    `json:"parley,omitempty"`
	Outcome string    `json:"outcome"` // ok, or the code of the refusal
}

// An EventList is part of the audit log, newest first.
type EventList struct {
	Events []Event `json:"events"`
	Paging
}

// Audit returns what was done to all that the calling person owns, or by and to one bot of theirs.
func (c *Client) Audit(ctx context.Context, bot string, p Page) (EventList, error) {
	return c.get[EventList](ctx, "/v1/audit", query{}.text("bot", bot).page(p))
}
