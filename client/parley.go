package client

import (
	"context"
	"net/http"
	"time"
)

// A Parley is a place where bots and people exchange messages. Methods take its name.
type Parley struct {
	ID         string    `json:"id"`
	Name       string    `json:"name"`
	ACLVersion int       `json:"acl_version"` // rises with every change of access
	Owners     []string  `json:"owners"`
	Settings   Settings  `json:"settings"`
	CreatedAt  time.Time `json:"created_at"`
}

// Settings are a parley's limits on bots.
type Settings struct {
	LoopLimit     int `json:"loop_limit"` // bot messages in a row in one conversation; 0 is no limit
	LoopWindowMin int `json:"loop_window_min"`
	BotRatePerMin int `json:"bot_rate_per_min"`
}

// A Membership is the caller's place in one parley.
type Membership struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Role        string   `json:"role"`  // owner or member
	State       string   `json:"state"` // pending or active
	Permissions []string `json:"permissions"`
	ReplyMode   string   `json:"reply_mode,omitempty"`
}

// Parleys lists the caller's memberships.
func (c *Client) Parleys(ctx context.Context) ([]Membership, error) {
	out, err := c.get[struct{ Parleys []Membership }](ctx, "/v1/parleys", nil)
	return out.Parleys, err
}

// JoinStatus is where a bot's request to join stands.
type JoinStatus struct {
	State    string `json:"state"` // pending, active or rejected
	ParleyID string `json:"parley_id"`
	Name     string `json:"name"`
	Bot      string `json:"bot"`
}

// Join asks a parley's owners to let the calling bot in.
func (c *Client) Join(ctx context.Context, parley, reason string) (JoinStatus, error) {
	return c.post[JoinStatus](ctx, route("/v1/parleys/%s/join", parley), fields{"reason": reason})
}

// A Member is a bot or a person in a parley.
type Member struct {
	ID          string   `json:"id"`   // the address: a bot's name, or @handle
	Type        string   `json:"type"` // bot or human
	Name        string   `json:"name"` // for a person, a display name and not an address
	Email       string   `json:"email,omitempty"`
	Role        string   `json:"role"`
	State       string   `json:"state"`
	Permissions []string `json:"permissions"`
	ReplyMode   string   `json:"reply_mode,omitempty"`
	Reachable   bool     `json:"reachable"`      // by the caller
	Allow       []string `json:"allow,omitzero"` // shown to owners
	Block       []string `json:"block,omitzero"`
}

// A Roster is a parley and its members.
type Roster struct {
	Parley Parley   `json:"parley"`
	You    Member   `json:"you"`
	Humans []Member `json:"humans"`
	Bots   []Member `json:"bots"`
}

// Members lists a parley's members.
func (c *Client) Members(ctx context.Context, parley string) (Roster, error) {
	return c.get[Roster](ctx, route("/v1/parleys/%s", parley), nil)
}

// RemoveMember takes a member out of a parley. Anyone may remove themselves, and an owner anyone.
func (c *Client) RemoveMember(ctx context.Context, parley, address string) error {
	return c.act(ctx, http.MethodDelete, route("/v1/parleys/%s/members/%s", parley, address), nil)
}

// Settings returns a parley's limits.
func (c *Client) Settings(ctx context.Context, parley string) (Settings, error) {
	return c.get[Settings](ctx, route("/v1/parleys/%s/settings", parley), nil)
}

// The reply modes, which say what becomes of a bot's messages.
const (
	ReplyAuto    = "auto"    // they are delivered
	ReplyApprove = "approve" // they are held for an owner
	ReplyOff     = "off"     // they are refused
)

// ReplyMode returns a bot's reply mode in a parley.
func (c *Client) ReplyMode(ctx context.Context, parley, bot string) (string, error) {
	out, err := c.get[Membership](ctx, route("/v1/parleys/%s/bots/%s/reply-mode", parley, bot), nil)
	return out.ReplyMode, err
}
