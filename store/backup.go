package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"go.etcd.io/bbolt"
)

// A backup is a data file followed by a seal. bbolt has no checksum on its
// pages, so without one a changed byte in a mail would pass every check.
// It ignores what follows its pages, so a backup also opens as it is.
type seal struct {
	Magic [16]byte
	Tx    uint64 // the snapshot's last commit
	Sum   [sha256.Size]byte
}

var sealMagic = [16]byte([]byte("cubby backup v1\n"))

// sector divides the size of every data file, and that of no backup.
const sector = 512

// Progress hears how much of a step of long work is done. total is 0 if unknown.
type Progress func(step string, done, total int64)

// Backup writes a sealed snapshot to the writer that open returns for its
// size. Writes go on meanwhile, but cannot reuse the pages that they free.
func (db *DB) Backup(open func(size int64) io.Writer) error {
	// Plain tables are easier to inspect. Whatever is in the journal all the same is copied with it.
	_ = db.Update(func(tx *Tx) error {
		tx.fold = true
		return nil
	})
	return db.bolt.View(func(btx *bbolt.Tx) error {
		s, sum := seal{Magic: sealMagic, Tx: uint64(btx.ID())}, sha256.New()
		w := open(btx.Size() + int64(binary.Size(s)))
		if _, err := btx.WriteTo(io.MultiWriter(w, sum)); err != nil {
			return err
		}
		sum.Sum(s.Sum[:0])
		return binary.Write(w, binary.BigEndian, s)
	})
}

// Verify reads all of a backup or a data file that is not in use, without
// changing it. It reports whether the file is a backup whose checksum holds.
func Verify(ctx context.Context, path string, progress Progress) (sealed bool, err error) {
	f, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return false, err
	}
	err = reading(path, func(btx *bbolt.Tx) (err error) {
		if sealed, err = checkSeal(ctx, f, info.Size(), uint64(btx.ID()), progress); err != nil {
			return err
		}
		progress("Checking pages", 0, 0)
		return checkPages(btx, info.Size())
	})
	switch {
	case err == nil || ctx.Err() != nil:
		return sealed, ctx.Err()
	case isLocked(err):
		return false, fmt.Errorf("%s %w", path, ErrLocked)
	case info.Size() == 0:
		err = errors.New("it is empty")
	}
	return false, fmt.Errorf("%s %w (%w)", path, ErrDamaged, err)
}

func checkSeal(ctx context.Context, f *os.File, size int64, lastTx uint64, progress Progress) (bool, error) {
	if size%sector == 0 {
		return false, nil
	}
	var s seal
	pages := size - int64(binary.Size(s))
	if err := binary.Read(io.NewSectionReader(f, pages, size), binary.BigEndian, &s); err != nil || s.Magic != sealMagic {
		return false, errors.New("its end is missing")
	}
	if lastTx > s.Tx {
		return false, nil // it has served as a data file since
	}
	sum := sha256.New()
	if err := pour(ctx, sum, f, pages, "Checking the copy", progress); err != nil {
		return false, err
	}
	if lastTx != s.Tx || !bytes.Equal(sum.Sum(nil), s.Sum[:]) {
		return false, errors.New("its checksum does not match")
	}
	return true, nil
}

func checkPages(btx *bbolt.Tx, size int64) (first error) {
	if format, err := readFormat(btx, size); err != nil {
		return err
	} else if format == 0 {
		return errors.New("it is empty")
	}
	// bbolt checks in a goroutine that a bad page would kill the process from, so walk first.
	if err := walk(btx.Cursor().Bucket()); err != nil {
		return err
	}
	if _, err := replay(btx); err != nil {
		return err
	}
	for err := range btx.Check() {
		if first == nil {
			first = err
		}
	}
	return first
}

// pour copies size bytes, in steps between which it can be stopped.
func pour(ctx context.Context, to io.Writer, from io.Reader, size int64, step string, progress Progress) error {
	for done := int64(0); done < size && ctx.Err() == nil; {
		n, err := io.CopyN(to, from, min(size-done, 8<<20))
		if err != nil {
			return err
		}
		done += n
		progress(step, done, size)
	}
	return ctx.Err()
}
