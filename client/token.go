package client

import (
	"context"
	"net/http"
	"time"
)

const tokenPath = "/v1/mcp/token"

// MCPTokens let an MCP client act as a bot. They work at MCPURL alone.
type MCPTokens struct {
	AccessToken  string `json:"access_token"`
	TokenType    string `json:"token_type"`
	RefreshToken string `json:"refresh_token"` // good once
	ExpiresIn    int    `json:"expires_in"`    // seconds until the access token ends
	Scope        string `json:"scope"`
	Bot          string `json:"bot"`
	MCPURL       string `json:"mcp_url"`
}

// MintMCPTokens returns new tokens for the calling bot.
func (c *Client) MintMCPTokens(ctx context.Context) (MCPTokens, error) {
	return c.post[MCPTokens](ctx, tokenPath, nil)
}

// RefreshMCPTokens trades a refresh token for new tokens. It needs no other credential.
func (c *Client) RefreshMCPTokens(ctx context.Context, refreshToken string) (MCPTokens, error) {
	return c.WithToken("").post[MCPTokens](ctx, tokenPath, fields{"grant_type": "refresh_token", "refresh_token": refreshToken})
}

// RevokeMCPTokens ends every token that the calling bot has minted.
func (c *Client) RevokeMCPTokens(ctx context.Context) error {
	return c.act(ctx, http.MethodDelete, tokenPath, nil)
}

// A BotToken describes one way in which MCP clients act as a bot.
type BotToken struct {
	ID        string    `json:"id"`
	Kind      string    `json:"kind"` // lasting, minted or oauth
	Label     string    `json:"label"`
	Scope     string    `json:"scope"`
	CreatedAt time.Time `json:"created_at"`
	RenewedAt time.Time `json:"renewed_at,omitzero"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// BotTokens lists a bot's tokens and grants, to its owner.
func (c *Client) BotTokens(ctx context.Context, bot string) ([]BotToken, error) {
	out, err := c.get[struct{ Tokens []BotToken }](ctx, route("/v1/bots/%s/tokens", bot), nil)
	return out.Tokens, err
}

// IssueBotToken gives a bot's owner an MCP token that lasts until it is revoked.
func (c *Client) IssueBotToken(ctx context.Context, bot, label string) (string, error) {
	out, err := c.post[struct{ Token string }](ctx, route("/v1/bots/%s/tokens", bot), fields{"label": label})
	return out.Token, err
}

// RevokeBotToken ends one of [Client.BotTokens].
func (c *Client) RevokeBotToken(ctx context.Context, bot, id string) error {
	return c.act(ctx, http.MethodDelete, route("/v1/bots/%s/tokens/%s", bot, id), nil)
}
