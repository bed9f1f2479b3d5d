package web

import (
	"example.com/cubby/account"
	"example.com/cubby/mail"
	"example.com/cubby/parley"
	"example.com/cubby/server/lifecycle"
)

const homeRows = 6

func (s *site) homePages() []page {
	return []page{
		{path: "/", show: s.homePage, actions: append(s.settleActions(), s.inviteAction())},
		{path: "/claim/{token}", show: s.claimPage, actions: []action{
			{name: "claim", do: s.claim, done: "Claimed. The account is yours, and no longer expires."},
		}},
	}
}

// A desk is all that is a person's, and all that waits for them.
type desk struct {
	parley.Home
	Accounts []lifecycle.AccountInfo
	Troubles []lifecycle.Trouble
}

// Needs counts what waits.
func (d desk) Needs() int {
	return len(d.Claimable) + len(d.Pending.Joins) + len(d.Pending.Messages) + len(d.Pending.Loops) + len(d.Troubles)
}

func (s *site) desk(r *request) (d desk, err error) {
	if d.Home, err = s.Parleys.Home(r.by); err != nil {
		return d, err
	}
	if d.Accounts, err = s.MyAccounts(r.by); err != nil {
		return d, err
	}
	d.Troubles, err = s.Troubles(r.by)
	return d, err
}

func (s *site) homePage(r *request) (view, error) {
	d, err := s.desk(r)
	if err != nil {
		return view{}, err
	}
	list, err := s.listMail(r, d.Accounts, mail.Selection{Limit: homeRows})
	data := struct {
		desk
		Mail mailList
	}{d, list}
	return view{template: "home", section: "home", Title: "Home", Data: data, Topics: list.topics}, err
}

// settleActions decide what waits for a person. Several pages offer them.
func (s *site) settleActions() []action {
	return []action{
		{name: "bot.claim", done: "Claimed. The bot can now ask to join parleys.", do: func(r *request) error {
			return only(s.Parleys.Claim(r.by, r.item(), r.field("fingerprint")))
		}},
		{name: "bot.dismiss", done: "Dismissed.", do: s.dismissBot, confirm: &question{
			"Dismiss {label}?", "Its registration is deleted. If it is yours after all, it can register again.", "Dismiss",
		}},
		{name: "join.approve", done: "Approved. The bot is now a member.", do: func(r *request) error {
			return only(s.Parleys.ApproveJoin(r.by, r.field("parley"), r.item()))
		}},
		{name: "join.reject", done: "Rejected.", do: func(r *request) error {
			return only(s.Parleys.RejectJoin(r.by, r.field("parley"), r.item()))
		}},
		{name: "message.approve", done: "Approved and delivered.", do: func(r *request) error {
			return only(s.Parleys.Approve(r.by, r.field("parley"), r.item()))
		}},
		{name: "message.reject", done: "Rejected. The bot has been told.", do: func(r *request) error {
			return only(s.Parleys.Reject(r.by, r.field("parley"), r.item()))
		}},
		{name: "loop.resume", done: "Resumed. The bots have been told.", do: func(r *request) error {
			return s.Parleys.Resume(r.by, r.field("parley"), r.item())
		}},
		{name: "webhook.retry", done: "The webhook answers, and pushes have resumed.", do: s.retryWebhook},
	}
}

func (s *site) dismissBot(r *request) error {
	return s.Parleys.Dismiss(r.by, r.item(), r.field("fingerprint"))
}

// retryWebhook asks for no echo: the receiver has proved itself once, and need only be up again.
func (s *site) retryWebhook(r *request) error {
	by, whose := r.by, lifecycle.BotHook(r.item())
	if account.TypeOf(r.item()) == account.TypeAccount {
		by.Account, whose = r.item(), lifecycle.AccountHook()
	}
	return only(s.Feeds.VerifyWebhook(r.Context(), by, whose, lifecycle.VerifyAny2xx))
}

// inviteAction is "Add an agent". On a parley's page, the agent also joins it.
func (s *site) inviteAction() action {
	return action{name: "invite", do: func(r *request) error {
		invite, err := s.Invite(r.by, "", r.form["parley"])
		gets := "an inbox and a bot, both yours"
		if len(invite.Parleys) > 0 {
			gets += ", and joins " + invite.Parleys[0]
		}
		r.reveal("Run this where your agent runs", "Put its name in place of my-agent. It gets "+gets+". The invite works once, for a day.",
			setupCommand(invite.URL))
		return err
	}}
}

func (s *site) claimPage(r *request) (view, error) {
	info, inboxes, err := s.Claimable(r.by, r.PathValue("token"))
	if err != nil {
		return view{}, err
	}
	after, err := s.LimitsOnceClaimed(r.by, r.PathValue("token"))
	data := struct {
		Account lifecycle.AccountInfo
		Inboxes []mail.Inbox
		After   lifecycle.Limits
	}{info, inboxes, after}
	return view{template: "claim", section: "mail", Title: "Claim " + info.AgentName, Data: data}, err
}

func (s *site) claim(r *request) error {
	info, err := s.Claim(r.by, r.PathValue("token"))
	r.next = "/accounts/" + info.OrgID
	return err
}
