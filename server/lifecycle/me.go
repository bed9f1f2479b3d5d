package lifecycle

import (
	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/parley"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

// Me is who a credential stands for.
type Me struct {
	Type   account.Type `json:"type" jsonschema:"bot, human or account."`
	ID     string       `json:"id" jsonschema:"A bot's name, a person's @handle, or an account's org_id."`
	Name   string       `json:"name"`
	Status string       `json:"status" jsonschema:"A bot is unclaimed or claimed, a person active, and an account as GET /v1/account says."`

	Owner       string      `json:"owner,omitempty"`
	ExpiresAt   clock.Stamp `json:"expires_at,omitempty" jsonschema:"While it is unclaimed."`
	Fingerprint string      `json:"fingerprint,omitempty" jsonschema:"Of a bot's key."`
	Account     string      `json:"account,omitempty" jsonschema:"A bot's linked mail account."`
	Bot         string      `json:"bot,omitempty" jsonschema:"An account's linked bot."`

	Handle    string `json:"handle,omitempty"`
	Email     string `json:"email,omitempty"`
	Admin     *bool  `json:"admin,omitempty"`
	ShowEmail *bool  `json:"show_email,omitempty" jsonschema:"Whether bots see the person's email address."`
}

// Me describes the caller.
func (app *App) Me(by account.Caller) (Me, error) {
	return app.DB.Read(func(tx *store.Tx) (Me, error) {
		me := Me{Type: by.Type(), ID: by.Subject}
		switch me.Type {
		case account.TypePerson:
			p, _ := account.FindPerson(tx, by.Subject)
			me.Name, me.Status, me.Handle, me.Email, me.Admin, me.ShowEmail = p.Name, "active", p.Handle, p.Email, &p.Admin, &p.ShowEmail
		case account.TypeBot:
			b, _ := parley.FindBot(tx, by.Subject)
			info := b.Info(tx)
			me.Name, me.Status, me.Owner, me.ExpiresAt = b.Name, string(info.Status), b.Owner, b.Expires
			me.Fingerprint, me.Account = info.Fingerprint, info.Account
		case account.TypeAccount:
			a, _ := account.Find(tx, by.Subject)
			me.Name, me.Status, me.Owner, me.ExpiresAt, me.Bot = a.AgentName, string(a.Status(tx.Now())), a.Owner, a.Expires, a.Bot
		case account.TypeNobody:
			return me, refusal.Unauthorized
		}
		return me, by.Check(tx)
	})
}

// DeletePerson deletes someone; they themselves, an admin and the operator
// may. Their accounts, bots and the parleys that only they own go to the
// person named by transferTo; without one, they must have none. An admin names
// no heir for another, since the heir can read it all.
func (app *App) DeletePerson(by account.Caller, handle, transferTo string) error {
	return app.DB.Update(func(tx *store.Tx) error {
		p, err := deletablePerson(tx, by, handle)
		if err != nil {
			return err
		}
		heir, err := heirOf(tx, by, p, transferTo)
		if err != nil {
			return err
		}
		for _, h := range holdersOf(tx, p.Subject()) { // or they would go on pushing to someone who has left
			feed.Distrust(tx, h.subject, "it has a new owner")
		}
		if err := account.RemovePerson(tx, p, heir); err != nil {
			return err
		}
		account.Audit(tx, by, account.Event{Action: "person.delete", Target: p.Subject()}, by.Subject, heir)
		feed.Forget(tx, p.Subject())
		return parley.RemovePerson(tx, by, p, heir)
	})
}

func deletablePerson(tx *store.Tx, by account.Caller, handle string) (account.Person, error) {
	if by.Via != "" {
		return account.Person{}, refusal.Forbidden
	}
	if p, ok := account.FindPerson(tx, handle); ok && p.Subject() == by.Subject {
		return p, by.Check(tx)
	}
	if err := by.CheckAdmin(tx); err != nil {
		return account.Person{}, err
	}
	return account.NeedPerson(tx, handle)
}

// heirOf returns the subject of whoever is to get what p owns, or "" for nobody.
func heirOf(tx *store.Tx, by account.Caller, p account.Person, transferTo string) (string, error) {
	if transferTo == "" {
		return "", nil
	}
	if by != account.Operator && by.Subject != p.Subject() {
		return "", refusal.Forbidden.Saying("The heir can read the mail of %s, so only they or the operator can name one.", p.Subject()).
			Fixing("On the server, run: cubby admin user remove %s --transfer-to HANDLE", p.Handle)
	}
	heir, ok := account.FindPerson(tx, transferTo)
	if !ok || heir.Handle == p.Handle {
		return "", refusal.Invalid("transfer_to must be the handle of another person, and %.80q is not.", transferTo)
	}
	return heir.Subject(), nil
}
