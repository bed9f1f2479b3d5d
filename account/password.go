package account

import (
	"crypto/rand"
	"crypto/subtle"
	"runtime/debug"
	"sync"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

// The lengths of a password, in characters.
const (
	MinPassword = 8
	maxPassword = 1024
)

// passwordHash carries its costs, so that they can rise without breaking old ones.
type passwordHash struct {
	Passes, KiB uint32
	Salt, Sum   []byte
}

var passwords = store.NewTable[passwordHash]("account.passwords") // handle

// hashing lets one hash run at a time, since each takes its memory and a core.
var hashing sync.Mutex

// newHash returns a salt and OWASP's costs for argon2id.
func newHash() passwordHash { return passwordHash{Passes: 2, KiB: 19 << 10, Salt: []byte(rand.Text())} }

func (h passwordHash) sum(password string) []byte {
	hashing.Lock()
	defer hashing.Unlock()
	defer debug.FreeOSMemory() // or one sign-in would double an idle server's size
	return argon2.IDKey(norm.NFKC.Bytes([]byte(password)), h.Salt, h.Passes, h.KiB, 1, 32)
}

func hashPassword(password string) (passwordHash, error) {
	if n := utf8.RuneCountInString(password); n < MinPassword || n > maxPassword {
		return passwordHash{}, refusal.Invalid("A password has %d to %d characters.", MinPassword, maxPassword).Fixing("Choose another.")
	}
	h := newHash()
	h.Sum = h.sum(password)
	return h, nil
}

// matches takes as long without a stored hash as with one, so that the time
// of a sign-in does not tell who exists.
func (h passwordHash) matches(password string) bool {
	if h.Sum == nil {
		h = newHash()
	}
	return subtle.ConstantTimeCompare(h.sum(password), h.Sum) == 1
}

// HasPassword reports whether p has accepted their invitation.
func (p Person) HasPassword(tx *store.Tx) bool { return passwords.Has(tx, store.K(p.Handle)) }

// setPassword also signs p out of every browser but the one whose session is kept.
func (p Person) setPassword(tx *store.Tx, h passwordHash, kept string) {
	passwords.Put(tx, store.K(p.Handle), h)
	for _, c := range Credentials(tx, p.Subject(), Session, PasswordLink) {
		if c.ID != kept {
			Revoke(tx, c)
		}
	}
}

// ChangePassword replaces the calling person's password, given the present one.
func (s *Service) ChangePassword(by Caller, from Origin, present, next string) error {
	p, err := s.Me(by)
	if err != nil {
		return err
	}
	if _, _, err := s.checkPassword(from, p.Handle, present); err != nil {
		return err
	}
	h, err := hashPassword(next)
	if err != nil {
		return err
	}
	return s.db.Update(func(tx *store.Tx) error {
		p.setPassword(tx, h, by.Credential)
		return by.Check(tx)
	})
}
