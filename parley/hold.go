package parley

import (
	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

// maxHeld is per bot and parley, so that one parley's owners cannot silence a bot in another.
const maxHeld = 100

var (
	heldIn = store.NewLog[string]("parley.held")           // parley, position: id
	heldBy = store.NewLog[string]("parley.held.by_sender") // sender, parley, position: id
)

func (m message) heldKey() store.Key { return store.K(m.Parley, store.Num(m.Position)) }

func (p Parley) hold(tx *store.Tx, c conversation, m message) error {
	if heldBy.Count(tx, store.K(m.From, p.Name)) >= maxHeld {
		return ErrTooManyHeld
	}
	m.Status = StatusHeld
	c.append(tx, m)
	heldIn.Put(tx, m.heldKey(), m.ID)
	heldBy.Put(tx, store.K(m.From)+m.heldKey(), m.ID)
	p.alertOwners(tx, "A message from "+m.From+" is waiting for approval in "+p.Name)
	return nil
}

func (m message) unhold(tx *store.Tx) {
	heldIn.Delete(tx, m.heldKey())
	heldBy.Delete(tx, store.K(m.From)+m.heldKey())
}

// Approve delivers a held message. Only an owner of its parley may. If its
// sender could not send it now, it stays held.
func (s *Service) Approve(by account.Caller, parley, id string) (Message, error) {
	return s.db.Write(func(tx *store.Tx) (Message, error) {
		p, m, err := heldForOwner(tx, by, parley, id)
		if err != nil {
			return Message{}, err
		}
		if m.From == by.Via {
			return Message{}, ErrSelfApproval
		}
		if err := p.checkAgain(tx, m); err != nil {
			return Message{}, err.Fixing("Restore their access and approve it again, or reject it.")
		}
		// It moves to the end: readers may already have passed the place where it was held.
		m.unhold(tx)
		timelines.Delete(tx, m.timelineKey())
		m.Position = nextPosition(tx)
		c, _ := conversations.Get(tx, store.K(p.Name, m.ConvKey))
		if err := s.deliver(tx, p, c, &m); err != nil {
			return Message{}, err
		}
		p.audit(tx, by, "message.approve", m.ID, m.From)
		return p.show(tx, m), nil
	})
}

// checkAgain applies the rules of access as they are now to a message that was held.
func (p Parley) checkAgain(tx *store.Tx, m message) *refusal.Error {
	from, ok := p.member(tx, m.From)
	if !ok || from.Pending {
		return ErrNotMember.Saying("The sender, %s, is no longer a member of this parley.", m.From)
	}
	err := from.require(MaySend)
	if err == nil {
		err = p.checkRecipients(tx, from, m.To, m.To)
	}
	if err != nil {
		return refusal.From(err)
	}
	return nil
}

// Reject makes sure that nobody gets a held message, and tells its sender. Only an owner may.
func (s *Service) Reject(by account.Caller, parley, id string) (Message, error) {
	return s.db.Write(func(tx *store.Tx) (Message, error) {
		p, m, err := heldForOwner(tx, by, parley, id)
		if err != nil {
			return Message{}, err
		}
		m.reject(tx)
		if _, alive := FindBot(tx, m.From); alive {
			p.notify(tx, m.From, noticeBody{
				Type: "message_rejected", MessageID: m.ID, ConvKey: m.ConvKey,
				Text: "An owner rejected your message, so nobody got it. Do not resend, rephrase or reroute it.",
			})
		}
		p.audit(tx, by, "message.reject", m.ID, m.From)
		return p.show(tx, m), nil
	})
}

func (m *message) reject(tx *store.Tx) {
	m.unhold(tx)
	m.Status = StatusRejected
	messages.Put(tx, store.K(m.ID), *m)
	if p, ok := Find(tx, m.Parley); ok {
		p.wake(tx)
	}
}

func heldForOwner(tx *store.Tx, by account.Caller, parley, id string) (Parley, message, error) {
	p, err := supervise(tx, by, parley)
	if err != nil {
		return p, message{}, err
	}
	switch m, _ := messages.Get(tx, store.K(id)); {
	case m.Parley != p.Name:
		return p, m, refusal.NotFound.Saying("There is no message %.80q in %s.", id, p.Name).
			Fixing("Take the id from GET /v1/parleys/%s/pending.", p.Name)
	case m.Status != StatusHeld:
		return p, m, refusal.Conflict.Saying("The message is not held: it has been %s.", m.Status).Fixing("Nothing more is needed; a message is decided once.")
	default:
		return p, m, nil
	}
}
