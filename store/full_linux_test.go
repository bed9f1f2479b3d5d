package store_test

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"example.com/cubby/store"
)

func TestDeletingGoesOnWhenThereIsNoRoomToFold(t *testing.T) {
	const rows, apart = 100_000, 20 // so that each row that goes is on a page of its own
	path := tempFile(t)
	db := open(t, path)
	for batch := range rows / 1000 {
		update(t, db, func(tx *store.Tx) {
			for i := range 1000 {
				words.Put(tx, store.K(store.Num(batch*1000+i)), strings.Repeat("v", 100))
			}
		})
	}
	_ = db.Close()
	db = open(t, path)

	var before unix.Rlimit
	info, _ := os.Stat(path)
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &before) != nil ||
		unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: uint64(info.Size()) + 2<<20, Max: before.Max}) != nil {
		t.Fatal("cannot limit the size of files")
	}
	t.Cleanup(func() { _ = unix.Setrlimit(unix.RLIMIT_FSIZE, &before) })

	failures := 0
	for next := 0; next < rows && failures < 20; {
		err := db.Update(func(tx *store.Tx) error {
			for i := range 100 {
				words.Delete(tx, store.K(store.Num(next+i*apart)))
			}
			return nil
		})
		if err != nil {
			failures++
		} else {
			next += 100 * apart
		}
	}
	if failures == 0 || failures == 20 {
		t.Errorf("%d commits failed; want a few folds to, and the deletions to get past them", failures)
	}
}
