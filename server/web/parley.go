package web

import (
	"slices"

	"example.com/cubby/parley"
)

func (s *site) parleyPages() []page {
	shared := slices.Clip(append(s.settleActions(), s.inviteAction()))
	talking := slices.Concat(shared, []action{{name: "send", do: s.say}})
	return []page{
		{path: "/parleys", show: s.parleysPage, actions: []action{{name: "parley.create", do: s.createParley}}},
		{path: "/parleys/{parley}", show: s.talkPage, actions: talking},
		{path: "/parleys/{parley}/c/{conversation}", show: s.talkPage, actions: talking},
		{path: "/parleys/{parley}/members", show: s.parleyPage("members"), actions: append(shared,
			action{name: "member.add", do: s.addMember, done: "Added."},
			action{name: "member.save", do: s.saveMember, done: "Saved."},
			action{name: "member.mode", do: s.setReplyMode, done: "Reply mode changed."},
			action{name: "member.remove", do: s.removeMember, done: "Removed.", confirm: &question{
				"Remove {label} from {page}?", "They can no longer read or write here. What they have written stays.", "Remove",
			}},
		)},
		{path: "/parleys/{parley}/settings", show: s.parleyPage("parley-settings"), actions: append(shared,
			action{name: "parley.save", do: s.saveParley, done: "Saved."},
			action{name: "parley.leave", do: s.removeMember, done: "You have left.", confirm: &question{
				"Leave {page}?", "Only an owner can add you again.", "Leave",
			}},
			action{name: "parley.delete", do: s.deleteParley, done: "Parley deleted.", confirm: &question{
				"Delete {page}?", "All its messages are deleted for good, and its name can never be used again.", "Delete parley",
			}},
		)},
	}
}

func (s *site) parleysPage(r *request) (view, error) {
	home, err := s.Parleys.Home(r.by)
	return view{template: "parleys", section: "parleys", Title: "Parleys", Data: home, Topics: sidebarTopics(r)}, err
}

func (s *site) createParley(r *request) error {
	p, err := s.Parleys.Create(r.by, r.field("name"))
	r.next = "/parleys/" + p.Name
	return err
}

// An openParley is a parley as its pages show it.
type openParley struct {
	parley.Roster
	Pending parley.Pending // empty for all but its owners
}

// Owned reports whether to offer what only an owner may do.
func (p openParley) Owned() bool { return p.You.Role == parley.RoleOwner }

// Active returns the members that have been let in, bots first.
func (p openParley) Active() []parley.Member {
	return slices.DeleteFunc(slices.Concat(p.Bots, p.Humans), func(m parley.Member) bool { return m.State != parley.StateActive })
}

func (s *site) openParley(r *request) (p openParley, err error) {
	if p.Roster, err = s.Parleys.Roster(r.by, r.PathValue("parley")); err == nil && p.Owned() {
		p.Pending, err = s.Parleys.Pending(r.by, p.Parley.Name, parley.Page{Limit: 1})
	}
	return p, err
}

func (p openParley) view(template string, data any) view {
	return view{template: template, section: "parleys", Title: p.Parley.Name, Data: data, Topics: []string{parley.Topic(p.Parley.Name)}}
}

func (s *site) parleyPage(template string) func(*request) (view, error) {
	return func(r *request) (view, error) {
		p, err := s.openParley(r)
		return p.view(template, p), err
	}
}

func (s *site) addMember(r *request) error {
	handle := r.field("handle")
	if handle == "" || handle[0] != '@' {
		handle = "@" + handle
	}
	return only(s.Parleys.SetMember(r.by, r.PathValue("parley"), handle, parley.Access{}))
}

func (s *site) saveMember(r *request) error {
	var permissions []parley.Permission
	for _, name := range r.form["permissions"] {
		permissions = append(permissions, parley.Permission(name))
	}
	change := parley.Access{Permissions: &permissions, Allow: r.list("allow"), Block: r.list("block")}
	if r.form.Has("role") {
		change.Role = new(parley.Role(r.field("role")))
	}
	return only(s.Parleys.SetMember(r.by, r.PathValue("parley"), r.item(), change))
}

func (s *site) setReplyMode(r *request) error {
	return only(s.Parleys.SetReplyMode(r.by, r.PathValue("parley"), r.item(), parley.ReplyMode(r.field("mode"))))
}

func (s *site) removeMember(r *request) error {
	if r.item() == r.by.Subject {
		r.next = "/parleys"
	}
	return only(s.Parleys.RemoveMember(r.by, r.PathValue("parley"), r.item()))
}

func (s *site) saveParley(r *request) error {
	c := parley.SettingsChange{LoopLimit: new(int), LoopWindowMin: new(int), BotRatePerMin: new(int)}
	if err := r.numbers(map[string]*int{"loop_limit": c.LoopLimit, "loop_window_min": c.LoopWindowMin, "bot_rate_per_min": c.BotRatePerMin}); err != nil {
		return err
	}
	return only(s.Parleys.Configure(r.by, r.PathValue("parley"), c))
}

func (s *site) deleteParley(r *request) error {
	r.next = "/parleys"
	return only(s.Parleys.Delete(r.Context(), r.by, r.PathValue("parley")))
}
