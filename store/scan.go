package store

import (
	"iter"
	"strings"

	"go.etcd.io/bbolt"
)

// A bbolt cursor can skip keys once its bucket has changed. These scans find
// their place again whenever it has.

// ascend yields the rows under prefix that come after start.
func (b *bucket) ascend(prefix, start Key) iter.Seq2[Key, []byte] {
	return func(yield func(Key, []byte) bool) {
		if b == nil {
			return
		}
		c := b.Cursor()
		k, v := seekAfter(c, start)
		if start < prefix {
			k, v = c.Seek([]byte(prefix))
		}
		for k != nil {
			key, edits := Key(k), b.edits
			if !strings.HasPrefix(string(key), string(prefix)) || !yield(key, v) {
				return
			}
			if b.edits == edits {
				k, v = c.Next()
			} else {
				k, v = seekAfter(c, key)
			}
		}
	}
}

func seekAfter(c *bbolt.Cursor, key Key) (k, v []byte) {
	if key == "" {
		return c.First()
	}
	return c.Seek([]byte(key + "\x00")) // the least key that is greater
}

// descend yields, last first, the rows under prefix that come before start.
func (b *bucket) descend(prefix, start Key) iter.Seq2[Key, []byte] {
	return func(yield func(Key, []byte) bool) {
		if b == nil {
			return
		}
		key := Key("\xff") // no key begins with a byte that UTF-8 lacks
		if prefix != "" {
			key = prefix[:len(prefix)-1] + "\x01"
		}
		if start != "" {
			key = min(key, start)
		}
		c := b.Cursor()
		for edits, first := -1, ""; ; {
			var k, v []byte
			if b.edits != edits {
				k, _ = c.Seek([]byte(prefix))
				if k == nil {
					return
				}
				edits, first = b.edits, string(k)
				c.Seek([]byte(key))
			}
			if first >= string(key) {
				return
			}
			// Prev also gives nil on a page that this transaction has emptied.
			for k, v = c.Prev(); k == nil; {
				k, v = c.Prev()
			}
			key = Key(k)
			if !yield(key, v) {
				return
			}
		}
	}
}
