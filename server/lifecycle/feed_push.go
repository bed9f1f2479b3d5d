package lifecycle

import (
	"context"
	"fmt"

	"example.com/cubby/internal/clock"
	"example.com/cubby/parley"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

// A Pause says when [Feeds.Push] is worth calling again, short of a change to
// the hook itself. The zero value is at once.
type Pause struct {
	Idle  bool        // not until the hook is due again
	Until clock.Stamp // at this time
	Topic string      // when this topic is woken
}

// A delivery is one push, read from the store and ready to go.
type delivery struct {
	holder  holder
	hook    feed.Hook
	cursor  int64          // of the item, for a webhook
	message *feed.Envelope // nil if that item has gone
}

// pushed is the body of a push.
type pushed struct {
	Type      string         `json:"type"`
	Recipient string         `json:"recipient"`
	Message   *feed.Envelope `json:"message"`
}

// Push makes subject's next push if it is time, and records how it went. A
// push that ctx or a crash cuts short is made again. One subject's calls must not overlap.
func (f *Feeds) Push(ctx context.Context, subject string) (pause Pause, err error) {
	var d delivery
	err = f.app.DB.View(func(tx *store.Tx) error {
		d, pause = nextDelivery(tx, subject)
		return nil
	})
	switch {
	case err != nil:
		return pause, err
	case pause.Idle:
		return f.app.DB.Write(func(tx *store.Tx) (Pause, error) { return settle(tx, subject), nil })
	case pause != Pause{}:
		return pause, nil
	}
	failure := f.send(ctx, d)
	if failure != nil && ctx.Err() != nil {
		return pause, nil // we are stopping: the receiver is not at fault
	}
	return pause, f.app.DB.Update(func(tx *store.Tx) error {
		f.record(tx, d, failure)
		return nil
	})
}

// EndPushes drops the connections that are kept open to receivers.
func (f *Feeds) EndPushes() { f.pusher.Close() }

func nextDelivery(tx *store.Tx, subject string) (delivery, Pause) {
	h, exists := findHolder(tx, subject)
	hook, _ := feed.FindHook(tx, subject)
	item, hasItem := hook.Next(tx, subject)
	switch {
	case !exists || !hasItem && len(hook.Alerts) == 0:
		return delivery{}, Pause{Idle: true}
	case h.paused:
		return delivery{}, Pause{Topic: parley.PersonTopic(h.owner)}
	case hook.NotBefore > tx.Now():
		return delivery{}, Pause{Until: hook.NotBefore}
	}
	d := delivery{holder: h, hook: hook, cursor: item.Cursor}
	if hasItem {
		if e, ok := unfold(tx, item); ok {
			d.message = &e
		}
	}
	return d, Pause{}
}

// settle takes subject off the list of those that are due, unless something has just arrived.
func settle(tx *store.Tx, subject string) Pause {
	if _, exists := findHolder(tx, subject); !exists {
		feed.Forget(tx, subject)
	}
	return Pause{Idle: !feed.Reconsider(tx, subject)}
}

func (f *Feeds) send(ctx context.Context, d delivery) (err error) {
	if d.holder.isPerson() {
		line, path := feed.Merge(d.hook.Alerts)
		return f.pusher.Text(ctx, d.hook.Target, line+": "+f.app.Config.PublicURL+path)
	}
	if d.message != nil {
		_, err = f.pusher.JSON(ctx, d.hook.Target, pushed{"message", d.holder.subject, d.message})
	}
	return err
}

func (f *Feeds) record(tx *store.Tx, d delivery, failure error) {
	h, _ := findHolder(tx, d.holder.subject)
	hook, _ := feed.FindHook(tx, d.holder.subject)
	switch {
	case hook.Target != d.hook.Target || hook.State == feed.Pending:
		return // it was changed or removed meanwhile
	case failure != nil:
		hook.Fail(tx, failure, f.app.Config.Webhook.RetryBase.Std())
	case h.isPerson():
		hook.Recover()
		hook.Told(tx, d.hook.Alerts)
	default:
		hook.Recover()
		hook.Cursor = d.cursor
	}
	h.save(tx, hook)
	if hook.State == feed.Unhealthy && !h.isPerson() {
		feed.Notify(tx, h.owner, fmt.Sprintf("The webhook of %s is unhealthy after %d failures", h.name, hook.Failures), h.page)
	}
}
