package lifecycle

import (
	"example.com/cubby/account"
	"example.com/cubby/parley"
	"example.com/cubby/store"
)

// Consent is what a person allows an OAuth client.
type Consent struct {
	Client    account.OAuthClient
	Redirect  string
	Challenge string

	Bot    string // one of theirs
	Create bool   // Bot is a new one, which has no key and acts only through tokens
	Owner  bool   // it gets the owner scope too
}

// Allow records the calling person's consent, and returns the code with which the client collects its tokens.
func (app *App) Allow(by account.Caller, c Consent) (code string, err error) {
	return app.DB.Write(func(tx *store.Tx) (string, error) {
		p, err := by.Person(tx)
		if err == nil && c.Create {
			_, err = parley.CreateBot(tx, p, c.Bot, nil)
		}
		if err != nil {
			return "", err
		}
		b, err := usableBot(tx, by, c.Bot)
		if err != nil {
			return "", err
		}
		g := account.Grant{Bot: b.Name, Client: c.Client.ID, ClientName: c.Client.Name}
		if c.Owner {
			g.Supervisor = by.Subject
		}
		b.Audit(tx, by, "grant.allow")
		return account.IssueCode(tx, account.Authorization{Grant: g, Person: by.Subject, Redirect: c.Redirect, Challenge: c.Challenge}), nil
	})
}

// Redeem trades an authorization code for tokens.
func (app *App) Redeem(r account.Redemption) (Tokens, error) {
	return app.grantTokens(func(tx *store.Tx) (account.Pair, error) {
		return account.Redeem(tx, r, func(a account.Authorization) bool {
			b, _ := parley.FindBot(tx, a.Grant.Bot)
			return b.Owner == a.Person && !b.Disabled
		})
	})
}

// RevokeGrant ends the grant that a token of an OAuth client's belongs to. Any
// other token is ignored, as RFC 7009 has it.
func (app *App) RevokeGrant(client, token string) error {
	return app.DB.Update(func(tx *store.Tx) error {
		c, _ := account.Lookup(tx, token, account.AccessToken, account.RefreshToken)
		if g, ok := account.FindGrant(tx, c.Grant); ok && g.Client == client {
			g.Revoke(tx)
			b, _ := parley.FindBot(tx, g.Bot)
			b.Audit(tx, account.Caller{Subject: b.Name}, "grant.revoke")
		}
		return nil
	})
}
