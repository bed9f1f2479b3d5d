package mail

import (
	"context"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

// trash lists the deleted inboxes whose mail, already hidden, is yet to be removed.
var trash = store.NewTable[string]("mail.trash") // inbox: its account

// effort measures how much deleting one transaction has done.
type effort int64

// remove deletes r, and reports whether the transaction has done enough.
// Freeing the pages of a large mail counts as deleting many small ones.
func (e *effort) remove(tx *store.Tx, r record) (enough bool) {
	r.remove(tx)
	*e += effort(1 + r.Size>>17)
	return *e >= store.Step
}

// Delete deletes one mail.
func (s *Service) Delete(by account.Caller, id string) error {
	return s.db.Update(func(tx *store.Tx) error {
		r, err := openRecord(tx, by, id, account.Use)
		if err == nil {
			r.remove(tx)
		}
		return err
	})
}

// DeleteRequest picks the mail to delete.
type DeleteRequest struct {
	Filter
	Inbox Text  `json:"inbox,omitempty" jsonschema:"An inbox's id or address."`
	All   bool  `json:"all,omitempty" jsonschema:"Needed to delete with no inbox and no filter."`
	Sent  *bool `json:"sent,omitempty" jsonschema:"true for sent mail, false for received. By default a filter picks from received mail, and without one both go."`
}

// DeleteMatching deletes the mail that matches, and returns how much that was.
// Mail that arrives meanwhile stays.
func (s *Service) DeleteMatching(ctx context.Context, by account.Caller, req DeleteRequest) (deleted int, err error) {
	if !req.All && req.Inbox == "" && req.Filter == (Filter{}) {
		return 0, refusal.Invalid("The request does not say which mail to delete.").Fixing(`Give "inbox", a filter, or "all": true.`)
	}
	q, err := s.openQuery(by, string(req.Inbox), req.Filter, account.Use)
	if err != nil {
		return 0, err
	}
	q.sent = req.Sent != nil && *req.Sent
	if deleted, err = s.deleteAll(ctx, &q); err != nil || req.Sent != nil || req.Filter != (Filter{}) {
		return deleted, err
	}
	q.sent = true
	sent, err := s.deleteAll(ctx, &q)
	return deleted + sent, err
}

func (s *Service) deleteAll(ctx context.Context, q *query) (deleted int, err error) {
	for cursor, more := "", true; err == nil && more; more = cursor != "" {
		var found []record
		if found, cursor, err = s.find(cursor, store.Step, q); err != nil {
			break
		}
		err = s.db.Repeat(ctx, func(tx *store.Tx) (bool, error) {
			if err := q.reopen(tx); err != nil {
				return false, err
			}
			for done, enough := effort(0), false; len(found) > 0 && !enough; found = found[1:] {
				if r, ok := findRecord(tx, found[0].ID); ok && q.fitsState(r) {
					enough = done.remove(tx, r)
					deleted++
				}
			}
			return len(found) > 0, nil
		})
	}
	return deleted, err
}

// DeleteInbox deletes an inbox and its mail. Its address is never used again.
func (s *Service) DeleteInbox(ctx context.Context, by account.Caller, name string) (Inbox, error) {
	sc, err := s.openScope(by, name, account.Use)
	switch {
	case err != nil:
		return Inbox{}, err
	case sc.account.ID == account.PostmasterID:
		return Inbox{}, refusal.Forbidden.Saying("Every mail domain must have this address.").Fixing("Delete its mail instead.")
	case sc.tagged != "":
		return Inbox{}, refusal.Invalid("%q is a tag of an inbox that other tags share.", name).
			Fixing("Delete its mail with POST /v1/messages/delete, or name the inbox without a tag.")
	}
	err = s.db.Update(func(tx *store.Tx) error {
		if err := sc.reopen(tx); err != nil {
			return err
		}
		discardInbox(tx, sc.inbox.ID, sc.account.ID)
		return nil
	})
	if err != nil {
		return Inbox{}, err
	}
	_ = s.EmptyTrash(ctx, sc.account.ID) // the inbox is gone either way, and housekeeping tries again
	return sc.inbox, nil
}

func discardInbox(tx *store.Tx, id, accountID string) {
	inboxes.Delete(tx, store.K(id))
	inboxesOf.Delete(tx, store.K(accountID, id))
	trash.Put(tx, store.K(id), accountID)
	adjust(tx, accountID, func(u *usage) { u.Inboxes-- })
	tx.Wake(Topic(id))
	tx.Wake(account.Topic(accountID))
}

// Discard deletes the inboxes of an account that is being removed in tx.
// [Service.EmptyTrash] then removes their mail.
func Discard(tx *store.Tx, accountID string) {
	for key := range inboxesOf.Scan(tx, store.K(accountID)) {
		discardInbox(tx, key.Last(), accountID)
	}
	refusals.Clear(tx, store.K(accountID), keptRefusals)
	forgetUsage(tx, accountID)
}

// forgetUsage drops the usage of an account once it and its mail are gone.
func forgetUsage(tx *store.Tx, accountID string) {
	if _, ok := account.Find(tx, accountID); !ok && usageOf(tx, accountID).Messages == 0 {
		usages.Delete(tx, store.K(accountID))
	}
}

// EmptyTrash removes the mail of an account's deleted inboxes, or with no
// account everyone's. It takes up where an interrupted call left off.
func (s *Service) EmptyTrash(ctx context.Context, accountID string) error {
	return s.db.Repeat(ctx, func(tx *store.Tx) (more bool, err error) {
		var done effort
		for inbox, holder := range trash.Scan(tx, "") {
			if accountID != "" && holder != accountID {
				continue
			}
			for _, list := range []string{sentBy(inbox.Last()), inbox.Last()} {
				for key := range listing.Scan(tx, store.K(list)) {
					if r, _ := records.Get(tx, store.K(key.Last())); done.remove(tx, r) {
						return true, nil
					}
				}
			}
			trash.Delete(tx, inbox)
			forgetUsage(tx, holder)
		}
		return false, nil
	})
}

// ApplyRetention deletes mail that is older than the operator keeps it,
// unless a feed has yet to acknowledge it.
func (s *Service) ApplyRetention(ctx context.Context) error {
	if s.cfg.Mail.Retention == 0 {
		return nil
	}
	var after store.Key
	return s.db.Repeat(ctx, func(tx *store.Tx) (more bool, err error) {
		var done effort
		for key, r := range records.After(tx, "", after) {
			if r.Received.Add(s.cfg.Mail.Retention.Std()) > tx.Now() {
				break
			}
			after = key
			if feed.Waiting(tx, r.ID) {
				done++
			} else {
				done.remove(tx, r)
			}
			if done >= store.Step {
				return true, nil
			}
		}
		return false, nil
	})
}
