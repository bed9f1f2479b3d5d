package api

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/coder/websocket"

	"example.com/cubby/internal/plainjson"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/server/edge"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store/feed"
)

const (
	pingEvery  = 25 * time.Second
	maxSilence = 75 * time.Second // also how long a client may take over a batch of messages
	partingBy  = time.Second      // for the closing handshake
)

// A frame is what the server sends. Its type says which other fields it has.
type frame struct {
	Type           string         `json:"type"`
	PingIntervalMS int64          `json:"ping_interval_ms,omitzero"`
	Message        *feed.Envelope `json:"message,omitzero"`
	MessageIDs     []string       `json:"message_ids,omitzero"`
	Acked          *int           `json:"acked,omitzero"`
	Error          string         `json:"error,omitzero"`
	Code           string         `json:"code,omitzero"`
	Fix            string         `json:"fix,omitzero"`
}

// A stream is an open WebSocket. One goroutine sends the feed and the pings,
// and another answers the client's frames.
type stream struct {
	*API
	feed *lifecycle.Follower
	ws   *websocket.Conn
	conn net.Conn

	ctx    context.Context // ends when the stream is to close
	cancel context.CancelCauseFunc
}

type streamRequest struct {
	After int64 `json:"after,omitempty" jsonschema:"Replay what is unacknowledged past this cursor; all of it by default."`
}

func (a *API) openStream(c *call, req streamRequest) (written, error) {
	follower, err := a.Feeds.Follow(c.by, req.After)
	if err != nil {
		return written{}, err
	}
	s := &stream{API: a, feed: follower}
	if s.ws, s.conn, err = upgrade(c); err != nil {
		follower.Close()
		return written{}, err
	}
	s.ctx, s.cancel = context.WithCancelCause(follower.Serving)
	go s.run() // returning frees the request, and the deep stack that served it
	return written{}, nil
}

func (s *stream) run() {
	defer s.feed.Close()
	var others sync.WaitGroup
	defer others.Wait()
	others.Add(1)
	context.AfterFunc(s.ctx, func() {
		defer others.Done()
		s.close(context.Cause(s.ctx))
	})

	// Both timers run before the client hears anything.
	ping, silence := s.newAlarm(), s.giveUpLater()
	defer func() { ping.stop() }()
	s.send(frame{Type: "ready", PingIntervalMS: pingEvery.Milliseconds()})
	others.Go(func() { s.listen(silence) })
	for s.ctx.Err() == nil {
		next := s.feed.Wake
		if s.forward() {
			next = atOnce
		}
		select {
		case <-next:
		case <-s.ctx.Done():
		case <-ping.rung:
			ping.stop()
			ping = s.newAlarm()
			s.send(frame{Type: "ping"})
		}
	}
}

// atOnce is always ready to be received from.
var atOnce = func() <-chan struct{} {
	ch := make(chan struct{})
	close(ch)
	return ch
}()

// An alarm rings when it is time for a ping.
type alarm struct {
	rung chan struct{}
	stop func()
}

func (s *stream) newAlarm() alarm {
	rung := make(chan struct{})
	return alarm{rung, s.DB.Clock.AfterFunc(pingEvery, func() { close(rung) })}
}

var errSilent = errors.New("nothing was heard, or read, for 75 seconds")

// giveUpLater ends the stream after [maxSilence], unless it is called off.
func (s *stream) giveUpLater() (callOff func()) {
	return s.DB.Clock.AfterFunc(maxSilence, func() { s.cancel(errSilent) })
}

// forward sends the next batch of the feed, and reports whether there is more.
func (s *stream) forward() (more bool) {
	messages, more, err := s.feed.Next()
	if err != nil {
		s.cancel(err)
	}
	if len(messages) > 0 {
		defer s.giveUpLater()()
	}
	for i := range messages {
		s.send(frame{Type: "message", Message: &messages[i]})
	}
	return more
}

// listen answers the client's frames until the connection ends.
func (s *stream) listen(callOff func()) {
	for {
		_, data, err := s.ws.Read(context.Background()) // closing the connection ends it
		callOff()
		if err != nil {
			s.cancel(net.ErrClosed)
			return
		}
		callOff = s.giveUpLater()
		if err := s.answer(data); err != nil {
			s.send(s.errorFrame(err))
		}
	}
}

func (s *stream) answer(data []byte) error {
	var in struct {
		Type string `json:"type"`
		ackRequest
	}
	if err := edge.DecodeJSON(data, &in, false); errors.Is(err, refusal.InvalidJSON) {
		return refusal.InvalidJSON.Saying("The frame is not a JSON object.").Fixing("Send one JSON object in each frame.")
	} else if err != nil {
		return err
	}
	switch in.Type {
	case "pong":
	case "ping":
		s.send(frame{Type: "pong"})
	case "ack":
		acked, err := s.feed.Ack(in.MessageIDs)
		if err != nil {
			return err
		}
		s.send(frame{Type: "acked", MessageIDs: in.MessageIDs, Acked: &acked})
	default:
		return refusal.Invalid("The frame has the unknown type %.40q.", in.Type).Fixing(`Send frames of type "ack", "ping" or "pong".`)
	}
	return nil
}

func (s *stream) errorFrame(err error) frame {
	p := s.edge.Problem("GET /v1/stream", err)
	return frame{Type: "error", Error: p.Message, Code: p.Code, Fix: p.Fix}
}

// send writes a frame while the stream is open, and ends the stream if that fails.
func (s *stream) send(f frame) {
	if s.ctx.Err() != nil {
		return
	}
	if err := s.write(f); err != nil {
		s.cancel(net.ErrClosed)
	}
}

func (s *stream) write(f frame) error {
	data, err := plainjson.Marshal(f)
	if err != nil {
		return err
	}
	return s.ws.Write(context.Background(), websocket.MessageText, data)
}

// close tells the client why, if it is still listening. The deadline frees
// any read or write that a client which has stopped is holding.
func (s *stream) close(why error) {
	_ = s.conn.SetDeadline(time.Now().Add(partingBy)) // fails only if it is closed already
	code, reason := websocket.StatusNormalClosure, ""
	switch {
	case errors.Is(why, net.ErrClosed):
	case errors.Is(why, context.Canceled):
		code, reason = websocket.StatusGoingAway, "the server is stopping"
	case errors.Is(why, errSilent):
		code, reason = websocket.StatusGoingAway, why.Error()
	default:
		last := s.errorFrame(why)
		_ = s.write(last) // the close frame says it again
		code, reason = websocket.StatusPolicyViolation, last.Code
		if refusal.Ours(why) {
			code = websocket.StatusInternalError
		}
	}
	_ = s.ws.Close(code, reason) // the connection is closed whatever it returns
}
