package client

import "time"

// SetClock makes the receiver tell the time by now.
func (rc *Receiver) SetClock(now func() time.Time) { rc.now = now }
