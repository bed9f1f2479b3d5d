package oauth

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/server/edge"
	"example.com/cubby/server/lifecycle"
)

// A request is a client's wish for a grant, brought by a person's browser. The
// consent form posts to the same URL, so every check runs again on the decision.
type request struct {
	params   url.Values
	client   account.OAuthClient
	redirect string // one of the client's
	by       account.Caller
}

func (p *provider) authorize(w http.ResponseWriter, r *http.Request) {
	protect(w)
	req, err := p.readRequest(r)
	switch {
	case errors.Is(err, errSignedOut):
		http.Redirect(w, r, "/signin?next="+url.QueryEscape(r.URL.RequestURI()), http.StatusSeeOther)
		return
	case err != nil: // there is nowhere that can be trusted to take the answer
		p.showError(w, r, err)
		return
	}
	switch err := p.checkRequest(req.params); {
	case err != nil:
		p.sendError(w, r, req, err)
	case r.Method == http.MethodPost:
		p.decide(w, r, req)
	default:
		p.showConsent(w, r, req, choice{}, nil)
	}
}

var errSignedOut = errors.New("nobody is signed in")

// readRequest finds out who is asked, by which client, and where the answer goes.
func (p *provider) readRequest(r *http.Request) (req request, err error) {
	req.by, err = p.edge.Session(r)
	signedOut := errors.Is(err, refusal.Unauthorized)
	if limited := p.edge.Limit(r, req.by); limited != nil || err != nil && !signedOut {
		return req, cmp.Or(limited, err)
	}
	if req.params, err = parseParams(r.URL.RawQuery); err != nil {
		return req, err
	}
	switch id := req.params.Get("client_id"); {
	case id == "":
		err = require(req.params, "client_id")
	case !isDocument(id):
		req.client, err = p.Accounts.OAuthClient(id)
	case signedOut:
		err = errSignedOut
	default:
		req.client, err = p.fetchClient(r.Context(), id)
	}
	if err != nil {
		return req, err
	}
	if req.redirect = req.params.Get("redirect_uri"); req.redirect == "" && len(req.client.Redirects) == 1 {
		req.redirect = req.client.Redirects[0]
	}
	switch {
	case !req.client.Allows(req.redirect):
		return req, refusal.Invalid("The redirect_uri %.200q is not one that this app registered.", req.redirect)
	case signedOut: // before any error is sent on, so that a link to us cannot bounce strangers elsewhere
		return req, errSignedOut
	}
	return req, nil
}

func (p *provider) checkRequest(params url.Values) error {
	challenge, err := base64.RawURLEncoding.DecodeString(params.Get("code_challenge"))
	switch {
	case params.Get("response_type") != "code":
		return fail("unsupported_response_type", "response_type must be code.")
	case params.Get("code_challenge_method") != "S256" || err != nil || len(challenge) != sha256.Size:
		return fail("invalid_request", "PKCE is required: code_challenge_method S256, and a code_challenge of 43 characters of base64url.")
	}
	return cmp.Or(checkScope(params.Get("scope")), p.checkResources(params["resource"]))
}

// A choice is what the person has entered in the consent form.
type choice struct {
	Bot, NewBot string
	Owner       bool
}

func (p *provider) decide(w http.ResponseWriter, r *http.Request, req request) {
	body, err := edge.ReadBody(w, r, maxBody)
	if err != nil {
		p.showError(w, r, err)
		return
	}
	form, _ := url.ParseQuery(string(body)) // what cannot be read allows nothing
	if form.Get("decision") != "allow" {
		p.sendError(w, r, req, fail("access_denied", "The person did not allow it."))
		return
	}
	chosen := choice{form.Get("bot"), strings.TrimSpace(form.Get("new_bot")), form.Get("owner") != ""}
	if chosen.Bot == "" && chosen.NewBot == "" {
		p.showConsent(w, r, req, chosen, refusal.Invalid("Choose the bot that the app will act as, or name a new one."))
		return
	}
	code, err := p.Allow(req.by, lifecycle.Consent{
		Client: req.client, Redirect: req.redirect, Challenge: req.params.Get("code_challenge"),
		Bot: cmp.Or(chosen.NewBot, chosen.Bot), Create: chosen.NewBot != "", Owner: chosen.Owner,
	})
	if err != nil {
		p.showConsent(w, r, req, chosen, err)
		return
	}
	p.sendBack(w, req, url.Values{"code": {code}})
}

func (p *provider) sendError(w http.ResponseWriter, r *http.Request, req request, err error) {
	told := p.problem(r, err)
	p.sendBack(w, req, url.Values{"error": {told.Error}, "error_description": {told.Description}})
}

// sendBack takes the browser to the client, with the answer. Its iss lets a
// client that knows several servers tell which one this was (RFC 9207).
func (p *provider) sendBack(w http.ResponseWriter, req request, answer url.Values) {
	answer.Set("iss", p.Config.PublicURL)
	if req.params.Has("state") {
		answer.Set("state", req.params.Get("state"))
	}
	joint := "?"
	if strings.Contains(req.redirect, "?") {
		joint = "&"
	}
	w.Header().Set("Location", req.redirect+joint+answer.Encode())
	w.WriteHeader(http.StatusSeeOther)
}
