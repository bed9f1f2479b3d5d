package parley

import (
	"context"
	"slices"
	"time"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

// A deletion takes effect in one transaction, which lists what was deleted
// here. What it leaves behind then goes in small steps, which
// [Service.Housekeep] takes up again after a crash.
var (
	leavingParleys = store.NewTable[store.None]("parley.parleys.leaving") // name
	leavingBots    = store.NewTable[store.None]("parley.bots.leaving")    // name
)

// beginClearing does as much as the caller can be asked to wait for. The thing
// is deleted either way, and housekeeping does the rest and reports any failure.
func beginClearing(ctx context.Context, clearAway func(context.Context, string) error, name string) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	_ = clearAway(ctx, name)
}

// Delete deletes a parley with all its messages, and returns its name. Only an owner may.
func (s *Service) Delete(ctx context.Context, by account.Caller, parley string) (string, error) {
	name, err := s.db.Write(func(tx *store.Tx) (string, error) {
		p, err := own(tx, by, parley)
		if err != nil {
			return "", err
		}
		key := store.K(p.Name)
		parleys.Delete(tx, key)
		parleyNames.Delete(tx, store.K(p.ID))
		retiredParleys.Put(tx, key, store.None{})
		leavingParleys.Put(tx, key, store.None{})
		p.audit(tx, by, "parley.delete", p.Name)
		p.wake(tx)
		return p.Name, nil
	})
	if err == nil {
		beginClearing(ctx, s.clearParley, name)
	}
	return name, err
}

func (s *Service) clearParley(ctx context.Context, name string) error {
	if err := s.sweepNotices(ctx); err != nil {
		return err
	}
	prefix := store.K(name)
	return s.db.Repeat(ctx, func(tx *store.Tx) (more bool, err error) {
		more = someOf(tx, members, prefix, func(m member) { unlistMember(tx, name, m.Address) }) ||
			someOf(tx, timelines, prefix, func(e entry) { messageByID(tx, e.ID).erase(tx) }) ||
			someOf(tx, conversations, prefix, func(c conversation) { c.erase(tx) }) ||
			sendRates.Clear(tx, prefix, store.Step) > 0 ||
			leavers.Clear(tx, prefix, store.Step) > 0
		if !more {
			leavingParleys.Delete(tx, prefix)
		}
		return more, nil
	})
}

// BotDeletion confirms that a bot is gone.
type BotDeletion struct {
	Deleted      bool   `json:"deleted"`
	Bot          string `json:"bot"`
	NameReserved bool   `json:"name_reserved" jsonschema:"False only when a person dismisses a bot that they never claimed."`
}

// DeleteBot deletes a bot for good. The bot itself, its owner and an admin
// may; so may the person whom it has asked to claim it.
func (s *Service) DeleteBot(ctx context.Context, by account.Caller, name string) (BotDeletion, error) {
	done, err := s.db.Write(func(tx *store.Tx) (BotDeletion, error) {
		b, err := deletableBot(tx, by, name)
		if err != nil {
			return BotDeletion{}, err
		}
		account.Audit(tx, by, account.Event{Action: "bot.delete", Target: b.Name}, b.Owner)
		b.remove(tx)
		// Dismissing a stranger's registration must not cost the name that it squatted on.
		reserved := b.Claimed() || by.Subject == b.Name
		if reserved {
			retiredBots.Put(tx, store.K(b.Name), store.None{})
			leavingBots.Put(tx, store.K(b.Name), store.None{})
		}
		return BotDeletion{true, b.Name, reserved}, nil
	})
	if done.NameReserved {
		beginClearing(ctx, s.clearBot, done.Bot)
	}
	return done, err
}

func deletableBot(tx *store.Tx, by account.Caller, name string) (Bot, error) {
	b, ok := FindBot(tx, name)
	if p, err := inPerson(tx, by); ok && (err == nil && b.awaits(p) || by.Via == "" && by.CheckAdmin(tx) == nil) {
		return b, nil
	}
	return OpenBot(tx, by, name)
}

// remove ends everything by which the bot can act or be reached.
func (b Bot) remove(tx *store.Tx) {
	for p, m := range seats(tx, b.Name) {
		p.dropMember(tx, m)
		sendRates.Delete(tx, store.K(p.Name, b.Name))
	}
	eraseBot(tx, b.Name)
	account.RevokeAll(tx, b.Name)
	account.Unlink(tx, b.Name)
	feed.Forget(tx, b.Name)
}

func (s *Service) clearBot(ctx context.Context, name string) error {
	return s.db.Repeat(ctx, func(tx *store.Tx) (more bool, err error) {
		more = someOf(tx, heldBy, store.K(name), func(id string) { new(messageByID(tx, id)).reject(tx) }) ||
			feed.Drop(tx, name, store.Step) > 0
		if !more {
			leavingBots.Delete(tx, store.K(name))
		}
		return more, nil
	})
}

// RemovePerson takes a person out of every parley. Their bots, and the parleys
// that only they own, go to heir, a subject; without one, they must have none.
func RemovePerson(tx *store.Tx, by account.Caller, person account.Person, heir string) error {
	const fix = "Delete it first, or name who gets it with transfer_to."
	for _, b := range slices.Collect(BotsOf(tx, person.Subject())) {
		if heir == "" {
			return refusal.Conflict.Saying("%s still owns the bot %s.", b.Owner, b.Name).Fixing(fix).About(b.Name)
		}
		b.Owner = heir
		saveBot(tx, b)
		// The person may have issued these to themselves. A bot with a key mints new ones.
		account.RevokeAll(tx, b.Name, account.AccessToken, account.RefreshToken, account.BotToken)
		b.Audit(tx, by, "bot.transfer")
	}
	for p, m := range seats(tx, person.Subject()) {
		if p.hasOnlyOwner(m.Address) {
			if heir == "" {
				return p.errLastOwner().Fixing(fix)
			}
			p.makeOwner(tx, heir)
		}
		p.dropMember(tx, m)
		p.auditMember(tx, by, "member.remove", m)
	}
	return nil
}
