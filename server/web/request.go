package web

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/server/edge"
)

// A request is one visit to a page, and what has come of it so far.
type request struct {
	*http.Request
	w      http.ResponseWriter
	secure bool // the server is reached by HTTPS
	by     account.Caller
	me     account.Person // zero if nobody is signed in
	form   url.Values

	problem *edge.Problem // why the form was refused
	secret  *secret       // what the form made
	next    string        // where to go, if not back to the page
}

func (s *site) newRequest(w http.ResponseWriter, r *http.Request) *request {
	return &request{Request: r, w: w, secure: strings.HasPrefix(s.Config.PublicURL, "https:")}
}

// A secret is shown once, at the top of the page whose form made it.
type secret struct {
	Title, Note string
	Values      []string
}

func (r *request) reveal(title, note string, values ...string) {
	r.secret = &secret{title, note, values}
}

func (r *request) isSocket() bool {
	return r.Method == http.MethodGet && strings.EqualFold(r.Header.Get("Upgrade"), "websocket")
}

func (r *request) redirect(to string) {
	r.w.Header().Set("Referrer-Policy", referrerPolicy)
	r.w.Header().Set("Location", to)
	r.w.WriteHeader(http.StatusSeeOther)
}

func (r *request) query(name string) string { return strings.TrimSpace(r.URL.Query().Get(name)) }

func (r *request) field(name string) string { return strings.TrimSpace(r.form.Get(name)) }

// item returns which of the page's things the form is about.
func (r *request) item() string { return r.field("item") }

func (r *request) checked(name string) *bool { return new(r.form.Has(name)) }

// list reads a field of words, however the person has set them apart.
func (r *request) list(name string) *[]string {
	return new(strings.FieldsFunc(r.form.Get(name), func(c rune) bool { return c == ',' || c == ';' || unicode.IsSpace(c) }))
}

// numbers reads the fields named into the numbers beside them.
func (r *request) numbers(into map[string]*int) (err error) {
	for name, n := range into {
		if *n, err = strconv.Atoi(r.field(name)); err != nil {
			return refusal.Invalid("%.40q is not a whole number.", r.field(name))
		}
	}
	return nil
}

// only drops a verb's answer, which the page is about to read again.
func only[T any](_ T, err error) error { return err }
