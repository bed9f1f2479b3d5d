package mail

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"example.com/cubby/account"
	"example.com/cubby/store"
)

// scanPatience is how long a request searches before it answers with what it has.
const scanPatience = 2 * time.Second

func (s *Service) openQuery(by account.Caller, inbox string, f Filter, need account.Right) (query, error) {
	q, err := f.compile()
	if err == nil {
		q.scope, err = s.openScope(by, inbox, need)
	}
	if q.tagged != "" {
		q.clues = append(q.clues, fold(q.tagged))
	}
	return q, err
}

// find returns up to limit matches below cursor, and the cursor from which to
// go on if there may be more. It gives up early rather than scan for long.
func (s *Service) find(cursor string, limit int, queries ...*query) (found []record, next string, err error) {
	patience, cancel := s.db.Clock.WithTimeout(context.Background(), scanPatience)
	defer cancel()
	err = s.db.View(func(tx *store.Tx) error {
		for id, q := range merged(tx, queries, cursor) {
			if r, ok := q.match(tx, id); ok && len(found) == limit {
				next = cursor
				break
			} else if ok {
				found = append(found, r)
			}
			if cursor = id; patience.Err() != nil {
				next = cursor
				break
			}
		}
		return nil
	})
	return found, next, err
}

// merged yields the ids of all the queries, newest first, each with its query.
func merged(tx *store.Tx, queries []*query, below string) iter.Seq2[string, *query] {
	type head struct {
		id   string
		q    *query
		next func() (string, bool)
	}
	return func(yield func(string, *query) bool) {
		if len(queries) == 1 { // the usual case, which needs no coroutine
			queries[0].ids(tx, below, "")(func(id string) bool { return yield(id, queries[0]) })
			return
		}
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
