package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/cubby/account"
	"example.com/cubby/server/edge"
)

// handler runs t for the request's caller, logs the call, and gives the result
// or the refusal both as structured content and as text.
func (m *entrance) handler(t tool) sdk.ToolHandler {
	return func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		v := visitOf(ctx)
		c := call{ctx: v.ctx, by: v.Caller, scope: v.Scope}
		if t.group == ownerGroup {
			c.by = v.Supervisor
		}
		var outcome string
		result, err := t.contained(c, req.Params.Arguments)
		if err != nil {
			problem := m.edge.Problem("tool "+t.Name, err)
			outcome = problem.Code
			result, _ = abridge(refused{problem, advice(problem)}) // strings and numbers cannot fail
		}
		m.LogToolCall(v.ToolUser, c.by, event(req.Params, outcome))
		return &sdk.CallToolResult{
			Content: []sdk.Content{&sdk.TextContent{Text: string(result)}}, StructuredContent: result, IsError: err != nil,
		}, nil
	}
}

// contained runs the tool. It has a goroutine of the SDK's, in which a panic would end the server.
func (t tool) contained(c call, arguments []byte) (result json.RawMessage, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return t.run(c, arguments)
}

// refused is REST's refusal, and what a model should make of it.
type refused struct {
	edge.Problem
	Note string `json:"note"`
}

func advice(p edge.Problem) string {
	switch {
	case p.Status >= http.StatusInternalServerError:
		return "Do not resend this at once. Look whether it took effect, and try once more at most."
	case p.Status == http.StatusForbidden, p.Status == http.StatusTooManyRequests:
		return "This was refused. Do not resend, rephrase or reroute it."
	}
	return "Nothing was done. Do not resend it unchanged."
}

// event is a call as the audit log keeps it: which tool, and on what.
func event(call *sdk.CallToolParamsRaw, outcome string) account.Event {
	var on struct {
		Parley  string `json:"parley"`
		Bot     string `json:"bot"`
		Message string `json:"message_id"`
		Thread  string `json:"thread_id"`
		ConvKey string `json:"conv_key"`
		Inbox   string `json:"inbox_id"`
	}
	_ = json.Unmarshal(call.Arguments, &on) // what cannot be read is not logged
	return account.Event{
		Action: "tool." + call.Name, Outcome: outcome,
		Parley: ifName(on.Parley), Target: ifName(cmp.Or(on.Bot, on.Message, on.Thread, on.ConvKey, on.Inbox)),
	}
}

// ifName returns an argument that looks like a name, an id or an address, and
// so keeps prose out of the log.
func ifName(s string) string {
	if len(s) > 100 || strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return ""
	}
	return s
}
