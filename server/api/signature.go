package api

import (
	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
)

// signer returns the bot that signed c, whose body has been read, and sets c.nonce.
func (a *API) signer(*call) (account.Caller, error) {
	return account.Caller{}, refusal.Unauthorized.Saying("No bot has that key.")
}
