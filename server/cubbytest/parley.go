package cubbytest

import "example.com/cubby/client"

// Bot returns a client for a new bot that @tester owns. It has a mail account
// of its own, and is active in the parleys given, which are created if need be.
// [Server.Human] can talk with it there as @tester.
func (s *Server) Bot(name string, parleys ...string) *client.Client {
	s.t.Helper()
	bot := client.NewIdentity(name)
	_, err := s.Client.Setup(s.t.Context(), s.Invite(parleys...), bot)
	s.must(err)
	return s.Client.WithBot(bot)
}

// Invite returns the URL of an invite from @tester, for code that sets itself
// up. The parleys are created if need be.
func (s *Server) Invite(parleys ...string) string {
	s.t.Helper()
	for _, name := range parleys {
		if _, err := s.Human.CreateParley(s.t.Context(), name); client.ErrorCode(err) != "name_taken" {
			s.must(err)
		}
	}
	invite, err := s.Human.Invite(s.t.Context(), parleys...)
	s.must(err)
	return invite.URL
}
