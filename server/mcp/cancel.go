package mcp

import (
	"context"
	"encoding/json"
	"sync"
)

// openCalls lets a client give up on a call. Before protocol 2026-07-28 it says
// so in a second request and may leave the first one open, and a stateless SDK
// cannot connect the two. The abandoned wait would then use up the next code.
type openCalls struct {
	cancels sync.Map // callID: *context.CancelFunc
}

type callID struct{ credential, request string }

// track takes note of a JSON-RPC message, and returns the context for its tool.
// The caller must call done.
func (o *openCalls) track(ctx context.Context, credential string, message []byte) (_ context.Context, done func()) {
	var m struct {
		ID     json.RawMessage `json:"id"`
		Method string          `json:"method"`
		Params struct {
			RequestID json.RawMessage `json:"requestId"`
		} `json:"params"`
	}
	_ = json.Unmarshal(message, &m) // the SDK says what is wrong with a malformed one
	switch m.Method {
	case "notifications/cancelled":
		if cancel, ok := o.cancels.Load(callID{credential, string(m.Params.RequestID)}); ok {
			(*cancel.(*context.CancelFunc))()
		}
	case "tools/call":
		ctx, cancel := context.WithCancel(ctx)
		id := callID{credential, string(m.ID)}
		o.cancels.Store(id, &cancel)
		return ctx, func() {
			o.cancels.CompareAndDelete(id, &cancel) // two clients with one credential can use the same id
			cancel()
		}
	}
	return ctx, func() {}
}
