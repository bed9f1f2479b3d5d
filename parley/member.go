package parley

import (
	"iter"
	"slices"

	"example.com/cubby/internal/clock"
	"example.com/cubby/store"
)

// State is how far a member has got in joining.
type State string

// The states. A rejected request is forgotten, so only the decision shows that one.
const (
	StatePending  State = "pending"
	StateActive   State = "active"
	StateRejected State = "rejected"
)

// Role is a member's rank. Only a person can be an owner.
type Role string

// The roles.
const (
	RoleOwner  Role = "owner"
	RoleMember Role = "member"
)

// A Permission is something that a member may do.
type Permission string

// The permissions. A new member has both.
const (
	MaySend Permission = "send"
	MayRead Permission = "read_addressed"
)

var allPermissions = []Permission{MaySend, MayRead}

// ReplyMode is what becomes of a bot's messages.
type ReplyMode string

// The reply modes.
const (
	ReplyAuto    ReplyMode = "auto"    // delivered at once
	ReplyApprove ReplyMode = "approve" // held for an owner
	ReplyOff     ReplyMode = "off"     // refused
)

// replyModes runs from the loosest to the strictest.
var replyModes = []ReplyMode{ReplyAuto, ReplyApprove, ReplyOff}

// A member is a bot's or a person's place in one parley.
type member struct {
	Address     string       `cbor:"1,keyasint"`
	Pending     bool         `cbor:"2,keyasint,omitempty"`
	Permissions []Permission `cbor:"3,keyasint,omitempty"`
	ReplyMode   ReplyMode    `cbor:"4,keyasint,omitempty"` // a person has none
	Allow       []string     `cbor:"5,keyasint,omitempty"`
	Block       []string     `cbor:"6,keyasint,omitempty"`
}

var (
	members      = store.NewTable[member]("parley.members")                // parley, address
	parleysOf    = store.NewTable[store.None]("parley.members.by_address") // address, parley
	joinRequests = store.NewTable[joinRequest]("parley.members.pending")   // parley, bot

	// leavers keeps the place of a bot that has left of its own accord, so that
	// it cannot shed its reply mode, permissions or lists by joining again.
	leavers = store.NewTable[member]("parley.members.left") // parley, bot
)

type joinRequest struct {
	Reason string
	Asked  clock.Stamp
}

func newMember(address string) member {
	m := member{Address: address, Permissions: allPermissions}
	if !isPerson(address) {
		m.ReplyMode = ReplyAuto
	}
	return m
}

func (m member) state() State {
	if m.Pending {
		return StatePending
	}
	return StateActive
}

func (m member) may(p Permission) bool { return slices.Contains(m.Permissions, p) }

// require refuses a member who lacks a permission.
func (m member) require(p Permission) error {
	if !m.may(p) {
		return ErrMissingPermission.Saying("missing permission: %s", p)
	}
	return nil
}

// reaches reports whether both members' lists let them talk.
func (m member) reaches(other member) bool { return m.admits(other.Address) && other.admits(m.Address) }

func (m member) admits(address string) bool {
	return !slices.Contains(m.Block, address) && (len(m.Allow) == 0 || slices.Contains(m.Allow, address))
}

func (p Parley) member(tx *store.Tx, address string) (member, bool) {
	return members.Get(tx, store.K(p.Name, address))
}

func (p Parley) role(address string) Role {
	if p.ownedBy(address) {
		return RoleOwner
	}
	return RoleMember
}

// putMember adds or changes a member.
func (p *Parley) putMember(tx *store.Tx, m member) {
	members.Put(tx, store.K(p.Name, m.Address), m)
	parleysOf.Put(tx, store.K(m.Address, p.Name), store.None{})
	if !m.Pending {
		joinRequests.Delete(tx, store.K(p.Name, m.Address))
	}
	p.changedAccess(tx, m)
}

// dropMember removes a member. What a bot has yet to acknowledge stays in its feed.
func (p *Parley) dropMember(tx *store.Tx, m member) {
	unlistMember(tx, p.Name, m.Address)
	p.setRole(m.Address, RoleMember)
	p.changedAccess(tx, m)
}

func unlistMember(tx *store.Tx, parley, address string) {
	members.Delete(tx, store.K(parley, address))
	parleysOf.Delete(tx, store.K(address, parley))
	joinRequests.Delete(tx, store.K(parley, address))
	wakePeople(tx, address)
}

func (p *Parley) changedAccess(tx *store.Tx, m member) {
	if !m.Pending {
		p.ACLVersion++
	}
	p.save(tx)
	b, _ := FindBot(tx, m.Address)
	wakePeople(tx, m.Address, b.Owner)
}

func (p *Parley) setRole(address string, role Role) {
	p.Owners = slices.DeleteFunc(p.Owners, func(owner string) bool { return owner == address })
	if role == RoleOwner {
		p.Owners = append(p.Owners, address)
	}
}

// makeOwner makes a person an owner, and a member if they were not.
func (p *Parley) makeOwner(tx *store.Tx, person string) {
	m, ok := p.member(tx, person)
	if !ok {
		m = newMember(person)
	}
	p.setRole(person, RoleOwner)
	p.putMember(tx, m)
}

// seats yields the parleys that address is in or has asked to join, by name.
func seats(tx *store.Tx, address string) iter.Seq2[Parley, member] {
	return func(yield func(Parley, member) bool) {
		for key := range parleysOf.Scan(tx, store.K(address)) {
			p, ok := Find(tx, key.Last())
			if !ok {
				continue // it is being deleted
			}
			if m, _ := p.member(tx, address); !yield(p, m) {
				return
			}
		}
	}
}
