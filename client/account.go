package client

import (
	"context"
	"net/http"
	"path"
	"time"

	"example.com/cubby/pow"
)

// The states of an account.
const (
	AccountSandbox   = "sandbox"
	AccountClaimed   = "claimed"
	AccountExpired   = "expired"
	AccountSuspended = "suspended"
)

// An Account owns inboxes and their mail.
type Account struct {
	OrgID      string    `json:"org_id"`
	AgentName  string    `json:"agent_name"`
	Status     string    `json:"status"`
	CreatedAt  time.Time `json:"created_at"`
	ExpiresAt  time.Time `json:"expires_at,omitzero"` // when it stops receiving, unless claimed
	PurgeAt    time.Time `json:"purge_at,omitzero"`   // when it is deleted, unless claimed
	Owner      string    `json:"owner,omitempty"`
	Readers    []string  `json:"readers"`
	Bot        string    `json:"bot,omitempty"` // the linked bot
	MailEvents bool      `json:"mail_events"`
	Limits     Limits    `json:"limits"`
	Usage      Usage     `json:"usage"`
	Notices    []string  `json:"notices"`
}

// Active reports whether the account receives mail.
func (a Account) Active() bool { return a.Status != AccountExpired && a.Status != AccountSuspended }

// Limits is what an account may do. A quota of 0 is no limit.
type Limits struct {
	Inboxes         int    `json:"inboxes"`
	InboxesPerDay   int    `json:"inboxes_per_day"`
	ReceivePerMonth int    `json:"receive_per_month"`
	StorageMB       int    `json:"storage_mb"`
	SendScope       string `json:"send_scope"` // none, reply or any
}

// Usage is how much of its limits an account uses.
type Usage struct {
	Inboxes           int   `json:"inboxes"`
	Messages          int   `json:"messages"`
	ReceivedThisMonth int   `json:"received_this_month"`
	StorageBytes      int64 `json:"storage_bytes"`
}

// NewAccount is an account that was just made. Its key is not shown again.
type NewAccount struct {
	OrgID  string   `json:"org_id"`
	APIKey string   `json:"api_key,omitempty"`
	Inbox  InboxRef `json:"inbox"`
}

// InboxRef names an inbox.
type InboxRef struct {
	ID      string `json:"id"`
	Address string `json:"address"`
}

// SignedUp is the answer to a signup.
type SignedUp struct {
	NewAccount
	Status     string    `json:"status"`
	ClaimURL   string    `json:"claim_url"` // for the agent's human
	ExpiresAt  time.Time `json:"expires_at,omitzero"`
	Limits     Limits    `json:"limits"`
	TermsURL   string    `json:"terms_url"`
	PrivacyURL string    `json:"privacy_url"`
	Next       string    `json:"next,omitempty"`
}

// Signup solves a proof of work on all cores, and makes a sandbox account with
// one inbox, whose address begins with name. Go on with [Client.WithToken].
func (c *Client) Signup(ctx context.Context, name string) (SignedUp, error) {
	c = c.WithToken("")
	task, err := c.get[struct {
		Challenge  string `json:"challenge"`
		Difficulty int    `json:"difficulty"`
	}](ctx, "/v1/signup/challenge", nil)
	if err != nil {
		return SignedUp{}, err
	}
	nonce, err := pow.Solve(ctx, task.Challenge, task.Difficulty)
	if err != nil {
		return SignedUp{}, err
	}
	return c.post[SignedUp](ctx, "/v1/signup", fields{"challenge": task.Challenge, "nonce": nonce, "agent_name": name})
}

// fields is a JSON object of strings.
type fields map[string]string

// Account describes the caller's account.
func (c *Client) Account(ctx context.Context) (Account, error) {
	return c.get[Account](ctx, "/v1/account", nil)
}

// Accounts lists the accounts whose mail the calling person can read.
func (c *Client) Accounts(ctx context.Context) ([]Account, error) {
	out, err := c.get[struct{ Accounts []Account }](ctx, "/v1/accounts", nil)
	return out.Accounts, err
}

// AccountChange changes the settings that are not nil or empty.
type AccountChange struct {
	MailEvents *bool    `json:"mail_events,omitzero"` // put an event in the feed for each new mail
	Readers    []string `json:"readers,omitzero"`     // for the owner alone; an empty list removes all
	SendScope  string   `json:"send_scope,omitzero"`  // for the owner alone: none, reply or any
}

// ChangeAccount changes the account's settings.
func (c *Client) ChangeAccount(ctx context.Context, change AccountChange) (Account, error) {
	return c.call[Account](ctx, http.MethodPatch, "/v1/account", change)
}

// DeleteAccount deletes the account and all its mail.
func (c *Client) DeleteAccount(ctx context.Context) error {
	return c.act(ctx, http.MethodDelete, "/v1/account", nil)
}

// ReplaceKey returns a new API key. The old one stops working at once.
func (c *Client) ReplaceKey(ctx context.Context) (string, error) {
	out, err := c.post[NewAccount](ctx, "/v1/account/key", nil)
	return out.APIKey, err
}

// NewClaimLink returns a link at which a person can claim the account. The earlier one stops working.
func (c *Client) NewClaimLink(ctx context.Context) (string, error) {
	out, err := c.post[SignedUp](ctx, "/v1/account/claim-link", nil)
	return out.ClaimURL, err
}

// ClaimAccount makes the calling person the owner of an account, given its claim link or that link's token.
func (c *Client) ClaimAccount(ctx context.Context, link string) (Account, error) {
	return c.post[Account](ctx, "/v1/claim", fields{"token": path.Base(link)})
}

// A Refusal tells of a mail that the server did not take.
type Refusal struct {
	At     time.Time `json:"at"`
	From   string    `json:"from"`
	To     string    `json:"to"`
	Code   string    `json:"code"`
	Reason string    `json:"reason"`
}

// Refusals lists the last 100 mails that were refused for the account.
func (c *Client) Refusals(ctx context.Context) ([]Refusal, error) {
	out, err := c.get[struct{ Refusals []Refusal }](ctx, "/v1/account/refusals", nil)
	return out.Refusals, err
}
