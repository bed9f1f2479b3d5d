package parley

import (
	"iter"
	"slices"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/random"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

const parleyIDPrefix = "pr_"

// A Parley is a place where approved bots and people exchange messages.
type Parley struct {
	ID         string      `cbor:"1,keyasint" json:"id"`
	Name       string      `cbor:"2,keyasint" json:"name"`
	ACLVersion int         `cbor:"3,keyasint" json:"acl_version" jsonschema:"Rises with every change of access."`
	Owners     []string    `cbor:"4,keyasint" json:"owners"`
	Settings   Settings    `cbor:"5,keyasint" json:"settings"`
	Created    clock.Stamp `cbor:"6,keyasint" json:"created_at"`
}

// Names are never reused, so every table of a parley's things has its name as the first key part.
var (
	parleys        = store.NewTable[Parley]("parley.parleys")             // name
	parleyNames    = store.NewTable[string]("parley.parleys.by_id")       // id: name
	retiredParleys = store.NewTable[store.None]("parley.parleys.retired") // name
)

// Find returns the parley with this name or id, whoever asks.
func Find(tx *store.Tx, parley string) (Parley, bool) {
	name := fold(parley)
	if strings.HasPrefix(name, parleyIDPrefix) {
		name, _ = parleyNames.Get(tx, store.K(name))
	}
	return parleys.Get(tx, store.K(name))
}

// All yields every parley, by name.
func All(tx *store.Tx) iter.Seq2[store.Key, Parley] { return parleys.Scan(tx, "") }

func need(tx *store.Tx, parley string) (Parley, error) {
	p, ok := Find(tx, parley)
	if !ok {
		return p, refusal.NotFound.Saying("There is no parley %.80q.", parley).Fixing("Ask your human for the parley's name; it may have been deleted.")
	}
	return p, nil
}

// Create makes a parley that the calling person owns.
func (s *Service) Create(by account.Caller, name string) (Parley, error) {
	return s.db.Write(func(tx *store.Tx) (Parley, error) {
		if _, err := inPerson(tx, by); err != nil {
			return Parley{}, err
		}
		names := namespace{"parley", func(name string) bool {
			return parleys.Has(tx, store.K(name)) || retiredParleys.Has(tx, store.K(name))
		}}
		if err := names.check(name); err != nil {
			return Parley{}, err
		}
		p := Parley{ID: parleyIDPrefix + random.Hex(24), Name: name, Settings: defaultSettings, Created: tx.Now()}
		parleyNames.Put(tx, store.K(p.ID), name)
		p.makeOwner(tx, by.Subject)
		p.audit(tx, by, "parley.create", name)
		return p, nil
	})
}

func (p Parley) save(tx *store.Tx) {
	parleys.Put(tx, store.K(p.Name), p)
	p.wake(tx)
}

// wake tells the pages of the parley and of its owners to look again.
func (p Parley) wake(tx *store.Tx) {
	tx.Wake(Topic(p.Name))
	wakePeople(tx, p.Owners...)
}

// alertOwners tells the owners that there is something for them to settle.
func (p Parley) alertOwners(tx *store.Tx, line string) {
	for _, owner := range p.Owners {
		feed.Notify(tx, owner, line, "/")
	}
	p.wake(tx)
}

// audit notes an action in the logs of the owners, and of the bots that it concerns.
func (p Parley) audit(tx *store.Tx, by account.Caller, action, target string, concerned ...string) {
	account.Audit(tx, by, account.Event{Action: action, Target: target, Parley: p.Name}, slices.Concat(p.Owners, concerned)...)
}

func (p Parley) ownedBy(address string) bool { return slices.Contains(p.Owners, address) }

// enter returns a parley and the caller's place in it, if they are an active member.
func enter(tx *store.Tx, by account.Caller, parley string) (Parley, member, error) {
	if err := by.Check(tx); err != nil {
		return Parley{}, member{}, err
	}
	p, err := need(tx, parley)
	if err != nil {
		return p, member{}, err
	}
	switch m, ok := p.member(tx, by.Subject); {
	case !ok:
		return p, m, ErrNotMember
	case m.Pending:
		return p, m, ErrNotMember.Fixing("Your request to join is waiting for an owner. GET /v1/parleys shows when its state is active.")
	default:
		return p, m, nil
	}
}

// enterAsOneself is [enter] for writing and reading messages, which a grant may not do in its person's name.
func enterAsOneself(tx *store.Tx, by account.Caller, parley string) (Parley, member, error) {
	if by.Via != "" {
		return Parley{}, member{}, errOnlyInPerson
	}
	return enter(tx, by, parley)
}

// supervise returns a parley that the caller owns. A grant may stand in for
// them, so this is only for seeing and settling what is pending.
func supervise(tx *store.Tx, by account.Caller, parley string) (Parley, error) {
	if _, err := by.Person(tx); err != nil {
		return Parley{}, err
	}
	p, _, err := enter(tx, by, parley)
	if err == nil && !p.ownedBy(by.Subject) {
		return p, errNotOwner
	}
	return p, err
}

// own is [supervise] for what a grant may not do.
func own(tx *store.Tx, by account.Caller, parley string) (Parley, error) {
	if _, err := inPerson(tx, by); err != nil {
		return Parley{}, err
	}
	return supervise(tx, by, parley)
}

var errNotOwner = refusal.Forbidden.Saying("Only an owner of the parley may do that.")

// OwnedBy returns the parley with this name or id, if person is one of its owners.
func OwnedBy(tx *store.Tx, person account.Person, parley string) (Parley, error) {
	p, err := need(tx, parley)
	if err == nil && !p.ownedBy(person.Subject()) {
		return p, errNotOwner.Saying("%s is not an owner of the parley %q.", person.Subject(), p.Name)
	}
	return p, err
}
