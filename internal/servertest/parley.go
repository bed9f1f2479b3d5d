package servertest

import (
	"crypto/ed25519"
	"encoding/base64"
	"net/http"

	"example.com/cubby/account"
	"example.com/cubby/parley"
	"example.com/cubby/parley/httpsig"
)

// A Bot is a client that signs its requests, by the server's clock.
type Bot struct {
	*Client
	Name string
	Key  ed25519.PrivateKey
}

// NewBot returns a bot with a fresh key that the server has not heard of.
func (s *Server) NewBot(name string) *Bot {
	_, key, _ := ed25519.GenerateKey(nil) // never fails
	b := &Bot{Client: s.Anonymous(), Name: name, Key: key}
	b.Prepare = func(r *http.Request, body []byte) { httpsig.Sign(r, body, b.Name, b.Key, s.Clock.Now()) }
	return b
}

// PublicKey returns the bot's key as requests carry it.
func (b *Bot) PublicKey() string {
	return base64.StdEncoding.EncodeToString(b.Key.Public().(ed25519.PublicKey))
}

// Register asks the server to register the bot, and returns its answer.
func (b *Bot) Register(ownerEmail string) *Response {
	b.Server.T.Helper()
	return b.Server.Anonymous().Do("POST /v1/bots", JSON{"name": b.Name, "public_key": b.PublicKey(), "owner_email": ownerEmail})
}

// AddBot registers a bot that p then claims. It joins the parleys given, which p owns.
func (p *Person) AddBot(name string, parleys ...string) *Bot {
	p.Server.T.Helper()
	b := p.Server.NewBot(name)
	b.Register(p.Email).OK()
	p.Do("POST /v1/bots/"+name+"/claim", nil).OK()
	for _, parley := range parleys {
		p.Admit(b, parley)
	}
	return b
}

// AddParley creates a parley that p owns.
func (p *Person) AddParley(name string) parley.Parley {
	p.Server.T.Helper()
	return p.Do("POST /v1/parleys", JSON{"name": name}).As[parley.Parley]()
}

// Admit has a claimed bot ask to join one of p's parleys, and approves it.
func (p *Person) Admit(b *Bot, parley string) {
	p.Server.T.Helper()
	b.Do("POST /v1/parleys/"+parley+"/join", JSON{"reason": "to help"}).OK()
	p.Do("POST /v1/parleys/"+parley+"/bots/"+b.Name+"/approve", nil).OK()
}

// SetReplyMode sets a bot's reply mode in one of p's parleys.
func (p *Person) SetReplyMode(parley, bot, mode string) {
	p.Server.T.Helper()
	p.Do("PUT /v1/parleys/"+parley+"/bots/"+bot+"/reply-mode", JSON{"reply_mode": mode}).OK()
}

// LiftLimits turns off the loop limit in one of p's parleys, and raises its rate limit to the highest.
func (p *Person) LiftLimits(name string) {
	p.Server.T.Helper()
	p.Do("PATCH /v1/parleys/"+name+"/settings", JSON{"loop_limit": 0, "bot_rate_per_min": parley.MaxBotRatePerMin}).OK()
}

// Caller returns p as a verb takes them.
func (p *Person) Caller() account.Caller {
	p.Server.T.Helper()
	by, err := p.Server.App.Accounts.Authenticate(p.Token, account.PersonToken)
	if err != nil {
		p.Server.T.Error(err)
	}
	return by
}

// Say tries to send a text in a parley.
func (c *Client) Say(parley, text string, to ...string) *Response {
	c.Server.T.Helper()
	return c.Do("POST /v1/parleys/"+parley+"/messages", JSON{"to": to, "body": JSON{"text": text}})
}

// Send is [Client.Say] for a message that must be delivered or held.
func (c *Client) Send(name, text string, to ...string) parley.Receipt {
	c.Server.T.Helper()
	return c.Say(name, text, to...).As[parley.Receipt]()
}
