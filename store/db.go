// Package store owns the data file: one writer with group commit, typed
// tables, and wake-ups after each commit. It knows none of Cubby's rules.
//
// When [DB.Update] returns nil, the change is on disk. When it returns an
// error, none of it is; or all of it, if only the last sync failed. Table
// methods return no errors: a record that cannot be read or written aborts the
// transaction, and View or Update reports it.
package store

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"time"

	"go.etcd.io/bbolt"

	"example.com/cubby/internal/clock"
)

// lockPatience is how long Open waits for a process that is letting go of the file.
const lockPatience = 500 * time.Millisecond

var errSwapped = errors.New("the data file was overwritten while in use: restart the server")

// Options say how to open a file.
type Options struct {
	Clock      *clock.Clock // the system's, if nil
	NoSync     bool         // for data that need not outlive the machine
	MinFree    int64        // bytes of free disk below which [DB.LowDisk] is true
	Migrations []Migration  // the steps from format 1 to the present one
}

// DB is an open data file.
type DB struct {
	Clock *clock.Clock

	bolt    *bbolt.DB
	dir     string
	minFree int64
	layers  atomic.Pointer[[2]*layer] // of the last commit, and of the one that may be under way
	queue   queue
	hub     hub
	failing atomic.Bool // the last commit failed

	// Only the writer uses these.
	entry   bytes.Buffer // for the journal
	triedAt int          // the layer's weight at the last fold, unless that succeeded
}

// Open opens or creates the file at path, and migrates it if it is old.
// A file that is locked, damaged or too new is left as it was.
func Open(path string, opts Options) (*DB, error) {
	format, err := inspect(path, latestFormat(opts.Migrations))
	if err != nil {
		return nil, err
	}
	bolt, err := bbolt.Open(path, 0o600, &bbolt.Options{
		Timeout:         lockPatience,
		NoSync:          opts.NoSync,
		NoGrowSync:      opts.NoSync,
		NoFreelistSync:  true, // a long freelist would be rewritten by every commit; Close writes it
		FreelistType:    bbolt.FreelistMapType,
		InitialMmapSize: mmapSize(),
	})
	if err != nil {
		return nil, explain(path, err)
	}
	bolt.AllocSize = 1 << 20

	db := &DB{Clock: opts.Clock, bolt: bolt, dir: filepath.Dir(path), minFree: opts.MinFree}
	if db.Clock == nil {
		db.Clock = new(clock.Clock)
	}
	if err := bolt.View(db.loadJournal); err != nil {
		return nil, errors.Join(explain(path, firstLine(err)), bolt.Close())
	}
	db.startWriter()
	if err := db.migrate(format, opts.Migrations); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (db *DB) loadJournal(btx *bbolt.Tx) error {
	l, err := replay(btx)
	db.layers.Store(&[2]*layer{l, l})
	return err
}

// mmapSize reserves address space up front. Growing the map waits for every
// reader, so one backup would otherwise stall all writes.
func mmapSize() int {
	if runtime.GOOS == "windows" || bits.UintSize == 32 {
		return 0 // Windows would allocate it on disk
	}
	return 1 << (bits.UintSize/2 + 4) // 64 GiB
}

// Close finishes the writes that are queued and releases the file.
func (db *DB) Close() error {
	if !db.queue.close() {
		return nil
	}
	// With the freelist on disk, the next start need not scan the file.
	db.bolt.NoFreelistSync = false
	_, err := db.transact(markClean)
	return errors.Join(err, db.bolt.Close())
}

// View runs fn on a snapshot. fn must not wait for the network or another transaction.
func (db *DB) View(fn func(*Tx) error) error {
	for missed := -1; ; {
		btx, err := db.bolt.Begin(false)
		if err != nil {
			return err
		}
		if l := db.layerAt(btx.ID()); l != nil {
			defer btx.Rollback() //nolint:errcheck // it fails only the second time
			return (&Tx{bolt: btx, layer: l, began: db.Clock.Now(), readOnly: true}).Try(fn)
		}
		id := btx.ID()
		_ = btx.Rollback() // the writer has moved on meanwhile
		if id == missed {
			return errSwapped
		}
		missed = id
	}
}

// Read is [DB.View] for a function with a result.
func (db *DB) Read[T any](fn func(*Tx) (T, error)) (T, error) { return returning(db.View, fn) }

// Write is [DB.Update] for a function with a result.
func (db *DB) Write[T any](fn func(*Tx) (T, error)) (T, error) { return returning(db.Update, fn) }

func returning[T any](run func(func(*Tx) error) error, fn func(*Tx) (T, error)) (T, error) {
	var result, none T
	err := run(func(tx *Tx) (err error) {
		result, err = fn(tx)
		return err
	})
	if err != nil {
		return none, err
	}
	return result, nil
}

// Path returns the file's path.
func (db *DB) Path() string { return db.bolt.Path() }

// Failing reports whether the last commit failed.
func (db *DB) Failing() bool { return db.failing.Load() }

// LowDisk reports whether new content should be turned away, so that
// deleting, which also needs free pages, still works.
func (db *DB) LowDisk() bool { return db.LowDiskAfter(0) }

// LowDiskAfter is [DB.LowDisk] as it would be with size more bytes on the disk.
func (db *DB) LowDiskAfter(size int64) bool {
	if db.minFree == 0 {
		return false
	}
	free, err := FreeSpace(db.dir)
	if free -= size; err != nil || free >= db.minFree {
		return false
	}
	// The file never shrinks, but what has been deleted from it is room too,
	// if not for large values, which need their pages in a row.
	return free < db.minFree/4 || free+int64(db.bolt.Stats().FreePageN)*int64(os.Getpagesize()) < db.minFree
}

// Check verifies that the file's pages are consistent. In a large file it
// leaves out the free ones, since writes would have to wait; [Verify] does not.
func (db *DB) Check() error {
	large, err := db.Read(func(tx *Tx) (bool, error) {
		return tx.Size() > alwaysWalk, walk(tx.bolt.Cursor().Bucket())
	})
	if large || err != nil {
		return firstLine(err)
	}
	// Only a writable transaction keeps the freelist still while it is compared.
	btx, err := db.bolt.Begin(true)
	if err != nil {
		return err
	}
	var faults []error
	for err := range btx.Check() {
		faults = append(faults, fmt.Errorf("pages: %w", err))
	}
	return errors.Join(append(faults, btx.Rollback())...)
}

var secrets = NewTable[[]byte]("store.secrets")

// Secret returns the server's own 32 random bytes of that name, made on first use.
func (db *DB) Secret(name string) ([]byte, error) {
	return db.Write(func(tx *Tx) ([]byte, error) {
		secret, ok := secrets.Get(tx, K(name))
		if !ok {
			secret = make([]byte, 32)
			_, _ = rand.Read(secret) // never fails
			secrets.Put(tx, K(name), secret)
		}
		return secret, nil
	})
}
