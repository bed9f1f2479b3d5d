// Package mail owns inboxes and the mail in them: who may receive, what is
// kept, and how it is found, read, waited for and answered.
//
// A mail is kept as the bytes that arrived, beside the few facts that lists
// need. Everything else is parsed from those bytes when it is asked for.
package mail

import (
	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/internal/headcount"
	"example.com/cubby/mail/verify"
	"example.com/cubby/store"
)

// Service holds the verbs on inboxes and mail.
type Service struct {
	db       *store.DB
	cfg      *config.Config
	accounts *account.Service
	verifier *verify.Verifier // nil if senders are not checked
	catchAll string           // the account that gets every unknown address, if any

	waits headcount.Count // held now, by account
}

// New returns the service for the mail in db.
func New(db *store.DB, cfg *config.Config, accounts *account.Service) *Service {
	s := &Service{db: db, cfg: cfg, accounts: accounts}
	if cfg.VerifiesSenders() {
		s.verifier = verify.New(cfg.Mail.Resolver, db.Clock.Now)
	}
	return s
}

// CatchAll makes every address that no inbox has an inbox of this account, as
// soon as a mail or a request names it. Call it before serving.
func (s *Service) CatchAll(accountID string) { s.catchAll = accountID }

// Topic is woken when the inbox or account with this id, or this address in
// lower case and with its tag, gains, loses or changes a mail.
func Topic(id string) string { return "mail/" + id }
