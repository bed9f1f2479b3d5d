package store

import "example.com/cubby/internal/clock"

// A Counter counts events per key, in windows that end at a given time.
type Counter struct{ windows Expiring[window] }

type window struct {
	_    struct{} `cbor:",toarray"`
	Used int
	Ends clock.Stamp
}

// NewCounter declares a table of counters.
func NewCounter(name string) Counter { return Counter{NewExpiring[window](name)} }

// Used returns the count in key's current window.
func (c Counter) Used(tx *Tx, key Key) int {
	w, _ := c.windows.Get(tx, key)
	return w.Used
}

// Take adds n to key's count, unless that would pass limit; a limit of 0
// allows everything and counts nothing. If key has no current window, one
// opens and lasts until ends.
func (c Counter) Take(tx *Tx, key Key, n, limit int, ends clock.Stamp) bool {
	if limit == 0 {
		return true
	}
	w, open := c.windows.Get(tx, key)
	if !open {
		w.Ends = ends
	}
	if w.Used += n; w.Used > limit {
		return false
	}
	c.windows.Put(tx, key, w, w.Ends)
	return true
}

// Reset ends key's current window.
func (c Counter) Reset(tx *Tx, key Key) { c.windows.Delete(tx, key) }
