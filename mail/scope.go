package mail

import (
	"cmp"
	"errors"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

var errCaughtElsewhere = refusal.NotFound.Saying("The account has no inbox with this address.").
	Fixing("Use an address from GET /v1/inboxes. On a throwaway instance, only the account that it started with gets mail for any address.")

// A scope is the mail that a request is about: an account's, one inbox's, or
// what one tagged address received.
type scope struct {
	by      account.Caller
	need    account.Right
	account account.Account
	inbox   Inbox  // zero for all of the account's
	tagged  string // the address, if it was written with a tag
}

// openScope resolves an inbox's id or address; empty means all of the caller's.
func (s *Service) openScope(by account.Caller, name string, need account.Right) (scope, error) {
	sc := scope{by: by, need: need}
	if isAddress(name) && !strings.EqualFold(name, untagged(name)) {
		sc.tagged = name
	}
	open := func(tx *store.Tx) (err error) {
		if name == "" {
			sc.account, err = account.Current(tx, by, need)
			return err
		}
		if sc.inbox, _ = findInbox(tx, name); by.Account != "" && by.Account != sc.inbox.Account {
			sc.inbox = Inbox{} // the caller said which account they mean, and it has no such inbox
		}
		sc.account, err = account.Open(tx, by, sc.inbox.Account, need)
		return err
	}
	err := s.db.View(open)
	if errors.Is(err, refusal.NotFound) && s.catchAll != "" && isAddress(name) {
		err = s.db.Update(func(tx *store.Tx) error {
			if _, ok := findInbox(tx, name); !ok {
				addInbox(tx, s.catchAll, untagged(name)) // undone if the caller is a stranger
			}
			if err := open(tx); !errors.Is(err, refusal.NotFound) {
				return err
			}
			return errCaughtElsewhere
		})
	}
	return sc, err
}

// reopen checks the caller's right again, in a later transaction.
func (sc *scope) reopen(tx *store.Tx) (err error) {
	if sc.account, err = account.Open(tx, sc.by, sc.account.ID, sc.need); err != nil || sc.inbox.ID == "" {
		return err
	}
	var ok bool
	if sc.inbox, ok = findInbox(tx, sc.inbox.ID); !ok {
		return refusal.NotFound
	}
	return nil
}

// id is what the scope's mail is listed under.
func (sc *scope) id() string { return cmp.Or(sc.inbox.ID, sc.account.ID) }

// covers reports whether mail sent to address belongs to the scope, given that it is the account's.
func (sc *scope) covers(address string) bool {
	if sc.tagged != "" {
		return strings.EqualFold(address, sc.tagged)
	}
	return sc.inbox.ID == "" || untagged(address) == sc.inbox.Address
}
