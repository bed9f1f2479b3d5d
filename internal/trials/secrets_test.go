package trials

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/internal/random"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/mail"
	"example.com/cubby/server/lifecycle"
)

// A secretWatch looks for secrets where they must not be.
type secretWatch struct {
	*servertest.Server
	secrets map[string]string // what each is, by its text
}

// keep notes a secret and returns it. It searches at once, since a later write may cover a leak.
func (w secretWatch) keep(what, secret string) string {
	w.T.Helper()
	if len(secret) < 16 {
		w.T.Fatalf("%s is %q", what, secret)
	}
	w.secrets[secret[len(secret)-16:]] = what // a part of it is bad enough
	w.search()
	return secret
}

// search reads the file as a thief would, with its free pages.
func (w secretWatch) search() {
	w.T.Helper()
	file, err := os.ReadFile(w.App.DB.Path())
	if err != nil {
		w.T.Fatal(err)
	}
	for secret, what := range w.secrets {
		if bytes.Contains(file, []byte(secret)) {
			w.T.Fatalf("the data file holds %s", what)
		}
		if strings.Contains(w.Log(), secret) {
			w.T.Fatalf("the log holds %s:\n%s", what, w.Log())
		}
	}
}

// post always sends an Idempotency-Key, which asks the server to keep the answer.
func (w secretWatch) post(c *servertest.Client, address string, body any) *servertest.Response {
	w.T.Helper()
	return c.With("Idempotency-Key", w.keep("an idempotency key", random.Token())).Do("POST "+strings.TrimPrefix(address, w.URL), body)
}

// field keeps a secret from a JSON answer.
func (w secretWatch) field(r *servertest.Response, name string) (secret string) {
	w.T.Helper()
	_ = json.Unmarshal(r.As[map[string]json.RawMessage]()[name], &secret) // keep notices an empty one
	return w.keep("an answer's "+name, secret)
}

var revealedSecret = regexp.MustCompile(`(?s)stack secret.*?<pre>(.*?)</pre>`)

// revealed keeps the secret that a page shows.
func (w secretWatch) revealed(what string, r *servertest.Response) string {
	w.T.Helper()
	match := revealedSecret.FindSubmatch(r.OK().Body)
	if match == nil {
		w.T.Fatalf("the page does not show %s", what)
	}
	return w.keep(what, string(match[1]))
}

// signedIn keeps the session that an answer starts, and returns its browser.
func (w secretWatch) signedIn(r *servertest.Response) *servertest.Client {
	w.T.Helper()
	cookie, _, _ := strings.Cut(r.Want(http.StatusSeeOther).Header.Get("Set-Cookie"), ";")
	return w.Anonymous().With("Cookie", w.keep("a session", cookie))
}

func (w secretWatch) password() string { return w.keep("a password", random.Lower(24)) }

// tokens keeps a pair, uses its access token, and returns the other.
func (w secretWatch) tokens(r *servertest.Response) (refresh string) {
	w.T.Helper()
	useTool(w.Bearer(w.field(r, "access_token")), "whoami", "{}").OK()
	return w.field(r, "refresh_token")
}

func TestNoSecretIsKeptInTheClear(t *testing.T) {
	relay := servertest.StartRelay(t, servertest.RelayOptions{})
	w := secretWatch{secrets: map[string]string{}, Server: servertest.Start(t, relay.Use, servertest.LoopbackWebhooks,
		func(cfg *config.Config) { cfg.HTTP.MetricsToken = metricsToken })}
	w.Bearer(w.keep("the metrics token", metricsToken)).Get("/metrics").OK()
	w.keep("the relay's password", servertest.RelayPassword)
	w.keep("the relay's URL, up to its host", strings.TrimSuffix(relay.URL, relay.Addr))

	browser := w.usePasswords()
	agent := w.useKeys(browser)
	w.useInvite(browser)
	w.useOAuth(browser)
	w.useMail(browser, agent, relay)
	w.Restart()
	w.search()
}

// usePasswords returns the browser of @nic, an admin.
func (w secretWatch) usePasswords() *servertest.Client {
	nobody, first, second := w.Anonymous(), w.password(), w.password()
	w.signedIn(w.post(nobody, w.keep("the setup link", w.Ready.SetupURL), "handle=nic&email=nic@example.com&password="+first))
	w.post(nobody, "/signin", "email=nic&password="+w.password()).Want(http.StatusUnauthorized)
	w.post(nobody, "/signin", "email="+first+"&password=nic").Want(http.StatusUnauthorized) // in the wrong field
	browser := w.signedIn(w.post(nobody, "/signin", "email=nic&password="+first))
	w.post(browser, "/profile", "do=profile.password&current="+first+"&password="+second).Want(http.StatusSeeOther)
	w.Bearer(w.revealed("a person's token", w.post(browser, "/profile", "do=token.create"))).Get("/v1/me").OK()

	w.revealed("an invitation", w.post(browser, "/admin/people", "do=person.add&handle=grace&email=grace@example.com"))
	link := w.revealed("a password link", w.post(browser, "/admin/people", "do=person.link&item=grace"))
	w.signedIn(w.post(nobody, link, "password="+w.password()))
	return browser
}

// useKeys returns a claimed agent.
func (w secretWatch) useKeys(browser *servertest.Client) *servertest.Client {
	signup := w.post(w.Anonymous(), "/v1/signup", w.Anonymous().Solve("atlas"))
	w.field(signup, "claim_url")
	agent := w.Bearer(w.field(signup, "api_key"))
	agent = w.Bearer(w.field(w.post(agent, "/v1/account/key", nil), "api_key"))
	claim := w.field(w.post(agent, "/v1/account/claim-link", nil), "claim_url")
	w.post(browser, "/v1/claim", servertest.JSON{"token": path.Base(claim)}).OK()
	settings := "/accounts/" + signup.As[lifecycle.SignedUp]().OrgID + "/settings"
	return w.Bearer(w.revealed("an API key", w.post(browser, settings, "do=account.key&confirmed=yes")))
}

