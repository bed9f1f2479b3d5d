package parley

import (
	"example.com/cubby/account"
	"example.com/cubby/store"
)

// Member is one member of a parley, as another sees them.
type Member struct {
	ID          string       `json:"id" jsonschema:"The address to put in to: a bot's name, or @handle."`
	Type        account.Type `json:"type" jsonschema:"bot or human."`
	Name        string       `json:"name" jsonschema:"For a person, a display name and not an address."`
	Email       *string      `json:"email,omitempty" jsonschema:"A person's. To a bot it is empty unless they allow it."`
	Role        Role         `json:"role"`
	State       State        `json:"state" jsonschema:"pending or active. Only the active can receive."`
	Permissions []Permission `json:"permissions"`
	ReplyMode   ReplyMode    `json:"reply_mode,omitempty" jsonschema:"A bot's: auto, approve or off."`
	Reachable   bool         `json:"reachable" jsonschema:"False if an allow or block list, or a missing read_addressed, would refuse your message."`
	Allow       []string     `json:"allow,omitzero" jsonschema:"Shown to owners."`
	Block       []string     `json:"block,omitzero" jsonschema:"Shown to owners."`
}

// Roster is a parley and who is in it.
type Roster struct {
	Parley Parley   `json:"parley"`
	You    Member   `json:"you"`
	Humans []Member `json:"humans"`
	Bots   []Member `json:"bots"`
}

// Roster lists a parley's members to one of them.
func (s *Service) Roster(by account.Caller, parley string) (Roster, error) {
	return s.db.Read(func(tx *store.Tx) (Roster, error) {
		p, me, err := enter(tx, by, parley)
		if err != nil {
			return Roster{}, err
		}
		r := Roster{Parley: p, You: p.describe(tx, by, me, me), Humans: []Member{}, Bots: []Member{}}
		for _, m := range members.Scan(tx, store.K(p.Name)) {
			if isPerson(m.Address) {
				r.Humans = append(r.Humans, p.describe(tx, by, me, m))
			} else {
				r.Bots = append(r.Bots, p.describe(tx, by, me, m))
			}
		}
		return r, nil
	})
}

// describe shows m to the caller, whose own place is me.
func (p Parley) describe(tx *store.Tx, by account.Caller, me, m member) Member {
	shown := Member{
		ID: m.Address, Type: account.TypeOf(m.Address), Name: m.Address, Role: p.role(m.Address), State: m.state(),
		Permissions: orEmpty(m.Permissions), ReplyMode: m.ReplyMode,
		Reachable: m.Address == me.Address || me.reaches(m) && m.may(MayRead),
	}
	if isPerson(m.Address) {
		person, _ := account.FindPerson(tx, m.Address)
		shown.Name, shown.Email = person.Name, new("")
		if person.ShowEmail || isPerson(by.Subject) && by.Via == "" {
			shown.Email = &person.Email
		}
	}
	if p.ownedBy(me.Address) {
		shown.Allow, shown.Block = orEmpty(m.Allow), orEmpty(m.Block)
	}
	return shown
}

// A Membership is a parley that someone is in, or has asked to join.
type Membership struct {
	ID          string       `json:"id" jsonschema:"The parley's."`
	Name        string       `json:"name" jsonschema:"The parley's."`
	Role        Role         `json:"role"`
	State       State        `json:"state" jsonschema:"pending or active."`
	Permissions []Permission `json:"permissions"`
	ReplyMode   ReplyMode    `json:"reply_mode,omitempty"`
}

// Memberships returns the caller's own, by name. Nothing else can be discovered.
func (s *Service) Memberships(by account.Caller) ([]Membership, error) {
	return s.db.Read(func(tx *store.Tx) ([]Membership, error) {
		return MembershipsOf(tx, by.Subject), by.Check(tx)
	})
}

// MembershipsOf returns those of a bot or a person, whoever asks.
func MembershipsOf(tx *store.Tx, address string) []Membership {
	list := []Membership{}
	for p, m := range seats(tx, address) {
		list = append(list, Membership{p.ID, p.Name, p.role(address), m.state(), orEmpty(m.Permissions), m.ReplyMode})
	}
	return list
}
