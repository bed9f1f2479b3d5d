package web

import (
	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/mail"
	"example.com/cubby/server/lifecycle"
)

const (
	chartDays    = 30
	adminRows    = 25
	adminSection = "admin"
)

func (s *site) adminPages() []page {
	return []page{
		{path: "/admin", show: s.overviewPage, actions: []action{
			{name: "signups.pause", do: s.pauseSignups(true), done: "Signups are paused. Invites still work."},
			{name: "signups.resume", do: s.pauseSignups(false), done: "Signups are no longer paused."},
		}},
		{path: "/admin/people", show: s.peoplePage, actions: []action{
			{name: "person.add", do: s.addPerson},
			{name: "person.link", do: s.resetLink},
			{name: "person.remove", do: s.removePerson, done: "Removed.", confirm: &question{
				"Remove {label}?", "They can no longer sign in, their tokens stop working, and their handle can never be used again.", "Remove",
			}},
		}},
		{path: "/admin/accounts", show: s.allAccountsPage, actions: []action{
			{name: "limits.save", do: s.saveLimits, done: "Saved."},
			{name: "limits.reset", do: s.resetLimits, done: "The account has the default limits again."},
			{name: "account.suspend", do: s.suspend(true), done: "Suspended.", confirm: &question{
				"Suspend {label}?", "Until you resume it, mail for it is refused and it can create nothing.", "Suspend",
			}},
			{name: "account.resume", do: s.suspend(false), done: "Resumed."},
			{name: "account.remove", do: s.removeAccount, done: "Account deleted.", confirm: &question{
				"Delete {label}?", "Its inboxes and all its mail are deleted for good.", "Delete account",
			}},
		}},
		{path: "/admin/doctor", show: s.doctorPage},
	}
}

func (s *site) overviewPage(r *request) (view, error) {
	d, err := s.Dashboard(r.by, chartDays)
	if err != nil {
		return view{}, err
	}
	data := struct {
		lifecycle.Dashboard
		Charts      []chart
		SignupsOpen bool // as configured
		Refusals    []mail.Refusal
	}{Dashboard: d, SignupsOpen: s.Config.Signup.Enabled, Charts: []chart{
		newChart("Mail received", d.Days, func(t lifecycle.DayTraffic) int { return t.Mails }),
		newChart("Messages delivered", d.Days, func(t lifecycle.DayTraffic) int { return t.Messages }),
	}}
	data.Refusals, err = s.Mail.ServerRefusals(r.by)
	return view{template: "overview", section: adminSection, Title: "Admin", Data: data}, err
}

func (s *site) pauseSignups(paused bool) func(*request) error {
	return func(r *request) error { return s.Accounts.PauseSignups(r.by, paused) }
}

func (s *site) doctorPage(r *request) (view, error) {
	if err := s.DB.View(r.by.CheckAdmin); err != nil {
		return view{}, err
	}
	return view{template: "doctor", section: adminSection, Title: "Doctor", Data: s.diagnose(r.Context())}, nil
}

func (s *site) peoplePage(r *request) (view, error) {
	people, err := s.Invitees(r.by)
	return view{template: "people", section: adminSection, Title: "People", Data: people}, err
}

const linkNote = "With it they set a password and are signed in. It works once, for a week, and is not shown again."

func (s *site) addPerson(r *request) error {
	p, link, err := s.Accounts.AddPerson(r.by, account.Person{Handle: r.field("handle"), Name: r.field("name"), Email: r.field("email"), Admin: r.form.Has("admin")})
	r.reveal("Send this link to "+p.Email, linkNote, link)
	return err
}

func (s *site) resetLink(r *request) error {
	link, err := s.Accounts.ResetLink(r.by, r.item())
	r.reveal("Send this link to "+r.item(), linkNote, link)
	return err
}

func (s *site) removePerson(r *request) error {
	return s.DeletePerson(r.by, r.item(), "")
}

func (s *site) allAccountsPage(r *request) (view, error) {
	var data struct {
		Accounts []lifecycle.AccountInfo
		Next     string
	}
	all, err := s.AllAccounts(r.by, r.query("cursor"), adminRows+1)
	if data.Accounts = all; len(all) > adminRows {
		data.Accounts, data.Next = all[:adminRows], all[adminRows-1].OrgID
	}
	return view{template: "all-accounts", section: adminSection, Title: "Accounts", Data: data}, err
}

func (s *site) saveLimits(r *request) error {
	var plan config.Plan
	var storage int
	err := r.numbers(map[string]*int{
		"inboxes": &plan.Inboxes, "inboxes_per_day": &plan.InboxesPerDay, "receive_per_month": &plan.ReceivePerMonth, "storage_mb": &storage,
	})
	if err != nil {
		return err
	}
	plan.StorageMB = config.MB(storage)
	return s.Accounts.SetQuotas(r.by, r.item(), &plan)
}

func (s *site) resetLimits(r *request) error { return s.Accounts.SetQuotas(r.by, r.item(), nil) }

func (s *site) suspend(suspended bool) func(*request) error {
	return func(r *request) error { return s.Accounts.Suspend(r.by, r.item(), suspended) }
}

func (s *site) removeAccount(r *request) error {
	return s.DeleteAnyAccount(r.Context(), r.by, r.item())
}
