package account

import (
	"net/netip"
	"strings"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

// Type is what sort of thing a subject is.
type Type string

// A subject is the name of something that can act. Its shape tells its type:
// "org_…" is an account, "@nic" a person, and any other a bot.
const (
	TypeNobody  Type = ""
	TypeAccount Type = "account"
	TypePerson  Type = "human"
	TypeBot     Type = "bot"
)

// TypeOf returns the type of subject.
func TypeOf(subject string) Type {
	switch {
	case subject == "":
		return TypeNobody
	case strings.HasPrefix(subject, idPrefix):
		return TypeAccount
	case strings.HasPrefix(subject, "@"):
		return TypePerson
	}
	return TypeBot
}

// A Caller is whoever asked for a verb. The zero value is nobody.
type Caller struct {
	Subject    string
	Credential string // the id of what proved it
	Claimed    bool   // a person answers for it
	Account    string // the account that a person says they mean
	Via        string // the bot whose grant acts for this person

	// Nonce is the write that spends its signature, if it signed.
	Nonce *store.Pending

	operator bool
}

// Operator is whoever has access to the data file. It can do what an admin
// can, and is no person.
var Operator = Caller{operator: true, Claimed: true}

// Type returns the type of the caller's subject.
func (c Caller) Type() Type { return TypeOf(c.Subject) }

// Check fails unless the caller's credential still holds. Every verb checks in
// its own transaction, so that a revocation takes effect at once.
func (c Caller) Check(tx *store.Tx) error {
	if _, ok := credentials.Get(tx, store.K(c.Credential)); !ok && !c.operator {
		return refusal.Unauthorized
	}
	return c.Nonce.Failure() // its commit may have come before the verb's
}

// Topic is woken when the caller's credential is revoked.
func (c Caller) Topic() string { return credentialTopic(c.Credential) }

// Person returns the calling person, and refuses any other caller.
func (c Caller) Person(tx *store.Tx) (Person, error) {
	if err := c.Check(tx); err != nil {
		return Person{}, err
	}
	if c.Type() != TypePerson {
		return Person{}, refusal.Forbidden.Saying("Only a person may do that.").Fixing("Ask your human to do it.")
	}
	p, ok := FindPerson(tx, c.Subject)
	if !ok {
		return Person{}, refusal.Unauthorized
	}
	return p, nil
}

// CheckAdmin refuses anyone but an admin or the operator.
func (c Caller) CheckAdmin(tx *store.Tx) error {
	if c.operator {
		return nil
	}
	p, err := c.Person(tx)
	if err == nil && !p.Admin {
		return refusal.Forbidden.Saying("Only an admin may do that.").Fixing("Ask an admin.")
	}
	return err
}

// Origin is where a request came from.
type Origin struct {
	Addr    netip.Addr
	Relayed bool // a proxy that we do not trust says it spoke for another
}

// Network returns the unit that limits are counted by: one IPv4 address or one IPv6 /64.
func (o Origin) Network() string {
	addr := o.Addr.Unmap()
	if !addr.Is6() {
		return addr.String()
	}
	return netip.PrefixFrom(addr, 64).Masked().String()
}
