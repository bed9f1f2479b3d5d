package parley

import (
	"bytes"
	"slices"

	"example.com/cubby/account"
	"example.com/cubby/parley/httpsig"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

// Bots returns the bots that the calling person may claim, then those they own.
func (s *Service) Bots(by account.Caller) ([]BotInfo, error) {
	return s.db.Read(func(tx *store.Tx) ([]BotInfo, error) {
		p, err := inPerson(tx, by)
		if err != nil {
			return nil, err
		}
		return append(describeBots(tx, fold(p.Email)), describeBots(tx, p.Subject())...), nil
	})
}

func describeBots(tx *store.Tx, owner string) []BotInfo {
	list := []BotInfo{}
	for b := range BotsOf(tx, owner) {
		list = append(list, b.Info(tx))
	}
	return list
}

// BotDetails is a bot with the parleys that it is in or has asked to join.
type BotDetails struct {
	BotInfo
	Parleys []Membership `json:"parleys"`
}

// Bot describes a bot to itself or its owner.
func (s *Service) Bot(by account.Caller, name string) (BotDetails, error) {
	return s.db.Read(func(tx *store.Tx) (BotDetails, error) {
		b, err := OpenBot(tx, by, name)
		if err != nil {
			return BotDetails{}, err
		}
		return BotDetails{b.Info(tx), MembershipsOf(tx, b.Name)}, nil
	})
}

// BotChange is a change to a bot. What is absent stays as it is.
type BotChange struct {
	Disabled  *bool   `json:"disabled,omitempty" jsonschema:"A disabled bot cannot act. Its messages wait until it is enabled again."`
	PublicKey *string `json:"public_key,omitempty" jsonschema:"A new key, raw and in base64. The old one stops working."`
}

// ChangeBot disables or enables a bot, or replaces its key. Each closes its
// streams and revokes its tokens. Only its owner may.
func (s *Service) ChangeBot(by account.Caller, name string, change BotChange) (_ BotInfo, err error) {
	var key httpsig.PublicKey
	if change.PublicKey != nil {
		if key, err = ParseKey(*change.PublicKey); err != nil {
			return BotInfo{}, err
		}
	}
	return s.db.Write(func(tx *store.Tx) (BotInfo, error) {
		b, err := OwnBot(tx, by, name)
		if err != nil {
			return BotInfo{}, err
		}
		apply := func(action string) {
			b.renewCredential(tx)
			saveBot(tx, b)
			b.Audit(tx, by, action)
		}
		if key != nil && !bytes.Equal(key, b.Key) {
			b.Key = key
			feed.Distrust(tx, b.Name, "the bot's key was replaced")
			apply("bot.change_key")
		}
		if change.Disabled != nil && *change.Disabled != b.Disabled {
			b.Disabled = *change.Disabled
			apply(map[bool]string{true: "bot.disable", false: "bot.enable"}[b.Disabled])
		}
		return b.Info(tx), nil
	})
}

// Audit returns a page of the calling person's audit log, or of the log of one of their bots.
func (s *Service) Audit(by account.Caller, bot string, page Page) (account.AuditPage, error) {
	if err := page.check(); err != nil {
		return account.AuditPage{}, err
	}
	return s.db.Read(func(tx *store.Tx) (account.AuditPage, error) {
		if bot == "" {
			_, err := inPerson(tx, by)
			return account.ReadAudit(tx, by.Subject, page.Cursor, page.Limit), err
		}
		b, err := OwnBot(tx, by, bot)
		if err != nil {
			return account.AuditPage{}, err
		}
		log := account.ReadAudit(tx, b.Name, page.Cursor, page.Limit)
		// What is older than the bot is about a namesake that was never claimed.
		if i := slices.IndexFunc(log.Events, func(e account.Event) bool { return e.At < b.Created }); i >= 0 {
			log = account.AuditPage{Events: log.Events[:i]}
		}
		return log, nil
	})
}
