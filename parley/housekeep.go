package parley

import (
	"context"
	"errors"
	"time"

	"example.com/cubby/internal/clock"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

// Housekeep finishes deletions that were cut short, and deletes what has had
// its time: unclaimed bots, old messages, notices and nonces.
func (s *Service) Housekeep(ctx context.Context) error {
	return errors.Join(
		finish(ctx, s.db, leavingParleys, s.clearParley),
		finish(ctx, s.db, leavingBots, s.clearBot),
		s.expireBots(ctx),
		s.applyRetention(ctx),
		s.sweepNotices(ctx),
		s.nonces.trim(ctx),
	)
}

func finish(ctx context.Context, db *store.DB, leaving store.Table[store.None], clearAway func(context.Context, string) error) error {
	names, err := db.Read(func(tx *store.Tx) (names []string, _ error) {
		for key := range leaving.Scan(tx, "") {
			names = append(names, key.Last())
		}
		return names, nil
	})
	for _, name := range names {
		err = errors.Join(err, clearAway(ctx, name))
	}
	return err
}

func (s *Service) expireBots(ctx context.Context) error {
	return s.db.Repeat(ctx, func(tx *store.Tx) (more bool, err error) {
		n := 0
		for key := range botsOf.Scan(tx, store.K(expiring)) {
			b, _ := bots.Get(tx, store.K(key.Last()))
			if n == store.Step || !b.Expires.Reached(tx.Now()) {
				break
			}
			b.remove(tx)
			n++
		}
		return n == store.Step, nil
	})
}

// applyRetention deletes old messages, except those that are held or that a bot has yet to acknowledge.
// One that was held is as old as its approval.
func (s *Service) applyRetention(ctx context.Context) error {
	keep := s.cfg.Parley.Retention.Std()
	if keep == 0 {
		return nil
	}
	return inSteps(ctx, s.db, messages, func(tx *store.Tx, _ store.Key, m message) bool {
		if m.Created.Add(keep) > tx.Now() {
			return false
		}
		approvedLately := clock.At(time.UnixMicro(m.Cursor)).Add(keep) > tx.Now() // a cursor follows the time
		if m.Status != StatusHeld && !approvedLately && !feed.Waiting(tx, m.ID) {
			m.expire(tx)
		}
		return true
	})
}

func (m message) expire(tx *store.Tx) {
	m.erase(tx)
	c, _ := conversations.Get(tx, store.K(m.Parley, m.ConvKey))
	if m.Status == StatusDelivered {
		c.Delivered--
	}
	if c.newest(tx, everyone) == "" {
		c.erase(tx)
	} else {
		c.save(tx)
	}
}

// inSteps visits a table's rows in order, a few in each transaction, until visit returns false.
func inSteps[V any](ctx context.Context, db *store.DB, table store.Table[V], visit func(*store.Tx, store.Key, V) bool) error {
	var last store.Key
	return db.Repeat(ctx, func(tx *store.Tx) (more bool, err error) {
		n := 0
		for key, row := range table.After(tx, "", last) {
			if n == store.Step || !visit(tx, key, row) {
				break
			}
			last, n = key, n+1
		}
		return n == store.Step, nil
	})
}

// someOf hands one step's worth of the rows under prefix to remove, and reports whether there were any.
func someOf[V any](tx *store.Tx, table store.Table[V], prefix store.Key, remove func(V)) bool {
	n := 0
	for _, row := range table.Scan(tx, prefix) {
		remove(row)
		if n++; n == store.Step {
			break
		}
	}
	return n > 0
}
