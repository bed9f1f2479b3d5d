package servertest

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"
	"time"

	"github.com/coder/websocket"

	"example.com/cubby/config"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store/feed"
)

// patience is how long a test waits for a frame or a push that should be on its way.
const patience = 20 * time.Second

// Feed returns a page of the caller's feed, with a query such as "?after=7".
func (c *Client) Feed(query string) lifecycle.InboxPage {
	c.Server.T.Helper()
	return c.Get("/v1/inbox" + query).As[lifecycle.InboxPage]()
}

// Ack acknowledges messages, and returns how many were in the feed.
func (c *Client) Ack(ids ...string) int {
	c.Server.T.Helper()
	return c.Do("POST /v1/inbox/ack", JSON{"message_ids": ids}).As[Frame]().Acked
}

// A Frame is what a stream or a webhook gets.
type Frame struct {
	Type           string
	PingIntervalMS int `json:"ping_interval_ms"`
	Message        feed.Envelope
	MessageIDs     []string `json:"message_ids"`
	Acked          int
	Error, Code    string
	Recipient      string
	Challenge      string
}

// A Stream is a client's end of /v1/stream.
type Stream struct {
	Conn   *websocket.Conn
	Ready  Frame
	server *Server
}

// Stream opens the caller's stream, with a query such as "?after=7", and reads its first frame.
func (c *Client) Stream(query string) *Stream {
	t := c.Server.T
	t.Helper()
	r := httptest.NewRequest(http.MethodGet, "/v1/stream"+query, nil)
	if c.Token != "" {
		r.Header.Set("Authorization", "Bearer "+c.Token)
	}
	if c.Prepare != nil {
		c.Prepare(r, nil)
	}
	conn, _, err := websocket.Dial(t.Context(), c.Server.URL+r.RequestURI, &websocket.DialOptions{HTTPHeader: r.Header}) //nolint:bodyclose // Dial does
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.CloseNow() })
	conn.SetReadLimit(-1)
	s := &Stream{Conn: conn, server: c.Server}
	s.Ready = s.Want("ready")
	return s
}

func (s *Stream) read() (f Frame, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, data, err := s.Conn.Read(ctx)
	if err != nil {
		return f, err
	}
	return f, json.Unmarshal(data, &f)
}

// Want reads the next frame, which must be of this type.
func (s *Stream) Want(frameType string) Frame {
	s.server.T.Helper()
	f, err := s.read()
	if err != nil || f.Type != frameType {
		s.server.T.Fatalf("the stream gave %+v, %v; want a frame of type %s", f, err, frameType)
	}
	return f
}

// Send writes a frame.
func (s *Stream) Send(text string) {
	s.server.T.Helper()
	if err := s.Conn.Write(s.server.T.Context(), websocket.MessageText, []byte(text)); err != nil {
		s.server.T.Fatal(err)
	}
}

// Sync returns once the server has read all that was sent. No other frame may be on its way.
func (s *Stream) Sync() {
	s.server.T.Helper()
	s.Send(`{"type":"ping"}`)
	s.Want("pong")
}

// WantClosed reads past any pings to the end, which must come with this status.
func (s *Stream) WantClosed(status websocket.StatusCode) {
	s.server.T.Helper()
	f, err := s.read()
	for err == nil && f.Type == "ping" {
		f, err = s.read()
	}
	if websocket.CloseStatus(err) != status {
		s.server.T.Errorf("the stream gave %+v, %v; want it closed with %v", f, err, status)
	}
}

// LoopbackWebhooks is the change that lets pushes reach a [Receiver].
func LoopbackWebhooks(cfg *config.Config) {
	cfg.Webhook.AllowNetworks = config.Networks{{Prefix: netip.MustParsePrefix("127.0.0.1/32")}}
}

// A Receiver is a web server on loopback that takes pushes. Unless told
// otherwise, it answers 200 and echoes challenges.
type Receiver struct {
	URL    string
	Pushes chan Push

	server *Server
	mu     sync.Mutex
	answer http.HandlerFunc
}

// A Push is a request that a [Receiver] got.
type Push struct {
	Frame
	Request *http.Request
	Body    []byte
}

// NewReceiver starts a receiver, which lasts as long as the test.
func (s *Server) NewReceiver() *Receiver {
	rc := &Receiver{Pushes: make(chan Push, 1000), server: s}
	web := httptest.NewServer(http.HandlerFunc(rc.serve))
	s.T.Cleanup(func() {
		web.CloseClientConnections()
		web.Close()
	})
	rc.URL = web.URL + "/hook"
	return rc
}

func (rc *Receiver) serve(w http.ResponseWriter, r *http.Request) {
	p := Push{Request: r}
	p.Body, _ = io.ReadAll(r.Body)
	_ = json.Unmarshal(p.Body, &p.Frame) // a notification is plain text
	rc.mu.Lock()
	answer := rc.answer
	rc.mu.Unlock()
	rc.Pushes <- p
	if answer != nil {
		answer(w, r)
	} else {
		_ = json.NewEncoder(w).Encode(JSON{"challenge": p.Challenge})
	}
}

// Answer sets how later pushes are answered; nil is the usual way.
func (rc *Receiver) Answer(answer http.HandlerFunc) {
	rc.mu.Lock()
	defer rc.mu.Unlock()
	rc.answer = answer
}

// Next returns the next push.
func (rc *Receiver) Next() Push {
	rc.server.T.Helper()
	select {
	case p := <-rc.Pushes:
		return p
	case <-time.After(patience):
		rc.server.T.Fatal("no push arrived")
		return Push{}
	}
}

// Hook gives the bot or account a verified webhook at a new receiver. The path
// is that of the webhook, such as "/v1/account/webhook".
func (c *Client) Hook(path string) *Receiver {
	c.Server.T.Helper()
	rc := c.Server.NewReceiver()
	c.Do("PUT "+path, JSON{"url": rc.URL}).OK()
	c.Do("POST "+path+"/verify", nil).OK()
	rc.Next()
	return rc
}
