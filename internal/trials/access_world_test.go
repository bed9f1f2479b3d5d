package trials

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"hash/crc32"
	"io"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store"
)

// callers is a set of those who try each request. All that is asked for is
// @nic's: the account atlas, the bot sunny that is linked to it, and the parley den.
type callers uint32

const (
	byNobody callers = 1 << iota
	byReplacedKey
	byRevokedToken
	byExpiredCookie
	byExpiredMCP
	byRevokedMCP
	byRefreshToken
	byExpiredBot
	byDisabledBot
	byReplacedBotKey
	byScraper     // the metrics token
	byOtherOrigin // @nic's cookie, sent by another site's page

	byOwner // people come with a cookie
	byOwnerToken
	byReader // of atlas
	byMember // of den
	byStranger
	byAdmin

	byKey // of atlas
	byOtherKey
	bySandboxKey

	byBot // sunny's signature
	byMemberBot
	byOtherBot

	byBotMCP
	byMemberMCP
	byOtherMCP
	byOwnerGrant // sunny's, with @nic's owner scope
	byOtherGrant // with the owner scope of the stranger, who has a parley too

	anyone = byOtherGrant<<1 - 1

	theOwner   = byOwner | byOwnerToken
	theBot     = byBot | byBotMCP | byOwnerGrant
	memberBots = byMemberBot | byMemberMCP
	anyCookie  = byOwner | byReader | byMember | byStranger | byAdmin
	anyPerson  = anyCookie | byOwnerToken
	anyKey     = byKey | byOtherKey | bySandboxKey
	anySigner  = byBot | byMemberBot | byOtherBot
	anyGrant   = byOwnerGrant | byOtherGrant
	anyMCP     = byBotMCP | byMemberMCP | byOtherMCP | anyGrant
	anyBot     = anySigner | anyMCP
)

// audiences says who may ever see each private text, in any answer.
var audiences = map[string]callers{
	"hush-subject": theOwner | byKey | theBot | byReader,
	"hush-body":    theOwner | byKey | theBot | byReader,
	"hush-file":    theOwner | byKey | theBot | byReader,
	"hush-hook":    theOwner | byKey,
	"hush-bothook": theOwner | byBot,
	"hush-talk":    theOwner | theBot,
	"hush-held":    theOwner | byOwnerGrant,
	"hush-reason":  theOwner | byOwnerGrant,
	"hush-label":   theOwner,
	"hush-notify":  theOwner,
}

const (
	accessPassword = "correct horse battery"
	metricsToken   = "a-token-for-the-metrics"
	appRedirect    = "http://127.0.0.1/callback" // never visited
)

const mailWithAFile = "From: ada@example.org\r\nSubject: hush-subject\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n" +
	"--b\r\nContent-Type: text/html\r\n\r\n<p>hush-body: your code is 739154.</p>\r\n" +
	"--b\r\nContent-Type: text/plain\r\nContent-Disposition: attachment; filename=a.txt\r\n\r\nhush-file\r\n--b--\r\n"

// An accessWorld is a server with one of everything, and every kind of caller.
type accessWorld struct {
	*servertest.Server
	t       *testing.T
	callers []accessCaller
	names   map[string]string // what each {name} in the table stands for

	scratch string // a file
	saved   []byte // the data file as it was built
	state   map[string]uint32
}

type accessCaller struct {
	*servertest.Client
	is   callers
	name string
}

