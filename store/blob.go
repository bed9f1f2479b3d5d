package store

import (
	"bytes"
	"iter"
)

// ownBucketOver is the size above which a blob gets a bucket to itself. bbolt
// rewrites a whole leaf to change it, large neighbours included.
const ownBucketOver = 8 << 10

var blobKey = []byte{0}

// Blobs is a table of byte strings that are written once, under rising keys.
type Blobs struct{ name string }

// NewBlobs declares a table of blobs.
func NewBlobs(name string) Blobs { return Blobs{name} }

// Put stores data, which must not change until the commit, under a new key.
func (t Blobs) Put(tx *Tx, key Key, data []byte) {
	b := tx.writing(t.name)
	b.FillPercent = 1
	if data == nil {
		data = []byte{}
	}
	must(b.putBlob(key, data))
	tx.undo = append(tx.undo, func() error { return b.deleteBlob(key) })
	tx.written += len(data)
}

// Get returns a copy of the blob, or nil if there is none.
func (t Blobs) Get(tx *Tx, key Key) []byte { return bytes.Clone(t.Borrow(tx, key)) }

// Borrow is [Blobs.Get] without the copy. The bytes are read-only, and
// nothing that points into them may outlive the transaction.
func (t Blobs) Borrow(tx *Tx, key Key) []byte {
	b := tx.reading(t.name)
	if data := b.get(key); data != nil || b == nil {
		return data
	}
	if own := b.Bucket.Bucket([]byte(key)); own != nil {
		return own.Get(blobKey)
	}
	return nil
}

// Delete removes the blob, if it is there.
func (t Blobs) Delete(tx *Tx, key Key) {
	old := t.Borrow(tx, key)
	if old == nil {
		return
	}
	b := tx.writing(t.name)
	must(b.deleteBlob(key))
	tx.undo = append(tx.undo, func() error { return b.putBlob(key, old) })
}

// Keys yields every key in rising order.
func (t Blobs) Keys(tx *Tx) iter.Seq[Key] {
	return func(yield func(Key) bool) {
		tx.reading(t.name).ascend("", "")(func(key Key, _ []byte) bool { return yield(key) })
	}
}

func (b *bucket) putBlob(key Key, data []byte) error {
	if len(data) <= ownBucketOver {
		return b.set(key, data)
	}
	b.edits++
	own, err := b.CreateBucket([]byte(key))
	if err != nil {
		return err
	}
	return own.Put(blobKey, data)
}

func (b *bucket) deleteBlob(key Key) error {
	if b.get(key) != nil {
		return b.set(key, nil)
	}
	b.edits++
	return b.DeleteBucket([]byte(key))
}
