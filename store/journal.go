package store

import (
	"fmt"
	"maps"

	"github.com/tidwall/btree"
	"go.etcd.io/bbolt"
)

// bbolt rewrites a path of pages for every table that a commit touches: some
// twenty for one mail, scattered over the disk. So a commit appends its writes
// to the journal instead, which is one more bucket in the file, and readers
// find them in a layer in memory. When the layer has grown, a commit folds it
// into the tables and empties the journal, and each page is written once for
// hundreds of changes.
const (
	journalBucket = "store.journal"

	foldAt       = 2 << 20 // the layer's weight
	maxLayer     = 32 * foldAt
	rowWeight    = 100     // what a row takes in memory besides its key and value
	deleteWeight = 1 << 10 // more than it takes, since scans must step over it
)

// A write is one line of the journal.
type write struct {
	_     struct{} `cbor:",toarray"`
	Table string
	Key   Key
	Value []byte // nil deletes
}

func (w write) weight() int {
	if w.Value == nil {
		return deleteWeight
	}
	return rowWeight + len(w.Key) + len(w.Value)
}

// A layer is the writes in the journal as of one commit. Once readers have it, it never changes.
type layer struct {
	commit int // bbolt's id for that commit
	weight int
	tables map[string]overlay
}

// An overlay is one table's part of a layer.
type overlay struct {
	rows *btree.Map[Key, []byte] // nil hides the row below
	fill float64                 // how full to leave a page that splits
}

// next returns a layer that begins as l does. Its overlays are copied as they are first written.
func (l *layer) next(commit int) *layer {
	return &layer{commit: commit, weight: l.weight, tables: maps.Clone(l.tables)}
}

// own returns table's rows for writing. The copy shares its nodes with the earlier layer's until they change.
func (l *layer) own(table string, fill float64) *btree.Map[Key, []byte] {
	rows := btree.NewMap[Key, []byte](8)
	if shared := l.tables[table].rows; shared != nil {
		rows = shared.Copy()
	}
	if l.tables == nil {
		l.tables = make(map[string]overlay)
	}
	l.tables[table] = overlay{rows, fill}
	return rows
}

// layerAt returns the layer of a commit, or nil if it is no longer the last.
func (db *DB) layerAt(commit int) *layer {
	for _, l := range db.layers.Load() {
		if l.commit == commit {
			return l
		}
	}
	return nil
}

// save puts what tx has written into its bbolt transaction, and returns the
// layer that readers need once that is committed.
func (db *DB) save(tx *Tx) (*layer, error) {
	// A fold needs more free pages than an entry does. After one that failed,
	// entries go on for a while, so that on a full disk deleting still works.
	if weight := tx.layer.weight; tx.fold || weight >= min(max(foldAt, db.triedAt+foldAt/4), maxLayer) {
		db.triedAt = weight
		return &layer{commit: tx.layer.commit}, foldLayer(tx.bolt, tx.layer)
	}
	db.entry.Reset()
	if err := encoding.MarshalToBuffer(tx.writes, &db.entry); err != nil {
		return nil, err
	}
	return tx.layer, putApart(tx.bolt, journalBucket, K(Num(tx.layer.commit)), db.entry.Bytes())
}

// foldLayer moves l into the tables and empties the journal.
func foldLayer(btx *bbolt.Tx, l *layer) error {
	for name, over := range l.tables {
		b, err := btx.CreateBucketIfNotExists([]byte(name))
		if err != nil {
			return err
		}
		b.FillPercent = over.fill
		for key, value := range over.rows.Scan {
			if value == nil {
				err = b.Delete([]byte(key))
			} else {
				err = b.Put([]byte(key), value)
			}
			if err != nil {
				return fmt.Errorf("writing to %s: %w", name, err)
			}
		}
	}
	if btx.Bucket([]byte(journalBucket)) == nil {
		return nil
	}
	return btx.DeleteBucket([]byte(journalBucket))
}

// replay returns the layer that the file's journal describes. There is none after a clean stop.
func replay(btx *bbolt.Tx) (*layer, error) {
	tx := &Tx{bolt: btx, layer: &layer{commit: btx.ID()}}
	journal := btx.Bucket([]byte(journalBucket))
	if journal == nil {
		return tx.layer, nil
	}
	return tx.layer, contain(func() error {
		return journal.ForEach(func(key, _ []byte) error {
			var writes []write
			if err := decoding.Unmarshal(getApart(journal, Key(key)), &writes); err != nil {
				return fmt.Errorf("reading the journal: %w", err)
			}
			for _, w := range writes {
				tx.set(w.Table, bbolt.DefaultFillPercent, w.Key, w.Value)
			}
			return nil
		})
	})
}
