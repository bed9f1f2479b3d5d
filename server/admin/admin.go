// Package admin is the operator's entrance. Whoever can open the data file may
// use it, so it asks for no credential.
//
// The file admits one process. While a server has it, the verbs travel over a
// Unix socket beside it; otherwise the caller's own process runs the same code.
package admin

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/server/doctor"
	"example.com/cubby/server/lifecycle"
)

// Instance is what the verbs act on.
type Instance struct {
	*lifecycle.App
	Diagnose func(context.Context) []doctor.Finding // nil unless a server is running
}

// call is one run of a verb.
type call struct {
	Instance
	ctx  context.Context
	emit func(lifecycle.Piece) error // hands the caller part of a file
}

// A Verb is something that the operator can do, with its argument and its result.
type Verb[In, Out any] struct {
	name string
	run  func(call, In) (Out, error)
}

// None is the argument or result of a verb that has none.
type None struct{}

// handlers are the verbs by name, for the socket.
var handlers = map[string]func(call, cbor.RawMessage) (any, error){}

func verb[In, Out any](name string, run func(call, In) (Out, error)) Verb[In, Out] {
	handlers[name] = func(c call, argument cbor.RawMessage) (any, error) {
		var in In
		if err := cbor.Unmarshal(argument, &in); err != nil {
			return nil, err
		}
		return run(c, in)
	}
	return Verb[In, Out]{name, run}
}

// Do runs the verb on the instance.
func (v Verb[In, Out]) Do(ctx context.Context, on *Conn, in In) (Out, error) {
	return v.stream(ctx, on, in, nil)
}

func (v Verb[In, Out]) stream(ctx context.Context, on *Conn, in In, emit func(lifecycle.Piece) error) (out Out, err error) {
	if on.Running() {
		err = on.ask(ctx, v.name, in, &out, emit)
		return out, err
	}
	out, err = v.run(call{Instance{App: on.app}, ctx, emit}, in)
	return out, withFix(err)
}

// withFix adds to a refusal what to do about it.
func withFix(err error) error {
	if refused, ok := errors.AsType[*refusal.Error](err); ok {
		return fmt.Errorf("%w %s", err, strings.ReplaceAll(refused.Fix, "transfer_to", "--transfer-to"))
	}
	return err
}
