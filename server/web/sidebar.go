package web

import "example.com/cubby/parley"

// nav returns the sidebar, or nil if nobody is signed in.
func (s *site) nav(r *request) *nav {
	accounts, err := s.MyAccounts(r.by)
	if err != nil {
		return nil
	}
	home, _ := s.Parleys.Home(r.by)
	return &nav{Accounts: accounts, Parleys: home.Parleys}
}

func sidebarTopics(r *request) []string {
	return []string{r.by.Topic(), parley.PersonTopic(r.by.Subject)}
}
