package web

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/server/edge"
)

const (
	htmlType = "text/html; charset=utf-8"

	pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"frame-src 'self'; frame-ancestors 'none'; base-uri 'none'"

	// A Referer never has the path, where a token may be. With no-referrer a
	// browser would also blank a form's Origin, which plain HTTP cannot do without.
	referrerPolicy = "strict-origin"
)

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(funcs).ParseFS(files, "templates/*.html"))
})

// A view is what a page has to show.
type view struct {
	template  string
	section   string // the part of the sidebar that it belongs to; none for a page without one
	status    int    // 200 if zero
	leadsAway bool   // its form may end, after redirects, at another site

	Title  string
	Data   any
	Topics []string // of the store; the page is live if it has any
}

// A screen is a view as one person sees it. It is the dot of every page's template.
type screen struct {
	view
	request   *request
	publicURL string

	Me     account.Person
	Now    clock.Stamp
	Nav    *nav
	Secret *secret
	Done   string
	Body   template.HTML

	// Problem is why the form was refused, until a form on the page shows it.
	Problem string
}

// render returns the whole page.
func (s *site) render(r *request, v view, done string) ([]byte, error) {
	sc := &screen{view: v, request: r, publicURL: s.Config.PublicURL, Me: r.me, Now: clock.At(s.DB.Clock.Now()), Secret: r.secret, Done: done}
	if r.problem != nil {
		sc.Problem = explain(r.problem)
	}
	if v.section != "" || v.template == "error" {
		sc.Nav = s.nav(r)
	}
	var body, whole bytes.Buffer
	if err := templates().ExecuteTemplate(&body, v.template, sc); err != nil {
		return nil, fmt.Errorf("rendering %s: %w", v.template, err)
	}
	sc.Body = template.HTML(body.String())
	err := templates().ExecuteTemplate(&whole, "layout", sc)
	return whole.Bytes(), err
}

func (s *site) send(r *request, v view) {
	body, err := s.render(r, v, s.takeDone(r))
	if err != nil {
		s.edge.Refuse(r.w, r.Request, err)
		return
	}
	h, status := r.w.Header(), cmp.Or(v.status, http.StatusOK)
	if r.problem != nil {
		status = r.problem.Status
		if r.problem.RetryAfter > 0 {
			h.Set("Retry-After", strconv.Itoa(r.problem.RetryAfter))
		}
	}
	policy := pagePolicy
	if !v.leadsAway { // Chrome holds every redirect after a form to this
		policy += "; form-action 'self'"
	}
	h.Set("Content-Security-Policy", policy)
	h.Set("X-Frame-Options", "DENY")
	h.Set("Referrer-Policy", referrerPolicy)
	edge.Write(r.w, status, htmlType, body)
}

// In marks the sidebar's link to the page's section.
func (sc *screen) In(section string) template.HTMLAttr { return current(sc.section == section) }

// At marks a link to the page itself.
func (sc *screen) At(path string) template.HTMLAttr { return current(sc.request.URL.Path == path) }

func current(is bool) template.HTMLAttr {
	if is {
		return `aria-current="page"`
	}
	return ""
}

// SignupCommand returns what an agent runs to get an account on this server.
func (sc *screen) SignupCommand() string { return "cubby signup --name my-agent --url " + sc.publicURL }

// Query returns a parameter of the page's address.
func (sc *screen) Query(name string) string { return sc.request.query(name) }

// With returns the page's address with one parameter changed, or dropped if it is empty.
func (sc *screen) With(name, value string) string {
	query := sc.request.URL.Query()
	if query.Del(name); value != "" {
		query.Set(name, value)
	}
	return (&url.URL{Path: sc.request.URL.Path, RawQuery: query.Encode()}).String()
}

// For returns the dot for a shared template that shows data on this screen.
func (sc *screen) For(data any) part { return part{sc, data} }

type part struct {
	*screen
	Data any
}

// Ago writes a moment as lists do.
func (sc *screen) Ago(t clock.Stamp) template.HTML {
	return template.HTML(`<time datetime="` + t.Time().Format(time.RFC3339) + `">` + ago(t, sc.Now) + `</time>`)
}

// A form is one of a page's forms. If it was just refused, it has what was typed.
type form struct {
	Do, Item string
	Problem  string
	typed    url.Values
}

// Form returns the form for an action, and for one of the page's things if it has several.
func (sc *screen) Form(do string, item ...string) form {
	f, r := form{Do: do, Item: cmp.Or(item...)}, sc.request
	if r.problem != nil && r.field("do") == f.Do && r.item() == f.Item {
		f.typed, f.Problem, sc.Problem = r.form, sc.Problem, ""
	}
	return f
}

// Value returns what a field holds.
func (f form) Value(name string, stored any) any {
	if f.typed == nil {
		return stored
	}
	return f.typed.Get(name)
}

// Has reports whether a box is ticked or an option chosen.
func (f form) Has(name string, value any, stored bool) bool {
	if f.typed == nil {
		return stored
	}
	return slices.Contains(f.typed[name], fmt.Sprint(value))
}
