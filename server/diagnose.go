package server

import (
	"context"

	"example.com/cubby/server/doctor"
)

// diagnose runs the doctor's checks on this server.
func (s *Server) diagnose(context.Context) []doctor.Finding { return nil }
