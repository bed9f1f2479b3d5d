package account

import (
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

var errSpentClaim = refusal.NotFound.
	Saying("This claim link is not valid: it was used or replaced, or its account is gone.").
	Fixing("Have the agent make a new one with \"cubby claim\" or POST /v1/account/claim-link.")

// NewClaimLink returns a fresh link for claiming the caller's account.
func (s *Service) NewClaimLink(by Caller) (string, error) {
	return s.db.Write(func(tx *store.Tx) (string, error) {
		a, err := Current(tx, by, Manage)
		if err != nil {
			return "", err
		}
		if a.Claimed() {
			return "", refusal.Conflict.Saying("The account is already claimed.").Fixing("Nothing more is needed.")
		}
		return s.ClaimLink(tx, by, a), nil
	})
}

// ClaimLink issues a's claim link, which ends with the key that asked for it,
// if one did. Any earlier link stops working.
func (s *Service) ClaimLink(tx *store.Tx, by Caller, a Account) string {
	RevokeAll(tx, a.ID, ClaimLink)
	return s.cfg.PublicURL + "/claim/" + Issue(tx, Credential{Kind: ClaimLink, Subject: a.ID, Grant: by.Credential})
}

// Claimable returns the account that token would give to the calling person.
func Claimable(tx *store.Tx, by Caller, token string) (Account, error) {
	if _, err := by.Person(tx); err != nil {
		return Account{}, err
	}
	link, ok := Lookup(tx, token, ClaimLink)
	if !ok {
		return Account{}, errSpentClaim
	}
	a, _ := Find(tx, link.Subject)
	return a, nil
}

// Claim makes the calling person the owner of a, and ends its expiry.
func Claim(tx *store.Tx, by Caller, a Account) Account {
	a.Owner, a.Expires = by.Subject, 0
	Save(tx, a)
	RevokeAll(tx, a.ID, ClaimLink)
	a.audit(tx, by, "account.claim")
	return a
}
