package parley

import (
	"cmp"
	"iter"
	"slices"

	"example.com/cubby/store"
)

// recent lists a conversation under each participant and under [everyone], by
// the period of the newest message that they may see. A busy one thus moves
// once in a period, not with each message.
var recent = store.NewLog[store.None]("parley.conversations.recent") // parley, viewer, period, key

// period returns the stretch of about four seconds that a position falls in.
func period(position int64) int64 { return position >> 22 }

// lastFor returns the position of the newest message that viewer has been able to see, or 0.
func (c conversation) lastFor(viewer string) int64 {
	if viewer == everyone {
		return c.Last
	}
	return max(c.LastDelivered, c.Undelivered[viewer])
}

// viewers returns those under whom c is listed.
func (c conversation) viewers() []string {
	return slices.DeleteFunc(append([]string{everyone}, c.Participants...), func(viewer string) bool { return c.lastFor(viewer) == 0 })
}

func (c conversation) recentKey(viewer string) store.Key {
	return store.K(c.Parley, viewer, store.Num(period(c.lastFor(viewer))), c.Key)
}

// relist moves c from where it was listed before its newest message.
func (c conversation) relist(tx *store.Tx, old conversation) {
	for _, viewer := range c.viewers() {
		if period(c.lastFor(viewer)) != period(old.lastFor(viewer)) {
			recent.Delete(tx, old.recentKey(viewer))
			recent.Put(tx, c.recentKey(viewer), store.None{})
		}
	}
}

func (c conversation) unlist(tx *store.Tx) {
	for _, viewer := range c.viewers() {
		recent.Delete(tx, c.recentKey(viewer))
	}
}

// A sighting is a conversation as one viewer's list has it.
type sighting struct {
	*conversation
	viewer string
	at     int64 // its lastFor that viewer
}

func newestFirst(a, b sighting) int { return cmp.Compare(b.at, a.at) }

// newestConversations returns up to n in which viewer can see a message, all from before a position.
func (p Parley) newestConversations(tx *store.Tx, viewer string, before int64, n int) (found []sighting) {
	for keys := range p.periods(tx, viewer, before) {
		batch := make([]sighting, len(keys))
		for i, key := range keys {
			c, _ := conversations.Get(tx, store.K(p.Name, key))
			batch[i] = sighting{&c, viewer, c.lastFor(viewer)}
		}
		slices.SortFunc(batch, newestFirst)
		for _, s := range batch {
			// Retention may have left only messages that are not for this viewer.
			if s.at >= before || s.newest(tx, viewer) == "" {
				continue
			}
			if found = append(found, s); len(found) == n {
				return found
			}
		}
	}
	return found
}

// periods yields the keys of viewer's conversations, one period at a time and
// in no order within it, going back from that of a position.
func (p Parley) periods(tx *store.Tx, viewer string, from int64) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		var keys []string
		var current store.Key
		list := store.K(p.Name, viewer)
		for row := range recent.Before(tx, list, list+store.K(store.Num(period(from)+1))) {
			key := row.Last()
			if in := row[:len(row)-len(store.K(key))]; in != current {
				if keys != nil && !yield(keys) {
					return
				}
				keys, current = nil, in
			}
			keys = append(keys, key)
		}
		yield(keys)
	}
}
