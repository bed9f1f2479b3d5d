package oauth_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"

	"example.com/cubby/config"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/server/lifecycle"
)

const (
	password = "correct horse battery"
	callback = "http://127.0.0.1:7777/callback"
)

type params map[string]string

// encode returns p with some changes, of which an empty one removes a parameter.
func (p params) encode(changes params) string {
	all := maps.Clone(p)
	maps.Copy(all, changes)
	values := url.Values{}
	for name, value := range all {
		if value != "" {
			values.Set(name, value)
		}
	}
	return values.Encode()
}

// A scene is a person who is signed in, their bot "atlas", and a public client.
type scene struct {
	*servertest.Server
	ada     *servertest.Person
	browser *servertest.Client
	client  string
}

func newScene(t *testing.T, changes ...func(*config.Config)) *scene {
	t.Helper()
	s := &scene{Server: servertest.Start(t, changes...)}
	s.ada = s.AddPerson("ada")
	s.ada.AddBot("atlas")
	session, err := s.App.Accounts.SetPassword(path.Base(s.ada.Link), password, "test")
	if err != nil {
		t.Fatal(err)
	}
	s.browser = s.Anonymous().With("Cookie", "cubby_session="+session)
	s.client = s.register("none", callback).ID
	return s
}

type registered struct {
	ID     string `json:"client_id"`
	Secret string `json:"client_secret"`
}

func (s *scene) tryRegister(method string, redirects ...string) *servertest.Response {
	return s.Anonymous().Do("POST /oauth/register",
		servertest.JSON{"client_name": "Helper <b>\u202e", "redirect_uris": redirects, "token_endpoint_auth_method": method, "logo_uri": "ignored"})
}

func (s *scene) register(method string, redirects ...string) registered {
	s.T.Helper()
	return s.tryRegister(method, redirects...).Want(http.StatusCreated).As[registered]()
}

func (s *scene) authorizePath(changes params) string {
	return "/oauth/authorize?" + params{
		"response_type": "code", "client_id": s.client, "redirect_uri": callback, "state": "a b&c", "scope": "bot offline_access",
		"code_challenge": servertest.Challenge, "code_challenge_method": "S256", "resource": s.URL + "/mcp",
	}.encode(changes)
}

// sentBack returns what an answer tells the client.
func (s *scene) sentBack(answer *servertest.Response) url.Values {
	s.T.Helper()
	to, _ := url.Parse(answer.Want(http.StatusSeeOther).Header.Get("Location"))
	if told := to.Query(); told.Get("state") != "a b&c" || told.Get("iss") != s.URL {
		s.T.Errorf("sent back to %s", to)
	}
	return to.Query()
}

func (s *scene) allow(form string) (code string) {
	s.T.Helper()
	return s.sentBack(s.browser.Do("POST "+s.authorizePath(nil), "decision=allow&"+form)).Get("code")
}

func (s *scene) redeem(code string, changes params) *servertest.Response {
	return s.Anonymous().Do("POST /oauth/token", params{
		"grant_type": "authorization_code", "client_id": s.client, "code": code, "code_verifier": servertest.Verifier, "redirect_uri": callback,
	}.encode(changes))
}

func (s *scene) connect() lifecycle.Tokens {
	s.T.Helper()
	return s.redeem(s.allow("bot=atlas"), nil).As[lifecycle.Tokens]()
}

func (s *scene) refresh(token string) *servertest.Response {
	return s.Anonymous().Do("POST /oauth/token", params{"grant_type": "refresh_token", "client_id": s.client, "refresh_token": token}.encode(nil))
}

func (s *scene) wantAccess(tokens lifecycle.Tokens, status int) {
	s.T.Helper()
	s.Bearer(tokens.AccessToken).RPC("ping", servertest.JSON{}).Want(status)
}

// refused wants an OAuth error whose description has reason.
func (s *scene) refused(answer *servertest.Response, status int, code, reason string) {
	s.T.Helper()
	var got params
	if err := json.Unmarshal(answer.Want(status).Body, &got); err != nil || got["error"] != code || !strings.Contains(got["error_description"], reason) {
		s.T.Errorf("got %s, want %s about %q", answer.Body, code, reason)
	}
}

// shows wants a page that has each text, and that leads nowhere.
func (s *scene) shows(answer *servertest.Response, status int, texts ...string) {
	s.T.Helper()
	for _, text := range texts {
		if !strings.Contains(string(answer.Want(status).Body), text) || answer.Header.Get("Location") != "" {
			s.T.Errorf("the page lacks %q, or redirects:\n%s", text, answer.Body)
		}
	}
}
