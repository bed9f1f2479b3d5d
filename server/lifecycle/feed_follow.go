package lifecycle

import (
	"context"
	"net/http"
	"sync"
	"time"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

const (
	maxStreams = 5

	// followBytes is about how much of its feed a stream holds in memory at a time.
	followBytes = 64 << 10
)

var errTooManyStreams = refusal.Declare(http.StatusTooManyRequests, "too_many_streams",
	"This feed has five streams open already.",
	"Close one: a single stream carries everything. One that has gone silent is closed after 75 seconds.")

// A Follower reads one feed for as long as a stream is open.
type Follower struct {
	// Wake receives when Next may have something new to say.
	Wake <-chan struct{}
	// Serving ends when the server stops. Unlike a request's context, it outlasts the handler.
	Serving context.Context

	feeds     *Feeds
	by        account.Caller
	cursor    int64
	stopWatch func()
}

// Follow opens the caller's feed past a cursor. The caller must close it.
func (f *Feeds) Follow(by account.Caller, after int64) (*Follower, error) {
	if err := notNegative("after", after); err != nil {
		return nil, err
	}
	if err := f.app.DB.View(func(tx *store.Tx) error { return checkRecipient(tx, by) }); err != nil {
		return nil, err
	}
	if !f.streams.Enter(by.Subject, maxStreams) {
		return nil, errTooManyStreams.After(5 * time.Second)
	}
	if err := f.following.add(); err != nil {
		f.streams.Leave(by.Subject)
		return nil, err
	}
	fl := &Follower{Serving: f.following.ctx, feeds: f, by: by, cursor: after}
	fl.Wake, fl.stopWatch = f.watch(by)
	return fl, nil
}

// Next returns the messages that follow those it returned last, and whether
// more are ready. It fails once the caller's credential has ended.
func (fl *Follower) Next() (messages []feed.Envelope, more bool, err error) {
	page, err := fl.feeds.read(fl.by, fl.cursor, maxInboxPage, followBytes)
	fl.cursor = max(fl.cursor, page.NextCursor)
	return page.Messages, page.HasMore, err
}

// Ack is [Feeds.Ack] for the follower's feed. It may run beside Next.
func (fl *Follower) Ack(ids []string) (int, error) { return fl.feeds.Ack(fl.by, ids) }

// Close frees the follower's place.
func (fl *Follower) Close() {
	fl.feeds.streams.Leave(fl.by.Subject)
	fl.stopWatch()
	fl.feeds.following.open.Done()
}

// EndStreams ends every [Follower.Serving], and waits until all followers are
// closed. An HTTP server does neither for connections that it has handed over.
func (f *Feeds) EndStreams() {
	f.following.mu.Lock()
	f.following.end()
	f.following.mu.Unlock()
	f.following.open.Wait()
}

// followers lets a stopping server wait for its streams.
type followers struct {
	mu   sync.Mutex // keeps an add from slipping past end
	ctx  context.Context
	end  context.CancelFunc
	open sync.WaitGroup
}

func newFollowers() *followers {
	ctx, end := context.WithCancel(context.Background())
	return &followers{ctx: ctx, end: end}
}

func (fs *followers) add() error {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if err := fs.ctx.Err(); err != nil {
		return err
	}
	fs.open.Add(1)
	return nil
}
