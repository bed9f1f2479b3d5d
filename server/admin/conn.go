package admin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"

	"github.com/fxamacker/cbor/v2"

	"example.com/cubby/config"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store"
)

// A Conn reaches one instance: through its server, or by having its file open.
type Conn struct {
	data string
	app  *lifecycle.App // nil if a server is running
}

// Dial returns a connection to the server that runs on a data file, or nil if none does.
func Dial(data string) (*Conn, error) {
	c := &Conn{data: data}
	probe, err := c.dial()
	if errors.Is(err, fs.ErrPermission) {
		return nil, denied(data)
	} else if err != nil {
		return nil, nil
	}
	return c, probe.Close()
}

// Connect is [Dial], except that without a server it opens the file itself.
func Connect(cfg config.Config) (*Conn, error) {
	if err := mustExist(cfg.Data); err != nil {
		return nil, err
	}
	if c, err := Dial(cfg.Data); c != nil || err != nil {
		return c, err
	}
	app, err := lifecycle.Open(&cfg, store.Options{}, slog.New(slog.DiscardHandler))
	if errors.Is(err, store.ErrLocked) {
		if c, _ := Dial(cfg.Data); c != nil { // a server was just starting
			return c, nil
		}
		return nil, fmt.Errorf("%s %w, which does not answer on %s: wait for it, or stop it", cfg.Data, store.ErrLocked, socketPath(cfg.Data))
	} else if err != nil {
		return nil, err
	}
	if err := recall(app); err != nil {
		return nil, errors.Join(err, app.Close())
	}
	return &Conn{data: cfg.Data, app: app}, nil
}

// mustExist keeps a mistyped path from becoming a new, empty instance.
func mustExist(data string) error {
	switch _, err := os.Stat(data); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf(`there is no data file at %s: name it with --data or --config, or make it with "cubby serve"`, data)
	case errors.Is(err, fs.ErrPermission):
		return denied(data)
	}
	return nil
}

func denied(data string) error {
	return fmt.Errorf("no permission to use %s: run this with sudo, or as the server's user", data)
}

// Running reports whether a server answers the verbs.
func (c *Conn) Running() bool { return c.app == nil }

// Close releases the file, if this process has it.
func (c *Conn) Close() error {
	if c.Running() {
		return nil
	}
	return c.app.Close()
}

func (c *Conn) dial() (net.Conn, error) {
	return byShortPath(socketPath(c.data), func(path string) (net.Conn, error) { return net.Dial("unix", path) })
}

// answers may be as long as the list of accounts.
var answers, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: 1 << 24}.DecMode()

// ask has the server run a verb.
func (c *Conn) ask(ctx context.Context, verb string, in, out any, emit func(lifecycle.Piece) error) error {
	argument, err := cbor.Marshal(in)
	if err != nil {
		return err
	}
	conn, err := c.dial()
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := cbor.NewEncoder(conn).Encode(request{verb, argument}); err != nil {
		return err
	}
	for replies := answers.NewDecoder(conn); ; {
		var r reply
		switch err := replies.Decode(&r); {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			return fmt.Errorf("the server stopped before it had answered: %w", err)
		case r.Error != "":
			return errors.New(r.Error)
		case r.Piece == nil:
			return answers.Unmarshal(r.Result, out)
		}
		if err := emit(*r.Piece); err != nil {
			return err
		}
	}
}
