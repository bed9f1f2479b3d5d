package servertest

import (
	"fmt"
	"net/http"
	"net/textproto"
	"path"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/mail"
	"example.com/cubby/pow"
	"example.com/cubby/server/lifecycle"
)

// An Agent is a client with a mail account.
type Agent struct {
	*Client
	lifecycle.SignedUp
	Address string
}

// Solve gets a challenge and returns the body of a signup that solves it.
func (c *Client) Solve(name string) JSON {
	c.Server.T.Helper()
	challenge := c.Get("/v1/signup/challenge").As[account.Challenge]()
	nonce, err := pow.Solve(c.Server.T.Context(), challenge.Challenge, challenge.Difficulty)
	if err != nil {
		c.Server.T.Error(err)
	}
	return JSON{"challenge": challenge.Challenge, "nonce": nonce, "agent_name": name}
}

// Signup signs an agent up, as it would itself.
func (s *Server) Signup(name string) *Agent {
	s.T.Helper()
	c := s.Anonymous()
	done := c.Do("POST /v1/signup", c.Solve(name)).Want(http.StatusCreated).As[lifecycle.SignedUp]()
	return &Agent{Client: s.Bearer(done.APIKey), SignedUp: done, Address: done.Inbox.Address}
}

// Claim makes p the owner of an agent's account, and returns the agent.
func (p *Person) Claim(a *Agent) *Agent {
	p.Server.T.Helper()
	p.Do("POST /v1/claim", JSON{"token": path.Base(a.ClaimURL)}).OK()
	return a
}

// Mails returns the first page of the caller's mail, with a query such as "?q=code".
func (c *Client) Mails(query string) []mail.Summary {
	c.Server.T.Helper()
	return c.Get("/v1/messages" + query).As[mail.Page]().Messages
}

// Newest reads the caller's newest mail.
func (c *Client) Newest() mail.Message {
	c.Server.T.Helper()
	list := c.Mails("?limit=1")
	if len(list) == 0 {
		c.Server.T.Error("there is no mail")
		return mail.Message{}
	}
	return c.Get("/v1/messages/" + list[0].ID).As[mail.Message]()
}

// Letter returns a plain mail. Further headers come as "Name: value".
func Letter(from, subject, text string, headers ...string) string {
	headers = append([]string{"From: " + from, "Subject: " + subject, "Content-Type: text/plain; charset=utf-8"}, headers...)
	return strings.Join(headers, "\r\n") + "\r\n\r\n" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n"
}

// Deliver sends raw over SMTP, from bounce@example.org, and wants it accepted.
func (s *Server) Deliver(raw string, to ...string) {
	s.T.Helper()
	c := s.DialSMTP()
	defer c.Close()
	c.Envelope("bounce@example.org", to...)
	c.Data(raw, 250)
}

// SMTP is a client's side of a conversation.
type SMTP struct {
	*textproto.Conn
	server *Server
}

// DialSMTP connects and greets.
func (s *Server) DialSMTP() *SMTP {
	s.T.Helper()
	conn, err := textproto.Dial("tcp", s.Ready.SMTP)
	if err != nil {
		s.T.Fatal(err)
	}
	s.T.Cleanup(func() { _ = conn.Close() })
	c := &SMTP{conn, s}
	c.Expect("the greeting", 220)
	c.Say("EHLO client.example.org", 250)
	return c
}

// Say sends a line, wants an answer with this code, and returns its text.
func (c *SMTP) Say(line string, code int) string {
	c.server.T.Helper()
	_ = c.PrintfLine("%s", line) // a failure shows in the answer
	return c.Expect(line, code)
}

// Expect reads the answer to what was sent, and wants this code.
func (c *SMTP) Expect(what string, code int) string {
	c.server.T.Helper()
	_, text, err := c.ReadResponse(code)
	if err != nil {
		c.server.T.Errorf("%.100s: got %v, want %d", what, err, code)
	}
	return text
}

// Envelope begins a mail, and wants every recipient accepted.
func (c *SMTP) Envelope(from string, to ...string) {
	c.server.T.Helper()
	c.Say(fmt.Sprintf("MAIL FROM:<%s>", from), 250)
	for _, address := range to {
		c.Say(fmt.Sprintf("RCPT TO:<%s>", address), 250)
	}
}

// Data sends raw, which ends with a line break, and wants this code for it.
func (c *SMTP) Data(raw string, code int) string {
	c.server.T.Helper()
	c.Say("DATA", 354)
	return c.Say(Stuff(raw)+".", code)
}

// Stuff doubles the dots that begin lines, and changes nothing else.
func Stuff(raw string) string { return strings.ReplaceAll("\r\n"+raw, "\r\n.", "\r\n..")[2:] }
