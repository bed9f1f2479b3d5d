package client

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// lookBack is how long before its start a wait looks, unless told otherwise.
const lookBack = 10 * time.Minute

// What a wait can require of a mail.
const (
	RequireCode   = "otp"
	RequireLink   = "link"
	RequireEither = "otp,link"
)

// A Wait says which mail to wait for. Unless Since is set, mail from the ten
// minutes before the call counts too.
type Wait struct {
	Filter
	Require    string // take only the newest mail with a code, a link or either
	Count      int    // hold until this many match
	Again      bool   // also take mail that a wait or read has returned before
	Unverified bool   // also take mail that fails its From domain's DMARC
}

// WaitResult is how a wait ended.
type WaitResult struct {
	Status     string     `json:"status"`               // ok or timeout
	Messages   []Arrived  `json:"messages"`             // newest first
	NearMisses []NearMiss `json:"near_misses,omitzero"` // what arrived and did not match
	Refusals   []Refusal  `json:"refusals,omitzero"`    // what the server did not take
}

// A NearMiss is a mail that did not end a wait.
type NearMiss struct {
	ID      string `json:"id"`
	From    string `json:"from,omitempty"`
	Subject string `json:"subject,omitempty"`
	Failed  string `json:"failed"` // the parameter that ruled it out, or stale
}

var missReasons = map[string]string{
	"from":             "it is from another sender",
	"to":               "it went to another address",
	"subject":          "its subject does not match",
	"q":                "it lacks a word of the search",
	"since":            "it came before the time that the wait looks back to",
	"unread":           "it is read where unread was asked for, or the reverse",
	"require":          "it has no code or link of the kind required",
	"exclude_returned": "an earlier wait or read has returned it",
	"stale":            "a newer one from the same sender has been returned",
	"unverified":       "it fails its sender's DMARC, so it may be forged",
	"count":            "it matches, but too few others do",
}

// String says which mail it was and why it did not count.
func (m NearMiss) String() string {
	reason, ok := missReasons[m.Failed]
	if !ok {
		reason = "it fails " + m.Failed
	}
	return fmt.Sprintf("%s from %q, %q: %s", m.ID, m.From, m.Subject, reason)
}

// A TimeoutError ends a wait in which no matching mail came. It tells what happened instead.
type TimeoutError struct {
	WaitResult
	After    time.Duration
	Inactive string // the account's status, if that keeps all mail out
}

// Error has one line for the timeout, and one for each near miss and refusal.
func (e *TimeoutError) Error() string {
	var b strings.Builder
	if e.Inactive != "" {
		fmt.Fprintf(&b, "no matching mail, and none can come: the account is %s", e.Inactive)
	} else {
		fmt.Fprintf(&b, "no matching mail came within %s", e.After)
	}
	for _, m := range e.NearMisses {
		fmt.Fprintf(&b, "\n  passed over %s", m)
	}
	for _, r := range e.Refusals {
		fmt.Fprintf(&b, "\n  refused mail from %q to %q: %s", r.From, r.To, r.Reason)
	}
	return b.String()
}

// WaitForMail returns as soon as there is matching mail, or a [*TimeoutError].
// The timeout may be of any length, and is rounded up to a second; 0 looks
// once. A wait outlasts a restart of the server.
func (c *Client) WaitForMail(ctx context.Context, w Wait, timeout time.Duration) (result WaitResult, err error) {
	began, inactive := time.Now(), ""
	err = hold(ctx, timeout, func(seconds string) (bool, error) {
		a, err := c.do(ctx, http.MethodGet, w.path("wait"), w.query().text("timeout", seconds), nil)
		if result, err = decode[WaitResult](a, err); err != nil || len(result.Messages) > 0 {
			return err == nil, err
		}
		// Later requests must look back to the same moment, which only the server's clock can name.
		if now, err := http.ParseTime(a.header.Get("Date")); err == nil && w.Since.IsZero() {
			w.Since = now.Add(-time.Since(began) - lookBack)
		}
		if account, err := c.WithObserver(nil).Account(ctx); err == nil && !account.Active() {
			inactive = account.Status
		}
		return inactive != "", nil
	})
	if err == nil && len(result.Messages) == 0 {
		err = &TimeoutError{WaitResult: result, After: timeout, Inactive: inactive}
	}
	return result, err
}

func (w Wait) query() query {
	return w.Filter.query().text("require", w.Require).number("count", int64(w.Count)).
		flag("exclude_returned", new(!w.Again)).flag("unverified", &w.Unverified)
}

// WaitForCode returns the one-time code of the newest matching mail, as
// [Client.WaitForMail] does. It returns no code twice.
func (c *Client) WaitForCode(ctx context.Context, f Filter, timeout time.Duration) (string, error) {
	result, err := c.WaitForMail(ctx, Wait{Filter: f, Require: RequireCode}, timeout)
	if err != nil {
		return "", err
	}
	return result.Messages[0].Code(), nil
}

// WaitForLink is [Client.WaitForCode] for the link that a mail asks its reader to open.
func (c *Client) WaitForLink(ctx context.Context, f Filter, timeout time.Duration) (string, error) {
	result, err := c.WaitForMail(ctx, Wait{Filter: f, Require: RequireLink}, timeout)
	if err != nil {
		return "", err
	}
	return result.Messages[0].Link(), nil
}
