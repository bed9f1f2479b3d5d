package store

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/tidwall/btree"
	"go.etcd.io/bbolt"

	"example.com/cubby/internal/clock"
)

// Tx is a transaction. It is valid only inside the function that received it.
type Tx struct {
	bolt     *bbolt.Tx
	layer    *layer
	began    time.Time
	readOnly bool
	views    map[string]*view

	writes  []write
	written int            // bytes
	undo    []func() error // each change notes its reverse
	topics  []string
	fold    bool // the commit is to leave no journal
}

// A view is a table as one transaction sees it: the layer's rows over the file's.
type view struct {
	file   *bbolt.Bucket           // nil if no row has reached it yet
	over   *btree.Map[Key, []byte] // nil if the layer has none
	cursor *bbolt.Cursor
	edits  int // once above 0, over is this transaction's own copy
}

// abort is the panic with which a table method ends its transaction.
type abort struct{ error }

// Now returns the time at which the transaction began.
func (tx *Tx) Now() clock.Stamp { return clock.At(tx.began) }

// Time is [Tx.Now] at full precision.
func (tx *Tx) Time() time.Time { return tx.began }

// Size returns how many bytes of the file are in use, free pages included.
func (tx *Tx) Size() int64 { return tx.bolt.Size() }

// Wake wakes those who watch topic, after the commit.
func (tx *Tx) Wake(topic string) { tx.topics = append(tx.topics, topic) }

// Try runs fn, and undoes its writes if it fails or panics.
func (tx *Tx) Try(fn func(*Tx) error) error {
	writes, undo, topics := len(tx.writes), len(tx.undo), len(tx.topics)
	err := contain(func() error { return fn(tx) })
	if err != nil {
		for _, reverse := range slices.Backward(tx.undo[undo:]) {
			must(reverse())
		}
		tx.writes, tx.undo, tx.topics = tx.writes[:writes], tx.undo[:undo], tx.topics[:topics]
	}
	return err
}

// contain turns a panic in fn, or a fault on a damaged page, into an error.
func contain(fn func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch p := recover().(type) {
		case nil:
		case abort:
			err = p.error
		default:
			err = fmt.Errorf("panic in a transaction: %v\n%s", p, debug.Stack())
		}
	}()
	return fn()
}

func must(err error) {
	if err != nil {
		panic(abort{err})
	}
}

func (tx *Tx) view(table string) *view {
	v := tx.views[table]
	if v == nil {
		v = &view{file: tx.bolt.Bucket([]byte(table)), over: tx.layer.tables[table].rows}
		if tx.views == nil {
			tx.views = make(map[string]*view)
		}
		tx.views[table] = v
	}
	return v
}

// get returns bytes that belong to the store, or nil.
func (v *view) get(key Key) []byte {
	if v.over != nil {
		if value, ok := v.over.Get(key); ok {
			return value
		}
	}
	return v.inFile(key)
}

func (v *view) inFile(key Key) []byte {
	if v.file == nil {
		return nil
	}
	if v.cursor == nil {
		v.cursor = v.file.Cursor() // which Bucket.Get would make anew each time
	}
	// Lists and searches ask for one row after another, newest first, and a step is cheaper than a seek.
	if found, value := v.cursor.Prev(); string(found) == string(key) {
		return value
	}
	if found, value := v.cursor.Seek([]byte(key)); string(found) == string(key) {
		return value
	}
	return nil
}

// set stores value, which it keeps, under key; or deletes the key if value is nil.
func (tx *Tx) set(table string, fill float64, key Key, value []byte) {
	v := tx.view(table)
	switch {
	case value == nil && v.get(key) == nil:
		return
	case tx.readOnly:
		must(fmt.Errorf("writing to %s in a View", table))
	case key == "" || len(key) > bbolt.MaxKeySize || len(value) > bbolt.MaxValueSize:
		// Refused now, or it would fail every fold from here on.
		must(fmt.Errorf("writing to %s: a key of %d bytes with a value of %d", table, len(key), len(value)))
	case v.edits == 0:
		v.over = tx.layer.own(table, fill)
	}
	var old []byte
	var had bool
	if value == nil && v.inFile(key) == nil {
		old, had = v.over.Delete(key) // there is nothing below to hide
	} else {
		old, had = v.over.Set(key, value)
	}
	v.edits++
	tx.undo = append(tx.undo, func() error {
		if v.edits++; had {
			v.over.Set(key, old)
		} else {
			v.over.Delete(key)
		}
		return nil
	})
	w := write{Table: table, Key: key, Value: value}
	tx.writes = append(tx.writes, w)
	tx.written += w.weight()
	tx.layer.weight += w.weight()
}
