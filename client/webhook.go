package client

import (
	"context"
	"net/http"
)

// A Hook is one of the places where the server keeps a URL to push to.
type Hook struct{ path string }

var (
	// AccountHook is the webhook of the caller's claimed account.
	AccountHook = Hook{"/v1/account/webhook"}
	// NotifyHook gets a line of text when something needs the calling person. It is not verified.
	NotifyHook = Hook{"/v1/me/notify"}
)

// BotHook is a bot's webhook, for itself or its owner to set.
func BotHook(bot string) Hook { return Hook{route("/v1/bots/%s/webhook", bot)} }

// A Webhook is a hook's URL and its state.
type Webhook struct {
	URL       string    `json:"url"`
	State     string    `json:"state"` // pending, active or unhealthy
	LastError string    `json:"last_error,omitempty"`
	Failures  int       `json:"failures"` // in a row
	Auth      *AuthHint `json:"auth"`
}

// An AuthHint shows enough of a [WebhookAuth] to recognise it.
type AuthHint struct {
	Header    string `json:"header"`
	ValueHint string `json:"value_hint"`
}

// WebhookAuth is a header for every push to carry.
type WebhookAuth struct {
	Header string `json:"header"`
	Value  string `json:"value"`
}

// SetWebhook sets a hook's URL and its header, or no header if auth is nil.
// Pushes to a new URL begin after [Client.VerifyWebhook].
func (c *Client) SetWebhook(ctx context.Context, h Hook, url string, auth *WebhookAuth) (Webhook, error) {
	return c.call[Webhook](ctx, http.MethodPut, h.path, struct {
		URL  string       `json:"url"`
		Auth *WebhookAuth `json:"auth"`
	}{url, auth})
}

// The ways in which a receiver can pass [Client.VerifyWebhook].
const (
	VerifyEcho   = "echo" // it answers with the challenge, as a [Receiver] does
	VerifyAny2xx = "any_2xx"
)

// VerifyWebhook has the server challenge the receiver, and activates the webhook if it passes.
func (c *Client) VerifyWebhook(ctx context.Context, h Hook, mode string) (Webhook, error) {
	return c.post[Webhook](ctx, h.path+"/verify", fields{"mode": mode})
}

// Webhook returns a hook's URL and its state.
func (c *Client) Webhook(ctx context.Context, h Hook) (Webhook, error) {
	return c.get[Webhook](ctx, h.path, nil)
}

// DeleteWebhook ends a hook's pushes.
func (c *Client) DeleteWebhook(ctx context.Context, h Hook) error {
	return c.act(ctx, http.MethodDelete, h.path, nil)
}
