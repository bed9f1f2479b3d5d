// Package mcp is the entrance for agents that speak the Model Context Protocol.
// It is stateless: each request brings its credential, which decides its tools.
// A tool decodes, calls the verb that REST calls, and cuts the result to a
// size that a model's client accepts.
package mcp

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/server/edge"
	"example.com/cubby/server/lifecycle"
)

var errNoCredential = refusal.Unauthorized.Saying("The request has no credential.").
	Fixing("Send Authorization: Bearer with an account's API key or a bot's token, or connect with OAuth.")

// An entrance serves /mcp.
type entrance struct {
	*lifecycle.App
	edge      *edge.Edge
	transport http.Handler
	servers   [allGroups + 1]func() *sdk.Server // by tool set, each built when it is first used
	calls     openCalls
}

// A visit is one request, as its tool sees it.
type visit struct {
	lifecycle.ToolUser
	// ctx ends when the client leaves. The SDK's own context does so only on the newest protocol.
	ctx context.Context
}

type visitKey struct{}

func visitOf(ctx context.Context) *visit { return ctx.Value(visitKey{}).(*visit) }

// Mount adds /mcp to e.
func Mount(e *edge.Edge, app *lifecycle.App) {
	m := &entrance{App: app, edge: e}
	tools := sync.OnceValue(m.tools)
	for set := range m.servers {
		m.servers[set] = sync.OnceValue(func() *sdk.Server { return m.newServer(tools(), group(set)) })
	}
	m.transport = sdk.NewStreamableHTTPHandler(
		func(r *http.Request) *sdk.Server { return m.servers[groupsOf(visitOf(r.Context()).ToolUser)]() },
		// The edge checks Host and size. The SDK's check would refuse a public name behind a local proxy.
		&sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true, DisableLocalhostProtection: true, MaxRequestBodyBytes: -1},
	)
	// A client may probe with any of these to learn how to authenticate; past that, only POST is served.
	for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
		e.Handle(method, "/mcp", func(w http.ResponseWriter, r *http.Request) {
			if err := m.serve(w, r); err != nil {
				w.Header().Set("Content-Type", edge.JSON)
				e.Refuse(w, r, err)
			}
		})
	}
}

func (m *entrance) serve(w http.ResponseWriter, r *http.Request) error {
	user, err := m.letIn(w, r)
	if err != nil {
		return err
	}
	body, err := edge.ReadBody(w, r, edge.MaxBody)
	if err != nil {
		return err
	}
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) { // it would count as one request
		return refusal.Invalid("MCP has no JSON-RPC batches.").Fixing("Send each message in a request of its own.")
	}
	ctx, done := m.calls.track(r.Context(), user.Credential, body)
	defer done()

	r = r.WithContext(context.WithValue(r.Context(), visitKey{}, &visit{user, ctx}))
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.Header.Set("Accept", "application/json, text/event-stream") // the SDK insists on both, though it answers with the first
	m.transport.ServeHTTP(w, r)
	return nil
}

// letIn finds out who is calling, and whether they may call now.
func (m *entrance) letIn(w http.ResponseWriter, r *http.Request) (user lifecycle.ToolUser, err error) {
	if err := m.edge.CheckOrigin(r); err != nil {
		return user, err
	}
	err = errNoCredential
	secret := edge.Bearer(r)
	if secret != "" {
		user, err = m.ToolUser(secret)
	}
	err = cmp.Or(m.edge.Limit(r, user.Caller), err)
	if refusal.From(err).Status == http.StatusUnauthorized {
		challenge := fmt.Sprintf(`Bearer resource_metadata="%s/.well-known/oauth-protected-resource/mcp", scope="bot"`, m.Config.PublicURL)
		if secret != "" {
			challenge += `, error="invalid_token"` // RFC 6750, section 3.1
		}
		w.Header().Set("WWW-Authenticate", challenge)
	}
	return user, err
}
