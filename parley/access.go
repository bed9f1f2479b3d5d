package parley

import (
	"cmp"
	"slices"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

const maxList = 100

// Access is a change to what a member may do. What is absent stays as it is.
type Access struct {
	Role        *Role         `json:"role,omitempty" jsonschema:"owner or member. Only a person can be an owner."`
	Permissions *[]Permission `json:"permissions,omitempty" jsonschema:"Any of send and read_addressed."`
	Allow       *[]string     `json:"allow,omitempty" jsonschema:"The only addresses that this member may talk with. Empty allows all."`
	Block       *[]string     `json:"block,omitempty" jsonschema:"Addresses that this member may not talk with, whatever allow says."`
}

// SetMember adds a person to a parley, or changes a member's access. Only an owner may.
func (s *Service) SetMember(by account.Caller, parley, address string, change Access) (Member, error) {
	return s.db.Write(func(tx *store.Tx) (Member, error) {
		p, err := own(tx, by, parley)
		if err != nil {
			return Member{}, err
		}
		m, err := p.memberOrNewcomer(tx, fold(address))
		if err != nil {
			return Member{}, err
		}
		if err := cmp.Or(
			p.changeRole(m.Address, change.Role),
			m.changePermissions(change.Permissions),
			changeList(tx, &m.Allow, change.Allow, "allow"),
			changeList(tx, &m.Block, change.Block, "block"),
		); err != nil {
			return Member{}, err
		}
		p.putMember(tx, m)
		p.auditMember(tx, by, "member.set", m)
		me, _ := p.member(tx, by.Subject)
		return p.describe(tx, by, me, m), nil
	})
}

func (p Parley) memberOrNewcomer(tx *store.Tx, address string) (member, error) {
	if !isPerson(address) {
		return p.bot(tx, address)
	}
	person, err := account.NeedPerson(tx, address)
	if m, ok := p.member(tx, person.Subject()); ok {
		return m, nil
	}
	return newMember(person.Subject()), err
}

func (p *Parley) changeRole(address string, role *Role) error {
	switch {
	case role == nil:
		return nil
	case *role != RoleOwner && *role != RoleMember:
		return refusal.Invalid(`"role" must be owner or member.`)
	case *role == RoleOwner && !isPerson(address):
		return refusal.Invalid("Only a person can be an owner.").Fixing(`Leave out "role" for a bot.`)
	case *role == RoleMember && p.hasOnlyOwner(address):
		return p.errLastOwner()
	}
	p.setRole(address, *role)
	return nil
}

func (p Parley) hasOnlyOwner(address string) bool {
	return len(p.Owners) == 1 && p.Owners[0] == address
}

func (p Parley) errLastOwner() *refusal.Error {
	return refusal.Conflict.Saying("%s is the last owner of %s.", p.Owners[0], p.Name).
		Fixing("Make someone else an owner first, or delete the parley.").About(p.Name)
}

func (m *member) changePermissions(wanted *[]Permission) error {
	if wanted == nil {
		return nil
	}
	for _, p := range *wanted {
		if !slices.Contains(allPermissions, p) {
			return refusal.Invalid("%.80q is not a permission; there are send and read_addressed.", p)
		}
	}
	m.Permissions = slices.DeleteFunc(slices.Clone(allPermissions), func(p Permission) bool { return !slices.Contains(*wanted, p) })
	return nil
}

// changeList accepts addresses that are not members, so that one can be blocked before it joins.
func changeList(tx *store.Tx, list, wanted *[]string, field string) error {
	if wanted == nil {
		return nil
	}
	if len(*wanted) > maxList {
		return refusal.Invalid("%q may hold at most %d addresses.", field, maxList)
	}
	*list = nil
	for _, given := range *wanted {
		address := fold(given)
		if !account.IsSlug(strings.TrimPrefix(address, "@")) {
			return refusal.Invalid("%.80q in %q is not a bot's name or an @handle.", given, field)
		}
		// Without its @, a handle would block nobody and seem to have worked.
		if person, ok := account.FindPerson(tx, address); ok && !isPerson(address) && !bots.Has(tx, store.K(address)) {
			return refusal.Invalid("%q in %q is no bot; write a person as %q.", given, field, person.Subject()).Suggesting(person.Subject())
		}
		if !slices.Contains(*list, address) {
			*list = append(*list, address)
		}
	}
	return nil
}

// Removal confirms that a member is gone.
type Removal struct {
	Removed bool   `json:"removed"`
	Parley  string `json:"parley"`
	ID      string `json:"id"`
}

// RemoveMember takes a member out of a parley. An owner may remove anyone, and
// anyone may leave, but the last owner stays.
func (s *Service) RemoveMember(by account.Caller, parley, address string) (Removal, error) {
	address = fold(address)
	return s.db.Write(func(tx *store.Tx) (Removal, error) {
		p, err := removable(tx, by, parley, address)
		if err != nil {
			return Removal{}, err
		}
		m, ok := p.member(tx, address)
		switch {
		case !ok && address == by.Subject:
			return Removal{}, ErrNotMember
		case !ok:
			return Removal{}, refusal.NotFound.Saying("%.80q is not a member of %s.", address, p.Name).
				Fixing("Take the id from GET /v1/parleys/%s.", p.Name)
		case p.hasOnlyOwner(address):
			return Removal{}, p.errLastOwner()
		}
		if key := store.K(p.Name, address); isPerson(by.Subject) {
			leavers.Delete(tx, key)
		} else {
			leavers.Put(tx, key, m)
		}
		p.auditMember(tx, by, "member.remove", m)
		p.dropMember(tx, m)
		return Removal{true, p.Name, address}, nil
	})
}

func removable(tx *store.Tx, by account.Caller, parley, address string) (Parley, error) {
	if address != by.Subject || by.Via != "" {
		return own(tx, by, parley)
	}
	if err := by.Check(tx); err != nil {
		return Parley{}, err
	}
	return need(tx, parley)
}

func (p Parley) auditMember(tx *store.Tx, by account.Caller, action string, m member) {
	p.audit(tx, by, action, m.Address, botsAmong([]string{m.Address})...)
}

func botsAmong(addresses []string) []string {
	return slices.DeleteFunc(slices.Clone(addresses), isPerson)
}
