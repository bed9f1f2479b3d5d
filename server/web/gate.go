package web

import (
	"net/url"
	"strings"
	"unicode"

	"example.com/cubby/account"
)

// gatePages are the ways in.
func (s *site) gatePages() []page {
	return []page{
		{path: "/signin", public: true, show: s.signInPage, actions: []action{{name: "signin", do: s.signIn}}},
		{path: "/setup/{token}", public: true, show: s.linkPage(account.SetupLink, "setup", "Set up"), actions: []action{{name: "setup", do: s.setUp}}},
		{path: "/password/{token}", public: true, show: s.linkPage(account.PasswordLink, "password", "Set your password"), actions: []action{{name: "password", do: s.setPassword}}},
		{path: "/login/{token}", public: true, show: s.followLoginLink},
		{path: "/invite/{token}", public: true, show: s.invitePage},
	}
}

func signInPath(next string) string {
	if next == "/" {
		return "/signin"
	}
	return "/signin?next=" + url.QueryEscape(next)
}

// localPath returns next if no browser could read it as another site's address, and otherwise the home page.
func localPath(next string) string {
	odd := func(c rune) bool { return c == '\\' || unicode.IsControl(c) }
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsFunc(next, odd) {
		return "/"
	}
	return next
}

func (s *site) signInPage(r *request) (view, error) {
	if r.me.Handle != "" && r.problem == nil {
		r.next = localPath(r.query("next"))
	}
	// OAuth answers a faulty request by going straight back to its client.
	return view{template: "signin", Title: "Sign in", leadsAway: strings.HasPrefix(r.query("next"), "/oauth/")}, nil
}

func (s *site) signIn(r *request) error {
	session, err := s.Accounts.SignIn(s.edge.Origin(r.Request), r.field("email"), r.form.Get("password"), r.UserAgent())
	return s.enter(r, session, err)
}

// enter gives the browser the session that a verb has started, if it did.
func (s *site) enter(r *request, session string, err error) error {
	if err == nil {
		s.edge.SetSession(r.w, session)
		r.next = localPath(r.query("next"))
	}
	return err
}

func (s *site) linkPage(kind account.Kind, template, title string) func(*request) (view, error) {
	return func(r *request) (view, error) {
		person, err := s.Accounts.PeekLink(kind, r.PathValue("token"))
		return view{template: template, Title: title, Data: person}, err
	}
}

func (s *site) setUp(r *request) error {
	first := account.Person{Handle: r.field("handle"), Name: r.field("name"), Email: r.field("email")}
	session, err := s.Accounts.SetUp(r.PathValue("token"), first, r.form.Get("password"), r.UserAgent())
	return s.enter(r, session, err)
}

func (s *site) setPassword(r *request) error {
	session, err := s.Accounts.SetPassword(r.PathValue("token"), r.form.Get("password"), r.UserAgent())
	return s.enter(r, session, err)
}

func (s *site) followLoginLink(r *request) (view, error) {
	session, err := s.Accounts.FollowLoginLink(r.PathValue("token"), r.UserAgent())
	return view{}, s.enter(r, session, err)
}

func (s *site) invitePage(r *request) (view, error) {
	invite, err := s.PeekInvite(r.PathValue("token"))
	return view{template: "invite", Title: "An invite for an agent", Data: setupCommand(invite.URL)}, err
}

func setupCommand(inviteURL string) string { return "cubby setup my-agent --invite " + inviteURL }
