package account

import (
	"cmp"
	"iter"
	"net/mail"
	"slices"
	"strings"

	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

// A Person owns agents. People exist only by invitation, so their email
// address has been vouched for.
type Person struct {
	Handle    string      `json:"handle"` // without the @
	Name      string      `json:"name"`
	Email     string      `json:"email"`
	Admin     bool        `json:"admin"`
	ShowEmail bool        `json:"show_email"` // to bots
	Created   clock.Stamp `json:"created_at"`
}

var (
	people         = store.NewTable[Person]("account.people")          // handle
	peopleByEmail  = store.NewTable[string]("account.people.by_email") // lower-case address: handle
	retiredHandles = store.NewTable[store.None]("account.people.retired")
)

// Subject returns the person's address in parleys: "@" and their handle.
func (p Person) Subject() string { return "@" + p.Handle }

func bareHandle(handle string) string {
	return strings.ToLower(strings.TrimPrefix(strings.TrimSpace(handle), "@"))
}

// FindPerson returns the person with this handle, written with or without its @.
func FindPerson(tx *store.Tx, handle string) (Person, bool) {
	return people.Get(tx, store.K(bareHandle(handle)))
}

// NeedPerson is [FindPerson] with a refusal for a handle that nobody has.
func NeedPerson(tx *store.Tx, handle string) (Person, error) {
	p, ok := FindPerson(tx, handle)
	if !ok {
		return Person{}, refusal.NotFound.Saying("There is no person %q.", handle).Fixing("Check the handle, or have an admin add them.")
	}
	return p, nil
}

// FindByEmail returns the person with this address, in any letter case.
func FindByEmail(tx *store.Tx, email string) (Person, bool) {
	handle, _ := peopleByEmail.Get(tx, emailKey(email))
	return FindPerson(tx, handle)
}

func emailKey(email string) store.Key { return store.K(strings.ToLower(strings.TrimSpace(email))) }

// IsEmail reports whether s is a bare email address.
func IsEmail(s string) bool {
	parsed, err := mail.ParseAddress(s)
	return err == nil && parsed.Address == s && len(s) <= 254
}

// People yields everyone, by handle.
func People(tx *store.Tx) iter.Seq2[store.Key, Person] { return people.Scan(tx, "") }

// CreatePerson checks and stores a new person.
func CreatePerson(tx *store.Tx, p Person) (_ Person, err error) {
	p.Handle, p.Email, p.Created = bareHandle(p.Handle), strings.TrimSpace(p.Email), tx.Now()
	if p.Name, err = CleanName("name", p.Name); err != nil {
		return Person{}, err
	}
	p.Name = cmp.Or(p.Name, p.Handle)
	switch key := store.K(p.Handle); {
	case !IsSlug(p.Handle):
		return Person{}, refusal.Invalid("A handle is %d to %d lower-case letters, digits and hyphens, with no hyphen at either end.", MinSlug, MaxSlug).
			Fixing("Choose a handle such as \"ada\".")
	case IsReservedSlug(p.Handle):
		return Person{}, ErrNameReserved.Saying("The handle %q is reserved.", p.Handle).Fixing("Use the person's own name.")
	case !IsEmail(p.Email):
		return Person{}, refusal.Invalid("%q is not an email address.", p.Email).Fixing("Write it as ada@example.com.")
	case people.Has(tx, key) || retiredHandles.Has(tx, key):
		return Person{}, refusal.Conflict.Saying("The handle %q is taken.", p.Handle).Fixing("Choose another; handles are never reused.")
	case peopleByEmail.Has(tx, emailKey(p.Email)):
		return Person{}, refusal.Conflict.Saying("Someone already has the address %q.", p.Email).Fixing("Use another address.")
	}
	people.Put(tx, store.K(p.Handle), p)
	peopleByEmail.Put(tx, emailKey(p.Email), p.Handle)
	RevokeAll(tx, setupSubject)
	return p, nil
}

// AddPerson creates a person, and returns the link with which they set a password.
func (s *Service) AddPerson(by Caller, p Person) (added Person, link string, err error) {
	err = s.db.Update(func(tx *store.Tx) (err error) {
		if err = by.CheckAdmin(tx); err != nil {
			return err
		}
		if added, err = CreatePerson(tx, p); err != nil {
			return err
		}
		link = s.passwordLink(tx, added)
		Audit(tx, by, Event{Action: "person.add", Target: added.Subject()}, by.Subject)
		return nil
	})
	return added, link, err
}

// ListPeople returns everyone, for an admin.
func (s *Service) ListPeople(by Caller) ([]Person, error) {
	return s.db.Read(func(tx *store.Tx) ([]Person, error) {
		all := []Person{}
		for _, p := range People(tx) {
			all = append(all, p)
		}
		return all, by.CheckAdmin(tx)
	})
}

// Me returns the calling person.
func (s *Service) Me(by Caller) (Person, error) { return s.db.Read(by.Person) }

// Profile is a change to how a person is shown. What is absent stays as it is.
type Profile struct {
	Name      *string `json:"name,omitempty" jsonschema:"The display name."`
	ShowEmail *bool   `json:"show_email,omitempty" jsonschema:"Whether bots see the email address."`
}

// SetProfile changes the calling person.
func (s *Service) SetProfile(by Caller, change Profile) (Person, error) {
	return s.db.Write(func(tx *store.Tx) (Person, error) {
		p, err := by.Person(tx)
		if err != nil {
			return p, err
		}
		if change.Name != nil {
			if p.Name, err = CleanName("name", *change.Name); err != nil {
				return p, err
			}
			p.Name = cmp.Or(p.Name, p.Handle)
		}
		if change.ShowEmail != nil {
			p.ShowEmail = *change.ShowEmail
		}
		people.Put(tx, store.K(p.Handle), p)
		return p, nil
	})
}

// RemovePerson deletes p and retires their handle. Their accounts go to heir,
// a subject; without one, they must have none.
func RemovePerson(tx *store.Tx, p Person, heir string) error {
	if p.Admin && !hasOtherAdmin(tx, p) {
		return refusal.Conflict.Saying("%s is the last admin.", p.Subject()).Fixing("Add another admin first.")
	}
	for a := range Of(tx, p.Subject()) {
		if a.Owner == p.Subject() {
			if heir == "" {
				return refusal.Conflict.Saying("%s still owns a mail account.", p.Subject()).
					Fixing("Delete it first, or name who gets it with transfer_to.").About(a.ID)
			}
			a.Owner = heir
		}
		a.Readers = slices.DeleteFunc(a.Readers, func(r string) bool { return r == p.Subject() || r == a.Owner })
		Save(tx, a)
	}
	key := store.K(p.Handle)
	people.Delete(tx, key)
	passwords.Delete(tx, key)
	peopleByEmail.Delete(tx, emailKey(p.Email))
	retiredHandles.Put(tx, key, store.None{})
	RevokeAll(tx, p.Subject())
	return nil
}

func hasOtherAdmin(tx *store.Tx, but Person) bool {
	for _, p := range People(tx) {
		if p.Admin && p.Handle != but.Handle {
			return true
		}
	}
	return false
}
