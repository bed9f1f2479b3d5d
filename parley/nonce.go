package parley

import (
	"context"
	"crypto/sha256"
	"maps"
	"sync"
	"time"

	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/random"
	"example.com/cubby/parley/httpsig"
	"example.com/cubby/store"
)

// nonceSlack keeps a nonce past its time, for a request that was verified just
// before and for a clock that steps back.
const nonceSlack = time.Minute

// nonceLog has one row for all the nonces of a commit.
var nonceLog = store.NewLog[[]nonce]("parley.nonces") // position, a random part

// A nonce is spent up to and including Until.
type nonce struct {
	_     struct{} `cbor:",toarray"`
	Hash  [16]byte // of the bot's name and the nonce's text
	Until clock.Stamp
}

func (n nonce) forgettable(now clock.Stamp) bool { return n.Until.Add(nonceSlack) < now }

// nonces decides in memory which nonces are spent. The file is read only at start.
type nonces struct {
	db *store.DB

	mu    sync.Mutex
	until map[[16]byte]clock.Stamp
	open  *nonceBatch // the batch that the writer has yet to reach
}

type nonceBatch struct {
	nonces []nonce
	key    store.Key // set by the writer, once no more can join
}

func loadNonces(db *store.DB) (*nonces, error) {
	ns := &nonces{db: db, until: map[[16]byte]clock.Stamp{}, open: new(nonceBatch)}
	return ns, db.View(func(tx *store.Tx) error {
		for _, batch := range nonceLog.Scan(tx, "") {
			for _, n := range batch {
				if !n.forgettable(tx.Now()) {
					ns.until[n.Hash] = n.Until
				}
			}
		}
		return nil
	})
}

// spend returns the write that saves sig's nonce, or nil if it was spent already.
func (ns *nonces) spend(bot string, sig *httpsig.Signature, now time.Time) *store.Pending {
	sum := sha256.Sum256([]byte(store.K(bot, sig.Nonce)))
	batch := ns.reserve(nonce{Hash: [16]byte(sum[:]), Until: clock.At(sig.Created.Add(httpsig.Window))}, clock.At(now))
	if batch == nil {
		return nil
	}
	// The first write to run saves the whole batch. The others find it there, unless that commit failed.
	return ns.db.Defer(func(tx *store.Tx) error {
		if batch.key == "" {
			ns.closeBatch()
			batch.key = store.K(store.Num(nextPosition(tx)), random.Hex(8))
		}
		if !nonceLog.Has(tx, batch.key) {
			nonceLog.Put(tx, batch.key, batch.nonces)
		}
		return nil
	})
}

func (ns *nonces) reserve(n nonce, now clock.Stamp) *nonceBatch {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	if ns.until[n.Hash] >= now {
		return nil
	}
	ns.until[n.Hash] = n.Until
	ns.open.nonces = append(ns.open.nonces, n)
	return ns.open
}

func (ns *nonces) closeBatch() {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	ns.open = new(nonceBatch)
}

// trim forgets the nonces whose signatures are too old to pass anyway.
func (ns *nonces) trim(ctx context.Context) error {
	ns.forget(clock.At(ns.db.Clock.Now()))
	return inSteps(ctx, ns.db, nonceLog, func(tx *store.Tx, key store.Key, batch []nonce) bool {
		for _, n := range batch {
			if !n.forgettable(tx.Now()) {
				return false
			}
		}
		nonceLog.Delete(tx, key)
		return true
	})
}

func (ns *nonces) forget(now clock.Stamp) {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	maps.DeleteFunc(ns.until, func(_ [16]byte, until clock.Stamp) bool { return nonce{Until: until}.forgettable(now) })
	if len(ns.until) == 0 {
		ns.until = map[[16]byte]clock.Stamp{} // a map keeps the size of its busiest minutes
	}
}
