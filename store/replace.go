package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"go.etcd.io/bbolt"
	berrors "go.etcd.io/bbolt/errors"

	"example.com/cubby/internal/atomicfile"
)

// A replacement is a new data file in the making. The old one stays locked and
// whole until one rename, so the work can be cut short at any moment.
type replacement struct {
	path string
	next string
	old  *bbolt.DB // nil if it is missing or too damaged to open
}

func beginReplacement(path string) (*replacement, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	r := &replacement{path: path, next: filepath.Join(path+".rebuilding", filepath.Base(path))}
	if err := r.lock(); err != nil {
		return nil, err
	}
	dir := filepath.Dir(r.next)
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil { // a killed run leaves its folder
		r.end()
		return nil, explain(path, err)
	}
	return r, nil
}

// lock keeps servers off the old file. One that is damaged needs no lock, since none can start on it.
func (r *replacement) lock() error {
	format, err := inspect(r.path, anyFormat)
	if err == nil && format > 0 {
		err = contain(func() (err error) {
			r.old, err = bbolt.Open(r.path, 0o600, &bbolt.Options{Timeout: lockPatience, NoFreelistSync: true})
			return err
		})
		if err != nil {
			err = explain(r.path, firstLine(err))
		}
	}
	switch {
	case errors.Is(err, ErrLocked):
		return fmt.Errorf("%s %w: stop the server first", r.path, ErrLocked)
	case errors.Is(err, ErrDamaged):
		return nil
	}
	return err
}

// anyFormat is later than every format: pages can be moved without knowing their records.
const anyFormat = 1 << 30

// commit puts the new file in place, with the old one's owner. If kept is not
// empty, the old one lives on under that name.
func (r *replacement) commit(kept string) error {
	model, err := os.Stat(r.path)
	if errors.Is(err, fs.ErrNotExist) {
		model, err = os.Stat(filepath.Dir(r.path))
	}
	if err != nil {
		return err
	}
	f, err := os.OpenFile(r.next, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(copyOwner(f, model), f.Sync(), f.Close()); err != nil {
		return err
	}
	if runtime.GOOS == "windows" { // which renames no open file
		r.unlock()
	}
	// With a link, there is no moment at which a server would find no file and make an empty one.
	if kept != "" && os.Link(r.path, kept) != nil {
		if err := os.Rename(r.path, kept); err != nil {
			return err
		}
	}
	return atomicfile.Rename(r.next, r.path)
}

func (r *replacement) unlock() {
	if r.old != nil {
		_ = r.old.Close() // whatever was written to it is synced
	}
}

func (r *replacement) end() {
	_ = os.RemoveAll(filepath.Dir(r.next)) // the next replacement tries again
	r.unlock()
}

// Restore replaces the file at path with a copy of backup, once that has
// passed [Verify] and prepare has had its turn with it. It returns where the
// replaced file is kept, or "" if there was none.
func Restore(ctx context.Context, path, backup string, progress Progress, prepare func(path string, sealed bool) error) (kept string, err error) {
	if SameFile(path, backup) {
		return "", fmt.Errorf("%s is the data file itself: name the backup", backup)
	}
	r, err := beginReplacement(path)
	if err != nil {
		return "", err
	}
	defer r.end()
	sealed, err := Verify(ctx, backup, progress)
	if err == nil {
		err = copyFile(ctx, r.next, backup, progress)
	}
	if err == nil {
		err = prepare(r.next, sealed)
	}
	if err = errors.Join(err, context.Cause(ctx)); err != nil {
		return "", fmt.Errorf("%w; nothing was changed", firstLine(err))
	}
	if _, err := os.Stat(r.path); err == nil {
		kept = r.path + ".replaced-" + time.Now().UTC().Format("20060102-150405.000")
	}
	return kept, r.commit(kept)
}

// copyFile copies a data file, or a backup without its seal.
func copyFile(ctx context.Context, to, from string, progress Progress) error {
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer src.Close()
	info, err := src.Stat()
	if err != nil {
		return err
	}
	dst, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(pour(ctx, dst, src, info.Size()/sector*sector, "Restoring", progress), dst.Close())
}

// SameFile reports whether two paths name one file that exists.
func SameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func isLocked(err error) bool { return errors.Is(err, berrors.ErrTimeout) }

// firstLine drops the stack that follows the message of a contained panic.
func firstLine(err error) error {
	if err != nil {
		if line, _, more := strings.Cut(err.Error(), "\n"); more {
			return errors.New(line)
		}
	}
	return err
}
