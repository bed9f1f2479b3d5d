package account

import (
	"errors"
	"net/http"
	"time"

	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/pow"
	"example.com/cubby/store"
)

const (
	challengeLife = 10 * time.Minute
	solveAgain    = "Get a new challenge from GET /v1/signup/challenge, and solve that."
)

// Why a signup is refused.
var (
	ErrSignupsDisabled = refusal.Declare(http.StatusServiceUnavailable, "signups_disabled",
		"This server is not taking signups from you now.",
		"Ask your human for an invite and use POST /v1/setup, or try again later.")
	ErrPowInvalid = refusal.Declare(http.StatusBadRequest, "pow_invalid",
		"The proof of work is not valid.", solveAgain)
	ErrPowExpired = refusal.Declare(http.StatusBadRequest, "pow_expired",
		"The challenge is over ten minutes old, or easier than the server now requires.", solveAgain)
	ErrPowReused = refusal.Declare(http.StatusBadRequest, "pow_reused",
		"The challenge has been spent on an earlier signup.", solveAgain)
	ErrSignupLimit = refusal.Declare(http.StatusTooManyRequests, "signup_limit",
		"Your network has used up today's signups.",
		"Use an account that you already have, or wait until midnight UTC.")
)

var (
	spentChallenges = store.NewExpiring[store.None]("account.challenges") // id
	signupCounts    = store.NewCounter("account.signups")                 // "minute" or "day", network
	switches        = store.NewTable[bool]("account.switches")
	pausedKey       = store.K("signups paused")
)

// A Challenge is the work that a signup costs.
type Challenge struct {
	Challenge  string      `json:"challenge" jsonschema:"Send it back unchanged, with your nonce."`
	Difficulty int         `json:"difficulty" jsonschema:"How many zero bits SHA-256(challenge + ':' + nonce) must begin with."`
	ExpiresAt  clock.Stamp `json:"expires_at"`
}

// CheckOpen fails unless someone at from may join without an invite.
func (s *Service) CheckOpen(tx *store.Tx, from Origin) error {
	allowed := s.cfg.Signup.AllowNetworks
	if !s.cfg.Signup.Enabled || SignupsPaused(tx) || len(allowed) > 0 && (from.Relayed || !allowed.Contains(from.Addr)) {
		return ErrSignupsDisabled.After(time.Hour)
	}
	return nil
}

// Admit makes the checks that both signup routes begin with.
func (s *Service) Admit(from Origin) error {
	return s.db.Update(func(tx *store.Tx) error {
		if err := s.CheckOpen(tx, from); err != nil {
			return err
		}
		if !signupCounts.Take(tx, store.K("minute", from.Network()), 1, s.cfg.Signup.PerMinute, tx.Now().Add(time.Minute)) {
			return refusal.RateLimited.Saying("Too many signup requests from your network.").After(time.Minute)
		}
		return nil
	})
}

// NewChallenge returns a challenge. Nothing is kept of it until it is spent.
func (s *Service) NewChallenge() Challenge {
	difficulty, expires := s.cfg.Signup.Difficulty, clock.At(s.db.Clock.Now()).Add(challengeLife)
	return Challenge{pow.Issue(s.powKey, difficulty, expires.Time()), difficulty, expires}
}

// Spend verifies a proof of work and uses its challenge up.
func (s *Service) Spend(tx *store.Tx, challenge, nonce string) error {
	c, err := pow.Verify(s.powKey, challenge, nonce, s.cfg.Signup.Difficulty, tx.Now().Time())
	if errors.Is(err, pow.ErrExpired) {
		return ErrPowExpired
	} else if err != nil {
		return ErrPowInvalid.Saying("The proof of work is not valid (%v).", err)
	}
	if _, spent := spentChallenges.Get(tx, store.K(c.ID)); spent {
		return ErrPowReused
	}
	// Kept past its expiry, so that a clock that steps back cannot revive it.
	spentChallenges.Put(tx, store.K(c.ID), store.None{}, clock.At(c.Expires).Add(time.Hour))
	return nil
}

// CreateSandbox makes an unclaimed account, within its network's daily limit.
func (s *Service) CreateSandbox(tx *store.Tx, agentName string, from Origin) (Account, error) {
	now := tx.Now()
	if !signupCounts.Take(tx, store.K("day", from.Network()), 1, s.cfg.Signup.PerDay, now.Tomorrow()) {
		return Account{}, ErrSignupLimit.After(now.Tomorrow().Sub(now))
	}
	return Create(tx, Account{AgentName: agentName, Network: from.Network(), Expires: now.Add(s.cfg.Sandbox.Period.Std())}), nil
}

// SignupsPaused reports whether an admin has paused signups.
func SignupsPaused(tx *store.Tx) bool {
	paused, _ := switches.Get(tx, pausedKey)
	return paused
}

// PauseSignups stops or resumes signups, whatever the configuration allows.
func (s *Service) PauseSignups(by Caller, paused bool) error {
	return s.db.Update(func(tx *store.Tx) error {
		if err := by.CheckAdmin(tx); err != nil {
			return err
		}
		switches.Put(tx, pausedKey, paused)
		return nil
	})
}
