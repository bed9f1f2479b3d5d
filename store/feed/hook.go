package feed

import (
	"iter"
	"math/rand/v2"
	"time"

	"example.com/cubby/internal/clock"
	"example.com/cubby/store"
)

// MaxFailures is how many pushes in a row must fail for a hook to be [Unhealthy].
const MaxFailures = 8

// State is where a hook stands.
type State string

// The states of a hook.
const (
	Pending   State = "pending" // not verified yet
	Active    State = "active"
	Unhealthy State = "unhealthy" // it failed too often in a row
)

// A Target is where pushes go, and the header that lets them in.
type Target struct {
	URL        string `cbor:"1,keyasint"`
	AuthHeader string `cbor:"2,keyasint,omitempty"`
	AuthValue  string `cbor:"3,keyasint,omitempty"`
}

// A Hook is a recipient's webhook, or a person's notification URL.
type Hook struct {
	Target    Target      `cbor:"1,keyasint"`
	State     State       `cbor:"2,keyasint"`
	Failures  int         `cbor:"3,keyasint,omitempty"` // in a row
	LastError string      `cbor:"4,keyasint,omitempty"`
	NotBefore clock.Stamp `cbor:"5,keyasint,omitempty"` // when the next push may go
	Cursor    int64       `cbor:"6,keyasint,omitempty"` // of the last item pushed
	Alerts    []Alert     `cbor:"7,keyasint,omitempty"` // what a person has yet to be told
	Paced     clock.Stamp `cbor:"8,keyasint,omitempty"` // when a person's allowance of pushes is whole again
}

var (
	hooks = store.NewTable[Hook]("feed.hooks") // subject

	// due lists the hooks that may have something to push, so that idle ones cost nothing.
	due = store.NewTable[store.None]("feed.hooks.due") // subject
)

// DueTopic is woken when [Due] gains a subject.
const DueTopic = "hooks due"

// HookTopic is woken when subject's hook changes.
func HookTopic(subject string) string { return "hook/" + subject }

// FindHook returns subject's hook.
func FindHook(tx *store.Tx, subject string) (Hook, bool) { return hooks.Get(tx, store.K(subject)) }

// SaveHook stores subject's hook.
func SaveHook(tx *store.Tx, subject string, h Hook) {
	hooks.Put(tx, store.K(subject), h)
	tx.Wake(HookTopic(subject))
	Reconsider(tx, subject)
}

// Distrust stops recipient's webhook until it is verified again, because
// whoever chose its URL may have lost the right to. why says what happened.
func Distrust(tx *store.Tx, recipient, why string) {
	if h, ok := FindHook(tx, recipient); ok {
		h.State, h.Failures, h.NotBefore = Pending, 0, 0
		h.LastError = why + ", so pushes have stopped: check that the URL is yours, then verify it again"
		SaveHook(tx, recipient, h)
	}
}

// Forget removes a recipient's webhook, or a person's notification URL with what is queued for it.
func Forget(tx *store.Tx, subject string) {
	hooks.Delete(tx, store.K(subject))
	due.Delete(tx, store.K(subject))
	tx.Wake(HookTopic(subject))
}

// Due yields the subjects whose hooks may have something to push.
func Due(tx *store.Tx) iter.Seq[string] {
	return func(yield func(string) bool) {
		for key := range due.Scan(tx, "") {
			if !yield(key.Last()) {
				return
			}
		}
	}
}

// Reconsider makes [Due] right about subject, and reports whether it is due.
func Reconsider(tx *store.Tx, subject string) bool {
	key := store.K(subject)
	h, ok := hooks.Get(tx, key)
	if !ok || !h.hasWork(tx, subject) {
		due.Delete(tx, key)
		return false
	}
	if !due.Has(tx, key) {
		due.Put(tx, key, store.None{})
		tx.Wake(DueTopic)
	}
	return true
}

// Next returns the item that recipient's hook is to push next.
func (h Hook) Next(tx *store.Tx, recipient string) (Item, bool) {
	if h.State == Active {
		for _, item := range After(tx, recipient, h.Cursor) {
			return item, true
		}
	}
	return Item{}, false
}

// Recover notes that the receiver has answered well.
func (h *Hook) Recover() { h.State, h.Failures, h.LastError, h.NotBefore = Active, 0, "", 0 }

// Fail notes a push that failed. The next waits for base, doubled with each
// further failure, until there have been [MaxFailures].
func (h *Hook) Fail(tx *store.Tx, why error, base time.Duration) {
	h.Failures, h.LastError = h.Failures+1, why.Error()
	if h.Failures >= MaxFailures {
		// A person's URL has no verify to revive it, so their next alert is tried afresh.
		h.State, h.Alerts, h.NotBefore = Unhealthy, nil, tx.Now().Add(base)
		return
	}
	jitter := 0.8 + 0.4*rand.Float64() // so that hooks that failed together do not return together
	h.NotBefore = tx.Now().Add(time.Duration(jitter * float64(base<<(h.Failures-1))))
}

func (h Hook) hasWork(tx *store.Tx, subject string) bool {
	_, ok := h.Next(tx, subject)
	return ok || len(h.Alerts) > 0
}

// checkHooks reports where the hooks and the list of those that are due disagree.
func checkHooks(tx *store.Tx, faults *store.Faults) {
	for key, h := range hooks.Scan(tx, "") {
		subject := key.Last()
		faults.Unless(due.Has(tx, key) || !h.hasWork(tx, subject), "the webhook of %s has pushes that are not listed as due", subject)
	}
	for subject := range Due(tx) {
		faults.Unless(hooks.Has(tx, store.K(subject)), "%s has pushes due and no webhook", subject)
	}
}
