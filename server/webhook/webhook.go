// Package webhook decides when to push to webhooks and notification URLs.
//
// Each hook with something to push has a goroutine of its own, so its pushes
// go in order and a slow receiver delays no other. An idle hook has none.
package webhook

import (
	"context"
	"slices"
	"sync"
	"time"

	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

// afterTrouble is how long to rest when the store has failed.
const afterTrouble = 10 * time.Second

// Run pushes until ctx ends. It returns when no push is under way and no stream is open.
func Run(ctx context.Context, app *lifecycle.App) {
	var workers sync.WaitGroup
	defer app.Feeds.EndPushes()
	defer workers.Wait()
	defer app.Feeds.EndStreams()

	wake, stop := app.DB.Watch(feed.DueTopic)
	defer stop()
	busy, finished := map[string]bool{}, make(chan string)
	for ctx.Err() == nil {
		due, err := app.DB.Read(func(tx *store.Tx) ([]string, error) { return slices.Collect(feed.Due(tx)), nil })
		if err != nil {
			rest(ctx, app, err)
			continue
		}
		for _, subject := range due {
			if busy[subject] {
				continue
			}
			busy[subject] = true
			workers.Go(func() {
				drain(ctx, app, subject)
				select {
				case finished <- subject:
				case <-ctx.Done():
				}
			})
		}
		select {
		case subject := <-finished: // it may be due again already
			delete(busy, subject)
		case <-wake:
		case <-ctx.Done():
		}
	}
}

// drain pushes to one hook until it has nothing left.
func drain(ctx context.Context, app *lifecycle.App, subject string) {
	var last lifecycle.Pause
	for ctx.Err() == nil && !last.Idle {
		wake, stop := app.DB.Watch(feed.HookTopic(subject), last.Topic)
		pause, err := app.Feeds.Push(ctx, subject)
		switch {
		case err != nil:
			rest(ctx, app, err)
		case pause.Until != 0:
			timer, cancel := app.DB.Clock.WithTimeout(ctx, pause.Until.Time().Sub(app.DB.Clock.Now()))
			await(timer, wake)
			cancel()
		case pause.Topic != "" && pause.Topic == last.Topic: // a new topic is first watched, and the store read again
			await(ctx, wake)
		}
		stop()
		last = pause
	}
}

func await(ctx context.Context, wake <-chan struct{}) {
	select {
	case <-wake:
	case <-ctx.Done():
	}
}

func rest(ctx context.Context, app *lifecycle.App, err error) {
	app.Log.Error("pushing to webhooks", "error", err)
	_ = app.DB.Clock.Sleep(ctx, afterTrouble) // the caller looks at ctx next
}
