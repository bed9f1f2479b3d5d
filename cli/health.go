package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"example.com/cubby/client"
	"example.com/cubby/internal/version"
)

const healthTimeout = 5 * time.Second

type healthCommand struct {
	Wait span `placeholder:"30s" help:"Keep trying for this long, while the server starts."`
}

func (c *healthCommand) Run(e *env) error {
	id, err := e.identity()
	if err != nil {
		return err
	}
	_, health, err := e.awaitServer(time.Duration(c.Wait), id)
	if err != nil {
		return err
	}
	return e.printLine(e.answer(), "%s: Cubby %s at %s, with mail for %s on port %d", health.Status, health.Version, id.URL, health.Domain, health.SMTPPort)
}

// awaitServer gives the servers this long to start answering, and returns the
// first that does. If none does, the error is about the first.
func (e *env) awaitServer(patience time.Duration, ids ...*identity) (*identity, client.Health, error) {
	const pause, quietTries = 100 * time.Millisecond, 10
	for try, deadline := 0, time.Now().Add(patience); ; try++ {
		var failures []error
		for _, id := range ids {
			health, err := e.checkHealth(id)
			if err == nil {
				return id, health, nil
			}
			failures = append(failures, err)
		}
		if !slices.ContainsFunc(failures, mayBeStarting) || time.Now().After(deadline) {
			return nil, client.Health{}, failures[0]
		}
		if try == quietTries {
			e.note("Waiting for a server at %s...", ids[0].URL)
		}
		if err := e.pause(pause); err != nil {
			return nil, client.Health{}, err
		}
	}
}

func (e *env) checkHealth(id *identity) (client.Health, error) {
	ctx, cancel := context.WithTimeout(e.ctx, healthTimeout)
	defer cancel()
	health, err := id.anonymous().Health(ctx)
	if err == nil && health.SMTPPort == 0 {
		err = fmt.Errorf("what answers at %s is not Cubby: name the server with --url or CUBBY_URL", id.URL)
	}
	return health, err
}

// mayBeStarting reports whether err is silence, or a proxy's word for it.
func mayBeStarting(err error) bool {
	if refused, ok := errors.AsType[*client.Error](err); ok {
		return refused.Status >= http.StatusInternalServerError
	}
	_, inTransit := errors.AsType[*url.Error](err)
	return inTransit
}

func (e *env) pause(d time.Duration) error {
	select {
	case <-time.After(d):
	case <-e.ctx.Done():
	}
	return e.ctx.Err()
}

type versionCommand struct{}

func (*versionCommand) Run(e *env) error {
	return e.printLine(map[string]string{"version": version.String()}, "cubby %s", version.String())
}
