package account

import (
	"example.com/cubby/internal/clip"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

// SessionLife is how long a browser stays signed in.
const SessionLife = 30 * clock.Day

const maxTokensPerPerson = 100

// StartSession signs p in, and returns the secret for their cookie.
func StartSession(tx *store.Tx, p Person, browser string) string {
	label := clip.Bytes(browser, 200)
	return Issue(tx, Credential{Kind: Session, Subject: p.Subject(), Label: label, Expires: tx.Now().Add(SessionLife)})
}

// NewToken returns an API token that acts as the person with this handle. Only
// they and the operator may ask: an admin with it could read their mail.
func (s *Service) NewToken(by Caller, handle, label string) (string, error) {
	label, err := CleanName("label", label)
	if err != nil {
		return "", err
	}
	return s.db.Write(func(tx *store.Tx) (string, error) {
		if err := by.Check(tx); err != nil {
			return "", err
		}
		if !by.operator && by.Subject != "@"+bareHandle(handle) {
			return "", refusal.Forbidden
		}
		p, err := NeedPerson(tx, handle)
		if err != nil {
			return "", err
		}
		if len(Credentials(tx, p.Subject(), PersonToken)) >= maxTokensPerPerson {
			return "", refusal.Conflict.Saying("%s has %d tokens already.", p.Subject(), maxTokensPerPerson).Fixing("Revoke one first.")
		}
		Audit(tx, by, Event{Action: "token.create", Target: p.Subject()}, p.Subject())
		return Issue(tx, Credential{Kind: PersonToken, Subject: p.Subject(), Label: label}), nil
	})
}

// MyCredentials returns the calling person's credentials of one kind.
func (s *Service) MyCredentials(by Caller, kind Kind) ([]Credential, error) {
	return s.db.Read(func(tx *store.Tx) ([]Credential, error) {
		_, err := by.Person(tx)
		return Credentials(tx, by.Subject, kind), err
	})
}

// RevokeMine ends one of the calling person's credentials, by its id.
func (s *Service) RevokeMine(by Caller, id string) error {
	return s.db.Update(func(tx *store.Tx) error {
		if _, err := by.Person(tx); err != nil {
			return err
		}
		c, _ := credentials.Get(tx, store.K(id))
		if c.Subject != by.Subject {
			return refusal.NotFound
		}
		Revoke(tx, c)
		return nil
	})
}
