package relay

import "net"

// SecureAsRemote greets over conn as if it did not lead to this machine.
func (r *Relay) SecureAsRemote(conn net.Conn) error { return r.secure(&session{conn: conn}, false) }
