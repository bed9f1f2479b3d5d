package lifecycle

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/cubby/account"
	"example.com/cubby/internal/headcount"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/mail"
	"example.com/cubby/parley"
	"example.com/cubby/server/push"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

const (
	maxInboxPage  = 100
	maxInboxBytes = 1 << 20 // of bodies; a page ends with the message that passes it
	maxInboxWait  = 60      // seconds
	acksPerCommit = 1000
)

// Feeds holds the verbs on feeds and their webhooks.
type Feeds struct {
	app            *App
	pusher         *push.Pusher
	waits, streams headcount.Count
	following      *followers
}

func newFeeds(app *App) (*Feeds, error) {
	seed, err := app.DB.Secret("webhook signing key")
	if err != nil {
		return nil, fmt.Errorf("loading the key that signs pushes: %w", err)
	}
	guard := push.Guard{Allowed: app.Config.Webhook.AllowNetworks}
	return &Feeds{app: app, pusher: push.New(guard, seed, app.DB.Clock), following: newFollowers()}, nil
}

// InboxRequest says which part of a feed to read.
type InboxRequest struct {
	After int64 `json:"after,omitempty" jsonschema:"Only messages past this cursor. 0, the default, gives all that are unacknowledged."`
	Limit int   `json:"limit,omitempty" jsonschema:"How many at most: up to 100, which is the default."`
	Wait  int   `json:"wait,omitempty" jsonschema:"Seconds to hold while there is nothing, up to 60."`
}

// InboxPage is part of a feed, oldest first.
type InboxPage struct {
	Messages   []feed.Envelope `json:"messages"`
	NextCursor int64           `json:"next_cursor" jsonschema:"Send it as after for the next page."`
	HasMore    bool            `json:"has_more"`
}

// Inbox returns the caller's unacknowledged messages, waiting for one if the
// request says so. When ctx ends, it answers as if the time were up.
func (f *Feeds) Inbox(ctx context.Context, by account.Caller, req InboxRequest) (InboxPage, error) {
	if err := cmp.Or(notNegative("after", req.After), notNegative("limit", req.Limit), notNegative("wait", req.Wait)); err != nil {
		return InboxPage{}, err
	}
	limit := min(cmp.Or(req.Limit, maxInboxPage), maxInboxPage)
	if req.Wait == 0 {
		return f.read(by, req.After, limit, maxInboxBytes)
	}
	most := f.app.Config.Mail.WaitsPerAccount
	if !f.waits.Enter(by.Subject, most) {
		return InboxPage{}, mail.ErrTooManyWaits.Saying("This feed has %d waits open already.", most).
			Fixing("Let some finish. One wait covers the whole feed.").After(time.Second)
	}
	defer f.waits.Leave(by.Subject)

	timer, cancel := f.app.DB.Clock.WithTimeout(ctx, time.Duration(min(req.Wait, maxInboxWait))*time.Second)
	defer cancel()
	wake, stop := f.watch(by)
	defer stop()
	for {
		page, err := f.read(by, req.After, limit, maxInboxBytes)
		if err != nil || len(page.Messages) > 0 || timer.Err() != nil {
			return page, err
		}
		select {
		case <-wake:
		case <-timer.Done():
		}
	}
}

// Ack takes messages out of the caller's feed, and returns how many were in it.
func (f *Feeds) Ack(by account.Caller, ids []string) (acked int, err error) {
	if ids == nil {
		return 0, refusal.Invalid(`"message_ids" is missing.`).Fixing(`Send the ids that you have handled, as "message_ids": ["msg_…"].`)
	}
	for some := range slices.Chunk(ids, acksPerCommit) {
		err := f.app.DB.Update(func(tx *store.Tx) error {
			if err := checkRecipient(tx, by); err != nil {
				return err
			}
			for _, id := range some {
				if feed.Ack(tx, by.Subject, id) {
					acked++
				}
			}
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	return acked, nil
}

// watch tells of a new message for by, and of the end of its credential.
func (f *Feeds) watch(by account.Caller) (wake <-chan struct{}, stop func()) {
	return f.app.DB.Watch(feed.Topic(by.Subject), by.Topic())
}

func (f *Feeds) read(by account.Caller, after int64, limit, bytes int) (InboxPage, error) {
	return f.app.DB.Read(func(tx *store.Tx) (InboxPage, error) {
		page := InboxPage{Messages: []feed.Envelope{}, NextCursor: after}
		if err := checkRecipient(tx, by); err != nil {
			return page, err
		}
		for _, item := range feed.After(tx, by.Subject, after) {
			if len(page.Messages) == limit || bytes <= 0 {
				page.HasMore = true
				break
			}
			if e, ok := unfold(tx, item); ok {
				page.Messages = append(page.Messages, e)
				bytes -= len(e.Body)
			}
			page.NextCursor = item.Cursor
		}
		return page, nil
	})
}

// unfold returns an item's envelope. It has none while its parley is being deleted.
func unfold(tx *store.Tx, item feed.Item) (feed.Envelope, bool) {
	e, ok := envelope(tx, item.ID)
	e.Cursor = item.Cursor
	return e, ok
}

// checkRecipient refuses a caller who has no feed, or no longer has.
func checkRecipient(tx *store.Tx, by account.Caller) error {
	switch by.Type() {
	case account.TypeAccount:
		return by.Check(tx)
	case account.TypeBot:
		_, err := parley.Complete(tx, by)
		return err
	default:
		return refusal.Forbidden.Saying("Only bots and accounts have a feed.").Fixing("People read their conversations instead.")
	}
}

func notNegative[N int | int64](name string, n N) error {
	if n < 0 {
		return refusal.Invalid("%q must not be negative.", name)
	}
	return nil
}