func newAccessWorld(t *testing.T) *accessWorld {
	srv := servertest.Start(t, servertest.StartRelay(t, servertest.RelayOptions{}).Use, servertest.Vouch(t, "example.org"),
		servertest.LoopbackWebhooks, func(cfg *config.Config) { cfg.HTTP.MetricsToken = metricsToken })
	w := &accessWorld{Server: srv, t: t, scratch: filepath.Join(t.TempDir(), "copy.db"), names: map[string]string{
		"bot": "sunny", "parley": "den", "knocker": "knocker", "waif": "waif", "member": "@max", "attachment": "att_1",
		"asset": "app.css", "error": "not_found", "password": url.QueryEscape(accessPassword), "hook": srv.NewReceiver().URL,
		"public_key": base64.RawURLEncoding.EncodeToString(srv.NewBot("").Key.Public().(ed25519.PublicKey)),
	}}
	nic := srv.AddPerson("nic")
	w.addLapsed(nic)
	w.addOwned(nic)
	w.addOutsiders(nic)
	w.addLinks(nic)
	nic.Do("PUT /v1/me/notify", servertest.JSON{"url": w.names["hook"] + "/hush-notify"}).OK() // last, so that nothing is pushed

	srv.Clock.Advance(5 * time.Minute) // so that no short window ends during the test
	srv.Housekeep()
	w.saved, w.state = w.backup(), w.fingerprint()
	return w
}

func (w *accessWorld) add(is callers, name string, c *servertest.Client) {
	w.callers = append(w.callers, accessCaller{c, is, name})
}

func (w *accessWorld) sure(value string, err error) string {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
	return value
}

func (w *accessWorld) issue(kind account.Kind, subject string) string {
	return w.sure(w.App.DB.Write(func(tx *store.Tx) (string, error) {
		return account.Issue(tx, account.Credential{Kind: kind, Subject: subject, Expires: tx.Now().Add(account.SessionLife)}), nil
	}))
}

func (w *accessWorld) browser(session string) *servertest.Client {
	return w.Anonymous().With("Cookie", "cubby_session="+session)
}

func (w *accessWorld) signIn(p *servertest.Person) *servertest.Client {
	return w.browser(w.issue(account.Session, "@"+p.Handle))
}

// addLapsed adds the credentials that time has ended, and leaves the clock just past a midnight.
func (w *accessWorld) addLapsed(nic *servertest.Person) {
	expired := w.NewBot("expired")
	expired.Register(nic.Email).OK()
	w.add(byNobody, "nobody", w.Anonymous())
	w.add(byExpiredBot, "an expired bot", expired.Client)
	w.add(byExpiredCookie, "an expired cookie", w.signIn(nic))
	w.add(byExpiredMCP, "an expired MCP token", nic.AddBot("elder").MCP())
	now := clock.At(w.Clock.Now())
	w.Clock.Advance(account.SessionLife + now.Tomorrow().Sub(now))
}

// addOwned adds what is @nic's, and those who have or had a right to it.
func (w *accessWorld) addOwned(nic *servertest.Person) {
	session := w.sure(w.App.Accounts.SetPassword(path.Base(w.sure(w.App.Accounts.ResetLink(account.Operator, "nic"))), accessPassword, ""))
	w.names["session_id"], w.names["token_id"] = account.CredentialID(session), account.CredentialID(nic.Token)
	revoked := w.issue(account.PersonToken, "@nic")
	w.sure("", w.App.Accounts.RevokeMine(nic.Caller(), account.CredentialID(revoked)))
	w.add(byOwner, "the owner", w.browser(session))
	w.add(byOwnerToken, "the owner's token", nic.Client)
	w.add(byRevokedToken, "a revoked token", w.Bearer(revoked))
	w.add(byOtherOrigin, "another origin", w.browser(session).With("Origin", "https://elsewhere.example").With("Sec-Fetch-Site", "cross-site"))

	atlas := nic.Claim(w.Signup("atlas"))
	w.add(byReplacedKey, "a replaced key", atlas.Client)
	key := w.Bearer(atlas.Do("POST /v1/account/key", nil).As[lifecycle.NewAccount]().APIKey)
	w.add(byKey, "the key", key)
	w.names["key"] = key.Token
	w.add(byReader, "a reader", w.signIn(w.AddPerson("rita")))
	nic.Do("PATCH /v1/account", `{"readers": ["rita"], "send_scope": "any", "mail_events": true}`).OK()
	key.Do("PUT /v1/account/webhook", servertest.JSON{"url": w.names["hook"] + "/hush-hook"}).OK()
	w.Deliver(mailWithAFile, atlas.Address)
	letter := key.Mails("")[0]
	w.names["account"], w.names["inbox"], w.names["mail"], w.names["thread"] = atlas.OrgID, atlas.Inbox.ID, letter.ID, letter.ThreadID

	nic.AddParley("den")
	w.addSunny(nic)
	quill, knocker, disabled := nic.AddBot("quill", "den"), nic.AddBot("knocker"), nic.AddBot("benched", "den")
	nic.SetReplyMode("den", "quill", "approve")
	w.names["held"] = quill.Send("den", "hush-held", "sunny").ID
	knocker.Do("POST /v1/parleys/den/join", `{"reason": "hush-reason"}`).OK()
	nic.Do("PATCH /v1/bots/benched", `{"disabled": true}`).OK()
	w.add(byDisabledBot, "a disabled bot", disabled.Client)
	w.NewBot("waif").Register(nic.Email).OK()
}

