package web

import (
	"example.com/cubby/parley"
	"example.com/cubby/server/lifecycle"
)

// nav is what the sidebar lists.
type nav struct {
	Needs    int
	Accounts []lifecycle.AccountInfo
	Parleys  []parley.Membership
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
