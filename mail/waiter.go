package mail

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"example.com/cubby/mail/extract"
	"example.com/cubby/store"
)

// errTaken says that a match was deleted, or went to another wait, before it could be marked.
var errTaken = errors.New("the mail is no longer available")

// A waiter is the state of one wait.
type waiter struct {
	query
	db          *store.DB
	require     requirement
	count, most int // how many matches end the wait, and how many it gathers
	onlyNew     bool
	onlyGenuine bool
	deadline    time.Time

	floor     string     // no mail below this id matches, so a wake-up reads only what is new
	forgeries []NearMiss // matches that were skipped because they fail DMARC
}

// topic is the narrowest that covers the wait, so that a thousand tests that
// share an inbox are not all woken by each other's mail.
func (w *waiter) topic() string { return Topic(cmp.Or(fold(cmp.Or(w.tagged, w.to)), w.id())) }

// poll returns the mail that ends the wait, or nil if there is not enough yet.
func (w *waiter) poll(ctx context.Context) ([]Arrived, error) {
	for ctx.Err() == nil {
		arrived, err := w.db.Read(func(tx *store.Tx) ([]Arrived, error) {
			if err := w.reopen(tx); err != nil {
				return nil, err
			}
			return present(tx, w.look(ctx, tx)), nil
		})
		if err != nil || arrived == nil || !marks(w.by) {
			return arrived, err
		}
		err = w.db.Update(func(tx *store.Tx) error {
			if ctx.Err() != nil {
				return errTaken // a caller who has left must not use up a code
			}
			return w.take(tx, arrived)
		})
		if !errors.Is(err, errTaken) {
			return arrived, err
		}
	}
	return nil, nil
}

// look returns the matches, if there are enough. However much mail there is,
// it searches no longer than the caller stays, or than a list would past the deadline.
func (w *waiter) look(ctx context.Context, tx *store.Tx) (matches []record) {
	floor := w.floor
	for id := range w.ids(tx, "", w.floor) {
		if now := w.db.Clock.Now(); ctx.Err() != nil || now.After(w.deadline) && now.Sub(tx.Time()) > scanPatience {
			floor = w.floor
			break
		}
		if matches == nil {
			floor = max(floor, id+"+")
		}
		if r, ok := w.match(tx, id); ok && w.takes(tx, r) {
			if matches, floor = append(matches, r), id; len(matches) == w.most {
				break
			}
		}
	}
	if len(matches) >= w.count {
		return matches
	}
	if w.unread == nil { // or a mail that does not match now may be marked so that it does
		w.floor = floor
	}
	return nil
}

// present parses as many matches as fit in an answer, so that the writer need not.
func present(tx *store.Tx, matches []record) []Arrived {
	var arrived []Arrived
	size := 0
	for _, r := range matches[:min(len(matches), maxReturned)] {
		m := r.parse(tx)
		arrived = append(arrived, Arrived{r.summary(), m.Text, extract.Find(m)})
		if size += len(m.Text); size > answerBudget {
			break
		}
	}
	return arrived
}

// takes reports whether r, which passes the filter, is what the wait is for.
func (w *waiter) takes(tx *store.Tx, r record) bool {
	reason := w.skips(tx, r)
	known := func(miss NearMiss) bool { return miss.ID == r.ID }
	if reason == "unverified" && len(w.forgeries) < maxReturned && !slices.ContainsFunc(w.forgeries, known) {
		w.forgeries = append(w.forgeries, r.nearMiss(reason))
	}
	return reason == ""
}

// skips names the reason to pass over r, apart from the filter, if there is one.
func (w *waiter) skips(tx *store.Tx, r record) string {
	switch {
	case w.onlyNew && r.Returned:
		return "exclude_returned"
	case w.onlyGenuine && r.forged():
		return "unverified"
	case !w.require.set():
		return ""
	}
	switch found := extract.Find(r.parse(tx)); {
	case w.require.offers(r, found) == nil:
		return "require"
	case w.require.stale(tx, r, found):
		return "stale"
	}
	return ""
}

// take marks the matches returned, if they are all still to be had.
func (w *waiter) take(tx *store.Tx, arrived []Arrived) error {
	if err := w.reopen(tx); err != nil {
		return err
	}
	// Oldest first, or the newest would make the others of the same answer stale.
	for i, a := range slices.Backward(arrived) {
		r, ok := findRecord(tx, a.ID)
		if !ok || w.onlyNew && r.Returned || !w.fitsState(r) || w.require.stale(tx, r, a.Extracted) {
			return errTaken
		}
		arrived[i].Unread, arrived[i].ReturnedBefore = false, r.Returned
		r.markReturned(tx, a.Extracted)
	}
	return nil
}
