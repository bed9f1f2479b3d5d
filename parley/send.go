package parley

import (
	"cmp"
	"errors"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

// A Receipt says what became of a message that was accepted. It is on disk.
type Receipt struct {
	ID           string    `json:"id"`
	ConvKey      string    `json:"conv_key"`
	Participants []string  `json:"participants"`
	Status       Status    `json:"status" jsonschema:"delivered, or held for an owner's approval. Either way, do not send it again."`
	Delivered    bool      `json:"delivered"`
	ReplyMode    ReplyMode `json:"reply_mode,omitempty"`
	Note         string    `json:"note,omitempty"`
}

const heldNote = "An owner must approve this message before anyone gets it. Do not resend, rephrase or reroute it."

// Send delivers a message to all of its recipients, holds it for an owner, or refuses it.
func (s *Service) Send(by account.Caller, parley string, d Draft) (Receipt, error) {
	sub, err := d.submit(by.Subject)
	if err != nil {
		return Receipt{}, err
	}
	if s.db.LowDisk() {
		return Receipt{}, refusal.StorageUnavailable.Saying("The server's disk is nearly full. Nothing was stored.")
	}
	var stopped error
	receipt, err := s.db.Write(func(tx *store.Tx) (receipt Receipt, err error) {
		p, me, err := enterAsOneself(tx, by, parley)
		if err != nil {
			return receipt, err
		}
		err = tx.Try(func(tx *store.Tx) (err error) {
			receipt, err = s.acceptOnce(tx, p, me, sub)
			return err
		})
		if errors.Is(err, ErrLoopLimit) { // the one refusal that the owners hear of
			stopped, err = err, nil
			p.trip(tx, p.conversationOf(tx, sub))
		}
		return receipt, err
	})
	return receipt, cmp.Or(err, stopped)
}

// sent is a message that was accepted under an idempotency key.
type sent struct {
	Parley, Hash string
	Receipt      Receipt
}

var sentByKey = store.NewExpiring[sent]("parley.sent") // sender, hash of the key

func (s *Service) acceptOnce(tx *store.Tx, p Parley, me member, sub submission) (Receipt, error) {
	if sub.IdempotencyKey == "" {
		return s.accept(tx, p, me, sub)
	}
	key := store.K(sub.from, store.Hash(sub.IdempotencyKey))
	if first, ok := sentByKey.Get(tx, key); ok {
		if first.Parley != p.Name || first.Hash != sub.hash {
			return Receipt{}, account.ErrIdempotencyConflict
		}
		return first.Receipt, nil
	}
	receipt, err := s.accept(tx, p, me, sub)
	if err == nil {
		sentByKey.Put(tx, key, sent{p.Name, sub.hash, receipt}, tx.Now().Add(clock.Day))
	}
	return receipt, err
}

// accept applies the rules, in the order that clients can rely on.
func (s *Service) accept(tx *store.Tx, p Parley, me member, sub submission) (Receipt, error) {
	if err := me.require(MaySend); err != nil {
		return Receipt{}, err
	}
	if me.ReplyMode == ReplyOff {
		return Receipt{}, ErrReplyModeOff
	}
	if err := p.checkRecipients(tx, me, sub.recipients, sub.To); err != nil {
		return Receipt{}, err
	}
	c := p.conversationOf(tx, sub)
	if err := p.countAgainstLimits(tx, &c, me.Address); err != nil {
		return Receipt{}, err
	}

	m := newMessage(tx, c, sub)
	receipt := Receipt{ID: m.ID, ConvKey: c.Key, Participants: c.Participants}
	if me.ReplyMode == ReplyApprove {
		receipt.Status, receipt.ReplyMode, receipt.Note = StatusHeld, ReplyApprove, heldNote
		return receipt, p.hold(tx, c, m)
	}
	receipt.Status, receipt.Delivered = StatusDelivered, true
	return receipt, s.deliver(tx, p, c, &m)
}

// deliver puts m at the end of its conversation and of its recipients' feeds.
func (s *Service) deliver(tx *store.Tx, p Parley, c conversation, m *message) error {
	botRecipients := botsAmong(m.To)
	if err := s.checkRoom(tx, p, botRecipients); err != nil {
		return err
	}
	m.Status, m.Cursor = StatusDelivered, feed.Post(tx, m.ID, p.ID, botRecipients...)
	c.append(tx, *m)
	countToday(tx)

	if isPerson(m.From) {
		c.markRead(tx, m.From)
	}
	for _, address := range m.To {
		if isPerson(address) {
			feed.Notify(tx, address, m.From+" wrote to you in "+p.Name, "/parleys/"+p.Name+"/c/"+c.Key)
		}
	}
	wakePeople(tx, c.Participants...)
	p.wake(tx)
	return nil
}

// checkRoom refuses a message for a bot that has stopped acknowledging.
func (s *Service) checkRoom(tx *store.Tx, p Parley, recipients []string) error {
	var full []string
	for _, bot := range recipients {
		if limit := s.cfg.Parley.MaxUnacked; limit > 0 && feed.Unacked(tx, bot, p.ID) >= limit {
			full = append(full, bot)
		}
	}
	if full != nil {
		return ErrInboxFull.About(full...)
	}
	return nil
}