func (w *accessWorld) addSunny(nic *servertest.Person) {
	old, sunny := nic.AddBot("sunny", "den"), w.NewBot("sunny")
	w.add(byReplacedBotKey, "a bot's replaced key", old.Client)
	w.add(byRevokedMCP, "a revoked MCP token", old.MCP())
	nic.Do("PATCH /v1/bots/sunny", servertest.JSON{"public_key": sunny.PublicKey()}).OK()
	nic.Do("PUT /v1/bots/sunny/account", servertest.JSON{"org_id": w.names["account"]}).OK()
	sunny.Do("PUT /v1/bots/sunny/webhook", servertest.JSON{"url": w.names["hook"] + "/hush-bothook"}).OK()
	talk := nic.Send("den", "hush-talk", "sunny")
	w.names["talk"], w.names["talk_id"] = talk.ConvKey, talk.ID
	w.names["bot_token_id"] = account.CredentialID(w.sure(w.App.IssueBotToken(nic.Caller(), "sunny", "hush-label")))

	client, _, err := w.App.Accounts.RegisterOAuthClient(account.Origin{}, account.OAuthClient{Name: "An app", Redirects: []string{appRedirect}}, false)
	w.names["client"], w.names["authorization"] = w.sure(client, err), authorizeQuery(client)
	minted, granted := sunny.Mint(), w.grant(nic, "sunny")
	w.names["minted_refresh"], w.names["granted_refresh"] = minted.RefreshToken, granted.RefreshToken
	w.add(byBot, "the bot", sunny.Client)
	w.add(byBotMCP, "the bot's MCP token", w.Bearer(minted.AccessToken))
	w.add(byRefreshToken, "a refresh token", w.Bearer(minted.RefreshToken))
	w.add(byOwnerGrant, "the owner's grant", w.Bearer(granted.AccessToken))
}

func authorizeQuery(client string) string {
	return "response_type=code&code_challenge_method=S256&code_challenge=" + servertest.Challenge + "&client_id=" + client
}

func (w *accessWorld) grant(p *servertest.Person, bot string) lifecycle.Tokens {
	client := account.OAuthClient{ID: w.names["client"]}
	code := w.sure(w.App.Allow(p.Caller(), lifecycle.Consent{Client: client, Challenge: servertest.Challenge, Bot: bot, Owner: true}))
	tokens, err := w.App.Redeem(account.Redemption{Client: client.ID, Code: code, Verifier: servertest.Verifier})
	w.sure("", err)
	return tokens
}

