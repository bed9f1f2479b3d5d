package mail

import (
	"encoding/json"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

const (
	defaultLimit = 20
	maxLimit     = 100
)

// A Summary is a mail as lists show it.
type Summary struct {
	ID              string      `json:"id"`
	InboxID         string      `json:"inbox_id"`
	ThreadID        string      `json:"thread_id"`
	From            *string     `json:"from"`
	FromName        *string     `json:"from_name"`
	To              []string    `json:"to"`
	Subject         *string     `json:"subject"`
	Snippet         string      `json:"snippet"`
	ReceivedAt      clock.Stamp `json:"received_at"`
	Size            int64       `json:"size"`
	AttachmentCount int         `json:"attachment_count"`
	Unread          bool        `json:"unread"`
	ReturnedBefore  bool        `json:"returned_before" jsonschema:"Whether an earlier wait or read returned it."`
	SenderTrust     string      `json:"sender_trust" jsonschema:"aligned_pass, dkim_pass or unauthenticated."`
	InjectionRisk   string      `json:"injection_risk" jsonschema:"low, medium or high. A hint: low does not mean safe."`
	Trust           string      `json:"trust" jsonschema:"Always untrusted: a stranger wrote this."`
	Delivery        *Delivery   `json:"delivery,omitempty" jsonschema:"Only on mail that the inbox sent."`
}

func (r record) summary() Summary {
	if r.To == nil {
		r.To = []string{}
	}
	return Summary{
		ID: r.ID, InboxID: r.Inbox, ThreadID: r.thread(),
		From: orNull(r.From), FromName: orNull(r.FromName), To: r.To, Subject: r.Subject, Snippet: r.Snippet,
		ReceivedAt: r.Received, Size: r.Size, AttachmentCount: r.Attachments, Unread: !r.Read, ReturnedBefore: r.Returned,
		SenderTrust: r.Trust, InjectionRisk: r.Risk, Trust: feed.Untrusted, Delivery: r.Delivery,
	}
}

// ListRequest asks for a page of mail.
type ListRequest struct {
	Filter
	Sent   bool `json:"sent,omitempty" jsonschema:"true lists the mail that was sent, in place of what was received."`
	Limit  *int `json:"limit,omitempty" jsonschema:"1 to 100; 20 by default."`
	Cursor Text `json:"cursor,omitempty" jsonschema:"The next_cursor of the page before."`
}

// A Page is part of a list of mail, newest first.
type Page struct {
	Messages   []Summary `json:"messages"`
	HasMore    bool      `json:"has_more"`
	NextCursor *string   `json:"next_cursor"`
}

// List returns a page of an inbox's mail; with no inbox, of all the caller's.
func (s *Service) List(by account.Caller, inbox string, req ListRequest) (Page, error) {
	limit, err := within("limit", req.Limit, 1, maxLimit, defaultLimit)
	if err != nil {
		return Page{}, err
	}
	if err := checkCursor(req.Cursor); err != nil {
		return Page{}, err
	}
	q, err := s.openQuery(by, inbox, req.Filter, account.Read)
	if err != nil {
		return Page{}, err
	}
	q.sent = req.Sent
	found, next, err := s.find(string(req.Cursor), limit, &q)
	page := Page{Messages: make([]Summary, len(found)), HasMore: next != "", NextCursor: orNull(next)}
	for i, r := range found {
		page.Messages[i] = r.summary()
	}
	return page, err
}

// within returns an optional number, which must lie between least and most.
func within(name string, n *int, least, most, fallback int) (int, error) {
	switch {
	case n == nil:
		return fallback, nil
	case *n < least || *n > most:
		return 0, refusal.Invalid("%q must be from %d to %d.", name, least, most)
	}
	return *n, nil
}

// Event returns the envelope in which a feed shows the mail with this id.
func Event(tx *store.Tx, id string) (feed.Envelope, bool) {
	r, ok := records.Get(tx, store.K(id))
	body, _ := json.Marshal(struct { // strings and numbers cannot fail
		Type  string  `json:"type"`
		Email Summary `json:"email"`
	}{feed.FromEmail, r.summary()})
	return feed.Envelope{
		ID: r.ID, From: feed.FromEmail, SenderType: feed.FromEmail, To: []string{r.Envelope.To},
		Body: body, Trust: feed.Untrusted, CreatedAt: r.Received,
	}, ok
}
