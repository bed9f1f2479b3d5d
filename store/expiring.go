package store

import (
	"context"
	"iter"

	"github.com/fxamacker/cbor/v2"

	"example.com/cubby/internal/clock"
)

// Step is how many rows a long job changes in one transaction, so that it
// never holds the writer for long.
const Step = 200

// expiries lists the rows of all expiring tables: time, table, key.
var expiries = NewTable[None]("store.expiries")

// Expiring is a table whose rows vanish at a given time. [DB.Sweep] frees their space.
type Expiring[V any] struct{ rows Table[timed[V]] }

type timed[V any] struct {
	_     struct{} `cbor:",toarray"`
	Until clock.Stamp
	Value V
}

// NewExpiring declares an expiring table.
func NewExpiring[V any](name string) Expiring[V] { return Expiring[V]{NewTable[timed[V]](name)} }

// Get returns the value under key, unless it has expired.
func (t Expiring[V]) Get(tx *Tx, key Key) (value V, ok bool) {
	row, ok := t.rows.Get(tx, key)
	if !ok || row.Until.Reached(tx.Now()) {
		return value, false
	}
	return row.Value, true
}

// Put stores value until the given time; zero means for good.
func (t Expiring[V]) Put(tx *Tx, key Key, value V, until clock.Stamp) {
	old, _ := t.rows.Get(tx, key)
	t.rows.Put(tx, key, timed[V]{Until: until, Value: value})
	if old.Until == until {
		return
	}
	expiries.Delete(tx, t.expiry(key, old.Until))
	if until != 0 {
		expiries.Put(tx, t.expiry(key, until), None{})
	}
}

// Delete removes key, if it is there.
func (t Expiring[V]) Delete(tx *Tx, key Key) {
	if old, ok := t.rows.Get(tx, key); ok {
		t.rows.Delete(tx, key)
		expiries.Delete(tx, t.expiry(key, old.Until))
	}
}

// Scan yields the live rows under prefix in rising order.
func (t Expiring[V]) Scan(tx *Tx, prefix Key) iter.Seq2[Key, V] {
	return func(yield func(Key, V) bool) {
		for key, row := range t.rows.Scan(tx, prefix) {
			if !row.Until.Reached(tx.Now()) && !yield(key, row.Value) {
				return
			}
		}
	}
}

func (t Expiring[V]) expiry(key Key, until clock.Stamp) Key {
	return K(Num(until), t.rows.name) + key
}

// Sweep deletes the rows that have expired.
func (db *DB) Sweep(ctx context.Context) error {
	return db.Repeat(ctx, func(tx *Tx) (more bool, err error) {
		n := 0
		for key := range expiries.Scan(tx, "") {
			parts := key.Parts()
			if clock.Stamp(ParseNum(parts[0])) > tx.Now() {
				break
			}
			NewExpiring[cbor.RawMessage](parts[1]).Delete(tx, K(parts[2:]...))
			expiries.Delete(tx, key)
			if n++; n == Step {
				return true, nil
			}
		}
		return false, nil
	})
}

// Repeat does a long job in short transactions, between which others can
// write. It calls step until that has no more to do.
func (db *DB) Repeat(ctx context.Context, step func(*Tx) (more bool, err error)) error {
	for ctx.Err() == nil {
		if more, err := db.Write(step); !more {
			return err
		}
	}
	return ctx.Err()
}
