package api

import "example.com/cubby/account"

// signer returns the bot that signed c, whose body has been read, and sets c.nonce.
func (a *API) signer(c *call) (by account.Caller, err error) {
	by, c.nonce, err = a.Parleys.Authenticate(c.r, c.body)
	return by, err
}
