package edge

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"time"
)

// What slow and idle clients may hold, all of them together. WebSockets have limits of their own.
const (
	maxIdle    = 2000      // connections that have yet to send a whole request header
	maxBusy    = 10_000    // connections with a request under way, such as a wait
	maxInbound = 32 << 20  // bytes of bodies that are still arriving
	maxUnread  = 128 << 20 // bytes of answers that unclaimed callers have yet to take
)

const (
	requestCost = 16 << 10    // about what a request holds before any of its body
	piece       = 64 << 10    // an answer makes progress by this much
	drainTime   = time.Second // for the rest of a body that nobody wants
)

type ledgers struct{ idle, busy, inbound, unread *ledger }

func newLedgers() ledgers {
	return ledgers{newLedger(maxIdle), newLedger(maxBusy), newLedger(maxInbound), newLedger(maxUnread)}
}

// ConnState bounds the number of connections. It is for [http.Server.ConnState].
func (e *Edge) ConnState(c net.Conn, state http.ConnState) {
	if secure, ok := c.(*tls.Conn); ok {
		c = secure.NetConn() // closing TLS would wait for the client
	}
	cut := func() { _ = c.Close() }
	e.held.idle.clear(c)
	e.held.busy.clear(c)
	switch state {
	case http.StateNew, http.StateIdle:
		e.held.idle.charge(c, 1, cut)
	case http.StateActive:
		e.held.busy.charge(c, 1, cut)
	}
}

// An exchange is a request's writer. It keeps account of the body and the answer while they travel.
type exchange struct {
	http.ResponseWriter
	held     *ledgers
	arriving bool // some of the body is still to come
	trusted  bool // its caller has an owner to answer for it
}

type exchangeKey struct{}

func (e *Edge) begin(w http.ResponseWriter, r *http.Request) *exchange {
	x := &exchange{ResponseWriter: w, held: &e.held, arriving: r.ContentLength != 0}
	*r = *r.WithContext(context.WithValue(r.Context(), exchangeKey{}, x)) // in place, since metrics read r.Pattern afterwards
	if x.arriving {
		x.held.inbound.charge(x, requestCost, x.stopReading)
	}
	return x
}

func exchangeOf(r *http.Request) *exchange { return r.Context().Value(exchangeKey{}).(*exchange) }

func (x *exchange) end() {
	if x.arriving { // net/http reads on, in the hope of keeping the connection
		x.held.inbound.clear(x)
		_ = http.NewResponseController(x).SetReadDeadline(time.Now().Add(drainTime))
	}
}

// Unwrap lets deadlines and streams reach the connection.
func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }

func (x *exchange) stopReading() { _ = http.NewResponseController(x).SetReadDeadline(time.Now()) }
func (x *exchange) stopWriting() { Extend(x, 0) }

func (x *exchange) Write(p []byte) (n int, err error) {
	if x.trusted || len(p) <= piece {
		return x.ResponseWriter.Write(p)
	}
	defer x.held.unread.clear(x)
	for wrote := 0; err == nil && n < len(p); n += wrote {
		x.held.unread.charge(x, int64(len(p)), x.stopWriting)
		wrote, err = x.ResponseWriter.Write(p[n:min(n+piece, len(p))])
	}
	return n, err
}

// arrival is a body that is charged for as it comes.
type arrival struct {
	io.Reader
	x    *exchange
	size int64
}

func (a *arrival) Read(p []byte) (int, error) {
	n, err := a.Reader.Read(p)
	a.size += int64(n)
	switch x := a.x; err {
	case nil: // only claimed callers may send more than MaxBody, and one such body must not cut off the rest
		x.held.inbound.charge(x, requestCost+min(a.size, MaxBody), x.stopReading)
	case io.EOF:
		x.held.inbound.clear(x)
		x.arriving = false
	}
	return n, err
}
