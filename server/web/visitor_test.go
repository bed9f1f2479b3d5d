package web_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"example.com/cubby/internal/servertest"
)

const password = "correct horse battery"

// A visitor is a browser with no script.
type visitor struct {
	*servertest.Client
	t testing.TB
}

// An answer is a page, or a redirect to one.
type answer struct {
	*servertest.Response
	v *visitor
}

func stranger(srv *servertest.Server) *visitor { return &visitor{srv.Anonymous(), srv.T} }

// signedIn has p follow their invitation.
func signedIn(p *servertest.Person) *visitor {
	p.Server.T.Helper()
	v := stranger(p.Server)
	v.post(p.Link, "password", password).leadsTo("/")
	return v
}

func (v *visitor) get(address string) answer {
	v.t.Helper()
	return v.keep(v.Get(strings.TrimPrefix(address, v.Server.URL)))
}

// post sends a form, whose fields come as names and values in turn.
func (v *visitor) post(address string, fields ...string) answer {
	v.t.Helper()
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	return v.keep(v.With("Content-Type", "application/x-www-form-urlencoded").Do("POST "+strings.TrimPrefix(address, v.Server.URL), form.Encode()))
}

// submit posts a form that must succeed, and returns the page that follows.
func (v *visitor) submit(address, do string, fields ...string) answer {
	v.t.Helper()
	a := v.post(address, append(fields, "do", do)...)
	return v.get(a.Want(http.StatusSeeOther).Header.Get("Location")).status(http.StatusOK)
}

// confirm is submit for a form that must ask first, and only then act.
func (v *visitor) confirm(address, do string, fields ...string) answer {
	v.t.Helper()
	v.post(address, append(fields, "do", do)...).status(http.StatusOK).shows(`name="confirmed"`, "Cancel")
	return v.submit(address, do, append(fields, "confirmed", "yes")...)
}

// everyPage follows a list to its end and back to its beginning, and returns its pages as one.
func (v *visitor) everyPage(address string) (pages string) {
	v.t.Helper()
	follow := func(page answer, rel string) string { return page.find(`href="([^"#]+)[^"]*" rel="` + rel + `"`) }
	for page := v.get(address).lacks(`rel="first"`); ; page = v.get(follow(page, "next")) {
		if pages += string(page.status(http.StatusOK).Body); !strings.Contains(string(page.Body), `rel="next"`) {
			if first := follow(page, "first"); first != address {
				v.t.Errorf("the last page of %s leads back to %s", address, first)
			}
			return pages
		}
	}
}

func (v *visitor) keep(r *servertest.Response) answer {
	for _, c := range (&http.Response{Header: r.Header}).Cookies() {
		if strings.HasSuffix(c.Name, "cubby_session") {
			v.Header.Set("Cookie", c.Name+"="+c.Value)
		}
	}
	return answer{r, v}
}

func (a answer) status(code int) answer {
	a.v.t.Helper()
	a.Want(code)
	return a
}

func (a answer) leadsTo(location string) {
	a.v.t.Helper()
	if got := a.Want(http.StatusSeeOther).Header.Get("Location"); got != location {
		a.v.t.Errorf("led to %q, want %q", got, location)
	}
}

func (a answer) shows(texts ...string) answer {
	a.v.t.Helper()
	for _, text := range texts {
		if page := html.UnescapeString(string(a.Body)); !strings.Contains(page, text) {
			_, main, _ := strings.Cut(page, "<main")
			a.v.t.Errorf("the page lacks %q:\n%.3000s", text, main)
		}
	}
	return a
}

// lacks looks at the page's source, so that it can tell markup from text.
func (a answer) lacks(texts ...string) answer {
	a.v.t.Helper()
	for _, text := range texts {
		if strings.Contains(string(a.Body), text) {
			a.v.t.Errorf("the page has %q", text)
		}
	}
	return a
}

// find returns what the group in pattern matches first.
func (a answer) find(pattern string) string {
	a.v.t.Helper()
	match := regexp.MustCompile(pattern).FindSubmatch(a.Body)
	if match == nil {
		a.v.t.Fatalf("the page has no %s:\n%s", pattern, a.Body)
	}
	return html.UnescapeString(string(match[1]))
}

func (a answer) secret() string {
	a.v.t.Helper()
	return a.find(`(?s)stack secret.*?<pre>(.*?)</pre>`)
}
