package edge

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// A ledger bounds what clients can make the server hold. Past its budget it
// cuts off whoever has gone longest without progress: refusing newcomers
// instead would let a few slow clients shut everyone else out.
type ledger struct {
	mu     sync.Mutex
	left   int64 // of the budget
	debtor *simplelru.LRU[any, debt]
}

type debt struct {
	cost int64
	cut  func() // must not block
}

func newLedger(budget int64) *ledger {
	l := &ledger{left: budget}
	l.debtor, _ = simplelru.NewLRU(math.MaxInt, func(_ any, d debt) { l.left += d.cost }) // fails only for a size below 1
	return l
}

// charge says that who has made progress, and what they cost now.
func (l *ledger) charge(who any, cost int64, cut func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.debtor.Remove(who)
	for l.left -= cost; l.left < 0 && l.debtor.Len() > 0; {
		_, stalest, _ := l.debtor.RemoveOldest()
		stalest.cut()
	}
	l.debtor.Add(who, debt{cost, cut})
}

// clear forgets who. Once it returns, they are not cut off.
func (l *ledger) clear(who any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.debtor.Remove(who)
}
