package account

import (
	"net/http"

	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

// ErrIdempotencyConflict refuses a key that was given to another request.
var ErrIdempotencyConflict = refusal.Declare(http.StatusConflict, "idempotency_conflict",
	"That idempotency key was used for a different request in the last 24 hours.",
	"Use a new key for each new request, and the same key only to repeat one.")

// attempt is a request that was begun under an idempotency key.
type attempt struct {
	Request string // its hash
	Answer  []byte // nil until it is known
	Began   clock.Stamp
}

// unclaimedAttempts is how many of its newest are kept for an unclaimed caller,
// so that strangers cannot fill the disk with them.
const unclaimedAttempts = 200

var attempts = store.NewExpiring[attempt]("account.attempts") // attempter, hash of the key

// attempter returns what by's attempts are kept under. An unclaimed bot's name
// may pass to another, who must not be given its answers.
func attempter(by Caller) string {
	if by.Type() == TypeBot && !by.Claimed {
		return by.Credential
	}
	return by.Subject
}

// Once calls do unless by has made this request under this key in the last day,
// and returns the answer of the one call. A refusal has no effect, so it is not kept.
func (s *Service) Once(by Caller, key, request string, do func() ([]byte, error)) ([]byte, error) {
	id := store.K(attempter(by), store.Hash(key))
	result, err, _ := s.flights.Do(string(id), func() (any, error) { return s.attempt(by, id, request, do) })
	switch first := result.(attempt); {
	case first.Request != request && first.Request != "":
		return nil, ErrIdempotencyConflict
	case first.Answer == nil && err == nil:
		return nil, ErrIdempotencyConflict.Saying("The server stopped while answering this request, so it may have taken effect.").
			Fixing("Look whether it did; if not, send it under a new key.")
	default:
		return first.Answer, err
	}
}

func (s *Service) attempt(by Caller, id store.Key, request string, do func() ([]byte, error)) (a attempt, err error) {
	var seen bool
	if err := s.db.View(func(tx *store.Tx) error {
		a, seen = attempts.Get(tx, id)
		return nil
	}); seen || err != nil {
		return a, err
	}
	keep := func(a attempt) func(*store.Tx) error {
		return func(tx *store.Tx) error {
			if _, kept := attempts.Get(tx, id); !kept && !by.Claimed {
				makeRoom(tx, attempter(by))
			}
			attempts.Put(tx, id, a, tx.Now().Add(clock.Day))
			return nil
		}
	}
	// This reaches the disk no later than the effect, so a crash cannot lead to a second one.
	a.Request, a.Began = request, clock.At(s.db.Clock.Now())
	s.db.Defer(keep(a))
	if a.Answer, err = do(); err != nil {
		_ = s.db.Update(func(tx *store.Tx) error { // at worst a retry is told to use a new key
			attempts.Delete(tx, id)
			return nil
		})
		return a, err
	}
	_ = s.db.Update(keep(a)) // the effect is on disk, so the caller must hear of it either way
	return a, nil
}

// makeRoom forgets an unclaimed caller's oldest attempt, if it has as many as it may.
func makeRoom(tx *store.Tx, attempter string) {
	var oldest store.Key
	var began clock.Stamp
	n := 0
	for key, a := range attempts.Scan(tx, store.K(attempter)) {
		if n++; n == 1 || a.Began < began {
			oldest, began = key, a.Began
		}
	}
	if n >= unclaimedAttempts {
		attempts.Delete(tx, oldest)
	}
}
