package smtpd

import (
	"errors"

	"github.com/emersion/go-smtp"

	"example.com/cubby/mail"
)

var (
	errCut     = &mail.Rejection{Code: "cut", Reason: "The message did not arrive whole; nothing was stored"}
	errClosing = &mail.Rejection{Code: "closing", Reason: "The server is stopping; nothing was stored"}
	errOurs    = &mail.Rejection{Code: "ours", Reason: "The message could not be stored; try again later"}
)

type status struct {
	code     int
	enhanced smtp.EnhancedCode // RFC 3463
}

// statuses lists the rejections that are not simply "try again later".
var statuses = map[*mail.Rejection]status{
	mail.ErrUnknownAddress: {550, smtp.EnhancedCode{5, 1, 1}},
	mail.ErrInactive:       {550, smtp.EnhancedCode{5, 2, 1}},
	mail.ErrBlocked:        {550, smtp.EnhancedCode{5, 7, 1}},
	mail.ErrMonthlyCap:     {552, smtp.EnhancedCode{5, 2, 2}},
	mail.ErrTooLarge:       {552, smtp.EnhancedCode{5, 3, 4}},
	mail.ErrStorageCap:     {452, smtp.EnhancedCode{4, 2, 2}},
	mail.ErrSandboxFull:    {452, smtp.EnhancedCode{4, 2, 2}},
	mail.ErrLowDisk:        {452, smtp.EnhancedCode{4, 3, 1}},
}

// answer turns an outcome into SMTP's terms. It never returns a plain error,
// which go-smtp would quote to the client in a permanent 554.
func (s *Server) answer(err error) error {
	if err == nil {
		s.observe(250)
		return nil
	}
	why, ok := errors.AsType[*mail.Rejection](err)
	if !ok {
		s.log.Error("receiving mail", "error", err)
		why = errOurs
	}
	st, ok := statuses[why]
	if !ok {
		st = status{451, smtp.EnhancedCode{4, 3, 0}}
	}
	s.observe(st.code)
	return &smtp.SMTPError{Code: st.code, EnhancedCode: st.enhanced, Message: why.Reason}
}

func (s *Server) observe(code int) {
	if s.Observe != nil {
		s.Observe(code)
	}
}
