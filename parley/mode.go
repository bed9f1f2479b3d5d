package parley

import (
	"slices"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

// BotMode is one bot's reply mode in one parley.
type BotMode struct {
	Parley    string    `json:"parley"`
	Bot       string    `json:"bot"`
	ReplyMode ReplyMode `json:"reply_mode" jsonschema:"auto, approve or off."`
}

// ReplyMode returns a bot's reply mode to any member.
func (s *Service) ReplyMode(by account.Caller, parley, bot string) (BotMode, error) {
	return s.db.Read(func(tx *store.Tx) (BotMode, error) {
		p, _, err := enter(tx, by, parley)
		if err != nil {
			return BotMode{}, err
		}
		m, err := p.bot(tx, bot)
		return BotMode{p.Name, m.Address, m.ReplyMode}, err
	})
}

// SetReplyMode changes a bot's reply mode. Only an owner may. What is held stays held.
func (s *Service) SetReplyMode(by account.Caller, parley, bot string, mode ReplyMode) (BotMode, error) {
	return s.db.Write(func(tx *store.Tx) (BotMode, error) {
		p, m, err := supervisedBot(tx, by, parley, bot)
		switch strictness := slices.Index(replyModes, mode); {
		case err != nil:
			return BotMode{}, err
		case strictness < 0:
			return BotMode{}, refusal.Invalid(`"reply_mode" must be auto, approve or off.`)
		case m.Address == by.Via && strictness < slices.Index(replyModes, m.ReplyMode):
			return BotMode{}, ErrSelfApproval
		case mode != m.ReplyMode:
			m.ReplyMode = mode
			p.putMember(tx, m)
			p.audit(tx, by, "reply_mode."+string(mode), m.Address, m.Address)
		}
		return BotMode{p.Name, m.Address, mode}, nil
	})
}
