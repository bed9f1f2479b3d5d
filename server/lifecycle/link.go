package lifecycle

import (
	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/parley"
	"example.com/cubby/store"
)

// LinkRequest names the mail account that a bot is to use.
type LinkRequest struct {
	APIKey     string `json:"api_key,omitempty" jsonschema:"The account's key, as proof."`
	OrgID      string `json:"org_id,omitempty" jsonschema:"In place of api_key, for the person who owns both."`
	MailEvents *bool  `json:"mail_events,omitempty" jsonschema:"Put an event in the bot's feed for each new mail. A new link starts without."`
}

// Link lets a bot use a mail account that has the same owner. Any link that
// either had ends. The bot or its owner may ask.
func (app *App) Link(by account.Caller, bot string, req LinkRequest) (parley.BotInfo, error) {
	return app.DB.Write(func(tx *store.Tx) (parley.BotInfo, error) {
		b, err := parley.OpenBot(tx, by, bot)
		if err != nil {
			return parley.BotInfo{}, err
		}
		a, err := req.account(tx, by)
		switch {
		case err != nil:
			return parley.BotInfo{}, err
		case !b.Claimed() || !a.Claimed():
			return parley.BotInfo{}, account.ErrNotClaimed.Saying("The bot and the account must both be claimed before they are linked.")
		case a.Owner != b.Owner:
			return parley.BotInfo{}, refusal.Forbidden.Saying("The account and the bot have different owners.").
				Fixing("Link an account that %s owns.", b.Owner)
		case a.Bot != b.Name:
			account.Unlink(tx, b.Name)
			a.Bot, a.BotEvents = b.Name, false
		}
		if req.MailEvents != nil {
			a.BotEvents = *req.MailEvents
		}
		account.Save(tx, a)
		b.Audit(tx, by, "bot.link")
		return b.Info(tx), nil
	})
}

func (req LinkRequest) account(tx *store.Tx, by account.Caller) (account.Account, error) {
	if req.APIKey == "" && req.OrgID != "" && by.Type() == account.TypePerson {
		return account.Open(tx, by, req.OrgID, account.Own)
	}
	if req.APIKey == "" {
		return account.Account{}, refusal.Invalid(`"api_key" is missing.`).Fixing("Send the API key of the mail account.")
	}
	key, ok := account.Lookup(tx, req.APIKey, account.APIKey)
	if !ok {
		return account.Account{}, refusal.Forbidden.Saying(`"api_key" is not the key of any account.`).Fixing("Send the account's current API key.")
	}
	a, _ := account.Find(tx, key.Subject)
	return a, nil
}

// Unlink ends a bot's link to a mail account. The bot or its owner may ask.
func (app *App) Unlink(by account.Caller, bot string) (parley.BotInfo, error) {
	return app.DB.Write(func(tx *store.Tx) (parley.BotInfo, error) {
		b, err := parley.OpenBot(tx, by, bot)
		if err != nil {
			return parley.BotInfo{}, err
		}
		if b.Info(tx).Account != "" {
			account.Unlink(tx, b.Name)
			b.Audit(tx, by, "bot.unlink")
		}
		return b.Info(tx), nil
	})
}
