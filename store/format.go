package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"go.etcd.io/bbolt"
	berrors "go.etcd.io/bbolt/errors"
)

// Why a file does not open.
var (
	ErrLocked  = errors.New("is in use by another process")
	ErrDamaged = errors.New("is damaged, or is not a Cubby data file")
	ErrTooNew  = errors.New("was written by a newer Cubby")
)

// A Migration takes the records from one format to the next.
type Migration func(*Tx) error

var (
	meta      = NewTable[int]("store.meta")
	formatKey = K("format")
	cleanKey  = K("closed by") // the id of the transaction that closed the file
)

// alwaysWalk is the size up to which reading every page does not delay a start.
const alwaysWalk = 32 << 20

func latestFormat(migrations []Migration) int { return 1 + len(migrations) }

// setMeta writes past the journal, since these rows are read before it is.
func setMeta(tx *Tx, key Key, value int) {
	meta.Put(tx, key, value)
	tx.fold = true
}

func markClean(tx *Tx) { setMeta(tx, cleanKey, tx.bolt.ID()) }

// inspect returns the format of the file at path, or 0 if it is new, without
// writing to it. It exists because bbolt meets damage with a fatal panic.
func inspect(path string, latest int) (format int, err error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && info.Mode().IsRegular() && info.Size() == 0:
		return 0, nil
	case err != nil:
		return 0, explain(path, err)
	case info.IsDir():
		return 0, fmt.Errorf("%s is a folder: name a file in it with --data", path)
	}

	err = reading(path, func(btx *bbolt.Tx) (err error) {
		format, err = readFormat(btx, info.Size())
		return err
	})
	if err != nil {
		return 0, explain(path, err)
	}
	if format > latest {
		return 0, fmt.Errorf("%s %w (format %d; this one reads up to %d): upgrade Cubby, or restore an older backup",
			path, ErrTooNew, format, latest)
	}
	return format, nil
}

// reading runs fn on the file at path, and turns the panics of damage into errors.
func reading(path string, fn func(*bbolt.Tx) error) error {
	return firstLine(contain(func() error {
		bolt, err := bbolt.Open(path, 0, &bbolt.Options{ReadOnly: true, Timeout: lockPatience})
		if err != nil {
			return err
		}
		defer bolt.Close()
		return bolt.View(fn)
	}))
}

func readFormat(btx *bbolt.Tx, size int64) (int, error) {
	tx := &Tx{bolt: btx, layer: new(layer), readOnly: true}
	if size < tx.bolt.Size() {
		return 0, fmt.Errorf("cut short at %d of %d bytes", size, tx.bolt.Size())
	}
	root := tx.bolt.Cursor().Bucket()
	if name, _ := root.Cursor().First(); name == nil {
		return 0, nil // the first start ended before its first commit
	}
	format, ok := meta.Get(tx, formatKey)
	if !ok {
		return 0, errors.New("no format record")
	}
	if closedBy, _ := meta.Get(tx, cleanKey); closedBy != tx.bolt.ID() || size <= alwaysWalk {
		return format, walk(root)
	}
	return format, nil
}

// walk visits every page under b. bbolt panics at one that is not what it should be.
func walk(b *bbolt.Bucket) error {
	var last []byte
	return b.ForEach(func(key, value []byte) error {
		if string(key) <= string(last) {
			return errors.New("keys out of order")
		}
		last = key
		if value == nil {
			return walk(b.Bucket(key))
		}
		return nil
	})
}

// explain words a failure to open as one line with the cause and the fix.
func explain(path string, err error) error {
	if errors.Is(err, berrors.ErrTimeout) {
		return fmt.Errorf("%s %w: stop the other Cubby, or choose another file with --data", path, ErrLocked)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot open %s: %w: check that its folder exists and that this user may write there", path, pathErr.Err)
	}
	return fmt.Errorf("%s %w (%w): restore a backup with \"cubby admin restore\", or choose another file with --data", path, ErrDamaged, err)
}

// migrate brings the file from format to the latest, in one transaction,
// after keeping a copy that the earlier release can still open.
func (db *DB) migrate(format int, migrations []Migration) error {
	latest := latestFormat(migrations)
	switch format {
	case latest:
		return nil
	case 0:
		format = latest
	default:
		kept := fmt.Sprintf("%s.format%d", db.Path(), format)
		if err := db.bolt.View(func(btx *bbolt.Tx) error { return btx.CopyFile(kept, 0o600) }); err != nil {
			return fmt.Errorf("keeping a copy before migrating: %w", err)
		}
	}
	return db.Update(func(tx *Tx) error {
		for ; format < latest; format++ {
			if err := migrations[format-1](tx); err != nil {
				return fmt.Errorf("migrating %s from format %d: %w", db.Path(), format, err)
			}
		}
		setMeta(tx, formatKey, latest)
		return nil
	})
}
