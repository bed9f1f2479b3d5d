package store

import (
	"iter"
	"strings"

	"go.etcd.io/bbolt"
)

// A row is a key and its bytes. No key is empty, so the zero row is the end of a scan.
type row struct {
	key   Key
	value []byte
}

// ascend yields the rows under prefix that come after start.
func (v *view) ascend(prefix, start Key) iter.Seq2[Key, []byte] {
	if start < prefix {
		return v.scan(prefix, prefix, false)
	}
	return v.scan(prefix, start+"\x00", false) // the least key that is greater
}

// descend yields, last first, the rows under prefix that come before start.
func (v *view) descend(prefix, start Key) iter.Seq2[Key, []byte] {
	end := Key("\xff") // no key begins with a byte that UTF-8 lacks
	if prefix != "" {
		end = prefix[:len(prefix)-1] + "\x01"
	}
	if start != "" {
		end = min(end, start)
	}
	return v.scan(prefix, end, true)
}

// scan merges the layer's rows with the file's: rising from bound, or falling from just below it.
func (v *view) scan(prefix, bound Key, falling bool) iter.Seq2[Key, []byte] {
	return func(yield func(Key, []byte) bool) {
		nextInFile := fileRows(v.file, bound, falling)
		under, over := nextInFile(), v.nextInLayer(bound, falling, !falling)
		for {
			r, edits := under, v.edits
			if over.key != "" && (under.key == "" || over.key == under.key || over.key < under.key != falling) {
				r = over
			}
			if r.key == "" || !strings.HasPrefix(string(r.key), string(prefix)) || r.value != nil && !yield(r.key, r.value) {
				return
			}
			if r.key == under.key {
				under = nextInFile()
			}
			if r.key == over.key || v.edits != edits { // the loop may have changed the layer, but never the file
				over = v.nextInLayer(r.key, falling, false)
			}
		}
	}
}

// nextInLayer returns the layer's first row past key, or at it if that will do.
func (v *view) nextInLayer(key Key, falling, orAt bool) (next row) {
	if v.over == nil {
		return next
	}
	take := func(k Key, value []byte) (more bool) {
		if k != key || orAt {
			next = row{k, value}
		}
		return next.key == ""
	}
	if falling {
		v.over.Descend(key, take)
	} else {
		v.over.Ascend(key, take)
	}
	return next
}

// fileRows returns a function that gives b's rows in turn, as [view.scan] orders them.
func fileRows(b *bbolt.Bucket, bound Key, falling bool) func() row {
	if b == nil {
		return func() row { return row{} }
	}
	c := b.Cursor()
	step := c.Next
	key, value := c.Seek([]byte(bound))
	if falling {
		step = c.Prev
		key, value = step()
	}
	return func() row {
		r := row{Key(key), value}
		if key != nil {
			key, value = step()
		}
		return r
	}
}
