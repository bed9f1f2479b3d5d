package oauth

import (
	"bytes"
	_ "embed"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"example.com/cubby/account"
	"example.com/cubby/parley"
	"example.com/cubby/server/edge"
)

//go:embed page.html
var pageSource string

var pageTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("").Parse(pageSource)) })

// A page is the consent form, or only a problem if it has no client.
type page struct {
	Problem string

	Client      string
	Publisher   string // the host of its metadata document, which is all that is proven of it
	Redirect    string
	Destination string // what a person should check of the redirect
	Local       bool
	Person      string
	Bots        []parley.BotInfo
	Chosen      choice
}

// protect keeps other sites from framing the page or reading its URL. The
// policy has no form-action, with which Chrome would block the redirect to the client.
func protect(w http.ResponseWriter) {
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'")
	w.Header().Set("X-Frame-Options", "DENY")
	w.Header().Set("Referrer-Policy", "same-origin") // no-referrer would blank the Origin by which our own form is known
}

// showConsent asks the person; refused is why their last answer did not do.
func (p *provider) showConsent(w http.ResponseWriter, r *http.Request, req request, chosen choice, refused error) {
	bots, err := p.Parleys.Bots(req.by)
	if err != nil {
		p.showError(w, r, err)
		return
	}
	pg := page{Client: req.client.Name, Redirect: req.redirect, Person: req.by.Subject, Chosen: chosen}
	pg.Bots = slices.DeleteFunc(bots, func(b parley.BotInfo) bool { return b.Status != parley.BotClaimed })
	if len(pg.Bots) == 1 {
		pg.Chosen.Bot = pg.Bots[0].Name
	}
	pg.describeAddresses(req)
	status := http.StatusOK
	if refused != nil {
		told := p.edge.Problem(r.Pattern, refused)
		if status, pg.Problem = told.Status, told.Message; told.Suggestion != "" {
			pg.Chosen.NewBot, pg.Problem = told.Suggestion, told.Message+". The name below is free."
		}
	}
	pg.write(w, status)
}

func (pg *page) describeAddresses(req request) {
	if document, err := url.Parse(req.client.ID); err == nil {
		pg.Publisher = document.Host
	}
	to, _ := url.Parse(req.redirect) // it has been checked
	pg.Destination, pg.Local = to.Host, account.IsLoopback(to)
	if to.Scheme != "https" && to.Scheme != "http" {
		pg.Destination, pg.Local = to.Scheme+":", true // which app gets it depends on nothing else
	}
}

func (p *provider) showError(w http.ResponseWriter, r *http.Request, err error) {
	told := p.edge.Problem(r.Pattern, err)
	if told.Status == http.StatusUnauthorized { // it is the app that is unknown, not the person
		told.Status, told.Message = http.StatusBadRequest, told.Message+" "+told.Fix
	}
	page{Problem: told.Message}.write(w, told.Status)
}

func (pg page) write(w http.ResponseWriter, status int) {
	var html bytes.Buffer
	if err := pageTemplate().Execute(&html, pg); err != nil {
		panic(err) // the template and its data's type are fixed; the edge logs it
	}
	edge.Write(w, status, "text/html; charset=utf-8", html.Bytes())
}
