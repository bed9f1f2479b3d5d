package trials_test

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/client"
	"example.com/cubby/config"
	st "example.com/cubby/internal/servertest"
	"example.com/cubby/server/lifecycle"
)

// askForCertificate leaves an ACME account's key, which is made before the authority is heard.
func (w *writing) askForCertificate() {
	authority := httptest.NewServer(http.NotFoundHandler())
	w.t.Cleanup(authority.Close)
	w.Config.TLS = config.TLS{ACME: true, ACMEDirectory: authority.URL}
	w.Restart()
	w.Until("the key is kept", func() bool { return w.has("certs.acme") })
	w.Config.TLS = config.TLS{}
	w.Restart()
}

func (w *writing) addPeople() {
	w.ada = w.AddAdmin("ada")
	session, err := w.App.Accounts.SetPassword(path.Base(w.ada.Link), keepsakePassword, "a browser")
	check(w.t, err)
	w.browser = w.Anonymous().With("Cookie", "cubby_session="+session)
	check(w.t, only(w.App.Accounts.SignIn(account.Origin{}, "ada", keepsakePassword, "another")))
	_, _ = w.App.Accounts.SignIn(account.Origin{}, "ada", "a guess", "")
	w.AddPerson("gone").Do("DELETE /v1/me", nil).OK()
}

func (w *writing) addMail() {
	w.agent = w.ada.Claim(w.Signup("atlas"))
	signup := w.Anonymous().Solve("guest")
	guest := w.Anonymous().Do("POST /v1/signup", signup).As[lifecycle.SignedUp]()
	w.guest = &st.Agent{Client: w.Bearer(guest.APIKey), SignedUp: guest}
	w.promise(w.Anonymous(), "POST /v1/signup", signup, 400, "pow_reused")
	w.promise(w.ada.Client, "POST /v1/claim", st.JSON{"token": path.Base(guest.ClaimURL)}, 200, "")

	w.ada.Do("PATCH /v1/account", st.JSON{"mail_events": true, "readers": []string{w.AddPerson("bob").Handle}}).OK()
	w.note(w.agent.With("Idempotency-Key", "second"), "POST /v1/inboxes", st.JSON{"name": "second"})
	w.agent.Do("PATCH /v1/inboxes/"+w.agent.Address, st.JSON{"block": []string{"spam.example"}}).OK()
	c := w.DialSMTP()
	c.Envelope("ads@spam.example", w.agent.Address)
	c.Data(st.Letter("ads@spam.example", "Offer", "Buy."), 550)

	w.Deliver(st.Letter("shop@example.org", "Sign in", "Your code is 482913.", "Message-ID: <1@example.org>"), w.agent.Address, guest.Inbox.Address)
	w.agent.Get("/v1/wait?require=otp").OK()
	w.Deliver("In-Reply-To: <1@example.org>\r\n"+string(withAttachment(10<<10)), w.agent.Address)
	w.agent.Do("POST /v1/inboxes/"+w.agent.Address+"/email-human", st.JSON{"subject": "Done", "text": "All done."}).Want(202)
}

func (w *writing) addParley() {
	w.ada.AddParley("lab")
	w.ada.Do("PATCH /v1/parleys/lab/settings", st.JSON{"loop_limit": 3}).OK()
	w.sunny, w.scout = w.ada.AddBot("sunny", "lab"), w.ada.AddBot("scout", "lab")
	w.k.Bots = map[string]ed25519.PrivateKey{"sunny": w.sunny.Key, "scout": w.scout.Key}
	w.sunny.Do("PUT /v1/bots/sunny/account", st.JSON{"api_key": w.agent.APIKey}).OK()
	w.ada.AddBot("leaver", "lab").Do("DELETE /v1/parleys/lab/members/leaver", nil).OK()
	w.ada.AddBot("joiner").Do("POST /v1/parleys/lab/join", st.JSON{"reason": "to help"}).OK()

	w.note(w.sunny.Client, "POST /v1/parleys/lab/messages", client.Draft{To: []string{"scout"}, Body: xs(2000), IdempotencyKey: "once"})
	w.sunny.Send("lab", "and again", "scout")
	replay := w.Anonymous()
	sender := *w.scout.Client
	sender.Prepare = func(r *http.Request, body []byte) {
		w.scout.Prepare(r, body)
		replay.Header = r.Header.Clone()
	}
	const send, draft = "POST /v1/parleys/lab/messages", `{"to": ["sunny"], "body": 1}`
	sender.Do(send, draft).OK()
	w.promise(replay, send, draft, 401, "unauthorized")
	w.scout.Do(send, draft).Refused(429, "loop_limit")
	w.promise(w.scout.Client, send, draft, 429, "loop_limit")

	talk := w.ada.Send("lab", "How is it going?", "scout")
	w.ada.SetReplyMode("lab", "scout", "approve")
	w.ada.Do("POST /v1/parleys/lab/messages/"+w.scout.Send("lab", "Badly.", "@ada").ID+"/reject", nil).OK()
	w.promise(w.ada.Client, "POST /v1/parleys/lab/messages/"+w.scout.Send("lab", "Well.", "@ada").ID+"/approve", nil, 200, "")
	w.ada.Do("POST /v1/parleys/lab/conversations/"+talk.ConvKey+"/read", nil).OK()

	invite := w.ada.Do("POST /v1/invites", st.JSON{"parleys": []string{"lab"}}).As[client.Invite]()
	w.promise(w.Anonymous(), "POST /v1/setup", st.JSON{"invite": invite.Token, "name": "invited", "public_key": w.NewBot("").PublicKey()}, 200, "")
}

