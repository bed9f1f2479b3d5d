package mail

import (
	"errors"
	"slices"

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

	floor     string     // no mail below this id matches, so a wake-up reads only what is new
	forgeries []NearMiss // matches that were skipped because they fail DMARC
}

// poll returns the mail that ends the wait, or nil if there is not enough yet.
func (w *waiter) poll() ([]Arrived, error) {
	for {
		arrived, err := store.Read(w.db, w.look)
		if err != nil || arrived == nil || !marks(w.by) {
			return arrived, err
		}
		err = w.db.Update(func(tx *store.Tx) error { return w.take(tx, arrived) })
		if !errors.Is(err, errTaken) {
			return arrived, err
		}
	}
}

// look gathers the matches. It does the parsing, so that the writer need not.
func (w *waiter) look(tx *store.Tx) ([]Arrived, error) {
	if err := w.reopen(tx); err != nil {
		return nil, err
	}
	var matches []record
	floor := w.floor
	for id := range w.ids(tx, "", w.floor) {
		if matches == nil {
			floor = max(floor, id+"+")
		}
		if r, ok := w.match(tx, id); ok && w.takes(tx, r) {
			if matches, floor = append(matches, r), id; len(matches) == w.most {
				break
			}
		}
	}
	if len(matches) < w.count {
		w.floor = floor
		return nil, nil
	}
	var arrived []Arrived
	size := 0
	for _, r := range matches[:min(len(matches), maxReturned)] {
		m := r.parse(tx)
		arrived = append(arrived, Arrived{r.summary(), m.Text, extract.Find(m)})
		if size += len(m.Text); size > answerBudget {
			break
		}
	}
	return arrived, nil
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
		if !ok || w.onlyNew && r.Returned || w.require.stale(tx, r, a.Extracted) {
			return errTaken
		}
		arrived[i].Unread, arrived[i].ReturnedBefore = false, r.Returned
		r.markReturned(tx, a.Extracted)
	}
	return nil
}

// explain tells a caller whose time is up what happened instead.
func (w *waiter) explain() (WaitResult, error) {
	result := WaitResult{Status: StatusTimeout, Messages: []Arrived{}, NearMisses: []NearMiss{}, Refusals: []Refusal{}}
	err := w.db.View(func(tx *store.Tx) error {
		for id := range w.ids(tx, "", "") {
			if r, ok := findRecord(tx, id); ok && w.covers(r.Envelope.To) {
				reason := w.failed(tx, r)
				if reason == "" {
					reason = w.skips(tx, r)
				}
				if reason == "" {
					reason = "count"
				}
				if result.NearMisses = append(result.NearMisses, r.nearMiss(reason)); len(result.NearMisses) == maxReturned {
					break
				}
			}
		}
		for _, r := range refusalsIn(tx, w.account.ID) {
			if r.At >= w.since && w.covers(r.To) {
				result.Refusals = append(result.Refusals, r)
			}
		}
		return w.reopen(tx)
	})
	return result, err
}

func (r record) nearMiss(reason string) NearMiss {
	return NearMiss{ID: r.ID, From: orNull(r.From), Subject: r.Subject, Failed: reason}
}
