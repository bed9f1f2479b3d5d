package account

import (
	"bytes"
	"strings"
	"time"

	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

// Guesses at a password, per window.
const (
	guessWindow       = 15 * time.Minute
	guessesPerPair    = 10 // one network at one name
	guessesPerNetwork = 60
	guessesPerName    = 200 // from all the networks that its person has not used
)

// hauntLife is how long a network stays one from which a person is known to come.
const hauntLife = 180 * clock.Day

var (
	guesses = store.NewCounter("account.guesses")

	// haunts keep strangers who use up a name's guesses from locking its person out.
	haunts = store.NewExpiring[store.None]("account.haunts") // hash of handle and network
)

var errWrongPassword = refusal.Unauthorized.Saying("That address and password do not match.").
	Fixing("Try again, or ask the operator for a reset link.")

// SignIn checks a password, given with an email address or a handle, and
// returns the secret of a new session. browser labels it.
func (s *Service) SignIn(from Origin, login, password, browser string) (string, error) {
	p, matched, err := s.checkPassword(from, login, password)
	if err != nil {
		return "", err
	}
	return s.enter(p, matched, browser)
}

// enter starts a session, unless the password has changed while it was being
// checked: the change was meant to sign out whoever knew the old one.
func (s *Service) enter(p Person, matched passwordHash, browser string) (string, error) {
	return s.db.Write(func(tx *store.Tx) (string, error) {
		if present, _ := passwords.Get(tx, store.K(p.Handle)); !bytes.Equal(present.Sum, matched.Sum) {
			return "", errWrongPassword
		}
		return StartSession(tx, p, browser), nil
	})
}

func (s *Service) checkPassword(from Origin, login, password string) (p Person, hash passwordHash, err error) {
	login = strings.ToLower(strings.TrimSpace(login))
	err = s.db.Update(func(tx *store.Tx) error {
		var ok bool
		if p, ok = FindByEmail(tx, login); !ok {
			p, _ = FindPerson(tx, login)
		}
		if !s.cfg.Throwaway && !takeGuess(tx, from, login, p) {
			return refusal.RateLimited.Saying("Too many attempts to sign in.").Fixing("Wait a quarter of an hour.").After(guessWindow)
		}
		hash, _ = passwords.Get(tx, store.K(p.Handle))
		return nil
	})
	if err != nil {
		return Person{}, hash, err
	}
	if !hash.matches(password) {
		return Person{}, hash, errWrongPassword
	}
	s.db.Defer(func(tx *store.Tx) error {
		guesses.Reset(tx, pairKey(from, login))
		haunts.Put(tx, hauntKey(from, p), store.None{}, tx.Now().Add(hauntLife))
		return nil
	})
	return p, hash, nil
}

// takeGuess counts a guess at login, which names p or nobody, and reports whether it is allowed.
func takeGuess(tx *store.Tx, from Origin, login string, p Person) bool {
	take := func(key store.Key, limit int) bool { return guesses.Take(tx, key, 1, limit, tx.Now().Add(guessWindow)) }
	_, known := haunts.Get(tx, hauntKey(from, p))
	return take(pairKey(from, login), guessesPerPair) && take(store.K("network", from.Network()), guessesPerNetwork) &&
		(known || take(store.K("name", store.Hash(login)), guessesPerName))
}

// pairKey hashes the login, since people mistype passwords there.
func pairKey(from Origin, login string) store.Key {
	return store.K("pair", store.Hash(from.Network(), login))
}

func hauntKey(from Origin, p Person) store.Key { return store.K(store.Hash(p.Handle, from.Network())) }
