package main

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"example.com/cubby/parley/httpsig"
)

// liftedQuotas is the only way in which Cubby differs here from how it ships.
var liftedQuotas = []string{
	"CUBBY_HTTP_REQUESTS_PER_SECOND=0", "CUBBY_SIGNUP_PER_MINUTE=0", "CUBBY_SIGNUP_PER_DAY=0",
	"CUBBY_CLAIMED_INBOXES=0", "CUBBY_CLAIMED_INBOXES_PER_DAY=0", "CUBBY_CLAIMED_RECEIVE_PER_MONTH=0", "CUBBY_CLAIMED_STORAGE_MB=0",
	"CUBBY_MAIL_WAITS_PER_ACCOUNT=0", "CUBBY_PARLEY_REGISTRATIONS_PER_DAY=0", "CUBBY_PARLEY_MAX_UNACKED=0",
}

// inboxCount is how many inboxes mail is spread over.
const inboxCount = 64

// instance is a running Cubby with a person, their account and its inboxes.
type instance struct {
	peer
	lab           *lab
	person, agent caller
	addresses     []string
	link          string // sets the person's password
	bots          int    // made so far
}

// serve starts Cubby and sets nothing up.
func (l *lab) serve(name string, flags ...string) *instance {
	dir, web, smtp := l.folder(), freeAddr(), freeAddr()
	p := l.start(dir, web, liftedQuotas, append([]string{l.cubby, "serve", "--http", web, "--smtp", smtp, "--ready-file", "ready.json"}, flags...)...)
	began := time.Now()
	until("Cubby is ready", func() bool {
		_, err := os.Stat(filepath.Join(dir, "ready.json"))
		return err == nil
	})
	p.startup += time.Since(began)
	return &instance{process: p, name: name, smtp: smtp, url: "http://" + web, lab: l}
}

// given is what set-up needs of Cubby's answers.
type given struct {
	ID, Address, Token, Link string
	APIKey                   string `json:"api_key"`
	HumanToken               string `json:"human_token"`
	AccessToken              string `json:"access_token"`
	OrgID                    string `json:"org_id"`
	ConvKey                  string `json:"conv_key"`
	ThreadID                 string `json:"thread_id"`
	Inbox                    struct{ Address string }
	Messages                 []given
}

func decode(data []byte) (g given) {
	check(json.Unmarshal(data, &g))
	return g
}

func (l *lab) synced() *instance {
	c := l.serve("Cubby")
	c.link = c.admin("user", "add", "ada", "--email", "ada@example.com", "--admin").Link
	c.person = bearer(c.url, c.admin("user", "token", "ada").Token)
	c.agent, _ = c.account()
	c.addInboxes()
	return c
}

func (l *lab) throwaway() *instance {
	c := l.serve("Cubby", "--throwaway")
	ready := decode(must(os.ReadFile(filepath.Join(c.dir, "ready.json"))))
	c.person, c.agent = bearer(c.url, ready.HumanToken), bearer(c.url, ready.APIKey)
	c.addInboxes()
	return c
}

func (c *instance) admin(args ...string) given {
	return decode(run(c.dir, nil, append(append([]string{c.lab.cubby, "admin"}, args...), "--json")...))
}

func (c *instance) account() (agent caller, address string) {
	made := c.admin("account", "create", "--owner", "ada")
	return bearer(c.url, made.APIKey), made.Inbox.Address
}

func (c *instance) addInboxes() {
	for range inboxCount {
		c.addresses = append(c.addresses, decode(c.agent.do("POST /v1/inboxes", "")).Address)
	}
}

// A bot is a claimed member of a parley.
type bot struct {
	caller
	name string
}

// parley makes a parley without loop or rate limits, and n bots in it.
func (c *instance) parley(name string, n int) []bot {
	path := "/v1/parleys/" + name
	c.person.do("POST /v1/parleys", fmt.Sprintf(`{"name":%q}`, name))
	c.person.do("PATCH "+path+"/settings", `{"loop_limit":0,"bot_rate_per_min":1000000}`)
	bots := make([]bot, n)
	for i := range bots {
		c.bots++
		public, private, _ := ed25519.GenerateKey(nil) // never fails
		b := bot{name: fmt.Sprintf("bot-%d", c.bots)}
		b.caller = caller{url: c.url, prepare: func(r *http.Request, body []byte) { httpsig.Sign(r, body, b.name, private, time.Now()) }}
		caller{url: c.url}.do("POST /v1/bots",
			fmt.Sprintf(`{"name":%q,"public_key":%q,"owner_email":"ada@example.com"}`, b.name, base64.StdEncoding.EncodeToString(public)))
		c.person.do("POST /v1/bots/"+b.name+"/claim", "")
		b.do("POST "+path+"/join", `{"reason":"to be measured"}`)
		c.person.do("POST "+path+"/bots/"+b.name+"/approve", "")
		bots[i] = b
	}
	return bots
}
