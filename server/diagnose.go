package server

import (
	"context"
	"sync"

	"example.com/cubby/mail/smtpd"
	"example.com/cubby/server/doctor"
)

// visits tells outsiders' connections from the doctor's own probes, which come
// from a public address too, and would otherwise pass for proof that port 25 is open.
type visits struct {
	sync.Mutex    // held for an examination
	outside, seen *smtpd.Visit
}

// diagnose runs the doctor's checks on this server.
func (s *Server) diagnose(ctx context.Context) []doctor.Finding {
	v := &s.visits
	v.Lock()
	defer v.Unlock()
	if latest := s.smtp.LastOutsider(); latest != v.seen {
		v.outside = latest
	}
	defer func() { v.seen = s.smtp.LastOutsider() }()

	p := doctor.Patient{
		Config: *s.App.Config, Now: s.App.DB.Clock.Now(), Machine: doctor.ThisMachine(),
		Running: true, HTTP: s.httpAddr, SMTP: s.smtpAddr, Failing: s.App.DB.Failing(), Certificate: s.certs.Current,
	}
	if v.outside != nil {
		p.LastVisit, p.LastVisitor = v.outside.At, v.outside.From
	}
	return doctor.Examine(ctx, p)
}
