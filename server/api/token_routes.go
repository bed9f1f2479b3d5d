package api

import (
	_ "embed"
	"net/http"
	"strings"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/server/edge"
	"example.com/cubby/server/lifecycle"
)

func (a *API) tokenRoutes() []route {
	return section("MCP tokens", []route{
		on("POST /v1/mcp/token", public,
			"Mints tokens for /mcp when a bot signs it with an empty body, or renews them, unsigned, for a refresh token.", a.mintTokens, lenient),
		on("DELETE /v1/mcp/token", bot, "Revokes every token that the bot has minted.", a.revokeMinted),
		on("GET /examples/mcp-token.mjs", public, "Returns a Node script that mints tokens from this server.", a.mintingScript, lenient),

		on("GET /v1/bots/{bot}/tokens", person, "Lists a bot's long-lived tokens and grants, to its owner.", a.listBotTokens),
		on("POST /v1/bots/{bot}/tokens", person, "Issues a token for /mcp that lasts until it is revoked.", a.issueBotToken, secret),
		on("DELETE /v1/bots/{bot}/tokens/{id}", person, "Revokes a long-lived token or a grant.", a.revokeBotToken),
	}, plainRefusals)
}

type tokenRequest struct {
	GrantType    string `json:"grant_type,omitempty" jsonschema:"refresh_token, to renew."`
	RefreshToken string `json:"refresh_token,omitempty"`
}

func (a *API) mintTokens(c *call, req tokenRequest) (_ lifecycle.Tokens, err error) {
	switch {
	case req == tokenRequest{}:
		if c.by, err = a.signer(c); err != nil {
			return lifecycle.Tokens{}, err
		}
		return a.MintTokens(c.by)
	case req.GrantType != "refresh_token":
		return lifecycle.Tokens{}, refusal.Invalid(`"grant_type" must be refresh_token.`).Fixing("To mint instead, sign the request and send no body.")
	case req.RefreshToken == "":
		return lifecycle.Tokens{}, missing("refresh_token")
	}
	return a.RefreshTokens("", req.RefreshToken)
}

//go:embed examples/mcp-token.mjs
var mintingScript string

func (a *API) mintingScript(c *call, _ none) (written, error) {
	script := strings.Replace(mintingScript, "PUBLIC_URL", a.Config.PublicURL, 1)
	edge.Write(c.w, http.StatusOK, "text/javascript; charset=utf-8", []byte(script))
	return written{}, nil
}

type revokedTokens struct {
	Revoked int `json:"revoked" jsonschema:"How many pairs of tokens ended."`
}

func (a *API) revokeMinted(c *call, _ none) (out revokedTokens, err error) {
	out.Revoked, err = a.RevokeMinted(c.by)
	return out, err
}

type botTokenList struct {
	Tokens []lifecycle.BotToken `json:"tokens"`
}

func (a *API) listBotTokens(c *call, _ none) (out botTokenList, err error) {
	out.Tokens, err = a.BotTokens(c.by, c.param("bot"))
	return out, err
}

type botTokenRequest struct {
	Label string `json:"label,omitempty" jsonschema:"Tells it from the others in the list."`
}

type issuedToken struct {
	Token  string `json:"token" jsonschema:"Shown this once."`
	MCPURL string `json:"mcp_url"`
}

func (a *API) issueBotToken(c *call, req botTokenRequest) (issuedToken, error) {
	token, err := a.IssueBotToken(c.by, c.param("bot"), req.Label)
	return issuedToken{token, a.MCPURL()}, err
}

func (a *API) revokeBotToken(c *call, _ none) (deleted, error) {
	return deleted{true, c.param("id")}, a.RevokeBotToken(c.by, c.param("bot"), c.param("id"))
}
