package edge

import (
	"net/http"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
)

// maxBuckets bounds the limiter's memory. A bucket that is pushed out was idle, and so full.
const maxBuckets = 20_000

// Now tells the time.
type Now func() time.Time

type limiter struct {
	perSecond int
	now       Now
	buckets   *lru.Cache[string, *rate.Limiter]
}

func newLimiter(perSecond int, now Now) *limiter {
	buckets, _ := lru.New[string, *rate.Limiter](maxBuckets) // fails only for a size below 1
	return &limiter{perSecond, now, buckets}
}

// Limit counts a request. A claimed caller has a rate of its own; all others
// share their network's, since they can make as many credentials as they like.
func (e *Edge) Limit(r *http.Request, by account.Caller) error {
	exchangeOf(r).trusted = by.Claimed || e.cfg.Throwaway
	l, key := e.limiter, by.Credential
	if l.perSecond == 0 {
		return nil
	}
	if !by.Claimed {
		key = e.Origin(r).Network()
	}
	bucket, ok := l.buckets.Get(key)
	if !ok {
		bucket = rate.NewLimiter(rate.Limit(l.perSecond), 2*l.perSecond)
		if earlier, ok, _ := l.buckets.PeekOrAdd(key, bucket); ok {
			bucket = earlier
		}
	}
	if !bucket.AllowN(l.now(), 1) {
		return refusal.RateLimited.Saying("More than %d requests a second.", l.perSecond).After(time.Second)
	}
	return nil
}
