package store_test

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"example.com/cubby/store"
)

// crashed returns the path of what a crash would leave of db's file now.
func crashed(t *testing.T, db *store.DB) string {
	t.Helper()
	data, err := os.ReadFile(db.Path())
	path := tempFile(t)
	if err != nil || os.WriteFile(path, data, 0o600) != nil {
		t.Fatal("cannot copy the file", err)
	}
	return path
}

func TestEveryCommitSurvivesACrash(t *testing.T) {
	db, rng := open(t, tempFile(t)), rand.New(rand.NewPCG(3, 4))
	model, blobModel := map[store.Key]string{}, map[store.Key][]byte{}
	for round := range 60 { // enough for several folds, with crashes before, at and after them
		update(t, db, func(tx *store.Tx) {
			for range 100 {
				key := store.K(strconv.Itoa(rng.IntN(500)))
				if rng.IntN(3) == 0 {
					words.Delete(tx, key)
					delete(model, key)
				} else {
					model[key] = strings.Repeat("v", rng.IntN(3000))
					words.Put(tx, key, model[key])
				}
			}
			blob := make([]byte, []int{0, 100, 5 << 10, 40 << 10}[round%4])
			for i := range len(blob) * (round % 3) / 2 { // from all zeros to all noise
				blob[i] = byte(rng.Uint32())
			}
			blobModel[store.K(store.Num(round))] = blob
			blobs.Put(tx, store.K(store.Num(round)), store.NewBlob(blob))
			gone := store.K(store.Num(rng.IntN(2*round + 1)))
			blobs.Delete(tx, gone)
			delete(blobModel, gone)
		})
		if round%3 == 0 {
			db = open(t, crashed(t, db))
		}
		update(t, db, func(tx *store.Tx) {
			stored := map[store.Key][]byte{}
			for key := range blobs.Keys(tx) {
				stored[key] = blobs.Get(tx, key)
			}
			if !maps.Equal(maps.Collect(words.Scan(tx, "")), model) || !maps.EqualFunc(stored, blobModel, bytes.Equal) {
				t.Errorf("round %d: the store differs from the model", round)
			}
		})
	}
	if err := db.Check(); err != nil {
		t.Error(err)
	}
}

func TestAReaderSeesWholeCommitsInOrder(t *testing.T) {
	db, padding := open(t, tempFile(t)), strings.Repeat("x", 20<<10) // so that folds come often
	const commits = 500
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() {
			for seen := 0; seen < commits && !t.Failed(); {
				_ = db.View(func(tx *store.Tx) error {
					last, _ := brief.Get(tx, store.K("last"))
					if rows := words.Count(tx, ""); rows != last || last < seen {
						t.Errorf("after commit %d, a reader saw commit %d with %d rows", seen, last, rows)
					}
					seen = last
					return nil
				})
			}
		})
	}
	for n := 1; n <= commits; n++ {
		update(t, db, func(tx *store.Tx) {
			words.Put(tx, store.K(store.Num(n)), padding)
			brief.Put(tx, store.K("last"), n, 0)
		})
	}
	wg.Wait()
}

func TestCompactingAfterACrashErasesWhatWasDeleted(t *testing.T) {
	path := tempFile(t)
	db := open(t, path)
	update(t, db, func(tx *store.Tx) { words.Put(tx, store.K("secret"), "swordfish") })
	_ = db.Close()
	db = open(t, path)
	update(t, db, func(tx *store.Tx) {
		words.Delete(tx, store.K("secret"))
		words.Put(tx, store.K("kept"), "herring")
	})
	path = crashed(t, db)
	if err := store.Compact(t.Context(), path, func(string, int64, int64) {}); err != nil {
		t.Fatal(err)
	}
	if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("swordfish")) || !bytes.Contains(data, []byte("herring")) {
		t.Error("the compacted file has the wrong rows")
	}
}

func TestAWriteThatCouldNeverBeFoldedIsRefused(t *testing.T) {
	db := open(t, tempFile(t))
	put := func(key string) func(*store.Tx) error {
		return func(tx *store.Tx) error { words.Put(tx, store.K(key), ""); return nil }
	}
	if db.Update(put(strings.Repeat("k", 40_000))) == nil || db.View(put("k")) == nil {
		t.Error("an oversized key, or a write in a View, was taken")
	}
	if err := db.Close(); err != nil {
		t.Error(err)
	}
}

func TestAFileOverwrittenWhileInUseIsAnError(t *testing.T) {
	db := open(t, tempFile(t))
	old, _ := os.ReadFile(db.Path())
	update(t, db, func(tx *store.Tx) { words.Put(tx, store.K("k"), "new") })
	if err := os.WriteFile(db.Path(), old, 0o600); err != nil {
		t.Skip("this system keeps an open file from being overwritten")
	}
	nothing := func(*store.Tx) error { return nil }
	for _, err := range []error{db.View(nothing), db.Update(nothing)} {
		if err == nil || !strings.Contains(err.Error(), "overwritten") {
			t.Errorf("got %v", err)
		}
	}
}
