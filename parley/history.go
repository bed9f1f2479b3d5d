package parley

import (
	"slices"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

var errNoConversation = refusal.NotFound.Saying("There is no such conversation, or you are not in it.").
	Fixing("Take the conv_key from GET /v1/parleys/{parley}/conversations.")

// Conversation sums up the messages among one set of members.
type Conversation struct {
	ConvKey      string   `json:"conv_key"`
	Parley       string   `json:"parley"`
	Participants []string `json:"participants"`
	LastMessage  Message  `json:"last_message"`
	MessageCount int      `json:"message_count" jsonschema:"Of those delivered."`
	Unread       bool     `json:"unread" jsonschema:"For a person: whether a message has come since they marked it read."`
	LoopTripped  bool     `json:"loop_tripped" jsonschema:"Whether the loop limit has stopped its bots."`
}

// Conversations is a page of them, newest first.
type Conversations struct {
	Conversations []Conversation `json:"conversations"`
	Paging
}

// Conversations lists the caller's own conversations in a parley. With all, it
// lists everyone's, which only an owner may ask.
func (s *Service) Conversations(by account.Caller, parley string, all bool, page Page) (Conversations, error) {
	if err := page.check(); err != nil {
		return Conversations{}, err
	}
	return s.db.Read(func(tx *store.Tx) (Conversations, error) {
		p, viewer, err := enterToRead(tx, by, parley)
		switch {
		case err != nil:
			return Conversations{}, err
		case !all:
			viewer = by.Subject
		case viewer != everyone:
			return Conversations{}, errNotOwner
		}
		list := Conversations{Conversations: []Conversation{}}
		found := p.newestConversations(tx, viewer, page.before(), page.Limit+1)
		if len(found) > page.Limit {
			found, list.Paging = found[:page.Limit], continuesAfter(found[page.Limit-1].at)
		}
		for _, s := range found {
			list.Conversations = append(list.Conversations, p.summary(tx, *s.conversation, by.Subject, viewer))
		}
		return list, nil
	})
}

// enterToRead returns a parley, and as whom the caller may view it.
func enterToRead(tx *store.Tx, by account.Caller, parley string) (p Parley, viewer string, err error) {
	p, me, err := enterAsOneself(tx, by, parley)
	if err != nil {
		return p, "", err
	}
	viewer, err = p.viewer(me)
	return p, viewer, err
}

func (p Parley) viewer(me member) (string, error) {
	if p.ownedBy(me.Address) {
		return everyone, nil
	}
	return me.Address, me.require(MayRead)
}

func (p Parley) summary(tx *store.Tx, c conversation, caller, viewer string) Conversation {
	return Conversation{
		ConvKey: c.Key, Parley: p.Name, Participants: allShownAs(tx, c.Participants),
		LastMessage: p.showByID(tx, c.newest(tx, viewer)), MessageCount: c.Delivered,
		Unread: isPerson(caller) && c.unread(tx, caller), LoopTripped: c.Tripped,
	}
}

// History is a page of a conversation. The first page has its newest messages,
// and each page reads from older to newer.
type History struct {
	ConvKey      string    `json:"conv_key"`
	Participants []string  `json:"participants"`
	LoopTripped  bool      `json:"loop_tripped"`
	Messages     []Message `json:"messages" jsonschema:"The newest, in the order of writing. The next page has the ones before them."`
	Paging
}

// History returns a conversation to someone who is in it, with their own held
// and rejected messages, or all of it to an owner.
func (s *Service) History(by account.Caller, parley, convKey string, page Page) (History, error) {
	if err := page.check(); err != nil {
		return History{}, err
	}
	return s.db.Read(func(tx *store.Tx) (History, error) {
		p, c, viewer, err := openConversation(tx, by, parley, convKey)
		if err != nil {
			return History{}, err
		}
		h := History{ConvKey: c.Key, Participants: allShownAs(tx, c.Participants), LoopTripped: c.Tripped, Messages: []Message{}}
		var oldest int64
		for position, id := range c.backwards(tx, viewer, page.Cursor) {
			if len(h.Messages) == page.Limit {
				h.Paging = continuesAfter(oldest)
				break
			}
			h.Messages, oldest = append(h.Messages, p.showByID(tx, id)), position
		}
		slices.Reverse(h.Messages)
		return h, nil
	})
}

// MarkRead notes that the calling person has read a conversation to its end.
func (s *Service) MarkRead(by account.Caller, parley, convKey string) error {
	return s.db.Update(func(tx *store.Tx) error {
		if _, err := inPerson(tx, by); err != nil {
			return err
		}
		_, c, _, err := openConversation(tx, by, parley, convKey)
		if err == nil && c.unread(tx, by.Subject) {
			c.markRead(tx, by.Subject)
			wakePeople(tx, by.Subject)
		}
		return err
	})
}

func openConversation(tx *store.Tx, by account.Caller, parley, convKey string) (p Parley, c conversation, viewer string, err error) {
	if p, viewer, err = enterToRead(tx, by, parley); err != nil {
		return p, c, "", err
	}
	c, ok := conversations.Get(tx, store.K(p.Name, convKey))
	if !ok || viewer != everyone && !slices.Contains(c.Participants, viewer) || c.newest(tx, viewer) == "" {
		return p, c, "", errNoConversation
	}
	return p, c, viewer, nil
}
