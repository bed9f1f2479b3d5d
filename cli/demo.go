package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/emersion/go-smtp"

	"example.com/cubby/client"
)

const (
	demoSender   = "no-reply@shop.test"
	demoProfile  = "demo"
	demoPatience = 15 * time.Second
)

const demoMail = `From: Example Shop <%s>
To: %s
Date: %s
Subject: Confirm your email address
Content-Type: text/plain; charset=utf-8

Welcome to Example Shop!

Your verification code is %06d. It expires in 10 minutes.
`

type demoCommand struct{}

func (*demoCommand) Help() string {
	return "It signs up unless there is a key already, sends a sample verification mail to that account over SMTP, and waits for the code as an agent would."
}

func (*demoCommand) Run(e *env) error {
	id, health, err := e.demoServer()
	if err != nil {
		return err
	}
	api, err := e.demoAccount(id)
	if err != nil {
		return err
	}
	address, err := demoAddress(e.ctx, api)
	if err != nil {
		return err
	}
	// The tag keeps this mail apart from the account's own, and from another demo's.
	tagged := strings.Replace(address, "@", "+demo-"+strings.ToLower(rand.Text()[:6])+"@", 1)
	server, _ := url.Parse(id.URL) // canonicalServer wrote it
	relay := net.JoinHostPort(server.Hostname(), strconv.Itoa(health.SMTPPort))
	if err := sendDemoMail(e.ctx, relay, tagged); err != nil {
		return fmt.Errorf("sending the sample mail over SMTP to %s: %w", relay, err)
	}
	result, err := api.WaitForMail(e.ctx, client.Wait{Inbox: tagged, Require: client.RequireCode}, demoPatience)
	if err != nil {
		return err
	}
	m := result.Messages[0]
	return e.print(map[string]string{"address": address, "id": m.ID, "code": m.Code()}, func(w io.Writer) {
		e.note("Sent a sample verification mail to %s, over SMTP at %s.", address, relay)
		e.note("To see it: %s\nThe code that Cubby found in it:", id.command("read "+m.ID))
		fmt.Fprintln(w, m.Code())
	})
}

// demoServer waits for the server. If the profile's is gone, the user probably
// means the one that "cubby serve" has just started.
func (e *env) demoServer() (*identity, client.Health, error) {
	usual, err := e.identity()
	if err != nil {
		return nil, client.Health{}, err
	}
	if !usual.remembered || usual.URL == defaultServer {
		return e.awaitServer(demoPatience, usual)
	}
	local := &identity{URL: defaultServer, connect: e.connect, profile: usual.profile} // no key: that is the other server's
	id, health, err := e.awaitServer(demoPatience, usual, local)
	if id == local {
		e.note("%s, the server of profile %q, does not answer. The demo uses %s.", usual.URL, usual.profile.name, local.URL)
		e.called = local
	}
	return id, health, err
}

// demoAccount returns a client for an account that receives mail, and signs
// up if there is none. An account that the user saved stays in its profile
// even if it is gone from this server: that may have started on the wrong file.
func (e *env) demoAccount(id *identity) (api *client.Client, err error) {
	if id.keyFromEnv {
		if api, err = e.stillReceiving(id, &savedAccount{APIKey: id.APIKey}); api != nil || err != nil {
			return api, err
		}
		e.note("The key in CUBBY_API_KEY has no account at %s that receives mail, so the demo does without. Unset it for other commands.", id.URL)
	}
	if saved := id.profile.Servers[id.URL].Account; saved != nil {
		if api, err = e.stillReceiving(id, saved); api != nil || err != nil {
			return api, err
		}
		if !saved.Demo {
			e.note("The account in profile %q is gone or no longer receives mail. It stays there; the demo uses profile %q.", id.profile.name, demoProfile)
			id.profile.name = demoProfile
		}
	}
	id.profile, err = editProfile(e.ctx, id.profile.name, func(p *profile) (err error) {
		if api, err = e.stillReceiving(id, p.Servers[id.URL].Account); api != nil || err != nil {
			return err // another demo got here first
		}
		made, err := id.anonymous().Signup(e.ctx, "demo")
		if err != nil {
			return err
		}
		api = e.connect(id.URL, made.APIKey)
		e.note("Signed up, and saved the key in profile %q.", p.name)
		return e.keep(p, id.URL, keyholder{Account: &savedAccount{APIKey: made.APIKey, Address: made.Inbox.Address, Demo: true}})
	})
	return api, err
}

// stillReceiving returns a client for a saved account, or nil if it is gone or inactive.
func (e *env) stillReceiving(id *identity, saved *savedAccount) (*client.Client, error) {
	if saved == nil {
		return nil, nil
	}
	api := e.connect(id.URL, saved.APIKey)
	account, err := api.Account(e.ctx)
	if client.ErrorCode(err) == "unauthorized" || err == nil && !account.Active() {
		return nil, nil
	}
	return api, err
}

func demoAddress(ctx context.Context, api *client.Client) (string, error) {
	inboxes, err := api.Inboxes(ctx)
	if err != nil {
		return "", err
	}
	if len(inboxes) > 0 {
		return inboxes[0].Address, nil
	}
	inbox, err := api.CreateInbox(ctx, client.NewInbox{Name: "demo"})
	return inbox.Address, err
}

// demoLine returns the command that runs the demo against the server at url.
func (e *env) demoLine(url string) string {
	if id, err := e.identity(); err == nil && id.URL == url {
		return "cubby demo"
	}
	return "cubby demo --url " + url
}

func sendDemoMail(ctx context.Context, relay, to string) error {
	ctx, cancel := context.WithTimeout(ctx, demoPatience)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", relay)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	text := fmt.Sprintf(demoMail, demoSender, to, time.Now().Format(time.RFC1123Z), 100000+mathrand.N(900000))
	return smtp.NewClient(conn).SendMail(demoSender, []string{to}, strings.NewReader(text))
}
