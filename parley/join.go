package parley

import (
	"strings"
	"unicode/utf8"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

const maxReason = 1000

// JoinStatus is where a bot's request to join stands.
type JoinStatus struct {
	State    State  `json:"state" jsonschema:"pending, active or rejected."`
	ParleyID string `json:"parley_id"`
	Name     string `json:"name" jsonschema:"The parley's."`
	Bot      string `json:"bot"`
}

// Join asks a parley's owners to let the calling bot in. Asking again changes nothing.
func (s *Service) Join(by account.Caller, parley, reason string) (JoinStatus, error) {
	if reason = strings.TrimSpace(reason); utf8.RuneCountInString(reason) > maxReason {
		return JoinStatus{}, refusal.Invalid(`"reason" is longer than %d characters.`, maxReason).Fixing("Say it in a sentence or two.")
	}
	return s.db.Write(func(tx *store.Tx) (JoinStatus, error) {
		b, err := callingBot(tx, by)
		if err != nil {
			return JoinStatus{}, err
		}
		if !b.Claimed() {
			return JoinStatus{}, account.ErrNotClaimed.Saying("This bot is not claimed yet, so it cannot join a parley.").
				Fixing("Ask your human to sign in at %s and claim %q, then try again.", s.cfg.PublicURL, b.Name)
		}
		p, err := need(tx, parley)
		if err != nil {
			return JoinStatus{}, err
		}
		m, ok := p.member(tx, b.Name)
		if !ok {
			if m, ok = leavers.Get(tx, store.K(p.Name, b.Name)); !ok {
				m = newMember(b.Name)
			}
			m.Pending = true
			p.putMember(tx, m)
			joinRequests.Put(tx, store.K(p.Name, b.Name), joinRequest{reason, tx.Now()})
			p.alertOwners(tx, b.Name+" asks to join "+p.Name)
		}
		return JoinStatus{m.state(), p.ID, p.Name, b.Name}, nil
	})
}

// ApproveJoin lets in a bot that has asked. Only an owner may.
func (s *Service) ApproveJoin(by account.Caller, parley, bot string) (JoinStatus, error) {
	return s.db.Write(func(tx *store.Tx) (JoinStatus, error) {
		p, m, err := supervisedBot(tx, by, parley, bot)
		switch {
		case err != nil:
			return JoinStatus{}, err
		case m.Address == by.Via:
			return JoinStatus{}, ErrSelfApproval
		case m.Pending:
			m.Pending = false
			p.putMember(tx, m)
			p.audit(tx, by, "join.approve", m.Address, m.Address)
		}
		return JoinStatus{StateActive, p.ID, p.Name, m.Address}, nil
	})
}

// RejectJoin turns away a bot that has asked. Only an owner may.
func (s *Service) RejectJoin(by account.Caller, parley, bot string) (JoinStatus, error) {
	return s.db.Write(func(tx *store.Tx) (JoinStatus, error) {
		p, m, err := supervisedBot(tx, by, parley, bot)
		if err != nil {
			return JoinStatus{}, err
		}
		if !m.Pending {
			return JoinStatus{}, refusal.Conflict.Saying("%s has already been approved.", m.Address).
				Fixing("Remove it with DELETE /v1/parleys/%s/members/%s.", p.Name, m.Address)
		}
		p.dropMember(tx, m)
		p.audit(tx, by, "join.reject", m.Address, m.Address)
		return JoinStatus{StateRejected, p.ID, p.Name, m.Address}, nil
	})
}

// Admit makes a new bot an active member, as an invite from owner promised.
func Admit(tx *store.Tx, owner account.Person, parley string, b Bot) error {
	p, err := OwnedBy(tx, owner, parley)
	if err != nil {
		return err
	}
	p.putMember(tx, newMember(b.Name))
	p.audit(tx, account.Caller{Subject: owner.Subject()}, "join.invite", b.Name, b.Name)
	return nil
}

func supervisedBot(tx *store.Tx, by account.Caller, parley, bot string) (Parley, member, error) {
	p, err := supervise(tx, by, parley)
	if err != nil {
		return p, member{}, err
	}
	m, err := p.bot(tx, bot)
	return p, m, err
}

// bot returns the place of a bot that is in the parley or has asked to be.
func (p Parley) bot(tx *store.Tx, name string) (member, error) {
	m, ok := p.member(tx, fold(name))
	if !ok || isPerson(m.Address) {
		return m, refusal.NotFound.Saying("No bot %.80q is in %s or has asked to join it.", name, p.Name).
			Fixing(`Check the name; a person's begins with "@". A bot asks with POST /v1/parleys/%s/join.`, p.Name)
	}
	return m, nil
}
