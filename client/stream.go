package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

const (
	heartbeat    = 25 * time.Second
	maxSilence   = 3 * heartbeat
	maxFrameSize = 4 << 20
)

// A stream is one WebSocket connection to the feed.
type stream struct {
	ws   *websocket.Conn
	stop context.CancelFunc
}

func (c *Client) openStream(ctx context.Context) (*stream, error) {
	r, err := c.request(ctx, http.MethodGet, "/v1/stream", query{}.text("after", "0"), nil)
	if err != nil {
		return nil, err
	}
	h := *c.http
	h.Transport = upgrader{cmp.Or(h.Transport, http.DefaultTransport)}
	ws, _, err := websocket.Dial(ctx, r.URL.String(), &websocket.DialOptions{HTTPClient: &h, HTTPHeader: r.Header}) //nolint:bodyclose // the connection owns the body
	if refused, ok := errors.AsType[*Error](err); ok {
		return nil, refused
	} else if err != nil {
		return nil, err
	}
	ws.SetReadLimit(maxFrameSize)
	ctx, stop := context.WithCancel(ctx)
	s := &stream{ws, stop}
	go func() { // a busy handler reads no pings, and the server must not take that for silence
		for sleep(ctx, heartbeat) == nil {
			s.pong(ctx)
		}
	}()
	return s, nil
}

// An upgrader turns a refused handshake into an [*Error]. The WebSocket library would cut its body short.
type upgrader struct{ next http.RoundTripper }

func (u upgrader) RoundTrip(r *http.Request) (*http.Response, error) {
	res, err := u.next.RoundTrip(r)
	if err != nil || res.StatusCode == http.StatusSwitchingProtocols {
		return res, err
	}
	defer res.Body.Close()
	return nil, refusalIn(res)
}

// next returns the next message. It skips other frames: when the server ends
// the stream for a reason, the next handshake is refused for the same.
func (s *stream) next(ctx context.Context) (Message, error) {
	for {
		var frame struct {
			Type    string
			Message json.RawMessage
		}
		patience, cancel := context.WithTimeout(ctx, maxSilence)
		err := wsjson.Read(patience, s.ws, &frame)
		cancel()
		switch {
		case err != nil:
			return Message{}, err
		case frame.Type == "message":
			m := Message{Raw: frame.Message}
			err := json.Unmarshal(m.Raw, &m)
			return m, err
		case frame.Type == "ping":
			s.pong(ctx)
		}
	}
}

func (s *stream) pong(ctx context.Context) {
	_ = wsjson.Write(ctx, s.ws, fields{"type": "pong"}) // a failure shows in the next read
}

func (s *stream) close() {
	s.stop()
	_ = s.ws.CloseNow() // acknowledgements go another way, so nothing is in flight
}
