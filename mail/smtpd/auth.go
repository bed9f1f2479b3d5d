package smtpd

import (
	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// anyAuth lets a throwaway instance stand in for a mail provider, for
// applications that insist on signing in. Any name and password will do.
type anyAuth struct{ *session }

func (anyAuth) AuthMechanisms() []string { return []string{sasl.Plain, sasl.Login} }

func (anyAuth) Auth(mechanism string) (sasl.Server, error) {
	switch mechanism {
	case sasl.Plain:
		return &prompts{""}, nil
	case sasl.Login:
		return &prompts{"Username:", "Password:"}, nil
	}
	return nil, smtp.ErrAuthUnknownMechanism
}

// prompts are the questions still to be answered.
type prompts []string

func (p *prompts) Next(answer []byte) (challenge []byte, done bool, err error) {
	if answer != nil {
		*p = (*p)[1:]
	}
	if len(*p) == 0 {
		return nil, true, nil
	}
	return []byte((*p)[0]), false, nil
}
