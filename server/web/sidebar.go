package web

import (
	"slices"

	"example.com/cubby/parley"
	"example.com/cubby/server/lifecycle"
)

// nav is what the sidebar lists.
type nav struct {
	Needs    int
	Accounts []lifecycle.AccountInfo
	Parleys  []parley.Membership
}

// HasAgent reports whether any of the accounts is an agent's. Admins also read the postmaster's, which has no owner.
func (n *nav) HasAgent() bool {
	return n != nil && slices.ContainsFunc(n.Accounts, func(a lifecycle.AccountInfo) bool { return a.Owner != "" })
}

// nav returns the sidebar, or nil if nobody is signed in.
func (s *site) nav(r *request) *nav {
	d, err := s.desk(r)
	if err != nil {
		return nil
	}
	return &nav{d.Needs(), d.Accounts, d.Parleys}
}

func sidebarTopics(r *request) []string {
	return []string{r.by.Topic(), parley.PersonTopic(r.by.Subject)}
}
