package mail

import (
	"slices"

	"example.com/cubby/account"
	"example.com/cubby/store"
)

// A Row is a mail as a person's lists show it.
type Row struct {
	Summary
	Account string
	Address string // the inbox's, with any tag
}

func (r record) row() Row { return Row{r.summary(), r.Account, r.ownAddress()} }

// A Selection is the mail that a person is looking through.
type Selection struct {
	Accounts []string // one or more
	Inbox    string   // if not empty, only this one
	Words    string   // as in [Filter.Q]
	Sent     bool
	Cursor   string
	Limit    int
}

// Browse is [Service.List] across several accounts at once. It also returns
// the cursor from which to go on, if there may be more.
func (s *Service) Browse(by account.Caller, sel Selection) (rows []Row, next string, err error) {
	if err := checkCursor(Text(sel.Cursor)); err != nil {
		return nil, "", err
	}
	queries := make([]*query, len(sel.Accounts))
	for i, id := range sel.Accounts {
		by.Account = id
		q, err := s.openQuery(by, sel.Inbox, Filter{Q: Text(sel.Words)}, account.Read)
		if err != nil {
			return nil, "", err
		}
		q.sent, queries[i] = sel.Sent, &q
	}
	found, next, err := s.find(sel.Cursor, sel.Limit, queries...)
	for _, r := range found {
		rows = append(rows, r.row())
	}
	return rows, next, err
}

// Around returns a mail's row, and those of its thread that are at most reach
// before or after it, oldest first and itself among them.
func (s *Service) Around(by account.Caller, id string, reach int) (row Row, thread []Row, err error) {
	err = s.db.View(func(tx *store.Tx) error {
		r, err := openRecord(tx, by, id, account.Read)
		if err != nil {
			return err
		}
		ids := threadIDs(tx, r.thread())
		at := slices.Index(ids, id)
		for _, id := range ids[max(0, at-reach):min(len(ids), at+reach+1)] {
			other, _ := findRecord(tx, id)
			thread = append(thread, other.row())
		}
		row = r.row()
		return nil
	})
	return row, thread, err
}
