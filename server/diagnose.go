package server

import (
	"context"

	"example.com/cubby/server/doctor"
)

// diagnose runs the doctor's checks on this server.
func (s *Server) diagnose(ctx context.Context) []doctor.Finding {
	p := doctor.Patient{
		Config: *s.App.Config, Now: s.App.DB.Clock.Now(), Machine: doctor.ThisMachine(),
		Running: true, HTTP: s.httpAddr, SMTP: s.smtpAddr, Failing: s.App.DB.Failing(), Certificate: s.certs.Current,
	}
	if visit := s.smtp.LastOutsider(); visit != nil {
		p.LastVisit, p.LastVisitor = visit.At, visit.From
	}
	return doctor.Examine(ctx, p)
}
