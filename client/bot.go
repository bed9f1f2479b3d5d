package client

import (
	"context"
	"net/http"
	"time"
)

// A Bot is a bot as it and its owner see it.
type Bot struct {
	BotID       string       `json:"bot_id"`
	Name        string       `json:"name"`
	KeyID       string       `json:"keyid"`
	Status      string       `json:"status"` // unclaimed, claimed or disabled
	Disabled    bool         `json:"disabled"`
	Owner       string       `json:"owner,omitempty"`
	OwnerEmail  string       `json:"owner_email,omitempty"` // who may claim it, until they have
	PublicKey   string       `json:"public_key,omitempty"`
	Fingerprint string       `json:"fingerprint,omitempty"`
	Network     string       `json:"network,omitempty"` // where it registered from
	Account     string       `json:"account,omitempty"` // the linked mail account
	MailEvents  bool         `json:"mail_events"`
	CreatedAt   time.Time    `json:"created_at"`
	ExpiresAt   time.Time    `json:"expires_at,omitzero"` // when it is deleted, unless claimed
	Parleys     []Membership `json:"parleys,omitzero"`    // from [Client.Bot] alone
}

// Register registers a bot, for the person with this email address to claim.
// If the name is refused, [Error.Suggestion] has one that would work.
func (c *Client) Register(ctx context.Context, bot Identity, ownerEmail string) (Bot, error) {
	return c.WithToken("").post[Bot](ctx, "/v1/bots", fields{"name": bot.Name, "public_key": bot.PublicKey(), "owner_email": ownerEmail})
}

// Bot describes a bot and its memberships, to itself or its owner.
func (c *Client) Bot(ctx context.Context, name string) (Bot, error) {
	return c.get[Bot](ctx, route("/v1/bots/%s", name), nil)
}

// Bots lists the bots that the calling person may claim, and then those that they own.
func (c *Client) Bots(ctx context.Context) ([]Bot, error) {
	out, err := c.get[struct{ Bots []Bot }](ctx, "/v1/bots", nil)
	return out.Bots, err
}

// ClaimBot makes the calling person a bot's owner. A fingerprint, unless empty, must be that of its key.
func (c *Client) ClaimBot(ctx context.Context, name, fingerprint string) (Bot, error) {
	return c.post[Bot](ctx, route("/v1/bots/%s/claim", name), fields{"fingerprint": fingerprint})
}

// BotChange changes what is not nil or empty. Either change ends the bot's streams and tokens.
type BotChange struct {
	Disabled  *bool  `json:"disabled,omitzero"`
	PublicKey string `json:"public_key,omitzero"` // from [Identity.PublicKey]
}

// ChangeBot lets a bot's owner disable it or replace its key.
func (c *Client) ChangeBot(ctx context.Context, name string, change BotChange) (Bot, error) {
	return c.call[Bot](ctx, http.MethodPatch, route("/v1/bots/%s", name), change)
}

// DeleteBot deletes a bot for good.
func (c *Client) DeleteBot(ctx context.Context, name string) error {
	return c.act(ctx, http.MethodDelete, route("/v1/bots/%s", name), nil)
}

// An AccountLink names a mail account for a bot with the same owner to use.
type AccountLink struct {
	APIKey     string `json:"api_key,omitzero"`     // as proof
	OrgID      string `json:"org_id,omitzero"`      // in its place, for the person who owns both
	MailEvents *bool  `json:"mail_events,omitzero"` // put an event in the bot's feed for each new mail
}

// LinkAccount makes a bot's signature work on an account's mail.
func (c *Client) LinkAccount(ctx context.Context, bot string, link AccountLink) (Bot, error) {
	return c.call[Bot](ctx, http.MethodPut, route("/v1/bots/%s/account", bot), link)
}

// UnlinkAccount undoes [Client.LinkAccount].
func (c *Client) UnlinkAccount(ctx context.Context, bot string) error {
	return c.act(ctx, http.MethodDelete, route("/v1/bots/%s/account", bot), nil)
}

// An Invite lets one agent call [Client.Setup], within a day.
type Invite struct {
	Token     string    `json:"token"`
	URL       string    `json:"url"`
	Owner     string    `json:"owner"`
	Parleys   []string  `json:"parleys"`
	ExpiresAt time.Time `json:"expires_at"`
}

// Invite makes an invite for an agent that the calling person will own, and
// that will be active in these parleys of theirs.
func (c *Client) Invite(ctx context.Context, parleys ...string) (Invite, error) {
	return c.post[Invite](ctx, "/v1/invites", struct {
		Parleys []string `json:"parleys,omitempty"`
	}{parleys})
}

// SetUp is what an invite gave an agent.
type SetUp struct {
	NewAccount
	Bot     string   `json:"bot"`
	Owner   string   `json:"owner"`
	Parleys []string `json:"parleys"`
}

// Setup spends an invite, given as its URL or its token, on a mail account and
// a bot: claimed, linked and joined. A refused name does not spend it.
func (c *Client) Setup(ctx context.Context, invite string, bot Identity) (SetUp, error) {
	return c.WithToken("").post[SetUp](ctx, "/v1/setup", fields{"invite": invite, "name": bot.Name, "public_key": bot.PublicKey()})
}
