package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lastAnswers is how long calls under way may still take once standard input has ended.
const lastAnswers = time.Second

type mcpCommand struct{}

func (*mcpCommand) Help() string {
	return `It forwards to the server's /mcp: the mail tools with the profile's API key, and the parley tools as its bot, whose tokens it gets and renews by itself. So a client's configuration needs no secret.

Example:

	claude mcp add cubby -- cubby mcp`
}

func (*mcpCommand) Run(e *env) error {
	id, err := e.identity()
	if err != nil {
		return err
	}
	b := &bridge{env: e, upstreams: upstreamsOf(id)}
	if b.upstreams == nil {
		return id.lacks("API key or bot", `Run "cubby signup" or "cubby setup", or set CUBBY_API_KEY.`)
	}
	// A client shows why a server did not start, and seldom why one has no tools.
	if _, err := b.listTools(e.ctx, relayed{Request: &jsonrpc.Request{Method: "tools/list"}}); err != nil {
		return err
	}
	conn, err := (&mcp.IOTransport{Reader: io.NopCloser(e.in), Writer: keptOpen{e.out}}).Connect(e.ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return b.serve(e.ctx, conn)
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

// A bridge relays JSON-RPC messages as they are, so it speaks whichever
// protocol versions the server does. It only joins the credentials' tools into one list.
type bridge struct {
	env       *env
	upstreams []*upstream
	routes    sync.Map // a tool's name: *upstream
	calls     sync.Map // jsonrpc.ID: context.CancelFunc
}

// A relayed message is a client's request, and what the bridge needs to know of its parameters.
type relayed struct {
	*jsonrpc.Request
	params struct {
		Name      string `json:"name"`
		RequestID any    `json:"requestId"`
		Meta      struct {
			Version string `json:"io.modelcontextprotocol/protocolVersion"`
		} `json:"_meta"`
	}
}

func (b *bridge) serve(ctx context.Context, conn mcp.Connection) error {
	var answering sync.WaitGroup
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	for {
		read, err := conn.Read(ctx)
		if err != nil {
			defer time.AfterFunc(lastAnswers, leave).Stop()
			answering.Wait()
			if errors.Is(err, io.EOF) || b.env.ctx.Err() != nil {
				return nil
			}
			return fmt.Errorf("standard input is not MCP: %w", err)
		}
		request, ok := read.(*jsonrpc.Request)
		if !ok {
			continue // an answer, though we ask nothing
		}
		m := relayed{Request: request}
		_ = json.Unmarshal(m.Params, &m.params) // the server says what is wrong with them
		if !m.IsCall() {
			b.notified(m)
			continue
		}
		call, cancel := context.WithCancel(ctx)
		b.calls.Store(m.ID, cancel)
		answering.Go(func() {
			defer cancel()
			response := b.answer(call, m)
			if b.calls.Delete(m.ID); call.Err() == nil {
				_ = conn.Write(ctx, response) // if the client has left, its input ends too
			}
		})
	}
}

// notified ends a call that the client has given up on. A stateless server has no use for other notifications.
func (b *bridge) notified(m relayed) {
	id, _ := jsonrpc.MakeID(m.params.RequestID)
	if cancel, ok := b.calls.Load(id); ok && m.Method == "notifications/cancelled" {
		cancel.(context.CancelFunc)()
	}
}

func (b *bridge) answer(ctx context.Context, m relayed) *jsonrpc.Response {
	var result json.RawMessage
	var err error
	switch to, routed := b.routes.Load(m.params.Name); {
	case m.Method == "tools/list":
		result, err = b.listTools(ctx, m)
	case routed:
		result, err = to.(*upstream).ask(ctx, m)
	default:
		result, err = b.askAny(ctx, m)
	}
	if _, fromServer := errors.AsType[*jsonrpc.Error](err); err != nil && !fromServer {
		err = &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "cubby mcp: " + err.Error()}
	}
	return &jsonrpc.Response{ID: m.ID, Result: result, Error: err}
}

// askAny asks with the bot's credential, which usually has the most tools, or else with whichever works.
func (b *bridge) askAny(ctx context.Context, m relayed) (result json.RawMessage, err error) {
	for _, u := range slices.Backward(b.upstreams) {
		if result, err = u.ask(ctx, m); !isUnauthorized(err) {
			break
		}
	}
	return result, err
}

// listTools returns the tools of all credentials, and notes which has each. Of
// two that have the same tool the first gets it, so mail is always the API key's.
func (b *bridge) listTools(ctx context.Context, m relayed) (json.RawMessage, error) {
	var result map[string]json.RawMessage // passed on as it came, but for its tools
	var tools []json.RawMessage
	var refused error
	seen := map[string]bool{}
	for _, u := range b.upstreams {
		answer, err := u.ask(ctx, m)
		if isUnauthorized(err) && refused == nil && len(b.upstreams) > 1 {
			refused = err // the other credential may still be good
			continue
		}
		var list struct{ Tools []json.RawMessage }
		if err = cmp.Or(err, json.Unmarshal(answer, &list), json.Unmarshal(answer, &result)); err != nil {
			return nil, err
		}
		for _, tool := range list.Tools {
			var named struct{ Name string }
			if json.Unmarshal(tool, &named) == nil && !seen[named.Name] {
				seen[named.Name], tools = true, append(tools, tool)
				b.routes.Store(named.Name, u)
			}
		}
	}
	if refused != nil {
		b.env.note("cubby: some tools are missing: %v", refused)
	}
	result["tools"], _ = json.Marshal(tools) // they have just been read
	return json.Marshal(result)
}
