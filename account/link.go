package account

import (
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

const linkLife = 7 * clock.Day

// setupSubject holds the link that creates the first person. No bot's name has a space.
const setupSubject = "first person"

// ErrSpentLink refuses a one-time link.
var ErrSpentLink = refusal.NotFound.Saying("This link has been used, replaced or has expired.").Fixing("Ask whoever gave it to you for a new one.")

// SetupLink returns a new link that creates the first person, an admin, or ""
// if there are people already.
func (s *Service) SetupLink() (string, error) {
	return s.db.Write(func(tx *store.Tx) (string, error) {
		for range People(tx) {
			return "", nil
		}
		RevokeAll(tx, setupSubject)
		link := Credential{Kind: SetupLink, Subject: setupSubject, Expires: tx.Now().Add(linkLife)}
		return s.cfg.PublicURL + "/setup/" + Issue(tx, link), nil
	})
}

// ResetLink returns a new link with which a person sets their password. Its
// holder becomes that person, so an admin may only renew an invitation, and
// only while there is no mail to be read with it. The operator always may.
func (s *Service) ResetLink(by Caller, handle string) (string, error) {
	return s.db.Write(func(tx *store.Tx) (string, error) {
		if err := by.CheckAdmin(tx); err != nil {
			return "", err
		}
		p, err := NeedPerson(tx, handle)
		if err != nil {
			return "", err
		}
		if !by.operator && p.Subject() != by.Subject && p.hasBegun(tx) {
			return "", refusal.Forbidden.Saying("A link would let you read the mail of %s, so only the operator can make one.", p.Subject()).
				Fixing("On the server, run: cubby admin user link %s", p.Handle)
		}
		Audit(tx, by, Event{Action: "person.reset_link", Target: p.Subject()}, by.Subject, p.Subject())
		return s.passwordLink(tx, p), nil
	})
}

// hasBegun reports whether p is more than an invitation. The operator can give
// someone a token or an account before they have a password.
func (p Person) hasBegun(tx *store.Tx) bool {
	return p.HasPassword(tx) || accountsOf.Count(tx, store.K(p.Subject())) > 0 || len(Credentials(tx, p.Subject(), PersonToken, Invite)) > 0
}

func (s *Service) passwordLink(tx *store.Tx, p Person) string {
	RevokeAll(tx, p.Subject(), PasswordLink)
	link := Credential{Kind: PasswordLink, Subject: p.Subject(), Expires: tx.Now().Add(linkLife)}
	return s.cfg.PublicURL + "/password/" + Issue(tx, link)
}

// PeekLink returns whom a [PasswordLink] is for, or nobody for a [SetupLink],
// without spending it.
func (s *Service) PeekLink(kind Kind, token string) (Person, error) {
	return s.db.Read(func(tx *store.Tx) (Person, error) { return peekLink(tx, kind, token) })
}

func peekLink(tx *store.Tx, kind Kind, token string) (Person, error) {
	link, ok := Lookup(tx, token, kind)
	if !ok {
		return Person{}, ErrSpentLink
	}
	p, _ := FindPerson(tx, link.Subject)
	return p, nil
}

// SetUp spends the setup link on first, and signs them in.
func (s *Service) SetUp(token string, first Person, password, browser string) (session string, err error) {
	first.Admin = true
	return s.redeem(SetupLink, token, password, browser, func(tx *store.Tx, _ Person) (Person, error) {
		return CreatePerson(tx, first)
	})
}

// SetPassword spends a password link, and signs its person in.
func (s *Service) SetPassword(token, password, browser string) (session string, err error) {
	return s.redeem(PasswordLink, token, password, browser, func(_ *store.Tx, p Person) (Person, error) { return p, nil })
}

func (s *Service) redeem(kind Kind, token, password, browser string, whose func(*store.Tx, Person) (Person, error)) (string, error) {
	if _, err := s.PeekLink(kind, token); err != nil {
		return "", err // before hashing, which strangers must not be able to ask for
	}
	h, err := hashPassword(password)
	if err != nil {
		return "", err
	}
	return s.db.Write(func(tx *store.Tx) (string, error) {
		p, err := peekLink(tx, kind, token)
		if err != nil {
			return "", err
		}
		if p, err = whose(tx, p); err != nil {
			return "", err
		}
		p.setPassword(tx, h, "")
		return StartSession(tx, p, browser), nil
	})
}

// FollowLoginLink signs in the person that a [LoginLink] is for.
func (s *Service) FollowLoginLink(token, browser string) (session string, err error) {
	return s.db.Write(func(tx *store.Tx) (string, error) {
		p, err := peekLink(tx, LoginLink, token)
		if err != nil {
			return "", err
		}
		return StartSession(tx, p, browser), nil
	})
}
