package servertest

// Stop stops the server, as an operator does before working on its file.
// The test must call [Server.StartAgain] before it ends.
func (s *Server) Stop() {
	s.T.Helper()
	s.stop()
}

// StartAgain undoes [Server.Stop], with new ports.
func (s *Server) StartAgain() {
	s.T.Helper()
	s.start()
}
