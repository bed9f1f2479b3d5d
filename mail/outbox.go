package mail

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"sync"
	"time"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/mail/relay"
	"example.com/cubby/store"
)

const (
	// Mails go one after another, so that they share a connection. One that
	// takes longer than this is left to itself, and the next starts beside it.
	attemptPatience = time.Second
	maxAttempts     = 16 // at one time

	stopGrace  = 2 * time.Second // an attempt that is cut short may be delivered twice
	storePause = 5 * time.Second // after the data file has failed
)

var errStopping = errors.New("the server was stopping")

// A carrier takes a mail, and returns a result for each recipient: nil if it has it.
type carrier func(ctx context.Context, from string, to []string, raw []byte) []*relay.Failure

// A courier empties the outbox.
type courier struct {
	*Service
	log   *slog.Logger
	carry carrier

	underWay map[string]bool // only run touches it
	finished chan string
}

// RunOutbox sends queued mail until ctx ends.
func (s *Service) RunOutbox(ctx context.Context, log *slog.Logger) {
	c := courier{Service: s, log: log, carry: s.deliverLocally, underWay: map[string]bool{}, finished: make(chan string, maxAttempts)}
	if !s.cfg.Throwaway {
		r, err := relay.New(s.cfg.Relay.URL, s.cfg.Domain)
		if c.carry = unusableRelay(err); err == nil {
			c.carry = r.Send
			defer r.HangUp()
		}
	}
	c.persist(ctx, "rescheduling the outbox", func() error { return s.db.Repeat(ctx, retryNow) })

	lasting, cut := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cut(nil)
	var attempts sync.WaitGroup
	c.run(ctx, func(id string) {
		attempts.Go(func() {
			c.attempt(lasting, id)
			c.finished <- id
		})
	})
	defer time.AfterFunc(stopGrace, func() { cut(errStopping) }).Stop()
	attempts.Wait()
}

// retryNow makes waiting mail due: a restart may have mended what held it up.
func retryNow(tx *store.Tx) (more bool, err error) {
	n := 0
	for key := range outbox.After(tx, "", store.K(store.Num(tx.Now()+1))) {
		r, _ := records.Get(tx, store.K(key.Last()))
		r.reschedule(tx, tx.Now())
		if n++; n == store.Step {
			return true, nil
		}
	}
	return false, nil
}

// run starts an attempt for each mail as it comes due.
func (c *courier) run(ctx context.Context, start func(id string)) {
	wake, stop := c.db.Watch(outboxTopic)
	defer stop()
	var latest string        // the attempt that the next one waits for
	var patience clock.Stamp // and until when
	for ctx.Err() == nil {
		id, due := c.next(ctx)
		if c.underWay[latest] {
			due = max(due, patience)
		}
		now := clock.At(c.db.Clock.Now())
		if id == "" || len(c.underWay) == maxAttempts {
			due = now.Add(longestRetry)
		} else if due <= now {
			c.underWay[id], latest, patience = true, id, now.Add(attemptPatience)
			start(id)
			continue
		}
		timer, cancel := c.db.Clock.WithTimeout(ctx, due.Sub(now))
		if clock.At(c.db.Clock.Now()) < due { // or the clock was moved before the timer was set
			select {
			case id := <-c.finished:
				delete(c.underWay, id)
			case <-wake:
			case <-timer.Done():
			}
		}
		cancel()
	}
}

// next returns the mail whose turn it is, if any, and when that is due.
func (c *courier) next(ctx context.Context) (id string, due clock.Stamp) {
	c.persist(ctx, "reading the outbox", func() error {
		return c.db.View(func(tx *store.Tx) error {
			for key := range outbox.Scan(tx, "") {
				if !c.underWay[key.Last()] {
					id, due = key.Last(), clock.Stamp(store.ParseNum(key.Parts()[0]))
					break
				}
			}
			return nil
		})
	})
	return id, due
}

// attempt tries to send one mail to those who do not have it yet.
func (c *courier) attempt(ctx context.Context, id string) {
	var r record
	var raw []byte
	var forbidden error
	c.persist(ctx, "reading a queued mail", func() error {
		return c.db.View(func(tx *store.Tx) error {
			if r, _ = records.Get(tx, store.K(id)); r.queued() {
				raw, forbidden = bodies.Get(tx, r.bodyKey()), c.checkQueued(tx, r)
			}
			return nil
		})
	})
	if raw == nil {
		return
	}
	var results []*relay.Failure
	if forbidden != nil {
		results = r.Delivery.failAll(relay.Failure{Reason: forbidden.Error(), Permanent: !errors.Is(forbidden, ErrSenderUnavailable)})
	} else {
		results = c.carry(ctx, r.Envelope.From, r.Delivery.waiting(), raw)
	}
	if f := results[0]; f != nil && f.Unusable {
		c.log.Warn("the relay cannot be used; check relay.url", "mail", id, "reason", f.Reason)
	}
	// Until this is on disk the mail stays under way, or it would be sent again.
	c.persist(ctx, "recording a delivery", func() error {
		return c.db.Update(func(tx *store.Tx) error {
			settle(tx, id, results)
			return nil
		})
	})
}

// checkQueued fails for a mail whose sender has lost the right to it since it was queued.
func (s *Service) checkQueued(tx *store.Tx, r record) error {
	if !inboxes.Has(tx, store.K(r.Inbox)) {
		return errors.New("its inbox was deleted") // nobody sees this: the mail only awaits the purge
	}
	a, _ := account.Find(tx, r.Account)
	return s.checkSender(a, r.Delivery.Needs)
}

// persist repeats a use of the data file until it works or ctx ends.
func (c *courier) persist(ctx context.Context, doing string, do func() error) {
	for err := do(); err != nil && ctx.Err() == nil; err = do() {
		c.log.Error(doing, "error", err)
		_ = c.db.Clock.Sleep(ctx, storePause) // if ctx ends, there is one last try
	}
}

// unusableRelay stands in for a relay whose URL cannot be read.
func unusableRelay(err error) carrier {
	return func(_ context.Context, _ string, to []string, _ []byte) (results []*relay.Failure) {
		for range to {
			results = append(results, &relay.Failure{Reason: err.Error(), Unusable: true})
		}
		return results
	}
}

// deliverLocally is a throwaway instance's carrier: it receives the mail itself.
func (s *Service) deliverLocally(ctx context.Context, from string, to []string, raw []byte) []*relay.Failure {
	results := make([]*relay.Failure, len(to))
	for i, address := range to {
		in := Arrival{From: from, Helo: s.cfg.Domain, RemoteIP: netip.AddrFrom4([4]byte{127, 0, 0, 1})}
		err := s.Accept(&in, address)
		if err == nil {
			err = s.Receive(ctx, in, raw)
		}
		if why, rejected := errors.AsType[*Rejection](err); rejected {
			results[i] = &relay.Failure{Reason: why.Reason + ".", Permanent: true}
		} else if err != nil {
			results[i] = &relay.Failure{Reason: "The server could not store the mail."}
		}
	}
	return results
}
