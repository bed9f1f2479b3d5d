package api

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"strings"

	"github.com/coder/websocket"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/server/edge"
)

// A stream keeps its buffers while it idles, so they are sized for a usual
// frame. A larger one passes them by.
const (
	streamReadBuffer  = 256
	streamWriteBuffer = 1024
)

var errNotWebSocket = refusal.Declare(http.StatusUpgradeRequired, "websocket_required",
	"This route is a WebSocket, and the request is not a handshake for one.",
	"Connect with a WebSocket client, through a proxy that passes Upgrade on, or poll GET /v1/inbox?wait=60.")

// upgrade turns c into a WebSocket, and returns the connection under it too.
func upgrade(c *call) (*websocket.Conn, net.Conn, error) {
	w := &handshake{ResponseWriter: c.w}
	// Any origin may connect: the route takes no cookie, so another site's page has nothing to borrow.
	ws, err := websocket.Accept(w, c.r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return nil, nil, errNotWebSocket.Saying("%s.", strings.TrimSpace(w.complaint.String()))
	}
	ws.SetReadLimit(edge.MaxBody)
	return ws, w.conn, nil
}

// A handshake is the library's view of the answer. It holds back the library's
// plain-text refusal in favour of ours, and swaps net/http's buffers for smaller ones.
type handshake struct {
	http.ResponseWriter
	complaint strings.Builder
	conn      net.Conn
}

func (h *handshake) WriteHeader(status int) {
	if status == http.StatusSwitchingProtocols {
		h.ResponseWriter.WriteHeader(status)
	}
}

func (h *handshake) Write(p []byte) (int, error) { return h.complaint.Write(p) }

func (h *handshake) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, large, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	h.conn = conn
	// Frames that came with the request must be in the new buffer, where the library looks for them.
	early, _ := large.Peek(large.Reader.Buffered())
	r := bufio.NewReaderSize(io.MultiReader(bytes.NewReader(early), conn), max(len(early), streamReadBuffer))
	_, err = r.Peek(len(early))
	return conn, bufio.NewReadWriter(r, bufio.NewWriterSize(conn, streamWriteBuffer)), err
}
