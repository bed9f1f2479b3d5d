package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/cubby/client"
	"example.com/cubby/internal/version"
)

const healthTimeout = 10 * time.Second

type healthCommand struct {
	Wait span `placeholder:"30s" help:"Keep trying for this long, while the server starts."`
}

func (c *healthCommand) Run(e *env) error {
	id, err := e.identity()
	if err != nil {
		return err
	}
	health, err := e.awaitServer(id.anonymous(), time.Duration(c.Wait))
	if err != nil {
		return err
	}
	return e.printLine(health, "%s: Cubby %s at %s, with mail for %s on port %d", health.Status, health.Version, id.URL, health.Domain, health.SMTPPort)
}

// awaitServer gives a server this long to start answering.
func (e *env) awaitServer(api *client.Client, patience time.Duration) (client.Health, error) {
	const pause, quietTries = 100 * time.Millisecond, 10
	for try, deadline := 0, time.Now().Add(patience); ; try++ {
		ctx, cancel := context.WithTimeout(e.ctx, healthTimeout)
		health, err := api.Health(ctx)
		cancel()
		if err == nil && health.SMTPPort == 0 {
			return health, fmt.Errorf("what answers at %s is not Cubby: name the server with --url or CUBBY_URL", api.URL())
		}
		refused, answered := errors.AsType[*client.Error](err)
		if err == nil || answered && refused.Status < 500 || time.Now().After(deadline) {
			return health, err
		}
		if try == quietTries {
			e.note("Waiting for a server at %s...", api.URL())
		}
		if err := e.pause(pause); err != nil {
			return health, err
		}
	}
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
