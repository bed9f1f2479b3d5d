package smtpd

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"example.com/cubby/account"
)

// listener limits and tracks connections, neither of which go-smtp does.
type listener struct {
	net.Listener
	server *Server
	open   sync.WaitGroup

	overdrawn atomic.Pointer[conn] // the one connection that may read past its allowance

	mu        sync.Mutex
	conns     map[*conn]bool
	byNetwork map[string]int
	closed    bool
}

func newListener(l net.Listener, s *Server) *listener {
	return &listener{Listener: l, server: s, conns: map[*conn]bool{}, byNetwork: map[string]int{}}
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		raw, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		c := &conn{Conn: raw, listener: l, ends: time.Now().Add(maxLifetime)}
		if tcp, ok := raw.RemoteAddr().(*net.TCPAddr); ok {
			c.origin = account.Origin{Addr: tcp.AddrPort().Addr().Unmap()}
		}
		if addr := c.origin.Addr; addr.IsGlobalUnicast() && !addr.IsPrivate() {
			l.server.outsider.Store(&Visit{At: time.Now(), From: addr.String()})
		}
		if l.admit(c) {
			return c, nil
		}
		// A new socket's buffer is empty, so this cannot block the loop.
		_, _ = io.WriteString(raw, "421 4.7.0 Too many connections; try again later\r\n")
		_ = raw.Close()
	}
}

func (l *listener) admit(c *conn) bool {
	limits, network := l.server.cfg.SMTP, c.origin.Network()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || limits.MaxConnections > 0 && len(l.conns) >= limits.MaxConnections ||
		limits.MaxConnectionsPerNetwork > 0 && l.byNetwork[network] >= limits.MaxConnectionsPerNetwork {
		return false
	}
	l.conns[c] = true
	l.byNetwork[network]++
	l.open.Add(1)
	return true
}

func (l *listener) release(c *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.conns[c] {
		return
	}
	delete(l.conns, c)
	network := c.origin.Network()
	if l.byNetwork[network]--; l.byNetwork[network] == 0 {
		delete(l.byNetwork, network)
	}
	l.overdrawn.CompareAndSwap(c, nil)
	l.open.Done()
}

// overdraw gives c the right to read past its allowance, if nobody else has it.
func (l *listener) overdraw(c *conn) bool {
	return l.overdrawn.Load() == c || l.overdrawn.CompareAndSwap(nil, c)
}

// shutDown makes each connection's next read fail, so that one that is about
// to answer still does, and closes by force those that are left when ctx ends.
func (l *listener) shutDown(ctx context.Context) {
	_ = l.Close()
	each := func(do func(*conn)) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.closed = true
		for c := range l.conns {
			do(c)
		}
	}
	each((*conn).stopReading)
	defer context.AfterFunc(ctx, func() { each(func(c *conn) { _ = c.Conn.Close() }) })()
	l.open.Wait()
}
