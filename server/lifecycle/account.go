package lifecycle

import (
	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	"example.com/cubby/mail"
	"example.com/cubby/store"
)

// Limits is what an account may do. A quota of 0 is no limit.
type Limits struct {
	config.Plan
	SendScope account.Scope `json:"send_scope" jsonschema:"none, reply or any."`
}

// AccountInfo is an account as its agent, its people and admins see it.
type AccountInfo struct {
	OrgID      string         `json:"org_id"`
	AgentName  string         `json:"agent_name"`
	Status     account.Status `json:"status" jsonschema:"sandbox, claimed, expired or suspended."`
	CreatedAt  clock.Stamp    `json:"created_at"`
	ExpiresAt  clock.Stamp    `json:"expires_at" jsonschema:"When it stops receiving, unless claimed."`
	PurgeAt    clock.Stamp    `json:"purge_at" jsonschema:"When it is deleted, unless claimed."`
	Owner      string         `json:"owner,omitempty"`
	Readers    []string       `json:"readers"`
	Bot        string         `json:"bot,omitempty" jsonschema:"The linked bot."`
	MailEvents bool           `json:"mail_events"`
	Limits     Limits         `json:"limits"`
	Usage      mail.Usage     `json:"usage"`
	Notices    []string       `json:"notices"`
}

func (app *App) limits(a account.Account) Limits {
	return Limits{a.Quotas(app.Config), a.Scope(app.Config)}
}

func (app *App) describe(tx *store.Tx, a account.Account) AccountInfo {
	info := AccountInfo{
		OrgID: a.ID, AgentName: a.AgentName, Status: a.Status(tx.Now()), CreatedAt: a.Created, ExpiresAt: a.Expires,
		Owner: a.Owner, Readers: append([]string{}, a.Readers...), Bot: a.Bot, MailEvents: a.MailEvents,
		Limits: app.limits(a), Usage: mail.UsageOf(tx, a.ID), Notices: []string{},
	}
	if after := app.Config.Sandbox.PurgeAfter; !a.Claimed() && after != 0 {
		info.PurgeAt = a.Expires.Add(after.Std())
	}
	return info
}

// Account describes the caller's account.
func (app *App) Account(by account.Caller) (AccountInfo, error) {
	return app.DB.Read(func(tx *store.Tx) (AccountInfo, error) {
		a, err := account.Current(tx, by, account.Read)
		return app.describe(tx, a), err
	})
}

// MyAccounts describes the accounts whose mail the calling person can read.
func (app *App) MyAccounts(by account.Caller) ([]AccountInfo, error) {
	return app.DB.Read(func(tx *store.Tx) ([]AccountInfo, error) {
		_, err := by.Person(tx)
		all := []AccountInfo{}
		for a := range account.Of(tx, by.Subject) {
			all = append(all, app.describe(tx, a))
		}
		if a, err := account.Open(tx, by, account.PostmasterID, account.Read); err == nil {
			all = append(all, app.describe(tx, a))
		}
		return all, err
	})
}

// AllAccounts describes, for an admin, up to limit accounts whose ids come after the one given.
func (app *App) AllAccounts(by account.Caller, after string, limit int) ([]AccountInfo, error) {
	return app.DB.Read(func(tx *store.Tx) ([]AccountInfo, error) {
		all := []AccountInfo{}
		for _, a := range account.All(tx, after) {
			if len(all) == limit {
				break
			}
			if a.ID != account.PostmasterID {
				all = append(all, app.describe(tx, a))
			}
		}
		return all, by.CheckAdmin(tx)
	})
}

// Claimable describes the account that token would give to the calling
// person, and its inboxes, without spending the token.
func (app *App) Claimable(by account.Caller, token string) (info AccountInfo, inboxes []mail.Inbox, err error) {
	err = app.DB.View(func(tx *store.Tx) error {
		a, err := account.Claimable(tx, by, token)
		if err == nil {
			info, inboxes = app.describe(tx, a), mail.InboxesOf(tx, a.ID)
		}
		return err
	})
	return info, inboxes, err
}

// Claim makes the calling person the owner of the account that token is for.
func (app *App) Claim(by account.Caller, token string) (AccountInfo, error) {
	return app.DB.Write(func(tx *store.Tx) (AccountInfo, error) {
		a, err := account.Claimable(tx, by, token)
		if err != nil {
			return AccountInfo{}, err
		}
		mail.LeaveSandbox(tx, a.ID)
		return app.describe(tx, account.Claim(tx, by, a)), nil
	})
}
