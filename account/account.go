package account

import (
	"iter"

	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/random"
	"example.com/cubby/store"
)

const idPrefix = "org_"

// PostmasterID is the account that receives for postmaster and abuse. It has
// no key and no owner; admins read it.
const PostmasterID = idPrefix + "postmaster"

// postmasterPlan caps what anyone can send to an address that must exist.
var postmasterPlan = config.Plan{ReceivePerMonth: 1000, StorageMB: 100}

// Status is where an account stands.
type Status string

// The statuses of an account.
const (
	StatusSandbox   Status = "sandbox"
	StatusClaimed   Status = "claimed"
	StatusExpired   Status = "expired"
	StatusSuspended Status = "suspended"
)

// Scope is whom an account may send mail to.
type Scope string

// The send scopes, from narrowest to widest.
const (
	SendNone  Scope = "none"
	SendReply Scope = "reply"
	SendAny   Scope = "any"
)

// An Account is an agent's place for mail.
type Account struct {
	ID         string       `cbor:"1,keyasint"`
	AgentName  string       `cbor:"2,keyasint"`
	Created    clock.Stamp  `cbor:"3,keyasint"`
	Expires    clock.Stamp  `cbor:"4,keyasint,omitempty"` // zero once claimed
	Network    string       `cbor:"5,keyasint,omitempty"` // where it signed up
	Owner      string       `cbor:"6,keyasint,omitempty"` // "@handle"
	Readers    []string     `cbor:"7,keyasint,omitempty"` // "@handle"
	Suspended  bool         `cbor:"8,keyasint,omitempty"`
	Plan       *config.Plan `cbor:"9,keyasint,omitempty"`  // set by an admin, in place of the configured one
	SendScope  Scope        `cbor:"10,keyasint,omitempty"` // as the owner chose it
	MailEvents bool         `cbor:"11,keyasint,omitempty"` // new mail goes into the account's feed
	Bot        string       `cbor:"12,keyasint,omitempty"` // the linked bot
	BotEvents  bool         `cbor:"13,keyasint,omitempty"` // new mail goes into that bot's feed
}

var (
	accounts = store.NewLog[Account]("account.accounts") // id

	// accountsOf lists an account under its owner, its readers and its bot,
	// and an unclaimed one under "unclaimed" and its expiry.
	accountsOf = store.NewTable[store.None]("account.accounts.by_subject")
)

// unclaimed is no subject: bots' names have no spaces.
const unclaimed = "not claimed"

// Topic is woken when the account changes.
func Topic(id string) string { return "account/" + id }

// Claimed reports whether the account has left the sandbox.
func (a Account) Claimed() bool { return a.ID != "" && a.Expires == 0 }

// Status returns where the account stands at now.
func (a Account) Status(now clock.Stamp) Status {
	switch {
	case a.Suspended:
		return StatusSuspended
	case a.Claimed():
		return StatusClaimed
	case a.Expires.Reached(now):
		return StatusExpired
	}
	return StatusSandbox
}

// CheckActive fails for an account that may not receive or create anything.
func (a Account) CheckActive(now clock.Stamp) error {
	if status := a.Status(now); status == StatusExpired || status == StatusSuspended {
		return ErrNotActive.Saying("The account is %s. It can still read and delete.", status)
	}
	return nil
}

// Quotas returns the account's quotas under cfg.
func (a Account) Quotas(cfg *config.Config) config.Plan {
	switch {
	case a.Plan != nil:
		return *a.Plan
	case a.Claimed():
		return cfg.Claimed
	}
	return cfg.Sandbox.Plan
}

// Scope returns whom the account may send to under cfg.
func (a Account) Scope(cfg *config.Config) Scope {
	switch {
	case a.Owner == "" || cfg.Relay.URL == "" && !cfg.Throwaway:
		return SendNone
	case a.SendScope == "":
		return SendReply
	}
	return a.SendScope
}

// Feeds returns the feeds that hear of the account's new mail.
func (a Account) Feeds() (feeds []string) {
	if a.MailEvents {
		feeds = append(feeds, a.ID)
	}
	if a.BotEvents {
		feeds = append(feeds, a.Bot)
	}
	return feeds
}

func (a Account) indexKeys() (keys []store.Key) {
	for _, subject := range append([]string{a.Owner, a.Bot}, a.Readers...) {
		if subject != "" {
			keys = append(keys, store.K(subject, a.ID))
		}
	}
	if a.Expires != 0 {
		keys = append(keys, store.K(unclaimed, store.Num(a.Expires), a.ID))
	}
	return keys
}

// Find returns the account with this id, whoever asks.
func Find(tx *store.Tx, id string) (Account, bool) { return accounts.Get(tx, store.K(id)) }

// All yields the accounts whose ids come after the one given, oldest first.
func All(tx *store.Tx, after string) iter.Seq2[store.Key, Account] {
	return accounts.After(tx, "", store.K(after))
}

// Of yields the accounts that a person owns or reads, or that a bot is linked to.
func Of(tx *store.Tx, subject string) iter.Seq[Account] {
	return func(yield func(Account) bool) {
		for key := range accountsOf.Scan(tx, store.K(subject)) {
			if a, _ := Find(tx, key.Last()); !yield(a) {
				return
			}
		}
	}
}

// ExpiredBy yields the unclaimed accounts that had expired at t, longest first.
func ExpiredBy(tx *store.Tx, t clock.Stamp) iter.Seq[Account] {
	return func(yield func(Account) bool) {
		for a := range Of(tx, unclaimed) {
			if !a.Expires.Reached(t) || !yield(a) {
				return
			}
		}
	}
}

// Create stores a as a new account, and gives it its id.
func Create(tx *store.Tx, a Account) Account {
	a.ID, a.Created = random.ID(idPrefix, tx.Now().Time()), tx.Now()
	Save(tx, a)
	return a
}

// EnsurePostmaster returns the account of [PostmasterID], which it creates if need be.
func EnsurePostmaster(tx *store.Tx) Account {
	a, ok := Find(tx, PostmasterID)
	if !ok {
		a = Account{ID: PostmasterID, AgentName: "postmaster", Created: tx.Now(), Plan: &postmasterPlan}
		Save(tx, a)
	}
	return a
}

// Save stores a changed account.
func Save(tx *store.Tx, a Account) {
	unindex(tx, a.ID)
	accounts.Put(tx, store.K(a.ID), a)
	for _, key := range a.indexKeys() {
		accountsOf.Put(tx, key, store.None{})
	}
}

// Remove deletes an account's record and credentials. Its mail is the caller's to remove.
func Remove(tx *store.Tx, id string) {
	unindex(tx, id)
	accounts.Delete(tx, store.K(id))
	RevokeAll(tx, id)
}

func unindex(tx *store.Tx, id string) {
	old, _ := Find(tx, id)
	for _, key := range old.indexKeys() {
		accountsOf.Delete(tx, key)
	}
	tx.Wake(Topic(id))
}

// Unlink ends bot's link to an account, if it has one.
func Unlink(tx *store.Tx, bot string) {
	for a := range Of(tx, bot) {
		a.Bot, a.BotEvents = "", false
		Save(tx, a)
	}
}
