package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/internal/plainjson"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/server/edge"
	"example.com/cubby/store"
)

const maxIdempotencyKey = 255

// A call is one request on its way through a route.
type call struct {
	*route
	w     http.ResponseWriter
	r     *http.Request
	by    account.Caller
	query url.Values
	body  []byte
	read  bool // body has been read

	// nonce is the write that spends a signature's nonce. It rides in the
	// verb's commit, and must be on disk before any answer goes out.
	nonce *store.Pending
}

func (c *call) ctx() context.Context     { return c.r.Context() }
func (c *call) param(name string) string { return c.r.PathValue(name) }

func (a *API) handler(rt route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := &call{route: &rt, w: w, r: r}
		answer, err := a.run(c)
		if err = cmp.Or(c.spendNonce(), err); err != nil {
			w.Header().Set("Content-Type", rt.refusals)
			a.edge.Refuse(w, r, err)
		} else if answer != nil {
			edge.Write(w, rt.status, edge.JSON, answer)
		}
	}
}

// run returns the answer's JSON, or nil if the route wrote its own.
func (a *API) run(c *call) ([]byte, error) {
	if err := a.letIn(c); err != nil {
		return nil, err
	}
	if strings.Contains(c.r.URL.Path, "//") { // to a verb, no name can mean all inboxes
		return nil, refusal.NotFound.Saying("A name in the path is empty.").Fixing("The path is %s.", c.path)
	}
	if _, err := c.readBody(c.by); err != nil {
		return nil, err
	}
	if c.method == http.MethodGet {
		if err := c.spendNonce(); err != nil { // now, since it may hold, or write for itself
			return nil, err
		}
	}
	idempotencyKey := c.r.Header.Get("Idempotency-Key")
	switch {
	case idempotencyKey == "" || c.method != http.MethodPost || c.callers == public || c.secret:
		return c.answer()
	case len(idempotencyKey) > maxIdempotencyKey:
		return nil, refusal.Invalid("Idempotency-Key is longer than %d characters.", maxIdempotencyKey)
	}
	return a.Accounts.Once(c.by, idempotencyKey, store.Hash(c.r.URL.RequestURI(), string(c.body)), c.answer)
}

// letIn finds out who is calling, and whether they may call now and here.
func (a *API) letIn(c *call) (err error) {
	if c.admit != nil {
		return c.admit(c)
	}
	if c.callers != public {
		c.by, err = a.authenticate(c)
	}
	if err = cmp.Or(a.edge.Limit(c.r, c.by), err); err != nil {
		return err
	}
	if c.callers != public && !c.callers.has(c.by.Type()) {
		return refusal.Forbidden.Saying("This route is not for a caller of type %s.", c.by.Type()).Fixing("It takes %s.", c.callers)
	}
	return nil
}

func (a *API) authenticate(c *call) (account.Caller, error) {
	if secret := edge.Bearer(c.r); secret != "" {
		return a.Accounts.Authenticate(secret, account.APIKey, account.PersonToken)
	}
	if c.r.Header["Signature"] != nil || c.r.Header["Signature-Input"] != nil {
		return a.signer(c)
	}
	by, err := a.edge.Session(c.r)
	if errors.Is(err, refusal.Unauthorized) {
		err = refusal.Unauthorized.Fixing("Send %s.", c.callers)
	}
	return by, err
}

// signer returns the bot that signed c.
func (a *API) signer(c *call) (by account.Caller, err error) {
	by, c.nonce, err = a.Parleys.Authenticate(c.r, c.readBody)
	return by, err
}

// readBody reads the body, once. Anyone can sign up, so a route's larger limit is only for claimed callers.
func (c *call) readBody(by account.Caller) (_ []byte, err error) {
	limit := c.maxBody
	if !by.Claimed {
		limit = min(limit, edge.MaxBody)
	}
	if !c.read {
		c.read = true
		c.body, err = edge.ReadBody(c.w, c.r, limit)
	}
	return c.body, err
}

func (c *call) spendNonce() error {
	if c.nonce == nil {
		return nil
	}
	return c.nonce.Wait()
}

func (c *call) answer() ([]byte, error) {
	out, err := c.serve(c)
	if _, done := out.(written); done || err != nil {
		return nil, err
	}
	return plainjson.Line(out)
}

// decode fills the struct at in. Any route takes ?account=, by which a person
// says which of their accounts they mean.
func (c *call) decode(in any) (err error) {
	if c.r.URL.RawQuery != "" {
		if c.query, err = url.ParseQuery(c.r.URL.RawQuery); err != nil {
			return refusal.Invalid("The query cannot be read: %v.", err)
		}
		var whose struct {
			Account string `json:"account"`
		}
		if err := edge.DecodeQuery(url.Values{"account": c.query["account"]}, &whose, !c.lenient); err != nil {
			return err
		}
		c.by.Account = whose.Account
		delete(c.query, "account")
	}
	if c.method == http.MethodGet {
		return edge.DecodeQuery(c.query, in, !c.lenient)
	}
	if err := edge.DecodeQuery(c.query, &none{}, !c.lenient); err != nil || len(c.body) == 0 && !c.needBody {
		return err
	}
	return edge.DecodeJSON(c.body, in, !c.lenient)
}

func missing(field string) error { return refusal.Invalid("%q is missing.", field) }
