// Package clock is Cubby's one source of time. It runs with the system's
// clock, and a test can move it ahead instead of sleeping.
package clock

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Clock tells the time and runs timers. The zero value is ready to use.
type Clock struct {
	offset atomic.Int64

	mu     sync.Mutex
	timers map[*time.Timer]time.Time // when each is due
}

// Now returns the current time.
func (c *Clock) Now() time.Time {
	return time.Now().Add(time.Duration(c.offset.Load()))
}

// Advance moves the clock by d and fires the timers that have come due.
func (c *Clock) Advance(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.offset.Add(int64(d))
	for timer, due := range c.timers {
		if timer.Stop() {
			timer.Reset(due.Sub(c.Now()))
		}
	}
}

// AfterFunc calls f in its own goroutine once d has passed.
// The caller must call stop, even after that.
func (c *Clock) AfterFunc(d time.Duration, f func()) (stop func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timers == nil {
		c.timers = make(map[*time.Timer]time.Time)
	}
	timer := time.AfterFunc(d, f)
	c.timers[timer] = c.Now().Add(d)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		timer.Stop()
		delete(c.timers, timer)
	}
}

// WithTimeout is [context.WithTimeout] on this clock. When the time is up,
// [context.Cause] is [context.DeadlineExceeded].
func (c *Clock) WithTimeout(parent context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	stop := c.AfterFunc(d, func() { cancel(context.DeadlineExceeded) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// Sleep waits for d, and returns ctx's error if that ends first.
func (c *Clock) Sleep(ctx context.Context, d time.Duration) error {
	timer, cancel := c.WithTimeout(ctx, d)
	defer cancel()
	<-timer.Done()
	return ctx.Err()
}
