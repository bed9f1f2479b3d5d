package lifecycle

import (
	"errors"
	"slices"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/parley"
	"example.com/cubby/store"
)

const maxLastingTokens = 20 // per bot

// MCPURL returns the one address at which a bot's tokens work.
func (app *App) MCPURL() string { return app.Config.PublicURL + "/mcp" }

// Tokens is the answer to a request for MCP tokens.
type Tokens struct {
	AccessToken  string `json:"access_token" jsonschema:"Send it to mcp_url as Authorization: Bearer."`
	TokenType    string `json:"token_type"`
	RefreshToken string `json:"refresh_token" jsonschema:"Good once, for 30 days."`
	ExpiresIn    int    `json:"expires_in" jsonschema:"Seconds until the access token ends."`
	Scope        string `json:"scope"`
	Bot          string `json:"bot"`
	MCPURL       string `json:"mcp_url"`
}

func (app *App) tokens(p account.Pair) Tokens {
	return Tokens{p.Access, "Bearer", p.Refresh, int(account.AccessLife.Seconds()), p.Grant.Scope(), p.Grant.Bot, app.MCPURL()}
}

// MintTokens gives the calling bot tokens that act as itself.
func (app *App) MintTokens(by account.Caller) (Tokens, error) {
	return app.DB.Write(func(tx *store.Tx) (Tokens, error) {
		if _, err := parley.Complete(tx, by); err != nil {
			return Tokens{}, err
		}
		return app.tokens(account.OpenGrant(tx, account.Grant{Bot: by.Subject})), nil
	})
}

// RefreshTokens spends a refresh token of an OAuth client's, or a minted one if client is empty.
func (app *App) RefreshTokens(client, secret string) (Tokens, error) {
	return app.grantTokens(func(tx *store.Tx) (account.Pair, error) { return account.Refresh(tx, client, secret) })
}

// grantTokens runs an exchange. One that fails but names a grant has revoked
// it, and that must be committed although the request is refused.
func (app *App) grantTokens(exchange func(*store.Tx) (account.Pair, error)) (Tokens, error) {
	var reused error
	tokens, err := app.DB.Write(func(tx *store.Tx) (Tokens, error) {
		pair, err := exchange(tx)
		b, alive := parley.FindBot(tx, pair.Grant.Bot)
		switch {
		case err != nil && pair.Grant.ID != "":
			account.Audit(tx, account.Caller{Subject: pair.Grant.Bot},
				account.Event{Action: "grant.revoke", Target: pair.Grant.ClientName, Outcome: "token_reused"}, b.Owner, b.Name)
			reused = err
			return Tokens{}, nil
		case err != nil:
			return Tokens{}, err
		case !alive: // it was never claimed, and has expired
			return Tokens{}, account.ErrDeadRefresh
		}
		return app.tokens(pair), nil
	})
	return tokens, errors.Join(err, reused)
}

// RevokeMinted ends all that the calling bot has minted, and returns how many grants that was.
func (app *App) RevokeMinted(by account.Caller) (int, error) {
	return app.DB.Write(func(tx *store.Tx) (n int, err error) {
		if _, err := parley.Complete(tx, by); err != nil {
			return 0, err
		}
		for _, g := range account.Grants(tx, by.Subject) {
			if g.Minted() {
				g.Revoke(tx)
				n++
			}
		}
		return n, nil
	})
}

// TokenKind says how a bot came by a token.
type TokenKind string

// The ways to get a token.
const (
	TokenLasting TokenKind = "lasting" // its owner issued it, for a client with a fixed configuration
	TokenMinted  TokenKind = "minted"  // the bot signed for it
	TokenOAuth   TokenKind = "oauth"   // its owner allowed a client on the consent page
)

// A BotToken is a long-lived token or a grant, as the bot's owner sees it.
type BotToken struct {
	ID        string      `json:"id"`
	Kind      TokenKind   `json:"kind" jsonschema:"lasting, minted or oauth."`
	Label     string      `json:"label" jsonschema:"What its owner called it, or what the OAuth client calls itself."`
	Scope     string      `json:"scope" jsonschema:"bot, or bot owner."`
	CreatedAt clock.Stamp `json:"created_at"`
	RenewedAt clock.Stamp `json:"renewed_at" jsonschema:"When a grant was last refreshed."`
	ExpiresAt clock.Stamp `json:"expires_at" jsonschema:"When a grant ends, unless it is refreshed."`
}

// BotTokens lists, for its owner, what can act as a bot on /mcp: its
// long-lived tokens, then its grants, each newest first.
func (app *App) BotTokens(by account.Caller, bot string) ([]BotToken, error) {
	return app.DB.Read(func(tx *store.Tx) ([]BotToken, error) {
		b, err := parley.OwnBot(tx, by, bot)
		if err != nil {
			return nil, err
		}
		list := []BotToken{}
		for _, c := range slices.Backward(account.Credentials(tx, b.Name, account.BotToken)) {
			list = append(list, BotToken{ID: c.ID, Kind: TokenLasting, Label: c.Label, Scope: "bot", CreatedAt: c.Created})
		}
		for _, g := range slices.Backward(account.Grants(tx, b.Name)) {
			kind := TokenOAuth
			if g.Minted() {
				kind = TokenMinted
			}
			list = append(list, BotToken{g.ID, kind, g.ClientName, g.Scope(), g.Created, g.Renewed, g.Renewed.Add(account.RefreshLife)})
		}
		return list, nil
	})
}

// IssueBotToken gives a bot's owner a token that lasts until it is revoked.
// The secret is returned this once.
func (app *App) IssueBotToken(by account.Caller, bot, label string) (secret string, err error) {
	if label, err = account.CleanName("label", label); err != nil {
		return "", err
	}
	return app.DB.Write(func(tx *store.Tx) (string, error) {
		b, err := usableBot(tx, by, bot)
		if err != nil {
			return "", err
		}
		if len(account.Credentials(tx, b.Name, account.BotToken)) >= maxLastingTokens {
			return "", refusal.Conflict.Saying("%s has %d long-lived tokens already.", b.Name, maxLastingTokens).Fixing("Revoke one first.")
		}
		b.Audit(tx, by, "token.create")
		return account.Issue(tx, account.Credential{Kind: account.BotToken, Subject: b.Name, Label: label}), nil
	})
}

// usableBot returns a bot of the calling person's that may be given tokens.
func usableBot(tx *store.Tx, by account.Caller, bot string) (parley.Bot, error) {
	b, err := parley.OwnBot(tx, by, bot)
	if err == nil && b.Disabled {
		return b, refusal.Conflict.Saying("%s is disabled.", b.Name).Fixing("Enable it first.")
	}
	return b, err
}

// RevokeBotToken ends one of those that [App.BotTokens] lists. Only the bot's owner may.
func (app *App) RevokeBotToken(by account.Caller, bot, id string) error {
	return app.DB.Update(func(tx *store.Tx) error {
		b, err := parley.OwnBot(tx, by, bot)
		if err != nil {
			return err
		}
		if g, _ := account.FindGrant(tx, id); g.Bot == b.Name {
			g.Revoke(tx)
			b.Audit(tx, by, "grant.revoke")
			return nil
		}
		for _, c := range account.Credentials(tx, b.Name, account.BotToken) {
			if c.ID == id {
				account.Revoke(tx, c)
				b.Audit(tx, by, "token.revoke")
				return nil
			}
		}
		return refusal.NotFound.Saying("%s has no such token.", b.Name).Fixing("It may have been revoked already.")
	})
}
