package smtpd

import (
	"errors"
	"io"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/emersion/go-smtp"

	"example.com/cubby/account"
)

const (
	// allowance is how much a client may send that is neither answered nor
	// taken as a mail's body. go-smtp holds a command line whole, however long.
	allowance = 128 << 10

	// maxDiscard is how much of an oversized mail is read and dropped, so that
	// its sender gets to hear the 552.
	maxDiscard = 64 << 20
)

// conn is a client's connection, below any TLS. It bounds what go-smtp leaves unbounded.
type conn struct {
	net.Conn
	listener *listener
	origin   account.Origin
	ends     time.Time

	unanswered atomic.Int64 // bytes read since the last sign of progress
	inMail     atomic.Bool  // a recipient has been accepted
	stopped    atomic.Bool  // nothing more is to be read
	lastWords  atomic.Bool  // the next write is the last
}

func (c *conn) Read(p []byte) (int, error) {
	switch {
	case c.stopped.Load():
		return 0, os.ErrDeadlineExceeded // to which go-smtp answers 421
	case !c.mayRead():
		c.lastWords.Store(true)
		return 0, smtp.ErrTooLongLine
	}
	n, err := c.Conn.Read(p)
	c.unanswered.Add(int64(n))
	if err != nil {
		c.stopped.Store(!errors.Is(err, io.EOF)) // or the rest of a body would be read as commands
	}
	return n, err
}

// mayRead lets one connection at a time go past its allowance, because go-smtp
// drops a refused BDAT chunk itself, and that looks just like an endless line.
func (c *conn) mayRead() bool {
	n := c.unanswered.Load()
	return n <= allowance || n <= maxDiscard && c.inMail.Load() && c.listener.overdraw(c)
}

// endMail starts c's allowance afresh: a dropped chunk came after its answer.
func (c *conn) endMail() {
	c.inMail.Store(false)
	c.unanswered.Store(0)
	c.listener.overdrawn.CompareAndSwap(c, nil)
}

func (c *conn) Write(p []byte) (int, error) {
	c.unanswered.Store(0)
	n, err := c.Conn.Write(p)
	if err != nil || c.lastWords.Load() {
		_ = c.Conn.Close()
	}
	return n, err
}

// SetReadDeadline keeps every deadline within the connection's lifetime.
func (c *conn) SetReadDeadline(t time.Time) error {
	if t.After(c.ends) {
		t = c.ends
	}
	return c.Conn.SetReadDeadline(t)
}

func (c *conn) Close() error {
	c.listener.release(c)
	return c.Conn.Close()
}

func (c *conn) stopReading() {
	c.stopped.Store(true)
	_ = c.Conn.SetReadDeadline(time.Now())
}
