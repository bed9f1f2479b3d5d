package account

import (
	"cmp"
	"slices"

	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/random"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

// Kind says what a credential is good for.
type Kind string

// Credentials that say who is calling.
const (
	APIKey      Kind = "api_key"
	PersonToken Kind = "person_token"
	Session     Kind = "session"      // a browser's cookie
	BotKey      Kind = "bot_key"      // stands for a bot's signing key; nobody holds its secret
	AccessToken Kind = "access_token" // for /mcp, for an hour
	BotToken    Kind = "bot_token"    // for /mcp, until it is revoked
)

// Credentials that are exchanged, once, for something else.
const (
	RefreshToken Kind = "refresh_token"
	ClaimLink    Kind = "claim_link"
	PasswordLink Kind = "password_link"
	SetupLink    Kind = "setup_link"
	Invite       Kind = "invite"
	LoginLink    Kind = "login_link" // only in a throwaway instance, where it works again and again
)

// prefixes let people and secret scanners recognise what they are looking at.
var prefixes = map[Kind]string{
	APIKey: "rz_live_", PersonToken: "cbp_", AccessToken: "bpa_", BotToken: "bpa_", RefreshToken: "bpr_", Invite: "inv_",
}

// A Credential is what the server keeps of a secret. Its ID is the secret's hash.
type Credential struct {
	ID      string      `json:"id"`
	Kind    Kind        `json:"kind"`
	Subject string      `json:"subject"`
	Label   string      `json:"label,omitempty"` // helps its holder tell it from others
	Grant   string      `json:"grant,omitempty"` // shared by tokens that are revoked together
	Created clock.Stamp `json:"created_at"`
	Expires clock.Stamp `json:"expires_at"`
}

var (
	credentials   = store.NewExpiring[Credential]("account.credentials")            // id
	credentialsOf = store.NewExpiring[store.None]("account.credentials.by_subject") // subject, id
)

func credentialTopic(id string) string { return "credential/" + id }

// CredentialID returns the id that a credential with this secret has.
func CredentialID(secret string) string { return store.Hash(secret) }

// Issue stores c under a new secret, which it returns and does not keep.
func Issue(tx *store.Tx, c Credential) (secret string) {
	secret = prefixes[c.Kind] + random.Token()
	Adopt(tx, c, secret)
	return secret
}

// Adopt is [Issue] with a secret that was chosen elsewhere.
func Adopt(tx *store.Tx, c Credential, secret string) {
	c.ID, c.Created = CredentialID(secret), tx.Now()
	c.save(tx)
}

func (c Credential) save(tx *store.Tx) {
	credentials.Put(tx, store.K(c.ID), c, c.Expires)
	credentialsOf.Put(tx, store.K(c.Subject, c.ID), store.None{}, c.Expires)
}

// Lookup returns the live credential with this secret, if it is of one of the kinds.
func Lookup(tx *store.Tx, secret string, kinds ...Kind) (Credential, bool) {
	c, ok := credentials.Get(tx, store.K(CredentialID(secret)))
	if !ok || !slices.Contains(kinds, c.Kind) {
		return Credential{}, false
	}
	return c, true
}

// Credentials returns subject's live credentials, oldest first: those of the
// kinds given, or all.
func Credentials(tx *store.Tx, subject string, kinds ...Kind) []Credential {
	found := []Credential{}
	for key := range credentialsOf.Scan(tx, store.K(subject)) {
		c, _ := credentials.Get(tx, store.K(key.Last()))
		if len(kinds) == 0 || slices.Contains(kinds, c.Kind) {
			found = append(found, c)
		}
	}
	slices.SortFunc(found, func(a, b Credential) int { return cmp.Compare(a.Created, b.Created) })
	return found
}

// Revoke ends c, and wakes the waits and streams that rest on it.
func Revoke(tx *store.Tx, c Credential) {
	credentials.Delete(tx, store.K(c.ID))
	credentialsOf.Delete(tx, store.K(c.Subject, c.ID))
	tx.Wake(credentialTopic(c.ID))
}

// RevokeAll ends subject's credentials: those of the kinds given, or all.
func RevokeAll(tx *store.Tx, subject string, kinds ...Kind) {
	for _, c := range Credentials(tx, subject, kinds...) {
		Revoke(tx, c)
	}
}

// RevokeEveryones ends all credentials of the kinds given, whoever holds them.
func RevokeEveryones(tx *store.Tx, kinds ...Kind) {
	for _, c := range credentials.Scan(tx, "") {
		if slices.Contains(kinds, c.Kind) {
			Revoke(tx, c)
		}
	}
}

// Authenticate returns the caller that secret stands for, if it is of one of the kinds.
func (s *Service) Authenticate(secret string, kinds ...Kind) (Caller, error) {
	return s.db.Read(func(tx *store.Tx) (Caller, error) {
		c, ok := Lookup(tx, secret, kinds...)
		if !ok {
			return Caller{}, refusal.Unauthorized
		}
		by := Caller{Subject: c.Subject, Credential: c.ID}
		switch by.Type() {
		case TypePerson:
			by.Claimed = true
		case TypeAccount:
			a, _ := Find(tx, c.Subject)
			by.Claimed = a.Claimed()
		case TypeBot, TypeNobody: // whether a bot is claimed is for its own package to say
		}
		return by, nil
	})
}
