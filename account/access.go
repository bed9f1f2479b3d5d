package account

import (
	"slices"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

// A Right is how far a caller may go with an account. Each includes those before it.
type Right int

// The rights, and who has each.
const (
	Read   Right = iota + 1 // readers: look at inboxes and mail
	Use                     // the linked bot: also make inboxes, send, and delete mail
	Manage                  // the API key: also settings, the key, and deleting the account
	Own                     // the owner: also readers and the send scope
)

// RightOf returns how far by may go with a; zero is not at all.
func (a Account) RightOf(tx *store.Tx, by Caller) Right {
	switch {
	case by.Subject == "" || by.Via != "": // a grant's owner scope covers parleys, not mail
		return 0
	case by.Subject == a.Owner:
		return Own
	case by.Subject == a.ID:
		return Manage
	case by.Subject == a.Bot:
		return Use
	case slices.Contains(a.Readers, by.Subject):
		return Read
	case a.ID == PostmasterID && by.CheckAdmin(tx) == nil:
		return Use
	}
	return 0
}

// Open returns the account with this id, if by has the right needed. To a
// stranger it does not exist.
func Open(tx *store.Tx, by Caller, id string, need Right) (Account, error) {
	if err := by.Check(tx); err != nil {
		return Account{}, err
	}
	a, _ := Find(tx, id)
	switch has := a.RightOf(tx, by); {
	case has == 0:
		return Account{}, refusal.NotFound
	case has < need:
		return Account{}, refusal.Forbidden.Saying("This credential may not do that to the account.")
	}
	return a, nil
}

// Current is [Open] for a request that names no account: a key's own, a bot's
// linked one, or the one that a person chose or that is their only one.
func Current(tx *store.Tx, by Caller, need Right) (Account, error) {
	if by.Account != "" {
		return Open(tx, by, by.Account, need)
	}
	if err := by.Check(tx); err != nil {
		return Account{}, err
	}
	var ids []string
	if by.Type() == TypeAccount {
		ids = append(ids, by.Subject)
	}
	for key := range accountsOf.Scan(tx, store.K(by.Subject)) {
		ids = append(ids, key.Last())
	}
	switch {
	case len(ids) == 1:
		return Open(tx, by, ids[0], need)
	case by.Type() == TypeBot:
		return Account{}, refusal.Forbidden.Saying("This bot is not linked to a mail account.").
			Fixing("Use the account's API key, or link it with PUT /v1/bots/%s/account.", by.Subject)
	case len(ids) == 0:
		return Account{}, refusal.NotFound.Saying("You have no mail account.").Fixing("Claim one, or invite an agent.")
	}
	return Account{}, refusal.Invalid("You have several accounts.").Fixing("Name one with ?account=.").About(ids...)
}
