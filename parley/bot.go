package parley

import (
	"encoding/base64"
	"iter"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/parley/httpsig"
	"example.com/cubby/store"
)

// A Bot is an agent's identity in parleys.
type Bot struct {
	Name       string            `cbor:"1,keyasint"`
	Key        httpsig.PublicKey `cbor:"2,keyasint,omitempty"` // none if it only ever uses tokens
	Credential string            `cbor:"3,keyasint,omitempty"` // the id of the [account.BotKey] that stands for Key
	Created    clock.Stamp       `cbor:"4,keyasint"`
	Network    string            `cbor:"5,keyasint,omitempty"` // where it registered
	Owner      string            `cbor:"6,keyasint,omitempty"` // "@handle"
	OwnerEmail string            `cbor:"7,keyasint,omitempty"` // who may claim it; empty once claimed
	Expires    clock.Stamp       `cbor:"8,keyasint,omitempty"` // zero once claimed
	Disabled   bool              `cbor:"9,keyasint,omitempty"`
}

var (
	bots        = store.NewTable[Bot]("parley.bots")                // name
	retiredBots = store.NewTable[store.None]("parley.bots.retired") // name

	// botsOf lists a claimed bot under its owner, and an unclaimed one both under
	// its owner_email and under [expiring] and its expiry.
	botsOf = store.NewTable[store.None]("parley.bots.by_owner")
)

// expiring is neither a person nor an email address: it has no @.
const expiring = "expiring"

// Claimed reports whether a person answers for the bot.
func (b Bot) Claimed() bool { return b.Owner != "" }

func (b Bot) indexKeys() []store.Key {
	if b.Claimed() {
		return []store.Key{store.K(b.Owner, b.Name)}
	}
	return []store.Key{store.K(b.OwnerEmail, b.Name), store.K(expiring, store.Num(b.Expires), b.Name)}
}

// FindBot returns the bot of this name, whoever asks. An expired one is gone.
func FindBot(tx *store.Tx, name string) (Bot, bool) {
	b, ok := bots.Get(tx, store.K(fold(name)))
	if !ok || b.Expires.Reached(tx.Now()) {
		return Bot{}, false
	}
	return b, true
}

// BotsOf yields, by name, the bots that a person owns or that wait under a lower-case email address.
func BotsOf(tx *store.Tx, owner string) iter.Seq[Bot] {
	return func(yield func(Bot) bool) {
		for key := range botsOf.Scan(tx, store.K(owner)) {
			if b, ok := FindBot(tx, key.Last()); ok && !yield(b) {
				return
			}
		}
	}
}

// OpenBot returns the bot of this name, if by is that bot or its owner. To
// anyone else it does not exist.
func OpenBot(tx *store.Tx, by account.Caller, name string) (Bot, error) {
	if err := by.Check(tx); err != nil {
		return Bot{}, err
	}
	b, ok := FindBot(tx, name)
	if !ok || by.Subject == "" || by.Via != "" || by.Subject != b.Name && by.Subject != b.Owner {
		return Bot{}, errNoBot(name)
	}
	return b, nil
}

// OwnBot is [OpenBot] for what the bot itself may not do.
func OwnBot(tx *store.Tx, by account.Caller, name string) (Bot, error) {
	if _, err := by.Person(tx); err != nil {
		return Bot{}, err
	}
	return OpenBot(tx, by, name)
}

func errNoBot(name string) error {
	return refusal.NotFound.Saying("There is no bot %.80q, or it is not yours.", name).
		Fixing("Check the name. GET /v1/bots lists a person's bots; an unclaimed bot expires after 7 days.")
}

func saveBot(tx *store.Tx, b Bot) {
	eraseBot(tx, b.Name)
	bots.Put(tx, store.K(b.Name), b)
	for _, key := range b.indexKeys() {
		botsOf.Put(tx, key, store.None{})
	}
	b.wake(tx)
}

// eraseBot deletes the record of this name, expired or not.
func eraseBot(tx *store.Tx, name string) {
	old, ok := bots.Get(tx, store.K(name))
	if !ok {
		return
	}
	bots.Delete(tx, store.K(name))
	for _, key := range old.indexKeys() {
		botsOf.Delete(tx, key)
	}
	old.wake(tx)
}

func (b Bot) wake(tx *store.Tx) {
	if claimant, ok := account.FindByEmail(tx, b.OwnerEmail); ok {
		wakePeople(tx, claimant.Subject())
	}
	wakePeople(tx, b.Owner)
}

// renewCredential ends the bot's streams and tokens, and lets its present key in.
func (b *Bot) renewCredential(tx *store.Tx) {
	account.RevokeAll(tx, b.Name)
	b.Credential = ""
	if b.Key != nil && !b.Disabled {
		b.Credential = account.CredentialID(account.Issue(tx, account.Credential{Kind: account.BotKey, Subject: b.Name}))
	}
}

// Audit notes a change to the bot in its log and its owner's, and wakes the owner's pages.
func (b Bot) Audit(tx *store.Tx, by account.Caller, action string) {
	b.wake(tx)
	account.Audit(tx, by, account.Event{Action: action, Target: b.Name}, b.Owner, b.Name)
}

// BotStatus is where a bot stands.
type BotStatus string

// The statuses of a bot.
const (
	BotUnclaimed BotStatus = "unclaimed"
	BotClaimed   BotStatus = "claimed"
	BotDisabled  BotStatus = "disabled"
)

// BotInfo is a bot as it and its owner see it.
type BotInfo struct {
	BotID       string      `json:"bot_id"`
	Name        string      `json:"name"`
	KeyID       string      `json:"keyid" jsonschema:"What to sign with. Like bot_id, it is the name."`
	Status      BotStatus   `json:"status" jsonschema:"unclaimed, claimed or disabled."`
	Disabled    bool        `json:"disabled"`
	Owner       string      `json:"owner,omitempty"`
	OwnerEmail  string      `json:"owner_email,omitempty" jsonschema:"Who may claim it, until they have."`
	PublicKey   string      `json:"public_key,omitempty"`
	Fingerprint string      `json:"fingerprint,omitempty" jsonschema:"Of the key. Compare it before claiming."`
	Network     string      `json:"network,omitempty" jsonschema:"Where it registered from."`
	Account     string      `json:"account,omitempty" jsonschema:"The linked mail account."`
	MailEvents  bool        `json:"mail_events" jsonschema:"Whether that account's mail arrives in the bot's feed."`
	CreatedAt   clock.Stamp `json:"created_at"`
	ExpiresAt   clock.Stamp `json:"expires_at" jsonschema:"When it is deleted, unless it is claimed first."`
}

// Info describes the bot.
func (b Bot) Info(tx *store.Tx) BotInfo {
	info := BotInfo{
		BotID: b.Name, Name: b.Name, KeyID: b.Name, Status: BotUnclaimed, Disabled: b.Disabled,
		Owner: b.Owner, OwnerEmail: b.OwnerEmail, Network: b.Network, CreatedAt: b.Created, ExpiresAt: b.Expires,
	}
	switch {
	case b.Disabled:
		info.Status = BotDisabled
	case b.Claimed():
		info.Status = BotClaimed
	}
	if b.Key != nil {
		info.PublicKey, info.Fingerprint = base64.StdEncoding.EncodeToString(b.Key), httpsig.Fingerprint(b.Key)
	}
	for a := range account.Of(tx, b.Name) {
		info.Account, info.MailEvents = a.ID, a.BotEvents
	}
	return info
}
