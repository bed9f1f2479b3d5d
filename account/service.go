// Package account knows who is calling and what they may touch: mail accounts
// and their limits, people, and every key, token and one-time link.
//
// Methods of [Service] are verbs: they check the caller and commit. Functions
// that take a transaction are the parts from which other packages build theirs.
package account

import (
	"fmt"
	"net/http"

	"golang.org/x/sync/singleflight"

	"example.com/cubby/config"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

// Refusals that concern an account's state.
var (
	ErrNotActive = refusal.Declare(http.StatusForbidden, "org_not_active",
		"The account is expired or suspended. It can still read and delete.",
		"If it expired, have its human claim it (POST /v1/account/claim-link); if it is suspended, ask the operator.")
	ErrNotClaimed = refusal.Declare(http.StatusForbidden, "not_claimed",
		"No person has claimed this account or bot yet.",
		"Ask your human to claim it, then try again.")
)

// Service holds the verbs on accounts and people.
type Service struct {
	db     *store.DB
	cfg    *config.Config
	powKey []byte

	flights singleflight.Group // requests under way with an idempotency key
}

// New returns the service for the accounts in db.
func New(db *store.DB, cfg *config.Config) (*Service, error) {
	key, err := db.Secret("pow")
	if err != nil {
		return nil, fmt.Errorf("loading the challenge key: %w", err)
	}
	return &Service{db: db, cfg: cfg, powKey: key}, nil
}
