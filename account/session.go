package account

import (
	"strings"
	"time"

	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

// SessionLife is how long a browser stays signed in.
const SessionLife = 30 * clock.Day

// Guesses at a password, per window. The wider limits are high enough that a
// stranger cannot easily lock a person out.
const (
	guessWindow        = 15 * time.Minute
	guessesPerPair     = 10 // one network at one name
	guessesPerNetwork  = 60
	guessesPerName     = 200
	maxTokensPerPerson = 100
)

var guesses = store.NewCounter("account.guesses")

var errWrongPassword = refusal.Unauthorized.Saying("That address and password do not match.").
	Fixing("Try again, or ask an admin for a reset link.")

// SignIn checks a password, given with an email address or a handle, and
// returns the secret of a new session. browser labels it.
func (s *Service) SignIn(from Origin, login, password, browser string) (string, error) {
	p, err := s.checkPassword(from, login, password)
	if err != nil {
		return "", err
	}
	return store.Write(s.db, func(tx *store.Tx) (string, error) { return StartSession(tx, p, browser), nil })
}

func (s *Service) checkPassword(from Origin, login, password string) (p Person, err error) {
	login = strings.ToLower(strings.TrimSpace(login))
	pair := store.K("pair", store.Hash(from.Network(), login)) // hashed: people mistype passwords here
	var hash passwordHash
	err = s.db.Update(func(tx *store.Tx) error {
		ends := tx.Now().Add(guessWindow)
		if !s.cfg.Throwaway && (!guesses.Take(tx, pair, 1, guessesPerPair, ends) ||
			!guesses.Take(tx, store.K("network", from.Network()), 1, guessesPerNetwork, ends) ||
			!guesses.Take(tx, store.K("name", store.Hash(login)), 1, guessesPerName, ends)) {
			return refusal.RateLimited.Saying("Too many attempts to sign in.").Fixing("Wait a quarter of an hour.").After(guessWindow)
		}
		var ok bool
		if p, ok = FindByEmail(tx, login); !ok {
			p, _ = FindPerson(tx, login)
		}
		hash, _ = passwords.Get(tx, store.K(p.Handle))
		return nil
	})
	if err != nil {
		return Person{}, err
	}
	if !hash.matches(password) {
		return Person{}, errWrongPassword
	}
	s.db.Defer(func(tx *store.Tx) error {
		guesses.Reset(tx, pair)
		return nil
	})
	return p, nil
}

// StartSession signs p in, and returns the secret for their cookie.
func StartSession(tx *store.Tx, p Person, browser string) string {
	label := strings.ToValidUTF8(browser[:min(len(browser), 200)], "")
	return Issue(tx, Credential{Kind: Session, Subject: p.Subject(), Label: label, Expires: tx.Now().Add(SessionLife)})
}

// NewToken returns an API token that acts as the person with this handle. Only
// they and the operator may ask: an admin with it could read their mail.
func (s *Service) NewToken(by Caller, handle, label string) (string, error) {
	label, err := CleanName("label", label)
	if err != nil {
		return "", err
	}
	return store.Write(s.db, func(tx *store.Tx) (string, error) {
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
	return store.Read(s.db, func(tx *store.Tx) ([]Credential, error) {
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
