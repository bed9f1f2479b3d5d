package store

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"go.etcd.io/bbolt"

	"example.com/cubby/internal/clock"
)

// Tx is a transaction. It is valid only inside the function that received it.
type Tx struct {
	bolt    *bbolt.Tx
	began   time.Time
	buckets map[string]*bucket

	undo    []func() error // bbolt has no savepoints, so each write notes its reverse
	written int            // bytes
	topics  []string
}

// bucket is a table as one transaction sees it.
type bucket struct {
	*bbolt.Bucket
	edits int // tells a scan that its cursor is no longer safe
}

// abort is the panic with which a table method ends its transaction.
type abort struct{ error }

func (db *DB) begin(btx *bbolt.Tx) *Tx {
	return &Tx{bolt: btx, began: db.Clock.Now()}
}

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
	undo, topics := len(tx.undo), len(tx.topics)
	err := contain(func() error { return fn(tx) })
	if err != nil {
		for _, reverse := range slices.Backward(tx.undo[undo:]) {
			must(reverse())
		}
		tx.undo, tx.topics = tx.undo[:undo], tx.topics[:topics]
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

// reading returns the named bucket, or nil if nothing was ever written to it.
func (tx *Tx) reading(name string) *bucket {
	if b, ok := tx.buckets[name]; ok {
		return b
	}
	found := tx.bolt.Bucket([]byte(name))
	if found == nil {
		return nil
	}
	if tx.buckets == nil {
		tx.buckets = make(map[string]*bucket)
	}
	tx.buckets[name] = &bucket{Bucket: found}
	return tx.buckets[name]
}

// writing returns the named bucket, which it creates if need be.
func (tx *Tx) writing(name string) *bucket {
	if b := tx.reading(name); b != nil {
		return b
	}
	_, err := tx.bolt.CreateBucket([]byte(name))
	must(err)
	return tx.reading(name)
}

// get returns bytes that belong to bbolt, or nil.
func (b *bucket) get(key Key) []byte {
	if b == nil {
		return nil
	}
	return b.Get([]byte(key))
}

// set stores value under key, or deletes the key if value is nil.
func (tx *Tx) set(b *bucket, key Key, value []byte) {
	old := b.get(key)
	if old == nil && value == nil {
		return
	}
	must(b.set(key, value))
	tx.undo = append(tx.undo, func() error { return b.set(key, old) })
	tx.written += len(key) + len(value)
}

func (b *bucket) set(key Key, value []byte) error {
	b.edits++
	if value == nil {
		return b.Delete([]byte(key))
	}
	return b.Put([]byte(key), value)
}
