package mail

import (
	"cmp"
	"net/http"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/random"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

const maxPatterns = 100

// Why an inbox is not created.
var (
	ErrInboxLimit = refusal.Declare(http.StatusForbidden, "inbox_limit",
		"The account has as many inboxes as it may.",
		"Add a +tag to an address that you have, delete an inbox, or have your human claim the account.")
	ErrInboxCreateLimit = refusal.Declare(http.StatusTooManyRequests, "inbox_create_limit",
		"The account has created as many inboxes today as it may.",
		"Wait until midnight UTC. A +tag on an existing address needs no new inbox.")
)

// An Inbox is one address and the mail that it received.
type Inbox struct {
	ID          string      `json:"id" cbor:"1,keyasint"`
	Address     string      `json:"address" cbor:"2,keyasint"`
	DisplayName *string     `json:"display_name" cbor:"3,keyasint"`
	Created     clock.Stamp `json:"created_at" cbor:"4,keyasint"`
	Allow       []string    `json:"allow" cbor:"5,keyasint" jsonschema:"If not empty, only verified mail from these senders is kept."`
	Block       []string    `json:"block" cbor:"6,keyasint" jsonschema:"Mail from these senders is refused."`
	Account     string      `json:"org_id" cbor:"7,keyasint"`
}

var (
	inboxes     = store.NewLog[Inbox]("mail.inboxes")                 // id
	inboxesOf   = store.NewLog[store.None]("mail.inboxes.by_account") // account, id
	inboxesMade = store.NewCounter("mail.inboxes.made")               // account
)

// NewInbox is a request for an inbox.
type NewInbox struct {
	Name        string `json:"name,omitempty" jsonschema:"How the address begins. By default, the agent's name."`
	DisplayName string `json:"display_name,omitempty" jsonschema:"The name on mail sent from it."`
}

// CreateInbox adds an inbox to the caller's account.
func (s *Service) CreateInbox(by account.Caller, req NewInbox) (inbox Inbox, err error) {
	if req.Name != "" {
		if req.Name, err = s.accounts.AgentName("name", req.Name); err != nil {
			return inbox, err
		}
	}
	return s.db.Write(func(tx *store.Tx) (Inbox, error) {
		a, err := account.Current(tx, by, account.Use)
		if err != nil {
			return Inbox{}, err
		}
		inbox, err := s.AddInbox(tx, a, cmp.Or(req.Name, a.AgentName))
		if err != nil {
			return Inbox{}, err
		}
		return inbox.change(tx, InboxSettings{DisplayName: &req.DisplayName})
	})
}

// AddInbox gives a an inbox, within its quotas, at a new address that begins with name.
func (s *Service) AddInbox(tx *store.Tx, a account.Account, name string) (Inbox, error) {
	now, quotas := tx.Now(), a.Quotas(s.cfg)
	if err := a.CheckActive(now); err != nil {
		return Inbox{}, err
	}
	if reached(usageOf(tx, a.ID).Inboxes, quotas.Inboxes) {
		return Inbox{}, ErrInboxLimit.Saying("The account has as many inboxes as it may (%d).", quotas.Inboxes)
	}
	if !inboxesMade.Take(tx, store.K(a.ID), 1, quotas.InboxesPerDay, now.Tomorrow()) {
		return Inbox{}, ErrInboxCreateLimit.After(now.Tomorrow().Sub(now))
	}
	address, err := s.freeAddress(tx, name)
	if err != nil {
		return Inbox{}, err
	}
	return addInbox(tx, a.ID, address), nil
}

// AddInboxAt gives an account an inbox at an address that the operator chose.
func AddInboxAt(tx *store.Tx, accountID, address string) (Inbox, error) {
	address = strings.ToLower(address)
	if !account.IsEmail(address) || address != untagged(address) {
		return Inbox{}, refusal.Invalid("%q cannot be the address of an inbox.", address).Fixing("Write it in full, with no +tag: bot@example.com.")
	}
	if addresses.Has(tx, store.K(address)) {
		return Inbox{}, refusal.Conflict.Saying("The address %q is, or once was, in use.", address).Fixing("Choose another; addresses are never reused.")
	}
	return addInbox(tx, accountID, address), nil
}

// OpenPostmaster makes sure of the addresses that every mail domain must have
// (RFC 5321, section 4.5.1, and RFC 2142).
func (s *Service) OpenPostmaster(tx *store.Tx) {
	a := account.EnsurePostmaster(tx)
	for _, address := range []string{"postmaster@" + s.cfg.Domain, "abuse@" + s.cfg.Domain} {
		if _, ok := findInbox(tx, address); !ok {
			addInbox(tx, a.ID, address)
		}
	}
}

func addInbox(tx *store.Tx, accountID, address string) Inbox {
	inbox := Inbox{
		ID: random.ID("ibx_", tx.Time()), Address: address, Account: accountID, Created: tx.Now(),
		Allow: []string{}, Block: []string{},
	}
	inboxes.Put(tx, store.K(inbox.ID), inbox)
	inboxesOf.Put(tx, store.K(accountID, inbox.ID), store.None{})
	addresses.Put(tx, store.K(address), holder{Inbox: inbox.ID, Account: accountID})
	adjust(tx, accountID, func(u *usage) { u.Inboxes++ })
	return inbox
}

// findInbox returns the inbox that name stands for: its id, or an address that reaches it.
func findInbox(tx *store.Tx, name string) (Inbox, bool) {
	if strings.Contains(name, "@") {
		h, _ := addresses.Get(tx, store.K(untagged(name)))
		name = h.Inbox
	}
	return inboxes.Get(tx, store.K(name))
}

// HolderOf returns the id of the account that has, or once had, an address.
func HolderOf(tx *store.Tx, address string) (accountID string) {
	h, _ := addresses.Get(tx, store.K(untagged(address)))
	return h.Account
}

// InboxesOf returns an account's inboxes, oldest first.
func InboxesOf(tx *store.Tx, accountID string) []Inbox {
	all := []Inbox{}
	for key := range inboxesOf.Scan(tx, store.K(accountID)) {
		inbox, _ := inboxes.Get(tx, store.K(key.Last()))
		all = append(all, inbox)
	}
	return all
}

// Inboxes returns the inboxes of the caller's account.
func (s *Service) Inboxes(by account.Caller) ([]Inbox, error) {
	return s.db.Read(func(tx *store.Tx) ([]Inbox, error) {
		a, err := account.Current(tx, by, account.Read)
		return InboxesOf(tx, a.ID), err
	})
}

// Inbox returns the inbox with this id or address.
func (s *Service) Inbox(by account.Caller, name string) (Inbox, error) {
	sc, err := s.openScope(by, name, account.Read)
	return sc.inbox, err
}

// InboxSettings is a change to an inbox. What is absent stays as it is.
type InboxSettings struct {
	DisplayName *string   `json:"display_name,omitempty" jsonschema:"Empty or null removes it."`
	Allow       *[]string `json:"allow,omitempty" jsonschema:"Addresses, globs or domains. If not empty, only aligned_pass mail from them is kept."`
	Block       *[]string `json:"block,omitempty" jsonschema:"Addresses, globs or domains whose mail is refused."`
}

// ConfigureInbox changes the inbox with this id or address.
func (s *Service) ConfigureInbox(by account.Caller, name string, change InboxSettings) (Inbox, error) {
	sc, err := s.openScope(by, name, account.Use)
	if err != nil {
		return Inbox{}, err
	}
	return s.db.Write(func(tx *store.Tx) (Inbox, error) {
		if err := sc.reopen(tx); err != nil {
			return Inbox{}, err
		}
		return sc.inbox.change(tx, change)
	})
}

func (inbox Inbox) change(tx *store.Tx, to InboxSettings) (_ Inbox, err error) {
	if to.DisplayName != nil {
		if strings.ContainsAny(*to.DisplayName, "\r\n") { // it goes into the From header
			return inbox, refusal.Invalid(`"display_name" has a line break.`)
		}
		name, err := account.CleanName("display_name", *to.DisplayName)
		if err != nil {
			return inbox, err
		}
		inbox.DisplayName = orNull(name)
	}
	if inbox.Allow, err = patterns("allow", inbox.Allow, to.Allow); err != nil {
		return inbox, err
	}
	if inbox.Block, err = patterns("block", inbox.Block, to.Block); err != nil {
		return inbox, err
	}
	inboxes.Put(tx, store.K(inbox.ID), inbox)
	return inbox, nil
}

// patterns returns the list that a field has after a change, which may be nil.
func patterns(field string, present []string, change *[]string) ([]string, error) {
	if change == nil {
		return present, nil
	}
	if len(*change) > maxPatterns {
		return nil, refusal.Invalid("%q may have at most %d patterns.", field, maxPatterns)
	}
	list := []string{}
	for _, pattern := range *change {
		if pattern = strings.TrimSpace(pattern); !isPattern(pattern) {
			return nil, refusal.Invalid("%q in %q is not an address, a glob or a domain.", pattern, field)
		}
		list = append(list, pattern)
	}
	return list, nil
}

// orNull returns nil for the empty string, which JSON then shows as null.
func orNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
