package mail

import (
	"iter"
	"slices"
	"strings"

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
	giveUp, cursor := s.db.Clock.Now().Add(scanPatience), sel.Cursor
	err = s.db.View(func(tx *store.Tx) error {
		for id, q := range merged(tx, queries, cursor) {
			r, ok := q.match(tx, id)
			if ok && len(rows) == sel.Limit || s.db.Clock.Now().After(giveUp) {
				next = cursor
				break
			}
			if cursor = id; ok {
				rows = append(rows, r.row())
			}
		}
		return nil
	})
	return rows, next, err
}

// merged yields the ids of all the queries, newest first, each with its query.
func merged(tx *store.Tx, queries []*query, below string) iter.Seq2[string, *query] {
	type head struct {
		id   string
		q    *query
		next func() (string, bool)
	}
	return func(yield func(string, *query) bool) {
		var heads []head // oldest first
		advance := func(h head) {
			var ok bool
			if h.id, ok = h.next(); ok {
				i, _ := slices.BinarySearchFunc(heads, h, func(a, b head) int { return strings.Compare(a.id, b.id) })
				heads = slices.Insert(heads, i, h)
			}
		}
		for _, q := range queries {
			next, stop := iter.Pull(q.ids(tx, below, ""))
			defer stop()
			advance(head{q: q, next: next})
		}
		for len(heads) > 0 {
			newest := heads[len(heads)-1]
			if heads = heads[:len(heads)-1]; !yield(newest.id, newest.q) {
				return
			}
			advance(newest)
		}
	}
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