func (w *writing) addTokens() {
	stray := w.NewBot("stray")
	stray.Register(w.ada.Email).OK()
	minted := stray.Do("POST /v1/mcp/token", nil).As[client.MCPTokens]()
	user, err := w.App.ToolUser(minted.AccessToken)
	check(w.t, err)
	w.App.LogToolCall(user, user.Caller, account.Event{Action: "whoami", Outcome: "ok"})
	w.promise(w.Anonymous(), "POST /v1/mcp/token", st.JSON{"grant_type": "refresh_token", "refresh_token": minted.RefreshToken}, 200, "")
	w.ada.Do("POST /v1/bots/sunny/tokens", st.JSON{"label": "editor"}).OK()

	app, verifier := account.OAuthClient{Name: "An app", Redirects: []string{"https://app.example/back"}}, xs(43)
	app.ID, _, err = w.App.Accounts.RegisterOAuthClient(account.Origin{}, app, false)
	check(w.t, err)
	challenge := sha256.Sum256([]byte(verifier))
	code, err := w.App.Allow(w.ada.Caller(), lifecycle.Consent{
		Client: app, Redirect: app.Redirects[0], Challenge: base64.RawURLEncoding.EncodeToString(challenge[:]), Bot: "sunny",
	})
	check(w.t, err)
	redeem := w.probe(w.Anonymous().With("Content-Type", "application/x-www-form-urlencoded"), "POST /oauth/token",
		"grant_type=authorization_code&client_id="+app.ID+"&code="+code+"&code_verifier="+verifier, 200)
	w.changes = append([]probe{redeem}, w.changes...) // it lasts only a minute
}

// addDeletions begins three deletions, and cuts them short as a stop would.
func (w *writing) addDeletions() {
	stopped, stop := context.WithCancel(w.t.Context())
	stop()
	w.ada.AddParley("old-lab")
	w.ada.AddBot("old-bot", "old-lab")
	w.ada.Send("old-lab", "Goodbye.", "old-bot")
	old := w.Signup("old")
	w.Deliver(st.Letter("shop@example.org", "Goodbye", "Goodbye."), old.Address)
	by, err := w.App.Accounts.Authenticate(old.APIKey, account.APIKey)
	check(w.t, err)
	_, _ = w.App.Mail.DeleteInbox(stopped, by, old.Address)
	_, _ = w.App.Parleys.DeleteBot(stopped, w.ada.Caller(), "old-bot")
	_, _ = w.App.Parleys.Delete(stopped, w.ada.Caller(), "old-lab")
	w.promise(w.ada.Client, "POST /v1/parleys", st.JSON{"name": "old-lab"}, 409, "")
	w.promise(w.Anonymous(), "POST /v1/bots", st.JSON{"name": "old-bot", "public_key": w.NewBot("").PublicKey(), "owner_email": w.ada.Email}, 409, "")
}

// addWebhooks leaves a push that waits for its retry.
func (w *writing) addWebhooks() {
	receiver := w.NewReceiver()
	receiver.Answer(func(answer http.ResponseWriter, _ *http.Request) {
		if len(receiver.Pushes) > 1 { // the first is the challenge
			answer.WriteHeader(http.StatusBadGateway)
		}
	})
	w.ada.Do("PUT /v1/bots/scout/webhook", st.JSON{"url": receiver.URL, "auth": client.WebhookAuth{Header: "X-Token", Value: xs(20)}}).OK()
	w.ada.Do("POST /v1/bots/scout/webhook/verify", st.JSON{"mode": "any_2xx"}).OK()
	w.Until("a push has failed", func() bool { return w.ada.Get("/v1/bots/scout/webhook").As[client.Webhook]().Failures > 0 })
	check(w.t, w.App.Accounts.PauseSignups(account.Operator, true))
	check(w.t, w.App.Accounts.PauseSignups(account.Operator, false))
}

// recordAnswers reads everything. It reads mail as the owner, who marks none of it.
func (w *writing) recordAnswers() {
	get := func(c *st.Client, paths string) {
		for path := range strings.FieldsSeq(paths) {
			w.note(c, "GET "+path, nil)
		}
	}
	get(w.ada.Client, `/v1/accounts /v1/inboxes /v1/account/refusals /v1/messages /v1/messages?q=code /v1/audit /v1/bots /v1/bots/sunny/tokens
		/v1/bots/scout/webhook /v1/parleys /v1/parleys/lab /v1/parleys/lab/pending /v1/parleys/lab/conversations /.well-known/botparley-keys.json`)
	for _, m := range w.ada.Mails("") {
		get(w.ada.Client, strings.NewReplacer("ID", m.ID, "THREAD", m.ThreadID).Replace("/v1/messages/ID /v1/messages/ID/raw /v1/threads/THREAD"))
	}
	for _, c := range w.ada.Get("/v1/parleys/lab/conversations?all=true").As[client.ConversationList]().Conversations {
		get(w.ada.Client, "/v1/parleys/lab/conversations/"+c.ConvKey)
	}
	get(w.browser, "/v1/me")
	get(w.agent.Client, "/v1/account /v1/inbox")
	get(w.guest.Client, "/v1/account /v1/messages")
	get(w.sunny.Client, "/v1/me /v1/inbox /v1/inboxes")
	get(w.scout.Client, "/v1/me /v1/inbox")
}
