package account

import (
	"crypto/sha256"
	"encoding/base64"
	"time"

	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/random"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

const (
	codeLife = time.Minute
	// codeMemory is how long a code is recognised, to say what is wrong with it.
	codeMemory = time.Hour
)

// An Authorization is a grant that a person has allowed, and that its client has yet to collect.
type Authorization struct {
	Grant     Grant
	Person    string // who allowed it
	Redirect  string
	Challenge string // PKCE, with S256
	Expires   clock.Stamp
}

// Once a code is spent, its Grant has an id.
var codes = store.NewExpiring[Authorization]("account.oauth_codes") // hash

// IssueCode returns the code with which a's client collects it.
func IssueCode(tx *store.Tx, a Authorization) string {
	code := random.Token()
	a.Expires = tx.Now().Add(codeLife)
	codes.Put(tx, store.K(store.Hash(code)), a, tx.Now().Add(codeMemory))
	return code
}

// A Redemption is a client's request to trade a code for tokens.
type Redemption struct {
	Client, Code, Verifier string
	Redirect               string // may be left out, as OAuth 2.1 allows
}

// Redeem spends a code, provided that stands finds the consent still good. A
// code that was spent before revokes its grant, which the caller must commit.
func Redeem(tx *store.Tx, r Redemption, stands func(Authorization) bool) (Pair, error) {
	refuse := refusal.Unauthorized.Fixing("Authorize the client again.").Saying
	key, proof := store.K(store.Hash(r.Code)), sha256.Sum256([]byte(r.Verifier))
	a, ok := codes.Get(tx, key)
	switch {
	case !ok || a.Grant.Client != r.Client:
		return Pair{}, refuse("The code is unknown, or was given to another client.")
	case base64.RawURLEncoding.EncodeToString(proof[:]) != a.Challenge:
		return Pair{}, refuse("The code_verifier does not match the code_challenge.")
	case r.Redirect != "" && r.Redirect != a.Redirect:
		return Pair{}, refuse("The redirect_uri is not the one that the code was sent to.")
	case a.Grant.ID != "": // only now, so that having seen a code is not enough to end its grant
		a.Grant.Revoke(tx)
		return Pair{Grant: a.Grant}, refuse("The code was used before. It may have been stolen, so its tokens are now revoked.")
	case a.Expires.Reached(tx.Now()):
		return Pair{}, refuse("The code has expired; it lasts %.0f seconds.", codeLife.Seconds())
	case !stands(a):
		return Pair{}, refuse("The bot has been disabled, deleted or handed to someone else.")
	}
	pair := OpenGrant(tx, a.Grant)
	a.Grant = pair.Grant
	codes.Put(tx, key, a, tx.Now().Add(codeMemory))
	return pair, nil
}
