package store

import (
	"fmt"
	"iter"

	"github.com/fxamacker/cbor/v2"
)

// Records are CBOR. A field is stored under its cbor tag, else its json tag,
// else its name; so adding a field needs no migration, and renaming one does.
// Tables with many rows number their fields: `cbor:"1,keyasint"`.
var (
	encoding, _ = cbor.EncOptions{OmitEmpty: cbor.OmitEmptyGoValue}.UserBufferEncMode()
	decoding, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: 1 << 24}.DecMode()
)

// A Table holds values of one type, in the order of their keys.
type Table[V any] struct {
	name string
	fill float64 // how full a page is left when it splits
}

// NewTable declares a table. Its name begins with the package that owns it.
func NewTable[V any](name string) Table[V] { return Table[V]{name: name, fill: 0.5} }

// NewLog declares a table whose new keys come after the old ones, in the whole
// table or under each prefix, so that its pages can be filled to the brim.
func NewLog[V any](name string) Table[V] { return Table[V]{name: name, fill: 1} }

// None is the value of an index: a table in which the keys say everything.
type None struct{}

// Get returns the value under key.
func (t Table[V]) Get(tx *Tx, key Key) (value V, ok bool) {
	data := tx.view(t.name).get(key)
	if data == nil {
		return value, false
	}
	return t.decode(key, data), true
}

// Has reports whether key is in the table.
func (t Table[V]) Has(tx *Tx, key Key) bool { return tx.view(t.name).get(key) != nil }

// Put stores value under key.
func (t Table[V]) Put(tx *Tx, key Key, value V) {
	data, err := encoding.Marshal(&value)
	must(err)
	tx.set(t.name, t.fill, key, data)
}

// Delete removes key, if it is there.
func (t Table[V]) Delete(tx *Tx, key Key) { tx.set(t.name, t.fill, key, nil) }

// Scan yields the rows under prefix in rising order. Like every scan here, it
// stays correct when the loop changes the table.
func (t Table[V]) Scan(tx *Tx, prefix Key) iter.Seq2[Key, V] { return t.After(tx, prefix, "") }

// After yields the rows under prefix whose keys are greater than key, in rising order.
func (t Table[V]) After(tx *Tx, prefix, key Key) iter.Seq2[Key, V] {
	return t.rows(tx.view(t.name).ascend(prefix, key))
}

// Before yields the rows under prefix whose keys are less than key, in falling
// order. With an empty key it starts at the last row.
func (t Table[V]) Before(tx *Tx, prefix, key Key) iter.Seq2[Key, V] {
	return t.rows(tx.view(t.name).descend(prefix, key))
}

// Last returns the greatest key under prefix, or the empty key if there is none.
func (t Table[V]) Last(tx *Tx, prefix Key) Key {
	for key := range tx.view(t.name).descend(prefix, "") {
		return key
	}
	return ""
}

// Append stores value under prefix and the next [Num], from 1 up, which it returns.
func (t Table[V]) Append(tx *Tx, prefix Key, value V) (n int64) {
	if last := t.Last(tx, prefix); last != "" {
		n = ParseNum(last.Last())
	}
	t.Put(tx, prefix+K(Num(n+1)), value)
	return n + 1
}

// Count returns the number of rows under prefix, by visiting each.
func (t Table[V]) Count(tx *Tx, prefix Key) (n int) {
	for range tx.view(t.name).ascend(prefix, "") {
		n++
	}
	return n
}

// Clear deletes up to limit rows under prefix, and returns how many it did.
func (t Table[V]) Clear(tx *Tx, prefix Key, limit int) (n int) {
	for key := range tx.view(t.name).ascend(prefix, "") {
		if n == limit {
			break
		}
		t.Delete(tx, key)
		n++
	}
	return n
}

func (t Table[V]) rows(raw iter.Seq2[Key, []byte]) iter.Seq2[Key, V] {
	return func(yield func(Key, V) bool) {
		for key, data := range raw {
			if !yield(key, t.decode(key, data)) {
				return
			}
		}
	}
}

func (t Table[V]) decode(key Key, data []byte) (value V) {
	if _, isIndex := any((*V)(nil)).(*None); isIndex {
		return value
	}
	if err := decoding.Unmarshal(data, &value); err != nil {
		must(fmt.Errorf("reading %q in %s: %w", key.Parts(), t.name, err))
	}
	return value
}