// addOutsiders adds those who have things of their own.
func (w *accessWorld) addOutsiders(nic *servertest.Person) {
	member, sam := w.AddPerson("max"), w.AddPerson("sam")
	nic.Do("PUT /v1/parleys/den/members/@max", nil).OK()
	echo := member.AddBot("echo")
	nic.Admit(echo, "den")
	w.add(byMember, "a member", w.signIn(member))
	w.add(byMemberBot, "a member's bot", echo.Client)
	w.add(byMemberMCP, "a member's MCP token", echo.MCP())

	sam.AddParley("lair")
	other, rook, sandbox := sam.Claim(w.Signup("boreas")), sam.AddBot("rook", "lair"), w.Signup("castor")
	sam.Do("PATCH /v1/account", `{"send_scope": "any"}`).OK()
	sam.Do("PUT /v1/bots/rook/account", servertest.JSON{"org_id": other.OrgID}).OK()
	w.names["sandbox"], w.names["claim"], w.names["other_key"] = sandbox.OrgID, path.Base(sandbox.ClaimURL), other.APIKey
	w.add(byStranger, "a stranger", w.signIn(sam))
	w.add(byOtherKey, "another account", other.Client)
	w.add(bySandboxKey, "an unclaimed account", sandbox.Client)
	w.add(byOtherBot, "another bot", rook.Client)
	w.add(byOtherMCP, "another bot's MCP token", rook.MCP())
	w.add(byOtherGrant, "a stranger's grant", sam.GrantOwner("rook"))
	w.add(byScraper, "the metrics token", w.Bearer(metricsToken))
	w.add(byAdmin, "an admin", w.signIn(w.AddAdmin("ada")))
}

// addLinks adds what anyone may use who holds it.
func (w *accessWorld) addLinks(nic *servertest.Person) {
	_, link, err := w.App.Accounts.AddPerson(account.Operator, account.Person{Handle: "grace", Email: "grace@example.com", Admin: true})
	w.names["password_link"] = path.Base(w.sure(link, err))
	w.names["setup_link"], w.names["login_link"] = w.issue(account.SetupLink, "first person"), w.issue(account.LoginLink, "@grace")
	w.names["invite"] = nic.Do("POST /v1/invites", nil).As[lifecycle.Invite]().Token
	solved := w.Anonymous().Solve("")
	w.names["challenge"], w.names["nonce"] = solved["challenge"].(string), solved["nonce"].(string)
}

func (w *accessWorld) backup() []byte {
	var file bytes.Buffer
	w.sure("", w.App.DB.Backup(func(int64) io.Writer { return &file }))
	return file.Bytes()
}

// bookkeeping begins the names of the tables that a refusal or a restart may write to.
var bookkeeping = []string{"parley.nonces", "parley.counters", "account.audit", "account.guesses", "store.expiries", "store.journal", "admin.served"}

// fingerprint sums up each table of the data file, but for its bookkeeping.
func (w *accessWorld) fingerprint() map[string]uint32 {
	w.sure("", os.WriteFile(w.scratch, w.backup(), 0o600))
	db, err := bbolt.Open(w.scratch, 0, &bbolt.Options{ReadOnly: true})
	w.sure("", err)
	defer db.Close()
	sums := map[string]uint32{}
	w.sure("", db.View(func(tx *bbolt.Tx) error {
		return tx.ForEach(func(name []byte, table *bbolt.Bucket) error {
			if slices.ContainsFunc(bookkeeping, func(prefix string) bool { return strings.HasPrefix(string(name), prefix) }) {
				return nil
			}
			return table.ForEach(func(key, value []byte) error {
				sums[string(name)] += crc32.ChecksumIEEE(slices.Concat(key, value))
				return nil
			})
		})
	}))
	return sums
}

// undo puts the world back as it was built, and returns the tables that had changed.
func (w *accessWorld) undo() (changed []string) {
	now := w.fingerprint()
	for _, table := range slices.AppendSeq(slices.Collect(maps.Keys(now)), maps.Keys(w.state)) {
		if now[table] != w.state[table] && !slices.Contains(changed, table) {
			changed = append(changed, table)
		}
	}
	if changed != nil {
		w.Stop()
		w.sure("", os.WriteFile(w.Config.Data, w.saved, 0o600))
		w.StartAgain()
	}
	return changed
}
