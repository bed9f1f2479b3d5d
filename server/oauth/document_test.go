package oauth_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/cubby/config"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/server/edge"
	"example.com/cubby/server/oauth"
	"example.com/cubby/server/push"
)

// publish serves clients' metadata documents over TLS on loopback, and counts requests.
func publish(t *testing.T) (site *httptest.Server, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	site = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		id, extra := site.URL+r.URL.Path, `"token_endpoint_auth_method":"private_key_jwt","token_endpoint_auth_methods_supported":["private_key_jwt","none"]`
		switch r.URL.Path {
		case "/borrowed":
			id = site.URL + "/good"
		case "/keyed":
			extra = `"token_endpoint_auth_method":"private_key_jwt"`
		case "/large":
			extra = `"padding":"` + strings.Repeat("x", 20_000) + `"`
		case "/moved":
			http.Redirect(w, r, "/good", http.StatusFound)
		case "/page":
			fmt.Fprint(w, "<html>")
		}
		fmt.Fprintf(w, `{"client_id":%q,"client_name":"Published","redirect_uris":["http://127.0.0.1/callback"],%s}`, id, extra)
	}))
	site.Config.ErrorLog = log.New(io.Discard, "", 0)
	site.StartTLS()
	t.Cleanup(site.Close)
	return site, requests
}

// trust serves the scene's OAuth routes anew, with a client that may reach site.
func (s *scene) trust(site *httptest.Server) {
	e, err := edge.New(s.App.Config, s.App.Accounts, s.Clock.Now, s.App.Log)
	if err != nil {
		s.T.Fatal(err)
	}
	client := push.PublicClient()
	client.Transport = site.Client().Transport
	oauth.MountWith(e, s.App, client)
	front := httptest.NewServer(e)
	s.T.Cleanup(front.Close)
	s.browser.Server = &servertest.Server{T: s.T, URL: front.URL}
}

func TestAClientCanBeItsMetadataDocument(t *testing.T) {
	s := newScene(t)
	site, requests := publish(t)
	s.trust(site)
	s.client = site.URL + "/good"

	s.browser.With("Cookie", "").Get(s.authorizePath(nil)).Want(303)
	if requests.Load() != 0 {
		t.Error("the document was fetched for a stranger")
	}
	s.shows(s.browser.Get(s.authorizePath(nil)), 200, "Published", "<b>"+site.Listener.Addr().String()+"</b>")
	s.refresh(s.connect().RefreshToken).OK()

	for path, reason := range map[string]string{
		"/borrowed": "not its own URL", "/keyed": "does not offer", "/large": "larger than", "/moved": "status 302", "/page": "not a JSON object",
		"/": "with a path", "/a/../good": "dot segment", "/good#x": "fragment",
	} {
		s.shows(s.browser.Get(s.authorizePath(params{"client_id": site.URL + path})), 400, reason)
	}
	s.shows(s.browser.Get(s.authorizePath(params{"client_id": strings.Replace(s.client, "https", "http", 1)})), 400, "must be https")
	s.shows(s.browser.Get(s.authorizePath(params{"redirect_uri": "https://other.example/"})), 400, "not one that this app registered")
}

func TestDocumentsAreNotFetchedFromPrivateAddresses(t *testing.T) {
	s := newScene(t, func(c *config.Config) { c.MakeThrowaway() }) // where webhooks may be private
	site, _ := publish(t)
	s.shows(s.browser.Get(s.authorizePath(params{"client_id": site.URL + "/good"})), 400, "not a public one")
}
