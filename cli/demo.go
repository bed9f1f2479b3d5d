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
	id, err := e.identity()
	if err != nil {
		return err
	}
	health, err := e.awaitServer(id.anonymous(), demoPatience)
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
	result, err := api.WaitForMail(e.ctx, client.Wait{Filter: client.Filter{Inbox: tagged}, Require: client.RequireCode}, demoPatience)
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

// demoAccount returns a client for an account that receives mail, and signs
// up if there is none. An account that the user saved stays in its profile
// even if it is gone from this server: that may have started on the wrong file.
func (e *env) demoAccount(id *identity) (api *client.Client, err error) {
	if id.keyFromEnv {
		return id.asAccount()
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
		api = client.New(id.URL, made.APIKey)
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
	api := client.New(id.URL, saved.APIKey)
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
