package store

import (
	"bytes"
	"iter"
	"sync"

	"github.com/golang/snappy"
	"go.etcd.io/bbolt"
)

// A blob's row begins with these flags.
const (
	packed = 1 << iota // its bytes are compressed
	apart              // its bytes are not in the row, but in a bucket of their own
)

const (
	// Text of these sizes is worth compressing. Anything larger is mostly attachments.
	packFrom, packUpTo = 2 << 10, 256 << 10

	// apartOver is the size above which bytes skip the journal and get a bucket
	// to themselves. bbolt rewrites a whole leaf to change it, large neighbours included.
	apartOver = 8 << 10
)

// A Blob is bytes made ready to be stored, which is best done outside the writer.
type Blob struct {
	row, apart []byte
}

// scratchSize leaves room for bytes that compress badly.
const scratchSize = packUpTo * 5 / 4

var scratches = sync.Pool{New: func() any { return new([scratchSize]byte) }}

// NewBlob prepares data, which must not change until the commit.
func NewBlob(data []byte) Blob {
	var flags byte
	if packFrom <= len(data) && len(data) <= packUpTo {
		scratch := scratches.Get().(*[scratchSize]byte)
		defer scratches.Put(scratch)
		if smaller := snappy.Encode(scratch[:], data); len(smaller) < len(data)*7/8 {
			data, flags = smaller, packed
		}
	}
	if len(data) > apartOver {
		if flags == packed {
			data = bytes.Clone(data)
		}
		return Blob{row: []byte{flags | apart}, apart: data}
	}
	return Blob{row: append([]byte{flags}, data...)}
}

// Blobs is a table of byte strings that are written once, under rising keys.
type Blobs struct{ rows, aparts string }

// NewBlobs declares a table of blobs.
func NewBlobs(name string) Blobs { return Blobs{name, name + ".apart"} }

// Put stores a blob under a new key.
func (t Blobs) Put(tx *Tx, key Key, blob Blob) {
	tx.set(t.rows, 1, key, blob.row)
	if blob.apart != nil {
		must(putApart(tx.bolt, t.aparts, key, blob.apart))
		tx.undo = append(tx.undo, func() error { return t.deleteApart(tx, key) })
		tx.written += len(blob.apart)
	}
}

// Get returns a copy of the blob's bytes, or nil if there is none.
func (t Blobs) Get(tx *Tx, key Key) []byte {
	data, borrowed := t.load(tx, key)
	if borrowed {
		return bytes.Clone(data)
	}
	return data
}

// Borrow is [Blobs.Get] without the copy. The bytes are read-only, and
// nothing that points into them may outlive the transaction.
func (t Blobs) Borrow(tx *Tx, key Key) []byte {
	data, _ := t.load(tx, key)
	return data
}

func (t Blobs) load(tx *Tx, key Key) (data []byte, borrowed bool) {
	flags, data := t.stored(tx, key)
	if flags&packed == 0 {
		return data, true
	}
	data, err := snappy.Decode(nil, data)
	must(err)
	return data, false
}

func (t Blobs) stored(tx *Tx, key Key) (flags byte, data []byte) {
	switch row := tx.view(t.rows).get(key); {
	case row == nil:
		return 0, nil
	case row[0]&apart != 0:
		return row[0], getApart(tx.bolt.Bucket([]byte(t.aparts)), key)
	default:
		return row[0], row[1:]
	}
}

// Delete removes the blob, if it is there.
func (t Blobs) Delete(tx *Tx, key Key) {
	flags, old := t.stored(tx, key)
	tx.set(t.rows, 1, key, nil)
	if flags&apart != 0 {
		must(t.deleteApart(tx, key))
		tx.undo = append(tx.undo, func() error { return putApart(tx.bolt, t.aparts, key, old) })
	}
}

// Keys yields every key in rising order.
func (t Blobs) Keys(tx *Tx) iter.Seq[Key] {
	return func(yield func(Key) bool) {
		tx.view(t.rows).ascend("", "")(func(key Key, _ []byte) bool { return yield(key) })
	}
}

var onlyKey = []byte{0}

// putApart stores data in a bucket of its own, named key, at the end of parent.
func putApart(btx *bbolt.Tx, parent string, key Key, data []byte) error {
	b, err := btx.CreateBucketIfNotExists([]byte(parent))
	if err != nil {
		return err
	}
	b.FillPercent = 1
	if b, err = b.CreateBucket([]byte(key)); err != nil {
		return err
	}
	return b.Put(onlyKey, data)
}

func getApart(parent *bbolt.Bucket, key Key) []byte { return parent.Bucket([]byte(key)).Get(onlyKey) }

func (t Blobs) deleteApart(tx *Tx, key Key) error {
	return tx.bolt.Bucket([]byte(t.aparts)).DeleteBucket([]byte(key))
}
