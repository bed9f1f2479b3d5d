package mail

import (
	"cmp"
	"time"

	"example.com/cubby/store"
)

// olderReach is how many mails from before its since a wait that timed out looks through.
const olderReach = 100

// A NearMiss is a mail that did not end a wait.
type NearMiss struct {
	ID      string  `json:"id"`
	From    *string `json:"from"`
	Subject *string `json:"subject"`
	Failed  string  `json:"failed" jsonschema:"The parameter that ruled it out, or stale."`
}

func (r record) nearMiss(reason string) NearMiss {
	return NearMiss{ID: r.ID, From: orNull(r.From), Subject: r.Subject, Failed: reason}
}

// explain tells a caller whose time is up what happened instead.
func (w *waiter) explain() (WaitResult, error) {
	result := WaitResult{Status: StatusTimeout, Messages: []Arrived{}, Refusals: []Refusal{}}
	giveUp := w.db.Clock.Now().Add(scanPatience)
	err := w.db.View(func(tx *store.Tx) error {
		result.NearMisses = w.nearMisses(tx, giveUp)
		if r, ok := w.tooOld(tx, giveUp); ok {
			result.NearMisses = append(result.NearMisses, r.nearMiss("since"))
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

// nearMisses returns the newest mails that came in time, each with what ruled it out.
func (w *waiter) nearMisses(tx *store.Tx, giveUp time.Time) []NearMiss {
	misses := []NearMiss{}
	for id := range w.ids(tx, "", "") {
		if len(misses) == maxReturned || w.db.Clock.Now().After(giveUp) {
			break
		}
		r, ok := findRecord(tx, id)
		if !ok || !w.covers(r.Envelope.To) {
			continue
		}
		reason := w.failed(tx, r)
		if reason == "" {
			reason = w.skips(tx, r)
		}
		// Otherwise a match came just after the last look, and the next wait will give it.
		if reason != "" || w.count > 1 {
			misses = append(misses, r.nearMiss(cmp.Or(reason, "count")))
		}
	}
	return misses
}

// tooOld returns the newest mail that would have matched, had it come later.
func (w *waiter) tooOld(tx *store.Tx, giveUp time.Time) (record, bool) {
	anyTime, seen := w.query, 0
	anyTime.since = 0
	for id := range anyTime.ids(tx, firstIDAt(w.since), "") {
		if r, ok := anyTime.match(tx, id); ok && w.skips(tx, r) == "" {
			return r, true
		}
		if seen++; seen == olderReach || w.db.Clock.Now().After(giveUp) {
			break
		}
	}
	return record{}, false
}
