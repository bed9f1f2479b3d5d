package relay

import (
	"context"
	"errors"
)

// Probe connects and logs in, and sends nothing.
func (r *Relay) Probe(ctx context.Context) error {
	s, err := r.connect(ctx)
	if err != nil {
		return errors.New(r.explain(ctx, err).Reason)
	}
	s.quit()
	return nil
}

// Host returns the relay's name or address.
func (r *Relay) Host() string { return r.host }
