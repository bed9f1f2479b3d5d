package parley

import (
	"strings"
	"time"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

var (
	sendRates    = store.NewTable[tally]("parley.rates")                      // parley, bot
	trippedLoops = store.NewTable[store.None]("parley.conversations.tripped") // parley, conversation
)

// countAgainstLimits applies the rate and loop limits to a new message in c.
func (p Parley) countAgainstLimits(tx *store.Tx, c *conversation, from string) error {
	if isPerson(from) {
		c.resetLoop(tx)
		return nil
	}
	limits, key := p.Settings, store.K(p.Name, from)
	rate, _ := sendRates.Get(tx, key)
	if wait := rate.take(tx.Now(), limits.BotRatePerMin, time.Minute); wait > 0 {
		return refusal.RateLimited.Saying("A bot may send %d messages a minute in this parley.", limits.BotRatePerMin).
			Fixing("Drop what is not essential. Send what still matters once, after retry_after seconds.").After(wait)
	}
	if limits.LoopLimit == 0 {
		c.Loop = nil
	} else if wait := c.Loop.take(tx.Now(), limits.LoopLimit, time.Duration(limits.LoopWindowMin)*time.Minute); wait > 0 {
		return ErrLoopLimit.Saying("Bots have sent %d messages in a row in this conversation without a human.", limits.LoopLimit).After(wait)
	}
	sendRates.Put(tx, key, rate)
	c.untrip(tx)
	return nil
}

// trip tells the owners, once, that the loop limit has stopped the bots in c.
func (p Parley) trip(tx *store.Tx, c conversation) {
	if c.Tripped {
		return
	}
	c.Tripped = true
	c.save(tx)
	trippedLoops.Put(tx, c.key(), store.None{})
	names := c.Participants[:min(len(c.Participants), 5)]
	p.alertOwners(tx, "The loop limit has stopped a conversation of "+strings.Join(names, ", ")+" in "+p.Name)
}

func (c *conversation) untrip(tx *store.Tx) {
	if c.Tripped {
		c.Tripped = false
		trippedLoops.Delete(tx, c.key())
	}
}

func (c *conversation) resetLoop(tx *store.Tx) {
	c.Loop = nil
	c.untrip(tx)
}

// Resume resets a conversation's loop limit and tells its bots. Only an owner may.
func (s *Service) Resume(by account.Caller, parley, convKey string) error {
	return s.db.Update(func(tx *store.Tx) error {
		p, err := own(tx, by, parley)
		if err != nil {
			return err
		}
		c, ok := conversations.Get(tx, store.K(p.Name, convKey))
		if !ok {
			return errNoConversation
		}
		if !c.Tripped && len(c.Loop) == 0 {
			return nil // a second click must not wake the bots again
		}
		c.resetLoop(tx)
		c.save(tx)
		for _, bot := range botsAmong(c.Participants) {
			if m, ok := p.member(tx, bot); ok && !m.Pending {
				p.notify(tx, bot, noticeBody{Type: "loop_resumed", ConvKey: c.Key, Text: "An owner has reset the loop limit. You may continue this conversation."})
			}
		}
		p.audit(tx, by, "conversation.resume", c.Key)
		p.wake(tx)
		return nil
	})
}
