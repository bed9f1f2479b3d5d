package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/parley"
	"example.com/cubby/server/edge"
)

// doneCookie carries an action's name across the redirect that follows it.
const doneCookie = "cubby_done"

func (s *site) handler(p page) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		req := s.newRequest(w, r)
		switch err := s.admit(req, p); {
		case err != nil:
			s.fail(req, err)
		case req.isSocket():
			s.follow(req, p)
		case r.Method == http.MethodPost:
			s.act(req, p)
		default:
			s.show(req, p)
		}
	}
}

// admit makes the checks that every request begins with.
func (s *site) admit(r *request, p page) error {
	if err := s.edge.CheckOrigin(r.Request); err != nil {
		return err
	}
	anonymous := s.identify(r)
	if err := s.edge.Limit(r.Request, r.by); err != nil {
		return err
	}
	if p.public || r.isSocket() { // only an open socket can tell its page why it ends
		return nil
	}
	return anonymous
}

func (s *site) identify(r *request) (err error) {
	if r.by, err = s.edge.Session(r.Request); err != nil {
		return err
	}
	r.me, err = s.Accounts.Me(r.by)
	return err
}

// show answers with the page, or sends the browser to where the page says.
func (s *site) show(r *request, p page) {
	switch v, err := p.show(r); {
	case err != nil:
		s.fail(r, err)
	case r.next != "":
		r.redirect(r.next)
	case v.template != "": // or else it has answered with a file
		s.send(r, v)
	}
}

// act does what a form asks.
func (s *site) act(r *request, p page) {
	a, err := r.readForm(p.actions)
	if err != nil {
		s.fail(r, err)
		return
	}
	if a.confirm != nil && r.field("confirmed") == "" {
		s.show(r, page{show: a.confirm.before(p)})
		return
	}
	switch err := a.do(r); {
	case err != nil:
		r.problem, r.next, r.secret = new(s.edge.Problem(r.Pattern, err)), "", nil
		s.show(r, p)
	case r.secret != nil: // it is stored nowhere, so it cannot outlast a redirect
		s.show(r, p)
	default:
		if a.done != "" {
			r.setDone(a.name, 10)
		}
		r.redirect(cmp.Or(r.next, r.URL.RequestURI()))
	}
}

// readForm reads the request's form, and returns the action that it names.
func (r *request) readForm(actions []action) (action, error) {
	body, err := edge.ReadBody(r.w, r.Request, edge.MaxBody)
	if err != nil {
		return action{}, err
	}
	if r.form, err = url.ParseQuery(string(body)); err != nil {
		return action{}, refusal.Invalid("The form could not be read.")
	}
	if len(actions) == 1 && !r.form.Has("do") {
		r.form.Set("do", actions[0].name)
	}
	i := slices.IndexFunc(actions, func(a action) bool { return a.name == r.field("do") })
	if i < 0 {
		return action{}, refusal.Invalid("This page has no such form.").Fixing("Reload it and try again.")
	}
	return actions[i], nil
}

func (r *request) setDone(name string, seconds int) {
	http.SetCookie(r.w, &http.Cookie{
		Name: doneCookie, Value: name, Path: "/", MaxAge: seconds,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: r.secure,
	})
}

// takeDone returns, once, what the action before this request says of itself.
func (s *site) takeDone(r *request) string {
	cookie, err := r.Cookie(doneCookie)
	if err != nil {
		return ""
	}
	r.setDone("", -1)
	return s.done[cookie.Value]
}

var errNoPage = refusal.NotFound.Saying("There is no such page, or it belongs to someone else.").Fixing("Check the address.")

// fail answers with a page that tells of err.
func (s *site) fail(r *request, err error) {
	if errors.Is(err, refusal.Unauthorized) {
		r.redirect(signInPath(r.URL.RequestURI()))
		return
	}
	// A parley that one is not in looks like one that does not exist. Only a link says why it is dead.
	if errors.Is(err, parley.ErrNotMember) || errors.Is(err, refusal.NotFound) && r.PathValue("token") == "" {
		err = errNoPage
	}
	p := s.edge.Problem(r.Pattern, err)
	r.problem = nil
	s.send(r, view{template: "error", status: p.Status, Title: errorTitle(p.Status), Data: r.explain(&p)})
}

func errorTitle(status int) string {
	switch status {
	case http.StatusNotFound:
		return "Not found"
	case http.StatusForbidden:
		return "Not allowed"
	case http.StatusTooManyRequests:
		return "Too many requests"
	}
	return "That did not work"
}
