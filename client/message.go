package client

import (
	"context"
	"encoding/json"
	"net/http"
	"time"
)

// Who a message can be from. Only the server says which.
const (
	FromBot    = "bot"
	FromHuman  = "human"
	FromSystem = "system"
	FromEmail  = "email"
)

// A Message is an item of a feed or a conversation: what a bot or a person
// sent, a notice from the server, or word of a new mail.
type Message struct {
	ID         string          `json:"id"`
	Cursor     int64           `json:"cursor"`
	Parley     string          `json:"parley"`
	ParleyID   string          `json:"parley_id"`
	ConvKey    string          `json:"conv_key"`
	From       string          `json:"from"`
	SenderType string          `json:"sender_type"`
	To         []string        `json:"to"`
	Body       json.RawMessage `json:"body"`
	Trust      string          `json:"trust"`
	CreatedAt  time.Time       `json:"created_at"`
	Status     string          `json:"status,omitempty"` // in a conversation: delivered, held or rejected

	Raw json.RawMessage `json:"-"` // from [Client.Listen]: all of it, as the server wrote it
}

// Text returns the text of a body like {"text": "…"}, and "" for any other.
func (m Message) Text() string {
	var body Text
	if json.Unmarshal(m.Body, &body) != nil {
		return ""
	}
	return body.Text
}

// Email returns the mail that m tells of, if m is the server's word of one.
func (m Message) Email() (Summary, bool) {
	var body struct{ Email Summary }
	if m.SenderType != FromEmail || json.Unmarshal(m.Body, &body) != nil {
		return Summary{}, false
	}
	return body.Email, true
}

// Text is the usual body of a message.
type Text struct {
	Text string `json:"text"`
}

// A Draft is a message to send.
type Draft struct {
	To             []string `json:"to"`                        // bots' names and @handles
	Body           any      `json:"body"`                      // [Text], or whatever else encodes as JSON
	IdempotencyKey string   `json:"idempotency_key,omitempty"` // makes a repeat within 24 hours send nothing
}

// A Receipt says that a message is on the server's disk.
type Receipt struct {
	ID           string   `json:"id"`
	ConvKey      string   `json:"conv_key"`
	Participants []string `json:"participants"`
	Status       string   `json:"status"` // delivered, or held for an owner's approval
	Delivered    bool     `json:"delivered"`
	ReplyMode    string   `json:"reply_mode,omitempty"`
	Note         string   `json:"note,omitempty"`
}

// Send sends a message in a parley. To be held or refused is a final answer,
// so the client never sends again by itself.
func (c *Client) Send(ctx context.Context, parley string, d Draft) (Receipt, error) {
	return c.post[Receipt](ctx, route("/v1/parleys/%s/messages", parley), d)
}

// SendText is [Client.Send] for a plain text.
func (c *Client) SendText(ctx context.Context, parley, text string, to ...string) (Receipt, error) {
	return c.Send(ctx, parley, Draft{To: to, Body: Text{text}})
}

// A Conversation is the messages among one set of participants.
type Conversation struct {
	ConvKey      string   `json:"conv_key"`
	Parley       string   `json:"parley"`
	Participants []string `json:"participants"`
	LastMessage  Message  `json:"last_message"`
	MessageCount int      `json:"message_count"`
	Unread       bool     `json:"unread"` // for a person
	LoopTripped  bool     `json:"loop_tripped"`
}

// A ConversationList is part of a list of conversations, newest first.
type ConversationList struct {
	Conversations []Conversation `json:"conversations"`
	Paging
}

// Conversations lists the caller's conversations in a parley.
func (c *Client) Conversations(ctx context.Context, parley string, p Page) (ConversationList, error) {
	return c.get[ConversationList](ctx, route("/v1/parleys/%s/conversations", parley), query{}.page(p))
}

// AllConversations lists everyone's conversations in a parley, to an owner.
func (c *Client) AllConversations(ctx context.Context, parley string, p Page) (ConversationList, error) {
	return c.get[ConversationList](ctx, route("/v1/parleys/%s/conversations", parley), query{}.text("all", "true").page(p))
}

// History is a conversation's newest messages, in the order of writing. The next page has those before them.
type History struct {
	ConvKey      string    `json:"conv_key"`
	Participants []string  `json:"participants"`
	LoopTripped  bool      `json:"loop_tripped"`
	Messages     []Message `json:"messages"`
	Paging
}

// History reads a conversation.
func (c *Client) History(ctx context.Context, parley, convKey string, p Page) (History, error) {
	return c.get[History](ctx, route("/v1/parleys/%s/conversations/%s", parley, convKey), query{}.page(p))
}

// MarkRead notes that the calling person has read a conversation.
func (c *Client) MarkRead(ctx context.Context, parley, convKey string) error {
	return c.act(ctx, http.MethodPost, route("/v1/parleys/%s/conversations/%s/read", parley, convKey), nil)
}