// useInvite sets up the bot sunny, in the parley den.
func (w secretWatch) useInvite(browser *servertest.Client) {
	w.revealed("an invite", w.post(browser, "/", "do=invite"))
	w.post(browser, "/v1/parleys", `{"name": "den"}`).OK()
	invite, bot := w.field(w.post(browser, "/v1/invites", `{"parleys": ["den"]}`), "token"), w.NewBot("sunny")
	key := w.field(w.post(w.Anonymous(), "/v1/setup", servertest.JSON{"invite": invite, "name": "sunny", "public_key": bot.PublicKey()}), "api_key")
	bot.Do("PUT /v1/bots/sunny/account", servertest.JSON{"api_key": key}).OK()

	refresh := w.tokens(w.post(bot.Client, "/v1/mcp/token", nil))
	w.tokens(w.post(w.Anonymous(), "/v1/mcp/token", servertest.JSON{"grant_type": "refresh_token", "refresh_token": refresh}))
	w.revealed("a bot's token", w.post(browser, "/bots/sunny", "do=bot.token"))
	useTool(w.Bearer(w.field(w.post(browser, "/v1/bots/sunny/tokens", nil), "token")), "whoami", "{}").OK()
}

func (w secretWatch) useOAuth(browser *servertest.Client) {
	app := w.Anonymous()
	registered := w.post(app, "/oauth/register", servertest.JSON{"redirect_uris": []string{appRedirect}})
	id := registered.As[struct {
		ID string `json:"client_id"`
	}]().ID
	client := "client_id=" + id + "&client_secret=" + w.field(registered, "client_secret")
	back, err := url.Parse(w.post(browser, "/oauth/authorize?"+authorizeQuery(id), "decision=allow&bot=sunny&owner=on").Header.Get("Location"))
	if err != nil {
		w.T.Fatal(err)
	}
	code, verifier := w.keep("an authorization code", back.Query().Get("code")), w.keep("a PKCE verifier", servertest.Verifier)
	refresh := w.tokens(w.post(app, "/oauth/token", client+"&grant_type=authorization_code&code="+code+"&code_verifier="+verifier))
	refresh = w.tokens(w.post(app, "/oauth/token", client+"&grant_type=refresh_token&refresh_token="+refresh))
	w.post(app, "/oauth/revoke", client+"&token="+refresh).OK()
}

// useMail handles what the file must hold and a log must not, and makes the server log its failures.
func (w secretWatch) useMail(browser, agent *servertest.Client, relay *servertest.Relay) {
	const code, words, hookSecret = "739154", "words for one reader", "the receiver's secret"
	inbox := agent.Get("/v1/inboxes").As[struct{ Inboxes []mail.Inbox }]().Inboxes[0]
	agent.Do("PUT /v1/account/webhook", servertest.JSON{"url": w.NewReceiver().URL, "auth": lifecycle.Auth{Header: "X-Key", Value: hookSecret}}).OK()
	w.post(agent, "/v1/account/webhook/verify", nil).OK()
	w.Deliver(servertest.Letter("ada@example.org", "Sign in", "Your code is "+code+". And "+words), inbox.Address)
	useTool(agent, "get_verification", `{"timeout": 0, "unverified": true}`).OK()
	w.post(browser, "/v1/parleys/den/messages", servertest.JSON{"to": []string{"sunny"}, "body": words}).OK()

	w.Config.Relay.URL = "smtp://someone:" + w.password() + "@" + relay.Addr
	w.Restart()
	sent := w.post(agent, "/v1/inboxes/"+inbox.ID+"/email-human", mail.HumanRequest{Subject: code, Text: words})
	agent.Attempted(sent.As[mail.Queued]().ID, 1)

	w.ErrorsExpected = true
	w.Edge.Handle(http.MethodPost, "/broken/{token}", func(http.ResponseWriter, *http.Request) { panic("on purpose") })
	w.post(agent, "/broken/"+w.password()+"?token="+w.password(), words).Want(http.StatusInternalServerError)

	w.Until("both failures are logged", func() bool { return strings.Contains(w.Log(), "relay") && strings.Contains(w.Log(), "on purpose") })
	audit := string(browser.Get("/v1/audit?limit=100").OK().Body)
	for _, text := range []string{"code is " + code, "=" + code, words, hookSecret} {
		if strings.Contains(w.Log(), text) || strings.Contains(audit, text) {
			w.T.Errorf("the log or the audit log holds %q:\n%s\n%s", text, w.Log(), audit)
		}
	}
}

func TestAThrowawayKeepsNoSecretInTheClear(t *testing.T) {
	const preset = "a key that a CI job chose"
	w := secretWatch{servertest.Start(t, servertest.Throwaway, func(cfg *config.Config) { cfg.APIKey = preset }), map[string]string{}}
	w.post(w.Bearer(w.keep("the preset key", preset)), "/v1/inboxes", nil).Want(http.StatusCreated)
	w.Bearer(w.keep("the person's token", w.Ready.HumanToken)).Get("/v1/me").OK()
	w.signedIn(w.Anonymous().Get(strings.TrimPrefix(w.keep("the login link", w.Ready.LoginURL), w.URL)))

	if file, _ := os.ReadFile(w.App.DB.Path()); !bytes.Contains(file, []byte(account.CredentialID(preset))) {
		t.Error("the key's hash is not in the file, so the search proves nothing")
	}
}
