package oauth_test

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/parley"
	"example.com/cubby/server/lifecycle"
)

func TestMetadataComesFromThePublicURL(t *testing.T) {
	anyone := servertest.Start(t, func(c *config.Config) { c.PublicURL = "https://agents.example.com" }).Anonymous()
	for path, want := range map[string]string{
		"/.well-known/oauth-protected-resource":     `"resource":"https://agents.example.com/mcp"`,
		"/.well-known/oauth-protected-resource/mcp": `"authorization_servers":["https://agents.example.com"]`,
		"/.well-known/oauth-authorization-server":   `"issuer":"https://agents.example.com"`,
	} {
		if answer := anyone.Get(path).OK(); !strings.Contains(string(answer.Body), want) || answer.Header.Get("Access-Control-Allow-Origin") != "*" {
			t.Errorf("%s: %v %s", path, answer.Header, answer.Body)
		}
	}
	for _, path := range []string{"/oauth/register", "/oauth/token", "/oauth/revoke"} {
		h := anyone.Do("OPTIONS "+path, nil).Want(204).Header
		if h.Get("Access-Control-Allow-Origin") != "*" || h.Get("Access-Control-Allow-Credentials") != "" {
			t.Errorf("%s: %v", path, h)
		}
	}
}

func TestRegistrationIsBounded(t *testing.T) {
	s := newScene(t)
	for _, uri := range []string{
		"javascript:alert(1)", "JavaScript:alert(1)", "data:text/html,x", "file:///x", "http://app.example/cb", "http://localhost.app.example/",
		"https://app.example/cb#x", "https://a@app.example/", "/cb", "https:cb", "https://app.example/" + strings.Repeat("x", 500),
	} {
		s.refused(s.tryRegister("none", uri), 400, "invalid_redirect_uri", "The redirect URI")
	}
	s.refused(s.tryRegister("none"), 400, "invalid_redirect_uri", "1 to 10")
	s.refused(s.tryRegister("none", slices.Repeat([]string{callback}, 11)...), 400, "invalid_redirect_uri", "1 to 10")
	s.refused(s.tryRegister("private_key_jwt", callback), 400, "invalid_client_metadata", "token_endpoint_auth_method")
	s.refused(s.tryRegister(strings.Repeat("x", 20_000), callback), 413, "invalid_request", "larger than")

	for range 49 {
		s.register("none", "cursor://anysphere.cursor-mcp/oauth/callback", "https://app.example/cb?x=1", "http://[::1]/cb")
	}
	s.refused(s.tryRegister("none", callback), 429, "temporarily_unavailable", "Too many clients")
}

func TestOnlyUnusedClientsExpire(t *testing.T) {
	s := newScene(t)
	tokens, unused := s.connect(), s.register("none", callback)
	s.Clock.Advance(8 * clock.Day)
	s.Housekeep()
	s.refresh(tokens.RefreshToken).OK()
	s.client = unused.ID
	s.refused(s.refresh("any"), 401, "invalid_client", "expired")
	s.shows(s.browser.Get(s.authorizePath(nil)), 400, "add it again")
}

func TestTheConsentPage(t *testing.T) {
	s := newScene(t)
	if to := s.Anonymous().Get(s.authorizePath(nil)).Want(303).Header.Get("Location"); to != "/signin?next="+url.QueryEscape(s.authorizePath(nil)) {
		t.Errorf("a stranger is sent to %s", to)
	}
	page := s.browser.Get(s.authorizePath(params{"scope": "bot owner"}))
	s.shows(page, 200, "<bdi>Helper &lt;b&gt;</bdi>", callback, `value="atlas" selected`, `name="owner" value="yes">`, ">Allow<", ">Deny<")
	if csp := page.Header.Get("Content-Security-Policy"); !strings.Contains(csp, "frame-ancestors 'none'") || strings.Contains(csp, "form-action") {
		t.Errorf("the policy is %q", csp)
	}

	post := "POST " + s.authorizePath(nil)
	s.AddPerson("bob").AddBot("bobs-bot")
	s.shows(s.browser.Do(post, "decision=allow"), 400, "Choose the bot")
	s.shows(s.browser.Do(post, "decision=allow&bot=bobs-bot"), 404, "not yours")
	s.shows(s.browser.Do(post, "decision=allow&new_bot=My+Bot"), 400, `value="my-bot"`)
	s.shows(s.browser.With("Origin", "https://other.example").Do(post, "decision=allow&bot=atlas"), 403, "another site")
	if told := s.sentBack(s.browser.Do(post, "decision=deny&bot=atlas")); told.Get("error") != "access_denied" || told.Has("code") {
		t.Errorf("denying told the client %v", told)
	}

	if tokens := s.connect(); tokens.Scope != "bot" || tokens.Bot != "atlas" {
		t.Errorf("got %+v", tokens)
	}
	tokens := s.redeem(s.allow("bot=atlas&new_bot=fresh&owner=yes"), nil).As[lifecycle.Tokens]()
	if made := s.ada.Get("/v1/bots/fresh").As[parley.BotInfo](); tokens.Scope != "bot owner" || tokens.Bot != "fresh" || made.PublicKey != "" {
		t.Errorf("got %+v for %+v", tokens, made)
	}
}

