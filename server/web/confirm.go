package web

import (
	"cmp"
	"net/url"
	"strings"
)

// A question is asked before an action that cannot be undone.
type question struct {
	title   string // {page} stands for the page's title, and {label} for the form's label
	warning string
	button  string
}

// before returns a page that asks q and then posts the same form again.
func (q question) before(p page) func(*request) (view, error) {
	type confirmation struct {
		Warning, Button, Back string
		Fields                url.Values
	}
	return func(r *request) (view, error) {
		v, err := p.show(r) // whoever may not see the page is not asked
		title := strings.NewReplacer("{page}", v.Title, "{label}", cmp.Or(r.field("label"), r.item())).Replace(q.title)
		return view{template: "confirm", section: v.section, Title: title, Data: confirmation{q.warning, q.button, r.URL.RequestURI(), r.form}}, err
	}
}
