package server

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"syscall"
)

// listen binds addr, or says in one line why not and what to do.
func (s *Server) listen(protocol, addr, flag string) (net.Listener, error) {
	l, err := net.Listen("tcp", addr)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, fmt.Errorf("the %s address %s is already in use: stop what listens there, or choose another with %s", protocol, addr, flag)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("no permission to listen for %s on %s: use the unit from \"cubby init\", or a port above 1023 with %s", protocol, addr, flag)
	case err != nil:
		return nil, fmt.Errorf("cannot listen for %s: %w: give %s a host:port of this machine", protocol, err, flag)
	}
	s.onClose(func() error {
		_ = l.Close() // its server has closed it already, unless the start failed
		return nil
	})
	return l, nil
}
