package web

import (
	"fmt"
	"slices"

	"example.com/cubby/account"
	"example.com/cubby/parley"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store/feed"
)

const auditRows = 10

func (s *site) botPages() []page {
	return []page{
		{path: "/bots", show: s.botsPage, actions: append(s.settleActions(), s.inviteAction())},
		{path: "/bots/{bot}", show: s.botPage, actions: append(s.webhookActions(botHook),
			action{name: "bot.link", do: s.linkAccount, done: "Saved."},
			action{name: "bot.token", do: s.issueBotToken},
			action{name: "bot.revoke", do: s.revokeBotToken, done: "Revoked.", confirm: revokeQuestion},
			action{name: "bot.key", do: s.changeBotKey, done: "Key replaced.", confirm: &question{
				"Replace the key of {page}?", "The present key stops working, its streams close, its tokens are revoked, and a webhook stops until it is verified again.", "Replace key",
			}},
			action{name: "bot.enable", do: s.setDisabled(false), done: "Enabled."},
			action{name: "bot.disable", do: s.setDisabled(true), done: "Disabled.", confirm: &question{
				"Disable {page}?", "Its streams close and its tokens are revoked. Its messages wait until you enable it again.", "Disable",
			}},
			action{name: "bot.delete", do: s.deleteBot, done: "Bot deleted.", confirm: &question{
				"Delete {page}?", "It leaves every parley, its unread messages are dropped, and its name can never be used again.", "Delete bot",
			}},
		)},
	}
}

var revokeQuestion = &question{"Revoke {label}?", "Whatever uses it loses access at once.", "Revoke"}

func botHook(r *request) lifecycle.Whose { return lifecycle.BotHook(r.PathValue("bot")) }

func (s *site) botsPage(r *request) (view, error) {
	bots, err := s.Parleys.Bots(r.by)
	return view{template: "bots", section: "bots", Title: "Bots", Data: bots, Topics: sidebarTopics(r)}, err
}

// An openBot is a bot as its page shows it.
type openBot struct {
	parley.BotDetails
	Webhook  lifecycle.WebhookInfo
	Accounts []lifecycle.AccountInfo // those that it could be linked to
	Tokens   []lifecycle.BotToken
	Log      account.AuditPage
	MCPURL   string
}

func (s *site) botPage(r *request) (_ view, err error) {
	name, b := r.PathValue("bot"), openBot{MCPURL: s.MCPURL()}
	if b.BotDetails, err = s.Parleys.Bot(r.by, name); err != nil {
		return view{}, err
	}
	if b.Webhook, err = s.webhook(r, botHook(r)); err != nil {
		return view{}, err
	}
	if b.Tokens, err = s.BotTokens(r.by, name); err != nil {
		return view{}, err
	}
	if b.Log, err = s.Parleys.Audit(r.by, name, parley.Page{Limit: auditRows, Cursor: r.query("cursor")}); err != nil {
		return view{}, err
	}
	b.Accounts, err = s.MyAccounts(r.by)
	b.Accounts = slices.DeleteFunc(b.Accounts, func(a lifecycle.AccountInfo) bool { return a.Owner != r.by.Subject })
	return view{template: "bot", section: "bots", Title: b.Name, Data: b, Topics: []string{feed.HookTopic(b.Name)}}, err
}

// Config returns the MCP configuration for a client that signs in by itself.
func (b openBot) Config() string { return mcpConfig(b.MCPURL, "") }

func mcpConfig(url, token string) string {
	if token != "" {
		token = fmt.Sprintf(",\n      \"headers\": { \"Authorization\": %q }", "Bearer "+token)
	}
	return fmt.Sprintf(`{
  "mcpServers": {
    "cubby": {
      "type": "http",
      "url": %q%s
    }
  }
}`, url, token)
}

func (s *site) issueBotToken(r *request) error {
	token, err := s.IssueBotToken(r.by, r.PathValue("bot"), r.field("label"))
	r.reveal("The new token, and a configuration that has it", "Paste one of them into your MCP client now. They are not shown again.",
		token, mcpConfig(s.MCPURL(), token))
	return err
}

func (s *site) revokeBotToken(r *request) error {
	return s.RevokeBotToken(r.by, r.PathValue("bot"), r.item())
}

func (s *site) linkAccount(r *request) error {
	if r.field("account") == "" {
		return only(s.Unlink(r.by, r.PathValue("bot")))
	}
	return only(s.Link(r.by, r.PathValue("bot"), lifecycle.LinkRequest{OrgID: r.field("account"), MailEvents: r.checked("mail_events")}))
}

func (s *site) changeBotKey(r *request) error {
	return only(s.Parleys.ChangeBot(r.by, r.PathValue("bot"), parley.BotChange{PublicKey: new(r.field("public_key"))}))
}

func (s *site) setDisabled(disabled bool) func(*request) error {
	return func(r *request) error {
		return only(s.Parleys.ChangeBot(r.by, r.PathValue("bot"), parley.BotChange{Disabled: &disabled}))
	}
}

func (s *site) deleteBot(r *request) error {
	r.next = "/bots"
	return only(s.Parleys.DeleteBot(r.Context(), r.by, r.PathValue("bot")))
}
