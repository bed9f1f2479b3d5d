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

// How much of an unclaimed bot's calling is logged: enough to show its claimer
// how it began, and too little for strangers to fill the disk.
const (
	unclaimedCallsLogged = 100
	unclaimedLogWindow   = 7 * clock.Day
)

var callsLogged = store.NewCounter("lifecycle.calls_logged") // bot

var errDeadToken = refusal.Unauthorized.
	Saying("The key or token is unknown, expired or revoked, or its bot was disabled, deleted or given a new key.").
	Fixing("Refresh the token or get a new one. /mcp takes an account's API key, or a bot's token from POST /v1/mcp/token, OAuth or its page.")

// A ToolUser is whoever calls /mcp, and what they can reach there.
type ToolUser struct {
	account.Caller
	Scope      string         // of a bot's token
	Mail       bool           // it is an account, or a bot that is linked to one
	Sends      bool           // that account may send some mail
	Supervisor account.Caller // set if its grant has the owner scope, from someone who owns a parley

	owner string
}

// ToolUser returns who an API key or a bot's token stands for, as things are now.
func (app *App) ToolUser(secret string) (ToolUser, error) {
	return app.DB.Read(func(tx *store.Tx) (ToolUser, error) {
		c, ok := account.Lookup(tx, secret, account.APIKey, account.AccessToken, account.BotToken)
		if !ok {
			return ToolUser{}, errDeadToken
		}
		u := ToolUser{Subject: c.Subject, Credential: c.ID}
		if u.Type() == account.TypeBot {
			if err := u.completeBot(tx, c.Grant); err != nil {
				return ToolUser{}, err
			}
		}
		if a, err := account.Current(tx, u.Caller, account.Use); err == nil {
			u.Mail, u.Sends, u.owner = true, a.Scope(app.Config) != account.SendNone, a.Owner
		}
		u.Claimed = u.owner != ""
		return u, nil
	})
}

func (u *ToolUser) completeBot(tx *store.Tx, grant string) error {
	if _, err := parley.Complete(tx, u.Caller); errors.Is(err, refusal.Unauthorized) {
		return errDeadToken
	} else if err != nil {
		return err
	}
	b, _ := parley.FindBot(tx, u.Subject)
	g, _ := account.FindGrant(tx, grant)
	u.owner, u.Scope = b.Owner, g.Scope()
	owns := func(m parley.Membership) bool { return m.Role == parley.RoleOwner }
	if g.Supervisor != "" && g.Supervisor == b.Owner && slices.ContainsFunc(parley.MembershipsOf(tx, b.Owner), owns) {
		u.Supervisor = account.Caller{Subject: b.Owner, Credential: u.Credential, Claimed: true, Via: b.Name}
	}
	return nil
}

// LogToolCall notes a call that u made as by, for its bot and its owner. The
// note joins the next commit, and the call does not wait for it.
func (app *App) LogToolCall(u ToolUser, by account.Caller, e account.Event) {
	bot := ""
	if u.Type() == account.TypeBot {
		bot = u.Subject
	} else if !u.Claimed {
		return // nobody could read it
	}
	app.DB.Defer(func(tx *store.Tx) error {
		if u.Claimed || callsLogged.Take(tx, store.K(bot), 1, unclaimedCallsLogged, tx.Now().Add(unclaimedLogWindow)) {
			account.Audit(tx, by, e, u.owner, bot)
		}
		return nil
	})
}
