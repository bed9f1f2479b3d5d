// Package oauth is the OAuth 2.1 server through which a person lets an MCP
// client act as one of their bots. It has the code flow with PKCE and nothing
// else; a client registers itself, or is named by the URL of its metadata.
package oauth

import (
	"errors"
	"net/http"
	"strconv"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/internal/plainjson"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/server/edge"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/server/push"
)

// maxBody bounds a request's body and a client's metadata document.
const maxBody = 16 << 10

// A provider serves the OAuth routes.
type provider struct {
	*lifecycle.App
	edge      *edge.Edge
	documents *http.Client // fetches clients' metadata
}

// Mount adds the OAuth routes to e.
func Mount(e *edge.Edge, app *lifecycle.App) { mount(e, app, push.PublicClient()) }

func mount(e *edge.Edge, app *lifecycle.App, documents *http.Client) {
	p := &provider{App: app, edge: e, documents: documents}
	p.open(http.MethodGet, "/.well-known/oauth-protected-resource", http.StatusOK, p.describeResource)
	p.open(http.MethodGet, "/.well-known/oauth-protected-resource/mcp", http.StatusOK, p.describeResource)
	p.open(http.MethodGet, "/.well-known/oauth-authorization-server", http.StatusOK, p.describeServer)
	p.open(http.MethodPost, "/oauth/register", http.StatusCreated, p.register)
	p.open(http.MethodPost, "/oauth/token", http.StatusOK, p.token)
	p.open(http.MethodPost, "/oauth/revoke", http.StatusOK, p.revoke)
	e.Handle(http.MethodGet, "/oauth/authorize", p.authorize)
	e.Handle(http.MethodPost, "/oauth/authorize", p.authorize)
}

// open adds a route that answers with JSON. Any site's script may call it,
// since it looks at no cookie.
func (p *provider) open(method, path string, status int, answer func(r *http.Request, body []byte) (any, error)) {
	p.edge.Handle(http.MethodOptions, path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Methods", method)
		w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Mcp-Protocol-Version")
		w.Header().Set("Access-Control-Max-Age", "7200")
		w.WriteHeader(http.StatusNoContent)
	})
	run := func(w http.ResponseWriter, r *http.Request) ([]byte, error) {
		if err := p.edge.Limit(r, account.Caller{}); err != nil {
			return nil, err
		}
		body, err := edge.ReadBody(w, r, maxBody)
		if err != nil {
			return nil, err
		}
		out, err := answer(r, body)
		if err != nil {
			return nil, err
		}
		return plainjson.Line(out)
	}
	p.edge.Handle(method, path, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		if body, err := run(w, r); err != nil {
			p.refuse(w, r, err)
		} else {
			edge.Write(w, status, edge.JSON, body)
		}
	})
}

// A failure is a refusal with the code that OAuth has for it.
type failure struct {
	code string
	error
}

func (f failure) Unwrap() error { return f.error }

func fail(code, format string, args ...any) error {
	return failure{code, refusal.Invalid(format, args...)}
}

// as gives a verb's refusal its OAuth code. Success and our own failures stay as they are.
func as(code string, err error) error {
	if err == nil || refusal.Ours(err) {
		return err
	}
	return failure{code, err}
}

// A problem is a refusal as OAuth clients read it (RFC 6749, section 5.2).
type problem struct {
	Error       string `json:"error"`
	Description string `json:"error_description"`

	status, retryAfter int
}

func (p *provider) problem(r *http.Request, err error) problem {
	told := p.edge.Problem(r.Pattern, err)
	out := problem{"invalid_request", plain(told.Message), told.Status, told.RetryAfter}
	switch f, ok := errors.AsType[failure](err); {
	case ok && f.code == "invalid_client":
		out.Error, out.status = f.code, http.StatusUnauthorized
	case ok:
		out.Error, out.status = f.code, http.StatusBadRequest
	case told.Status == http.StatusTooManyRequests:
		out.Error = "temporarily_unavailable"
	case told.Status >= http.StatusInternalServerError:
		out.Error = "server_error"
	}
	return out
}

// plain keeps a description to the characters that RFC 6749 allows it.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '"':
			return '\''
		case r < ' ' || r > '~' || r == '\\':
			return '?'
		}
		return r
	}, text)
}

func (p *provider) refuse(w http.ResponseWriter, r *http.Request, err error) {
	out := p.problem(r, err)
	if out.retryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(out.retryAfter))
	}
	if _, _, basic := r.BasicAuth(); basic && out.status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Basic realm="Cubby"`)
	}
	body, _ := plainjson.Line(out) // strings cannot fail
	edge.Write(w, out.status, edge.JSON, body)
}
