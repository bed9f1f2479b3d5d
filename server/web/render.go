package web

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"strconv"
	"sync"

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

// render returns the whole page.
func (s *site) render(r *request, v view, done string) ([]byte, error) {
	sc := &screen{view: v, request: r, site: s, Me: r.me, Now: clock.At(s.DB.Clock.Now()), Secret: r.secret, Done: done}
	if r.problem != nil {
		sc.Problem = r.explain(r.problem)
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