func TestRedirectsMatchExactlyButForALoopbackPort(t *testing.T) {
	s := newScene(t)
	s.client = s.register("none", callback, "http://localhost/cb", "https://app.example/cb?x=1").ID
	for _, uri := range []string{"http://127.0.0.1:1/callback", "http://127.0.0.1/callback", "http://localhost:5000/cb", "https://app.example/cb?x=1"} {
		answer := s.browser.Do("POST "+s.authorizePath(params{"redirect_uri": uri}), "decision=allow&bot=atlas")
		if !s.sentBack(answer).Has("code") || !strings.HasPrefix(answer.Header.Get("Location"), uri) {
			t.Errorf("%s led to %s", uri, answer.Header.Get("Location"))
		}
	}
	for _, uri := range []string{
		"https://other.example/cb", "https://app.example/cb", "https://app.example:8443/cb?x=1", callback + "/more", "http://localhost:7777/callback", "",
	} {
		for _, who := range []*servertest.Client{s.browser, s.Anonymous()} {
			s.shows(who.Do("POST "+s.authorizePath(params{"redirect_uri": uri}), "decision=allow&bot=atlas"), 400, "not one that this app registered")
		}
	}
}

func TestABadRequestGoesBackToItsClient(t *testing.T) {
	s := newScene(t)
	for _, c := range []struct{ name, value, code string }{
		{"response_type", "token", "unsupported_response_type"},
		{"code_challenge_method", "plain", "invalid_request"},
		{"code_challenge", "", "invalid_request"},
		{"scope", "admin", "invalid_scope"},
		{"resource", "https://other.example/mcp", "invalid_target"},
	} {
		if told := s.sentBack(s.browser.Get(s.authorizePath(params{c.name: c.value}))); told.Get("error") != c.code {
			t.Errorf("%s=%s: %v", c.name, c.value, told)
		}
	}
	s.browser.Get(s.authorizePath(params{"resource": "", "scope": "", "redirect_uri": ""})).OK()
}

func TestACodeIsBoundAndWorksOnce(t *testing.T) {
	s := newScene(t)
	code := s.allow("bot=atlas")
	s.refused(s.redeem(code, params{"code_verifier": servertest.Verifier + "x"}), 400, "invalid_grant", "code_verifier does not match")
	s.refused(s.redeem(code, params{"code_verifier": ""}), 400, "invalid_request", "code_verifier is missing")
	s.refused(s.redeem(code, params{"redirect_uri": "http://127.0.0.1:1/callback"}), 400, "invalid_grant", "redirect_uri")
	s.refused(s.redeem(code, params{"client_id": s.register("none", callback).ID}), 400, "invalid_grant", "another client")
	s.refused(s.redeem(code, params{"resource": "https://other.example/mcp"}), 400, "invalid_target", "not this server")
	s.refused(s.redeem(code, params{"grant_type": "password"}), 400, "unsupported_grant_type", "grant_type")

	tokens := s.redeem(code, nil).As[lifecycle.Tokens]()
	s.wantAccess(tokens, 200)
	s.refused(s.redeem(code, nil), 400, "invalid_grant", "used before")
	s.wantAccess(tokens, 401)

	code = s.allow("bot=atlas")
	s.Clock.Advance(time.Minute)
	s.refused(s.redeem(code, nil), 400, "invalid_grant", "expired")

	code, tokens = s.allow("bot=atlas"), s.connect()
	s.ada.Do("DELETE /v1/bots/atlas", nil).OK()
	s.refused(s.redeem(code, nil), 400, "invalid_grant", "deleted")
	s.refused(s.refresh(tokens.RefreshToken), 400, "invalid_grant", "deleted")
}

func TestRefreshTokensRotateWithGrace(t *testing.T) {
	s := newScene(t)
	renew := func(old lifecycle.Tokens) lifecycle.Tokens {
		return s.refresh(old.RefreshToken).As[lifecycle.Tokens]()
	}
	first := s.connect()
	s.Anonymous().Do("POST /v1/mcp/token", servertest.JSON{"grant_type": "refresh_token", "refresh_token": first.RefreshToken}).Want(401)
	kept := renew(first)
	s.Clock.Advance(30 * time.Second)
	s.wantAccess(renew(first), 200)

	s.Clock.Advance(2 * time.Hour)
	newest := renew(kept)
	s.wantAccess(newest, 200)
	s.refused(s.refresh(first.RefreshToken), 400, "invalid_grant", "used before")
	s.wantAccess(newest, 401)
	s.refused(s.refresh(newest.RefreshToken), 400, "invalid_grant", "revoked")
}

func TestAClientRevokesOnlyItsOwnGrant(t *testing.T) {
	s := newScene(t)
	tokens := s.connect()
	s.Anonymous().Do("POST /oauth/revoke", params{"client_id": s.register("none", callback).ID, "token": tokens.AccessToken}.encode(nil)).OK()
	s.wantAccess(tokens, 200)
	for range 2 {
		s.Anonymous().Do("POST /oauth/revoke", params{"client_id": s.client, "token": tokens.RefreshToken}.encode(nil)).OK()
	}
	s.wantAccess(tokens, 401)
	s.refused(s.refresh(tokens.RefreshToken), 400, "invalid_grant", "revoked")
}

func TestAConfidentialClientProvesItself(t *testing.T) {
	s := newScene(t)
	client := s.register("", callback)
	s.client = client.ID
	code := s.allow("bot=atlas")
	s.refused(s.redeem(code, nil), 401, "invalid_client", "client_secret")
	s.refused(s.redeem(code, params{"client_secret": "wrong"}), 401, "invalid_client", "client_secret")
	tokens := s.redeem(code, params{"client_secret": client.Secret}).As[lifecycle.Tokens]()

	basic := s.Anonymous().With("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(client.ID+":"+client.Secret)))
	basic.Do("POST /oauth/token", "grant_type=refresh_token&refresh_token="+tokens.RefreshToken).OK()
}
