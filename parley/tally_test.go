package parley

import (
	"math/rand/v2"
	"testing"
	"time"

	"example.com/cubby/internal/clock"
)

func TestTallyAgainstEveryEventRemembered(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, limit := range []int{1, 10, exactUpTo, exactUpTo + 1, 1000} {
		var (
			counted tally
			taken   []clock.Stamp
			now     = clock.Stamp(1e12)
		)
		// full reports whether the limit's worth of events lie within the last d.
		full := func(d time.Duration) bool { return len(taken) >= limit && taken[len(taken)-limit].Add(d) > now }
		slack := time.Duration(0)
		if limit > exactUpTo {
			slack = time.Minute / slots
		}
		for range 20_000 {
			now += clock.Stamp(random.IntN(100_000 / limit))
			wait := counted.take(now, limit, time.Minute)
			switch {
			case wait == 0 && full(time.Minute):
				t.Fatalf("limit %d: one too many got through", limit)
			case wait > 0 && !full(time.Minute+slack):
				t.Fatalf("limit %d: refused with room to spare", limit)
			case wait > 0 && random.IntN(4) == 0:
				if now = now.Add(wait); counted.take(now, limit, time.Minute) != 0 {
					t.Fatalf("limit %d: refused again after the wait", limit)
				}
				fallthrough
			case wait == 0:
				taken = append(taken, now)
			}
			if len(counted) > exactUpTo {
				t.Fatalf("limit %d: the tally has grown to %d marks", limit, len(counted))
			}
		}
	}
}
