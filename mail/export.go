package mail

import (
	"iter"

	"example.com/cubby/internal/clock"
	"example.com/cubby/store"
)

// An Original is one mail as it arrived, and where.
type Original struct {
	ID       string
	Inbox    Inbox
	Received clock.Stamp
	Raw      []byte
}

// Originals yields, whoever asks, every mail whose id comes after the one given, oldest first.
func Originals(tx *store.Tx, after string) iter.Seq[Original] {
	return func(yield func(Original) bool) {
		for _, r := range records.After(tx, "", store.K(after)) {
			inbox, kept := inboxes.Get(tx, store.K(r.Inbox))
			if kept && !yield(Original{ID: r.ID, Inbox: inbox, Received: r.Received, Raw: bodies.Get(tx, r.bodyKey())}) {
				return
			}
		}
	}
}

// Total returns the usage of all accounts together.
func Total(tx *store.Tx) (total Usage) {
	for _, u := range usages.Scan(tx, "") {
		total.Inboxes += u.Inboxes
		total.Messages += u.Messages
		total.StorageBytes += u.Bytes
	}
	return total
}
