package mail

import (
	"context"
	"net/http"
	"time"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/mail/extract"
)

const (
	defaultTimeout = 30 // seconds
	maxTimeout     = 60
	maxReturned    = 20
	lookBack       = 10 * time.Minute // so that mail that beat the call counts
)

// The outcomes of a wait.
const (
	StatusOK      = "ok"
	StatusTimeout = "timeout"
)

// ErrTooManyWaits refuses a wait beyond the account's share.
var ErrTooManyWaits = refusal.Declare(http.StatusTooManyRequests, "too_many_waits",
	"The account has too many waits open.",
	"Let some finish. One call to GET /v1/wait covers all inboxes.")

// WaitRequest says which mail to wait for. Since defaults to ten minutes ago.
type WaitRequest struct {
	Filter
	Timeout         *int  `json:"timeout,omitempty" jsonschema:"Seconds to hold, 0 to 60; 30 by default."`
	Require         Text  `json:"require,omitempty" jsonschema:"otp, link or otp,link: give the newest mail that has one, and is not stale."`
	ExcludeReturned *bool `json:"exclude_returned,omitempty" jsonschema:"Skip mail that a wait or read has returned. On by default with require."`
	Unverified      bool  `json:"unverified,omitempty" jsonschema:"With from or require, also take mail that fails its domain's DMARC."`
	Count           *int  `json:"count,omitempty" jsonschema:"Hold until this many match, 1 to 100."`
	Extract         Text  `json:"extract,omitempty" jsonschema:"Has no effect: codes and links are always extracted."`
}

// WaitResult is how a wait ended.
type WaitResult struct {
	Status     string     `json:"status" jsonschema:"ok or timeout."`
	Messages   []Arrived  `json:"messages"`
	NearMisses []NearMiss `json:"near_misses,omitzero" jsonschema:"Mail that arrived and did not match."`
	Refusals   []Refusal  `json:"refusals,omitzero" jsonschema:"Mail that was refused."`
}

// Arrived is a mail as a wait returns it.
type Arrived struct {
	Summary
	Text      string            `json:"text"`
	Extracted extract.Extracted `json:"extracted"`
}

// Wait returns as soon as matching mail is in an inbox; with no inbox, in any
// of the caller's. When ctx ends, it answers as if the time were up.
func (s *Service) Wait(ctx context.Context, by account.Caller, inbox string, req WaitRequest) (WaitResult, error) {
	seconds, err := within("timeout", req.Timeout, 0, maxTimeout, defaultTimeout)
	if err != nil {
		return WaitResult{}, err
	}
	w, err := s.newWaiter(by, inbox, req)
	if err != nil {
		return WaitResult{}, err
	}
	if !s.waits.Enter(w.account.ID, s.cfg.Mail.WaitsPerAccount) {
		return WaitResult{}, ErrTooManyWaits.Saying("The account has %d waits open already.", s.cfg.Mail.WaitsPerAccount).After(time.Second)
	}
	defer s.waits.Leave(w.account.ID)

	timeout := time.Duration(seconds) * time.Second
	w.deadline = s.db.Clock.Now().Add(timeout)
	timer, cancel := s.db.Clock.WithTimeout(ctx, timeout)
	defer cancel()
	wake, stop := s.db.Watch(w.topic(), account.Topic(w.account.ID), by.Topic())
	defer stop()
	for {
		arrived, err := w.poll(ctx)
		if err != nil || arrived != nil {
			return WaitResult{Status: StatusOK, Messages: arrived, NearMisses: w.forgeries}, err
		}
		if timer.Err() != nil || w.account.CheckActive(clock.At(s.db.Clock.Now())) != nil {
			return w.explain()
		}
		select {
		case <-wake:
		case <-timer.Done():
		}
	}
}

func (s *Service) newWaiter(by account.Caller, inbox string, req WaitRequest) (w *waiter, err error) {
	w = &waiter{db: s.db}
	if w.count, err = within("count", req.Count, 1, maxLimit, 1); err != nil {
		return nil, err
	}
	if w.require, err = parseRequirement(req.Require); err != nil {
		return nil, err
	}
	if w.query, err = s.openQuery(by, inbox, req.Filter, account.Read); err != nil {
		return nil, err
	}
	if w.since == 0 {
		w.since = clock.At(s.db.Clock.Now()).Add(-lookBack)
	}
	w.most = max(w.count, maxReturned)
	if w.require.set() {
		w.most, w.onlyNew = w.count, true
	}
	if req.ExcludeReturned != nil {
		w.onlyNew = *req.ExcludeReturned
	}
	w.onlyGenuine = !req.Unverified && (w.from != "" || w.require.set())
	return w, nil
}
