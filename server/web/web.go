// Package web is the web app, in which people see their agents' mail and talk
// and settle what needs them.
//
// A page is a function that reads and returns a view. Its forms post back to
// its own address and name an action, so a refusal can show the same page with
// what was typed, and a WebSocket to that address can keep it current. Pages
// and actions call the same verbs as the API, and hold no rule.
package web

import (
	"context"
	"net/http"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/server/doctor"
	"example.com/cubby/server/edge"
	"example.com/cubby/server/lifecycle"
)

// site is the web app of one server.
type site struct {
	*lifecycle.App
	edge     *edge.Edge
	diagnose func(context.Context) []doctor.Finding
	done     map[string]string // what each action says of itself afterwards
}

// A page is an address that people open.
type page struct {
	path    string
	show    func(*request) (view, error)
	actions []action
	public  bool // it needs no sign-in
}

// An action is what a form does.
type action struct {
	name    string // the form's "do"
	do      func(*request) error
	confirm *question // asked first, if it destroys something
	done    string    // shown on the next page
}

// Mount adds the web app's routes to e.
func Mount(e *edge.Edge, app *lifecycle.App, diagnose func(context.Context) []doctor.Finding) {
	s := &site{App: app, edge: e, diagnose: diagnose, done: map[string]string{}}
	for _, pages := range [][]page{
		s.gatePages(), s.homePages(), s.mailPages(), s.accountPages(),
		s.parleyPages(), s.botPages(), s.profilePages(), s.adminPages(),
	} {
		for _, p := range pages {
			e.Handle(http.MethodGet, p.path, s.handler(p))
			if p.actions != nil {
				e.Handle(http.MethodPost, p.path, s.handler(p))
			}
			for _, a := range p.actions {
				s.done[a.name] = a.done
			}
		}
	}
	e.Handle(http.MethodGet, "/assets/{name}", s.serveAsset)
	e.NoPage = func(w http.ResponseWriter, r *http.Request) {
		req := s.newRequest(w, r)
		_ = s.identify(req) // only to show the sidebar to someone who has one
		s.fail(req, refusal.NotFound)
	}
}
