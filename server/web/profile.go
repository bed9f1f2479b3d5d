package web

import (
	"errors"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/parley"
	"example.com/cubby/server/lifecycle"
)

func (s *site) profilePages() []page {
	notifyHook := func(*request) lifecycle.Whose { return lifecycle.NotifyHook() }
	return []page{
		{path: "/profile", show: s.profilePage, actions: append(s.webhookActions(notifyHook),
			action{name: "profile.save", do: s.saveProfile, done: "Saved."},
			action{name: "profile.password", do: s.changePassword, done: "Password changed. Other browsers are signed out."},
			action{name: "token.create", do: s.createToken},
			action{name: "token.revoke", do: s.revokeMine, done: "Revoked.", confirm: revokeQuestion},
			action{name: "session.end", do: s.revokeMine, done: "That browser is signed out."},
			action{name: "signout", do: s.signOut},
			action{name: "profile.delete", do: s.deleteMe, done: "Your profile is deleted.", confirm: &question{
				"Delete your profile?", "You will not be able to sign in again, and your messages will show as from " + parley.DeletedPerson + ".", "Delete my profile",
			}},
		)},
	}
}

func (s *site) profilePage(r *request) (_ view, err error) {
	p := struct {
		Notify           lifecycle.WebhookInfo
		Tokens, Sessions []account.Credential
		This             string // the session of this browser
		Log              account.AuditPage
	}{This: r.by.Credential}
	if p.Notify, err = s.webhook(r, lifecycle.NotifyHook()); err != nil {
		return view{}, err
	}
	if p.Tokens, err = s.Accounts.MyCredentials(r.by, account.PersonToken); err != nil {
		return view{}, err
	}
	if p.Sessions, err = s.Accounts.MyCredentials(r.by, account.Session); err != nil {
		return view{}, err
	}
	p.Log, err = s.Parleys.Audit(r.by, "", parley.Page{Limit: auditRows, Cursor: r.query("cursor")})
	return view{template: "profile", section: "profile", Title: "Profile", Data: p}, err
}

func (s *site) saveProfile(r *request) error {
	return only(s.Accounts.SetProfile(r.by, account.Profile{Name: new(r.field("name")), ShowEmail: r.checked("show_email")}))
}

func (s *site) changePassword(r *request) error {
	err := s.Accounts.ChangePassword(r.by, s.edge.Origin(r.Request), r.form.Get("current"), r.form.Get("password"))
	if errors.Is(err, refusal.Unauthorized) {
		return refusal.Forbidden.Saying("That is not your current password.").Fixing("Try again, or ask the operator for a reset link.")
	}
	return err
}

func (s *site) createToken(r *request) error {
	token, err := s.Accounts.NewToken(r.by, r.me.Handle, r.field("label"))
	r.reveal("Your new API token", "It acts as you, so keep it off your agents’ machines. It is not shown again.", token)
	return err
}

func (s *site) revokeMine(r *request) error { return s.Accounts.RevokeMine(r.by, r.item()) }

func (s *site) signOut(r *request) error {
	return s.leave(r, s.Accounts.RevokeMine(r.by, r.by.Credential))
}

func (s *site) deleteMe(r *request) error {
	return s.leave(r, s.DeletePerson(r.by, r.me.Handle, r.field("transfer_to")))
}

// leave takes back the cookie of a session that a verb has ended, if it did.
func (s *site) leave(r *request, err error) error {
	if err == nil {
		s.edge.SetSession(r.w, "")
		r.next = "/signin"
	}
	return err
}
