package web

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/coder/websocket"

	"example.com/cubby/internal/refusal"
)

const (
	// statusGone tells a page that it can no longer be shown. It reloads to learn why.
	statusGone websocket.StatusCode = 4000

	heartbeat  = 30 * time.Second // also keeps "5 min ago" true
	leastPause = 100 * time.Millisecond
	maxSockets = 100 // per signed-in browser
)

// follow sends the page over a WebSocket, and again whenever it changes.
func (s *site) follow(r *request, p page) {
	if p.public || s.DB.Watchers(r.by.Topic()) >= maxSockets {
		s.fail(r, refusal.Invalid("This page cannot be kept live."))
		return
	}
	conn, err := websocket.Accept(r.w, r.Request, &websocket.AcceptOptions{InsecureSkipVerify: true}) // admit has checked the origin
	if err != nil {
		return // Accept has answered
	}
	defer func() { _ = conn.CloseNow() }() // it may be closed already

	f := follower{site: s, request: r, page: p, conn: conn}
	for ctx := conn.CloseRead(r.Context()); ctx.Err() == nil; {
		if !f.round(ctx) {
			return
		}
	}
}

// A follower keeps one open page current.
type follower struct {
	site    *site
	request *request
	page    page
	conn    *websocket.Conn

	topics []string // those of the last reading
	sent   []byte
}

// round reads the page, sends it if it differs, and waits for a reason to read
// it again. It reports whether to go on.
func (f *follower) round(ctx context.Context) bool {
	watched, clock := f.topics, f.site.DB.Clock
	wake, stop := f.site.DB.Watch(watched...)
	defer stop()

	began := time.Now()
	html, err := f.read()
	if err != nil {
		if ctx.Err() == nil {
			f.site.edge.Problem(f.request.Pattern, err) // logs it, if it is ours
			_ = f.conn.Close(statusGone, "")            // the browser may have left
		}
		return false
	}
	// However busy the store, a page takes no more than a fifth of a core.
	pause := max(leastPause, 4*time.Since(began))
	if f.send(ctx, html) != nil {
		return false
	}
	if !slices.Equal(watched, f.topics) {
		return true // what it now rests on was not watched during the reading
	}

	quiet, cancel := clock.WithTimeout(ctx, heartbeat)
	defer cancel()
	if clock.Sleep(ctx, pause) == nil {
		select {
		case <-wake:
		case <-quiet.Done():
		}
	}
	return true
}

// read checks the credential again, and renders the page.
func (f *follower) read() ([]byte, error) {
	s, r := f.site, f.request
	if err := s.identify(r); err != nil {
		return nil, err
	}
	v, err := f.page.show(r)
	if err != nil {
		return nil, err
	}
	if v.Topics == nil {
		return nil, refusal.Invalid("This page cannot be kept live.")
	}
	f.topics = slices.Concat(v.Topics, sidebarTopics(r))
	return s.render(r, v, "")
}

func (f *follower) send(ctx context.Context, html []byte) error {
	ctx, cancel := context.WithTimeout(ctx, heartbeat)
	defer cancel()
	if bytes.Equal(html, f.sent) {
		return f.conn.Ping(ctx) // or a proxy would take it for dead
	}
	f.sent = html
	return f.conn.Write(ctx, websocket.MessageText, bytes.ToValidUTF8(html, []byte("\uFFFD")))
}
