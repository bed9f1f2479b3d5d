package parley

import (
	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/store"
)

// DayCount is how many messages were delivered on one day in UTC.
type DayCount struct {
	Day      clock.Stamp `json:"day"` // its first moment
	Messages int64       `json:"messages"`
}

func dayKey(t clock.Stamp) store.Key { return store.K("day", store.Num(t.Tomorrow())) }

func countToday(tx *store.Tx) {
	key := dayKey(tx.Now())
	n, _ := counters.Get(tx, key)
	counters.Put(tx, key, n+1)
}

// MessagesPerDay returns the server's last so many days to an admin, today last.
func (s *Service) MessagesPerDay(by account.Caller, days int) ([]DayCount, error) {
	return s.db.Read(func(tx *store.Tx) ([]DayCount, error) {
		counts := make([]DayCount, days)
		day := tx.Now().Tomorrow()
		for i := days - 1; i >= 0; i-- {
			day = day.Add(-clock.Day)
			counts[i].Day = day
			counts[i].Messages, _ = counters.Get(tx, dayKey(day))
		}
		return counts, by.CheckAdmin(tx)
	})
}
