package web

import (
	"cmp"
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"time"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/store"
)

// A screen is a view as one person sees it. It is the dot of every page's template.
type screen struct {
	view
	request *request
	site    *site

	Me     account.Person
	Now    clock.Stamp
	Nav    *nav
	Secret *secret
	Done   string
	Body   template.HTML

	// Problem is why the form was refused, until a form on the page shows it.
	Problem string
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

// SignupCommand returns what an agent runs to get an account on this server,
// or nothing if signing up from where the reader is would be refused.
func (sc *screen) SignupCommand() string {
	s := sc.site
	if s.DB.View(func(tx *store.Tx) error { return s.Accounts.CheckOpen(tx, s.edge.Origin(sc.request.Request)) }) != nil {
		return ""
	}
	return "cubby signup --name my-agent --url " + s.Config.PublicURL
}

// Query returns a parameter of the page's address.
func (sc *screen) Query(name string) string { return sc.request.query(name) }

// With returns the page's address with other parameters, which come as names
// and values in turn. An empty one is dropped.
func (sc *screen) With(parameters ...string) string {
	query := sc.request.URL.Query()
	for pair := range slices.Chunk(parameters, 2) {
		if query.Del(pair[0]); pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	return (&url.URL{Path: sc.request.URL.Path, RawQuery: query.Encode()}).String()
}

// A pager leads from one page of a list to the first and to the next.
type pager struct{ First, Next link }

type link struct{ Words, URL string }

// Pager returns the links for a list that goes on at cursor, or nil if it has
// one page. They lead to the fragment, if there is one.
func (sc *screen) Pager(cursor, first, next string, fragment ...string) *pager {
	var p pager
	if sc.Query("cursor") != "" {
		p.First = link{first, sc.With("cursor", "") + cmp.Or(fragment...)}
	}
	if cursor != "" {
		p.Next = link{next, sc.With("cursor", cursor) + cmp.Or(fragment...)}
	}
	if p == (pager{}) {
		return nil
	}
	return &p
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
	screen   *screen
	typed    url.Values // nil unless it was refused
}

// Form returns the form for an action, and for one of the page's things if it has several.
func (sc *screen) Form(do string, item ...string) form {
	f, r := form{Do: do, Item: cmp.Or(item...), screen: sc}, sc.request
	if r.problem != nil && r.field("do") == f.Do && r.item() == f.Item {
		f.typed = r.form
	}
	return f
}

// Refused reports whether the form was just refused.
func (f form) Refused() bool { return f.typed != nil }

// TakeProblem returns why it was, which the top of the page then need not say.
func (f form) TakeProblem() (problem string) {
	if f.Refused() {
		problem, f.screen.Problem = f.screen.Problem, ""
	}
	return problem
}

// Value returns what a field holds.
func (f form) Value(name string, stored any) any {
	if !f.Refused() {
		return stored
	}
	return f.typed.Get(name)
}

// Has reports whether a box is ticked or an option chosen.
func (f form) Has(name string, value any, stored bool) bool {
	if !f.Refused() {
		return stored
	}
	return slices.Contains(f.typed[name], fmt.Sprint(value))
}
