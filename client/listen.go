package client

import (
	"context"
	"errors"
	"time"
)

// ackGrace is how long an acknowledgement may go on after its context has ended.
const ackGrace = 3 * time.Second

// ErrLeaveUnacked is what a [Handler] returns to pass over a message. It stays
// in the feed, for a poll or for the next call of [Client.Listen].
var ErrLeaveUnacked = errors.New("the message was left unacknowledged")

// A Handler handles one message of a feed.
type Handler func(ctx context.Context, m Message) error

// A Listener is what [Client.Listen] calls. Only Handle must be set.
type Listener struct {
	Handle       Handler
	Connected    func()
	Disconnected func(cause error, retryIn time.Duration)
}

// Listen gives l.Handle each unacknowledged message of the feed, one at a time,
// oldest first, and then each new one as it comes. A message is acknowledged
// when Handle returns nil. Any error but [ErrLeaveUnacked] ends Listen.
//
// It reconnects until ctx ends or the server refuses the caller, and never
// returns nil. One call handles no message twice, but after a crash the
// message that was being handled comes again.
func (c *Client) Listen(ctx context.Context, l Listener) error {
	s := session{client: c, Listener: l, left: map[string]bool{}}
	for {
		lost, fatal := s.follow(ctx)
		if fatal != nil {
			return fatal
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		pause := s.pauses.next(lost)
		if l.Disconnected != nil {
			l.Disconnected(lost, pause)
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// A session is what one call of Listen keeps from connection to connection.
// Each replays the whole feed, because resuming from a cursor would hide an
// earlier message that is still unacknowledged.
type session struct {
	Listener
	client *Client
	pauses backoff
	left   map[string]bool // handled and unacknowledged, so they come again with every replay
}

// follow serves one connection, until it is lost or there is a reason to stop for good.
func (s *session) follow(ctx context.Context) (lost, fatal error) {
	st, err := s.client.openStream(ctx)
	if _, refused := errors.AsType[*Error](err); refused && !passing(err) {
		return nil, err
	} else if err != nil {
		return err, nil
	}
	defer st.close()
	if s.Connected != nil {
		s.Connected()
	}
	for opened := time.Now(); ; {
		m, err := st.next(ctx)
		if time.Since(opened) > lastPause { // a server that drops every connection must not be hammered
			s.pauses = backoff{}
		}
		if err != nil {
			return err, nil
		}
		if err := s.handle(ctx, m); err != nil {
			return nil, err
		}
	}
}

func (s *session) handle(ctx context.Context, m Message) error {
	if s.left[m.ID] || ctx.Err() != nil {
		return ctx.Err()
	}
	if err := s.Handle(ctx, m); errors.Is(err, ErrLeaveUnacked) {
		s.left[m.ID] = true
		return nil
	} else if err != nil {
		return err
	}
	return s.ack(ctx, m.ID)
}

// ack goes on until the acknowledgement is on disk. The work is done, so it
// outlives ctx by a moment rather than have it done again.
func (s *session) ack(ctx context.Context, id string) error {
	graced, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(ackGrace, cancel) })()
	for pauses := new(backoff); ; {
		_, err := s.client.Ack(graced, id)
		if !passing(err) {
			return err
		}
		if sleep(graced, pauses.next(err)) != nil {
			return ctx.Err()
		}
	}
}
