package client

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const (
	firstPause = 250 * time.Millisecond
	lastPause  = 30 * time.Second
)

// passing reports whether err may be gone by the next try.
func passing(err error) bool {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Status == http.StatusTooManyRequests || e.Status >= http.StatusInternalServerError
	}
	_, inTransit := errors.AsType[*url.Error](err)
	return inTransit
}

// A backoff spaces tries further and further apart, with jitter.
type backoff struct{ last time.Duration }

// next returns how long to pause after err.
func (b *backoff) next(err error) time.Duration {
	b.last = min(max(2*b.last, firstPause), lastPause)
	pause := b.last/2 + rand.N(b.last/2)
	if e, ok := errors.AsType[*Error](err); ok {
		return max(pause, time.Duration(e.RetryAfter)*time.Second)
	}
	return pause
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// hold repeats a request that the server holds open, until try reports that it
// is done or the time is up. try is given the seconds to ask for.
//
// It rides out a restart. But if the server is not there to begin with, the
// URL is probably wrong, and that is better heard at once.
func hold(ctx context.Context, patience time.Duration, try func(seconds string) (done bool, err error)) error {
	deadline := time.Now().Add(patience)
	var pauses backoff
	for first := true; ; first = false {
		began, span := time.Now(), min(max(time.Until(deadline), 0), maxHold)
		done, err := try(strconv.Itoa(int((span + time.Second - 1) / time.Second)))
		if done || time.Until(deadline) <= 0 || err != nil && (!passing(err) || first && neverReached(err)) {
			return err
		}
		if err == nil && time.Since(began) >= span {
			pauses = backoff{}
		} else if err := sleep(ctx, min(pauses.next(err), time.Until(deadline))); err != nil {
			return err
		}
	}
}

// neverReached reports whether err is a failure other than a connection that broke, or an answer.
func neverReached(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op != "read" && op.Op != "write"
	}
	_, answered := errors.AsType[*Error](err)
	return !answered && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF)
}
