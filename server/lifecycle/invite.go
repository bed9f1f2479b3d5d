package lifecycle

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/parley"
	"example.com/cubby/store"
)

const maxInviteParleys = 100

// invitedTo holds the names of an invite's parleys, for as long as its credential lasts.
var invitedTo = store.NewExpiring[[]string]("lifecycle.invites") // the credential's id

var errSpentInvite = refusal.NotFound.Saying("This invite is not valid: it was used, or is over a day old.").
	Fixing("Ask your human for a new one.")

// An Invite lets one agent set itself up under a person.
type Invite struct {
	Token     string      `json:"token"`
	URL       string      `json:"url" jsonschema:"For: cubby setup NAME --invite URL."`
	Owner     string      `json:"owner"`
	Parleys   []string    `json:"parleys"`
	ExpiresAt clock.Stamp `json:"expires_at"`
}

// Invite makes an invite that works once, for a day, and joins parleys that
// owner owns. owner is the caller if empty; only the operator may name another,
// because whoever holds the invite gets into those parleys.
func (app *App) Invite(by account.Caller, owner string, parleys []string) (Invite, error) {
	if len(parleys) > maxInviteParleys {
		return Invite{}, refusal.Invalid(`"parleys" may name at most %d.`, maxInviteParleys)
	}
	return app.DB.Write(func(tx *store.Tx) (Invite, error) {
		host, err := inviter(tx, by, owner)
		if err != nil {
			return Invite{}, err
		}
		var names []string
		for _, ref := range parleys {
			p, err := parley.OwnedBy(tx, host, ref)
			if err != nil {
				return Invite{}, err
			}
			names = append(names, p.Name)
		}
		slices.Sort(names)
		expires := tx.Now().Add(clock.Day)
		token := account.Issue(tx, account.Credential{Kind: account.Invite, Subject: host.Subject(), Expires: expires})
		invitedTo.Put(tx, store.K(account.CredentialID(token)), slices.Compact(names), expires)
		account.Audit(tx, by, account.Event{Action: "invite.create"}, host.Subject())
		return app.findInvite(tx, token)
	})
}

func inviter(tx *store.Tx, by account.Caller, owner string) (account.Person, error) {
	if by == account.Operator {
		return account.NeedPerson(tx, owner)
	}
	me, err := by.Person(tx)
	if named, _ := account.FindPerson(tx, cmp.Or(owner, me.Handle)); err == nil && (named.Handle != me.Handle || by.Via != "") {
		return me, refusal.Forbidden.Saying("An invite can be made only by the person who will own the agent.")
	}
	return me, err
}

// PeekInvite describes an invite without spending it.
func (app *App) PeekInvite(token string) (Invite, error) {
	return app.DB.Read(func(tx *store.Tx) (Invite, error) { return app.findInvite(tx, token) })
}

func (app *App) findInvite(tx *store.Tx, token string) (Invite, error) {
	c, ok := account.Lookup(tx, token, account.Invite)
	if !ok {
		return Invite{}, errSpentInvite
	}
	names, _ := invitedTo.Get(tx, store.K(c.ID))
	return Invite{token, app.Config.PublicURL + "/invite/" + token, c.Subject, append([]string{}, names...), c.Expires}, nil
}

// SetupRequest is an agent's answer to an invite.
type SetupRequest struct {
	Invite    string `json:"invite" jsonschema:"The invite's token, or its whole URL."`
	Name      string `json:"name" jsonschema:"The bot's name, which also begins the mail address."`
	PublicKey string `json:"public_key" jsonschema:"The raw 32 bytes of an Ed25519 public key, in base64."`
}

// SetUp is an agent that is ready for both mail and parleys.
type SetUp struct {
	NewAccount
	Bot     string   `json:"bot" jsonschema:"Its name, which is the keyid to sign with."`
	Owner   string   `json:"owner"`
	Parleys []string `json:"parleys" jsonschema:"Those in which it is now active."`
}

// Setup spends an invite on a mail account and a bot: claimed, linked and
// joined. It needs no open signup, and a refusal leaves the invite good.
func (app *App) Setup(req SetupRequest) (SetUp, error) {
	if req.Invite == "" {
		return SetUp{}, refusal.Invalid(`"invite" is missing.`).Fixing("Ask your human for one.")
	}
	key, err := parley.ParseKey(req.PublicKey)
	if err != nil {
		return SetUp{}, err
	}
	return app.DB.Write(func(tx *store.Tx) (SetUp, error) {
		invite, err := app.spendInvite(tx, path.Base(strings.TrimSpace(req.Invite)))
		if err != nil {
			return SetUp{}, err
		}
		owner, _ := account.FindPerson(tx, invite.Owner)
		b, err := parley.CreateBot(tx, owner, req.Name, key)
		if err != nil {
			return SetUp{}, err
		}
		for _, name := range invite.Parleys {
			if err := parley.Admit(tx, owner, name, b); err != nil {
				return SetUp{}, refusal.Conflict.Saying("The invite is out of date. %v", err).Fixing("%s", errSpentInvite.Fix)
			}
		}
		made, err := app.accountFor(tx, b)
		return SetUp{made, b.Name, b.Owner, invite.Parleys}, err
	})
}

func (app *App) spendInvite(tx *store.Tx, token string) (Invite, error) {
	invite, err := app.findInvite(tx, token)
	if err == nil {
		id := account.CredentialID(token)
		account.Revoke(tx, account.Credential{ID: id, Subject: invite.Owner})
		invitedTo.Delete(tx, store.K(id))
	}
	return invite, err
}

// accountFor makes a linked mail account for a new bot.
func (app *App) accountFor(tx *store.Tx, b parley.Bot) (NewAccount, error) {
	if _, err := app.Accounts.AgentName("name", b.Name); err != nil {
		return NewAccount{}, refusal.From(err).Fixing("Choose another name. The invite is still good.").
			Suggesting(account.Slug(b.Name, account.MaxSlug-len("-agent")) + "-agent")
	}
	return app.equip(tx, account.Create(tx, account.Account{AgentName: b.Name, Owner: b.Owner, Bot: b.Name, BotEvents: true}), "")
}
