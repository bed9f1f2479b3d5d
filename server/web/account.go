package web

import (
	"slices"

	"example.com/cubby/account"
	"example.com/cubby/mail"
	"example.com/cubby/server/lifecycle"
)

func (s *site) accountPages() []page {
	return []page{
		{path: "/accounts", show: s.accountsPage, actions: []action{s.inviteAction()}},
		{path: "/accounts/{account}", show: s.accountPage("account-mail", s.addMail)},
		{path: "/accounts/{account}/refusals", show: s.accountPage("account-refusals", s.addRefusals)},
		{path: "/accounts/{account}/inboxes", show: s.accountPage("account-inboxes", pageInboxes), actions: []action{
			{name: "inbox.create", do: s.createInbox, done: "Inbox created."},
			{name: "inbox.save", do: s.saveInbox, done: "Saved."},
			{name: "inbox.empty", do: s.emptyInbox, done: "The inbox is empty.", confirm: &question{
				"Delete all mail to {label}?", "The address stays, and keeps receiving. The mail cannot be brought back.", "Delete all mail",
			}},
			{name: "inbox.delete", do: s.deleteInbox, done: "Inbox deleted.", confirm: &question{
				"Delete {label}?", "Its mail is deleted too, and the address can never be used again.", "Delete inbox",
			}},
		}},
		{path: "/accounts/{account}/settings", show: s.accountPage("account-settings"), actions: append(s.webhookActions(accountHook),
			action{name: "account.readers", do: s.saveReaders, done: "Saved."},
			action{name: "account.scope", do: s.saveSendScope, done: "Saved."},
			action{name: "account.events", do: s.saveMailEvents, done: "Saved."},
			action{name: "account.key", do: s.replaceKey, confirm: &question{
				"Replace the key of {page}?", "The present key stops working at once, any link to a bot ends, and a webhook stops until it is verified again.", "Replace key",
			}},
			action{name: "account.delete", do: s.deleteAccount, done: "Account deleted.", confirm: &question{
				"Delete {page}?", "Its inboxes and all its mail are deleted for good, and its addresses can never be used again.", "Delete account",
			}},
		)},
	}
}

// inAccount returns the caller, meaning the account in the path if there is one.
func (r *request) inAccount() account.Caller {
	by := r.by
	by.Account = r.PathValue("account")
	return by
}

func accountHook(*request) lifecycle.Whose { return lifecycle.AccountHook() }

func (s *site) accountsPage(r *request) (view, error) {
	accounts, err := s.MyAccounts(r.by)
	return view{template: "accounts", section: "mail", Title: "Accounts", Data: accounts}, err
}

// An openAccount is an account as its pages show it.
type openAccount struct {
	lifecycle.AccountInfo
	right account.Right

	Inboxes  []mail.Inbox
	Webhook  lifecycle.WebhookInfo
	CanRelay bool

	// What only one tab has.
	Mail          mailList
	Refusals      []mail.Refusal
	ListedInboxes []mail.Inbox
	NextInbox     string
}

// MayUse reports whether to offer changes to the account's inboxes and mail.
func (a openAccount) MayUse() bool { return a.right >= account.Use }

// Owned reports whether to offer the account's settings.
func (a openAccount) Owned() bool { return a.right >= account.Own }

func (s *site) openAccount(r *request, id string) (a openAccount, err error) {
	by := r.by
	by.Account = id
	if a.right, err = s.RightOver(by, id); err != nil {
		return a, err
	}
	a.AccountInfo, err = s.Account(by)
	return a, err
}

// accountPage returns one of an account's tabs. Each of more adds what only that tab needs.
func (s *site) accountPage(template string, more ...func(*request, *openAccount) error) func(*request) (view, error) {
	return func(r *request) (view, error) {
		a, err := s.openAccount(r, r.PathValue("account"))
		if err != nil {
			return view{}, err
		}
		if a.Inboxes, err = s.Mail.Inboxes(r.inAccount()); err != nil {
			return view{}, err
		}
		if a.Owned() {
			a.Webhook, err = s.webhook(r, lifecycle.AccountHook())
		}
		for _, add := range more {
			if err == nil {
				err = add(r, &a)
			}
		}
		a.CanRelay = account.Account{Owner: r.by.Subject}.Scope(s.Config) != account.SendNone
		return view{template: template, section: "mail", Title: a.AgentName, Data: a, Topics: a.Mail.topics}, err
	}
}

func (s *site) addMail(r *request, a *openAccount) (err error) {
	a.Mail, err = s.listMail(r, []lifecycle.AccountInfo{a.AccountInfo}, r.selection())
	return err
}

// pageInboxes picks a page of them: a throwaway account has one for every address that was ever named.
func pageInboxes(r *request, a *openAccount) error {
	cursor := r.query("cursor")
	a.ListedInboxes = a.Inboxes[max(0, slices.IndexFunc(a.Inboxes, func(i mail.Inbox) bool { return i.ID == cursor })):]
	if len(a.ListedInboxes) > listRows {
		a.ListedInboxes, a.NextInbox = a.ListedInboxes[:listRows], a.ListedInboxes[listRows].ID
	}
	return nil
}

func (s *site) addRefusals(r *request, a *openAccount) (err error) {
	a.Refusals, err = s.Mail.Refusals(r.inAccount())
	return err
}

func (s *site) createInbox(r *request) error {
	return only(s.Mail.CreateInbox(r.inAccount(), mail.NewInbox{Name: r.field("name")}))
}

func (s *site) saveInbox(r *request) error {
	change := mail.InboxSettings{DisplayName: new(r.field("display_name")), Allow: r.list("allow"), Block: r.list("block")}
	return only(s.Mail.ConfigureInbox(r.inAccount(), r.item(), change))
}

func (s *site) emptyInbox(r *request) error {
	return only(s.Mail.DeleteMatching(r.Context(), r.inAccount(), mail.DeleteRequest{Inbox: mail.Text(r.item())}))
}

func (s *site) deleteInbox(r *request) error {
	return only(s.Mail.DeleteInbox(r.Context(), r.inAccount(), r.item()))
}

func (s *site) saveReaders(r *request) error {
	return s.Accounts.Configure(r.inAccount(), account.Settings{Readers: r.list("readers")})
}

func (s *site) saveSendScope(r *request) error {
	return s.Accounts.Configure(r.inAccount(), account.Settings{SendScope: new(account.Scope(r.field("scope")))})
}

func (s *site) saveMailEvents(r *request) error {
	return s.Accounts.Configure(r.inAccount(), account.Settings{MailEvents: r.checked("mail_events")})
}

func (s *site) replaceKey(r *request) error {
	key, err := s.Accounts.ReplaceKey(r.inAccount())
	r.reveal("The new API key", "Give it to the agent now, with “cubby login”. It is not shown again.", key)
	return err
}

func (s *site) deleteAccount(r *request) error {
	r.next = "/accounts"
	return only(s.DeleteAccount(r.Context(), r.inAccount()))
}
