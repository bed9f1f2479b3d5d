package store_test

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/cubby/store"
)

var (
	words   = store.NewTable[string]("test.words")
	blobs   = store.NewBlobs("test.blobs")
	brief   = store.NewExpiring[int]("test.brief")
	counter = store.NewCounter("test.counter")

	errNo = errors.New("no")
)

func open(t *testing.T, path string, migrations ...store.Migration) *store.DB {
	t.Helper()
	db, err := store.Open(path, store.Options{NoSync: true, Migrations: migrations})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func tempFile(t *testing.T) string { return filepath.Join(t.TempDir(), "test.db") }

func update(t *testing.T, db *store.DB, fn func(*store.Tx)) {
	t.Helper()
	if err := db.Update(func(tx *store.Tx) error { fn(tx); return nil }); err != nil {
		t.Fatal(err)
	}
}

func TestAFailureUndoesOnlyItsOwnWrites(t *testing.T) {
	db := open(t, tempFile(t))
	small, large := []byte("small"), bytes.Repeat([]byte("x"), 300<<10)
	update(t, db, func(tx *store.Tx) {
		words.Put(tx, store.K("kept"), "old")
		blobs.Put(tx, store.K("small"), store.NewBlob(small))
		blobs.Put(tx, store.K("large"), store.NewBlob(large))
	})
	spoil := func(tx *store.Tx) {
		words.Put(tx, store.K("kept"), "new")
		words.Put(tx, store.K("added"), "new")
		words.Delete(tx, store.K("before"))
		blobs.Delete(tx, store.K("small"))
		blobs.Delete(tx, store.K("large"))
		blobs.Put(tx, store.K("added"), store.NewBlob(large))
		tx.Wake("spoilt")
	}
	wake, stop := db.Watch("spoilt")
	defer stop()

	// Deferred writes share the commit of the next Update.
	before := db.Defer(func(tx *store.Tx) error { words.Put(tx, store.K("before"), "b"); return nil })
	refused := db.Defer(func(tx *store.Tx) error { spoil(tx); return errNo })
	panicked := db.Defer(func(tx *store.Tx) error { spoil(tx); panic("oops") })
	update(t, db, func(tx *store.Tx) { words.Put(tx, store.K("after"), "a") })

	if before.Wait() != nil || !errors.Is(refused.Wait(), errNo) || !strings.Contains(panicked.Wait().Error(), "oops") {
		t.Errorf("outcomes: %v, %v, %v", before.Wait(), refused.Wait(), panicked.Wait())
	}
	update(t, db, func(tx *store.Tx) {
		want := map[store.Key]string{store.K("kept"): "old", store.K("before"): "b", store.K("after"): "a"}
		if got := maps.Collect(words.Scan(tx, "")); !maps.Equal(got, want) {
			t.Errorf("rows = %q, want %q", got, want)
		}
		if !bytes.Equal(blobs.Get(tx, store.K("small")), small) || !bytes.Equal(blobs.Get(tx, store.K("large")), large) ||
			blobs.Get(tx, store.K("added")) != nil {
			t.Error("blobs were not restored")
		}
	})
	if len(wake) > 0 {
		t.Error("an undone write woke a watcher")
	}
	if err := db.Check(); err != nil {
		t.Error(err)
	}
}

func TestScansMatchAModelWhileRowsAreDeleted(t *testing.T) {
	db, rng := open(t, tempFile(t)), rand.New(rand.NewPCG(1, 2))
	model := map[store.Key]bool{}
	key := func(group string) store.Key { return store.K(group, store.Num(rng.IntN(600))) }
	groups := []string{"a", "a\x00", "ab", "b"}
	for range 150 {
		update(t, db, func(tx *store.Tx) {
			for range 150 {
				k := key(groups[rng.IntN(len(groups))])
				words.Put(tx, k, strings.Repeat("v", 200))
				model[k] = true
			}
		})
		update(t, db, func(tx *store.Tx) {
			for range 4 {
				group, falling, deleting := groups[rng.IntN(len(groups))], rng.IntN(2) == 0, rng.IntN(2) == 0
				start := []store.Key{"", key(group)}[rng.IntN(2)]
				var want, got []store.Key
				for _, k := range slices.Sorted(maps.Keys(model)) {
					if k.Parts()[0] == group && (start == "" || falling && k < start || !falling && k > start) {
						want = append(want, k)
					}
				}
				scan := words.After(tx, store.K(group), start)
				if falling {
					scan = words.Before(tx, store.K(group), start)
					slices.Reverse(want)
				}
				for k := range scan {
					got = append(got, k)
					if deleting && rng.IntN(50) > 0 {
						words.Delete(tx, k)
						delete(model, k)
					}
				}
				if !slices.Equal(got, want) {
					t.Errorf("group %q from %q, falling %t: got %d keys, want %d", group, start, falling, len(got), len(want))
				}
			}
		})
	}
}

func TestRowsExpireAndAreSwept(t *testing.T) {
	db := open(t, tempFile(t))
	update(t, db, func(tx *store.Tx) {
		for i := range 3 * store.Step {
			brief.Put(tx, store.K(strconv.Itoa(i)), i, tx.Now().Add(time.Minute))
		}
		brief.Put(tx, store.K("7"), 7, tx.Now().Add(time.Hour))
		brief.Put(tx, store.K("8"), 8, 0)
	})
	db.Clock.Advance(2 * time.Minute)
	if err := db.Sweep(t.Context()); err != nil {
		t.Fatal(err)
	}
	db.Clock.Advance(-2 * time.Minute) // what is merely hidden would show again
	update(t, db, func(tx *store.Tx) {
		if got := slices.Sorted(maps.Values(maps.Collect(brief.Scan(tx, "")))); !slices.Equal(got, []int{7, 8}) {
			t.Errorf("left: %v", got)
		}
	})
}

func TestCounterIsExactUnderConcurrency(t *testing.T) {
	db := open(t, tempFile(t))
	take := func() bool {
		ok, _ := db.Write(func(tx *store.Tx) (bool, error) {
			return counter.Take(tx, store.K("k"), 1, 20, tx.Now().Add(time.Minute)), nil
		})
		return ok
	}
	var wg sync.WaitGroup
	passed := make(chan bool, 100)
	for range 100 {
		wg.Go(func() {
			if take() {
				passed <- true
			}
		})
	}
	wg.Wait()
	db.Clock.Advance(time.Minute)
	if len(passed) != 20 || !take() {
		t.Errorf("%d passed, or the next window did not open", len(passed))
	}
}

func TestMigrationKeepsACopy(t *testing.T) {
	path := tempFile(t)
	db := open(t, path)
	update(t, db, func(tx *store.Tx) { words.Put(tx, store.K("k"), "one") })
	_ = db.Close()

	shout := func(tx *store.Tx) error {
		word, _ := words.Get(tx, store.K("k"))
		words.Put(tx, store.K("k"), word+"!")
		return nil
	}
	_ = open(t, path, shout).Close()
	for want, db := range map[string]*store.DB{"one!": open(t, path, shout), "one": open(t, path+".format1")} {
		update(t, db, func(tx *store.Tx) {
			if got, _ := words.Get(tx, store.K("k")); got != want {
				t.Errorf("%s holds %q, want %q", db.Path(), got, want)
			}
		})
	}
}

func TestBadFilesAreRefusedAndUntouched(t *testing.T) {
	filled := func(migrations ...store.Migration) []byte {
		db := open(t, tempFile(t), migrations...)
		update(t, db, func(tx *store.Tx) {
			for i := range 2000 {
				words.Put(tx, store.K(store.Num(i)), strings.Repeat("v", 200))
			}
		})
		path := db.Path()
		_ = db.Close()
		data, _ := os.ReadFile(path)
		return data
	}
	good := filled()
	overwritten := slices.Concat(good[:100<<10], bytes.Repeat([]byte{0xa5}, 900<<10), good[1000<<10:])
	for name, c := range map[string]struct {
		data []byte
		want error
	}{
		"text":        {[]byte("domain = 'example.com'\n"), store.ErrDamaged},
		"cut":         {good[:200<<10], store.ErrDamaged},
		"overwritten": {overwritten, store.ErrDamaged},
		"newer":       {filled(func(*store.Tx) error { return nil }), store.ErrTooNew},
	} {
		path := tempFile(t)
		if err := os.WriteFile(path, c.data, 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := store.Open(path, store.Options{})
		if !errors.Is(err, c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one line saying that it %v", name, err, c.want)
		}
		if after, _ := os.ReadFile(path); !bytes.Equal(after, c.data) {
			t.Errorf("%s: the file changed", name)
		}
	}
	if _, err := store.Open(open(t, tempFile(t)).Path(), store.Options{}); !errors.Is(err, store.ErrLocked) {
		t.Errorf("second open: %v", err)
	}
}

func TestDeletedRowsCountAsFreeDisk(t *testing.T) {
	path := tempFile(t)
	db := open(t, path)
	update(t, db, func(tx *store.Tx) { blobs.Put(tx, store.K("large"), store.NewBlob(make([]byte, 64<<20))) })
	update(t, db, func(tx *store.Tx) { blobs.Delete(tx, store.K("large")) })
	_ = db.Close()

	// Other tests fill and free the disk meanwhile, so one of a few tries will do.
	for range 5 {
		free, _ := store.FreeSpace(filepath.Dir(path))
		db, err := store.Open(path, store.Options{NoSync: true, MinFree: free + 32<<20})
		if err != nil {
			t.Fatal(err)
		}
		right := !db.LowDisk() && !db.LowDiskAfter(8<<20) && db.LowDiskAfter(1<<30)
		if _ = db.Close(); right {
			return
		}
	}
	t.Error("64 MiB free inside the file, 32 more than needed, were not counted as that")
}

func TestAppendNumbersEachPrefixOnItsOwn(t *testing.T) {
	update(t, open(t, tempFile(t)), func(tx *store.Tx) {
		a, b := store.K("a"), store.K("b")
		got := []int64{words.Append(tx, b, "x"), words.Append(tx, a, "x"), words.Append(tx, b, "x"), words.Append(tx, a, "x")}
		if !slices.Equal(got, []int64{1, 1, 2, 2}) {
			t.Errorf("numbered %v", got)
		}
		if last, none := words.Last(tx, a), words.Last(tx, store.K("c")); last != store.K("a", store.Num(2)) || none != "" {
			t.Errorf("the last keys are %q and %q", last, none)
		}
	})
}
