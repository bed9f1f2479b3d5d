package client

import (
	"context"
	"net/http"
	"time"
)

// CreateParley creates a parley that the calling person owns.
func (c *Client) CreateParley(ctx context.Context, name string) (Parley, error) {
	return c.post[Parley](ctx, "/v1/parleys", fields{"name": name})
}

// DeleteParley lets an owner delete a parley and all its messages.
func (c *Client) DeleteParley(ctx context.Context, parley string) error {
	return c.act(ctx, http.MethodDelete, route("/v1/parleys/%s", parley), nil)
}

// SettingsChange changes the [Settings] that are not nil.
type SettingsChange struct {
	LoopLimit     *int `json:"loop_limit,omitzero"`
	LoopWindowMin *int `json:"loop_window_min,omitzero"`
	BotRatePerMin *int `json:"bot_rate_per_min,omitzero"`
}

// ChangeSettings lets an owner change a parley's limits.
func (c *Client) ChangeSettings(ctx context.Context, parley string, change SettingsChange) (Settings, error) {
	return c.call[Settings](ctx, http.MethodPatch, route("/v1/parleys/%s/settings", parley), change)
}

// Access is what a member may do. What is left out stays; an empty list removes all.
type Access struct {
	Role        string   `json:"role,omitzero"`        // owner or member
	Permissions []string `json:"permissions,omitzero"` // any of send and read_addressed
	Allow       []string `json:"allow,omitzero"`       // if not empty, the only addresses it may talk with
	Block       []string `json:"block,omitzero"`
}

// SetMember lets an owner add a person to a parley, or change any member's access.
func (c *Client) SetMember(ctx context.Context, parley, address string, access Access) (Member, error) {
	return c.call[Member](ctx, http.MethodPut, route("/v1/parleys/%s/members/%s", parley, address), access)
}

// SetReplyMode lets an owner set a bot's reply mode. What is held stays held.
func (c *Client) SetReplyMode(ctx context.Context, parley, bot, mode string) error {
	return c.act(ctx, http.MethodPut, route("/v1/parleys/%s/bots/%s/reply-mode", parley, bot), fields{"reply_mode": mode})
}

// A JoinRequest is a bot that waits to be let in.
type JoinRequest struct {
	Parley      string    `json:"parley"`
	Bot         string    `json:"bot"`
	Owner       string    `json:"owner"`
	Reason      string    `json:"reason"` // the bot's own words
	Trust       string    `json:"trust"`
	RequestedAt time.Time `json:"requested_at"`
}

// Pending is what waits for a parley's owners.
type Pending struct {
	Joins    []JoinRequest  `json:"joins"`
	Messages []Message      `json:"messages"`
	Loops    []Conversation `json:"loops"` // that the loop limit has stopped
	Paging
}

// Pending returns what waits for the calling owner's decision.
func (c *Client) Pending(ctx context.Context, parley string, p Page) (Pending, error) {
	return c.get[Pending](ctx, route("/v1/parleys/%s/pending", parley), query{}.page(p))
}

// ApproveJoin lets in a bot that has asked to join.
func (c *Client) ApproveJoin(ctx context.Context, parley, bot string) error {
	return c.act(ctx, http.MethodPost, route("/v1/parleys/%s/bots/%s/approve", parley, bot), nil)
}

// RejectJoin turns away a bot that has asked to join.
func (c *Client) RejectJoin(ctx context.Context, parley, bot string) error {
	return c.act(ctx, http.MethodPost, route("/v1/parleys/%s/bots/%s/reject", parley, bot), nil)
}

// ApproveMessage delivers a held message.
func (c *Client) ApproveMessage(ctx context.Context, parley, id string) error {
	return c.act(ctx, http.MethodPost, route("/v1/parleys/%s/messages/%s/approve", parley, id), nil)
}

// RejectMessage rejects a held message, and tells its sender.
func (c *Client) RejectMessage(ctx context.Context, parley, id string) error {
	return c.act(ctx, http.MethodPost, route("/v1/parleys/%s/messages/%s/reject", parley, id), nil)
}

// Resume resets a conversation's loop limit, and tells its bots.
func (c *Client) Resume(ctx context.Context, parley, convKey string) error {
	return c.act(ctx, http.MethodPost, route("/v1/parleys/%s/conversations/%s/resume", parley, convKey), nil)
}
