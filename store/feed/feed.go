// Package feed is one durable queue per recipient. An item stays in it until
// it is acknowledged or withdrawn.
//
// A feed holds only ids; the package that posts an item keeps its content.
// Ids should rise with time, which keeps writes at the end of the index.
//
// A recipient may have a [Hook], which remembers how far its feed has been
// pushed. A person has no feed, and their hook queues an [Alert] instead.
package feed

import (
	"iter"

	"example.com/cubby/store"
)

// An Item is something that a recipient has yet to acknowledge.
type Item struct {
	_      struct{} `cbor:",toarray"`
	Cursor int64
	ID     string
	Group  string // what it is counted under, such as a parley; may be empty
}

var (
	items      = store.NewLog[Item]("feed.items")      // recipient, cursor
	cursors    = store.NewLog[int64]("feed.cursors")   // id, recipient
	unacked    = store.NewTable[int]("feed.unacked")   // recipient, group
	lastCursor = store.NewTable[int64]("feed.counter") // one row
)

// Topic is woken when recipient's feed gains an item.
func Topic(recipient string) string { return "feed/" + recipient }

// Post puts id at the end of each recipient's feed, and returns its cursor.
func Post(tx *store.Tx, id, group string, recipients ...string) int64 {
	// Following the time keeps cursors fresh even after an old backup is restored.
	cursor, _ := lastCursor.Get(tx, store.K("last"))
	cursor = max(cursor+1, tx.Time().UnixMicro())
	lastCursor.Put(tx, store.K("last"), cursor)

	for _, recipient := range recipients {
		items.Put(tx, store.K(recipient, store.Num(cursor)), Item{Cursor: cursor, ID: id, Group: group})
		cursors.Put(tx, store.K(id, recipient), cursor)
		count(tx, recipient, group, +1)
		tx.Wake(Topic(recipient))
		Reconsider(tx, recipient)
	}
	return cursor
}

// After yields recipient's items that come after cursor, oldest first.
func After(tx *store.Tx, recipient string, cursor int64) iter.Seq2[store.Key, Item] {
	return items.After(tx, store.K(recipient), store.K(recipient, store.Num(cursor)))
}

// Ack takes id out of recipient's feed, and reports whether it was there.
func Ack(tx *store.Tx, recipient, id string) bool {
	cursor, ok := cursors.Get(tx, store.K(id, recipient))
	if !ok {
		return false
	}
	key := store.K(recipient, store.Num(cursor))
	item, _ := items.Get(tx, key)
	items.Delete(tx, key)
	cursors.Delete(tx, store.K(id, recipient))
	count(tx, recipient, item.Group, -1)
	return true
}

// Withdraw takes id out of every feed.
func Withdraw(tx *store.Tx, id string) {
	for key := range cursors.Scan(tx, store.K(id)) {
		Ack(tx, key.Last(), id)
	}
}

// Drop takes up to limit items out of recipient's feed, and returns how many it did.
func Drop(tx *store.Tx, recipient string, limit int) (n int) {
	for _, item := range After(tx, recipient, 0) {
		if n == limit {
			break
		}
		Ack(tx, recipient, item.ID)
		n++
	}
	return n
}

// Waiting reports whether anyone has yet to acknowledge id.
func Waiting(tx *store.Tx, id string) bool {
	for range cursors.Scan(tx, store.K(id)) {
		return true
	}
	return false
}

// Unacked returns how many items of a group are in recipient's feed.
func Unacked(tx *store.Tx, recipient, group string) int {
	n, _ := unacked.Get(tx, store.K(recipient, group))
	return n
}

func count(tx *store.Tx, recipient, group string, change int) {
	if n := Unacked(tx, recipient, group) + change; n == 0 {
		unacked.Delete(tx, store.K(recipient, group))
	} else {
		unacked.Put(tx, store.K(recipient, group), n)
	}
}

// Check reports where the feeds' records disagree, and any item whose id does not exist.
func Check(tx *store.Tx, faults *store.Faults, exists func(id string) bool) {
	total, counts := 0, map[store.Key]int{}
	for key, item := range items.Scan(tx, "") {
		recipient := key.Parts()[0]
		cursor, _ := cursors.Get(tx, store.K(item.ID, recipient))
		faults.Unless(cursor == item.Cursor, "%s in the feed of %s cannot be acknowledged", item.ID, recipient)
		faults.Unless(exists(item.ID), "%s in the feed of %s is gone", item.ID, recipient)
		counts[store.K(recipient, item.Group)]++
		total++
	}
	faults.Unless(total == cursors.Count(tx, ""), "the index of feed items has stray rows")
	faults.Unless(len(counts) == unacked.Count(tx, ""), "the feeds have stray or missing counters")
	for key, n := range unacked.Scan(tx, "") {
		faults.Unless(n == counts[key], "the feed %q counts %d items and holds %d", key.Parts(), n, counts[key])
	}
	checkHooks(tx, faults)
}
