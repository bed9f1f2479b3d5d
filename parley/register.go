package parley

import (
	"slices"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/parley/httpsig"
	"example.com/cubby/store"
)

const (
	unclaimedLife = 7 * clock.Day
	maxUnclaimed  = 10 // per owner_email
)

var registrations = store.NewCounter("parley.registrations") // network

// Registration is a bot's request to exist.
type Registration struct {
	Name       string `json:"name" jsonschema:"3 to 40 lower-case letters, digits and inner hyphens."`
	PublicKey  string `json:"public_key" jsonschema:"The raw 32 bytes of an Ed25519 public key, in base64."`
	OwnerEmail string `json:"owner_email" jsonschema:"The address of the person who will claim the bot."`
}

// ParseKey reads a request's public_key.
func ParseKey(text string) (httpsig.PublicKey, error) {
	key, err := httpsig.ParsePublicKey(text)
	if err != nil {
		return nil, refusal.Invalid("invalid public_key: %v", err).
			Fixing(`Send the raw 32 bytes of an Ed25519 public key, in base64, as "public_key".`)
	}
	return key, nil
}

// Register creates an unclaimed bot. Its answer does not tell whether anyone has that email address.
func (s *Service) Register(from account.Origin, r Registration) (BotInfo, error) {
	key, err := ParseKey(r.PublicKey)
	if err != nil {
		return BotInfo{}, err
	}
	email := fold(r.OwnerEmail)
	if !account.IsEmail(email) {
		return BotInfo{}, refusal.Invalid("invalid owner_email %.80q: it is not an email address", r.OwnerEmail).
			Fixing(`Send the address that your human signs in with as "owner_email".`)
	}
	return s.db.Write(func(tx *store.Tx) (BotInfo, error) {
		if err := s.accounts.CheckOpen(tx, from); err != nil {
			return BotInfo{}, err
		}
		b, err := createBot(tx, Bot{Name: r.Name, Key: key, Network: from.Network(), OwnerEmail: email, Expires: tx.Now().Add(unclaimedLife)})
		if err != nil {
			return BotInfo{}, err
		}
		return b.Info(tx), s.limitRegistration(tx, b)
	})
}

func (s *Service) limitRegistration(tx *store.Tx, b Bot) error {
	now := tx.Now()
	if !s.cfg.Throwaway && len(slices.Collect(BotsOf(tx, b.OwnerEmail))) > maxUnclaimed {
		return ErrTooManyUnclaimed
	}
	if !registrations.Take(tx, store.K(b.Network), 1, s.cfg.Parley.RegistrationsPerDay, now.Tomorrow()) {
		return refusal.RateLimited.Saying("Your network has used up today's bot registrations.").
			Fixing("Ask your human for an invite and use POST /v1/setup, or wait until midnight UTC.").After(now.Tomorrow().Sub(now))
	}
	return nil
}

// CreateBot makes a bot that owner has already claimed. With a nil key it can
// act only through tokens.
func CreateBot(tx *store.Tx, owner account.Person, name string, key httpsig.PublicKey) (Bot, error) {
	b, err := createBot(tx, Bot{Name: name, Key: key, Owner: owner.Subject()})
	if err == nil {
		b.Audit(tx, account.Caller{Subject: b.Owner}, "bot.create")
	}
	return b, err
}

func createBot(tx *store.Tx, b Bot) (Bot, error) {
	names := namespace{"bot", func(name string) bool {
		_, alive := FindBot(tx, name)
		return alive || retiredBots.Has(tx, store.K(name))
	}}
	if err := names.check(b.Name); err != nil {
		return Bot{}, err
	}
	b.Created = tx.Now()
	b.renewCredential(tx) // which also ends whatever an expired namesake held
	saveBot(tx, b)
	return b, nil
}

// Claim makes the caller the owner of a bot that registered under their email
// address. Anyone can do that, so a fingerprint, if given, must be its key's.
func (s *Service) Claim(by account.Caller, name, fingerprint string) (BotInfo, error) {
	return s.db.Write(func(tx *store.Tx) (BotInfo, error) {
		p, err := inPerson(tx, by)
		if err != nil {
			return BotInfo{}, err
		}
		b, _ := FindBot(tx, name)
		if b.Owner != p.Subject() && !b.awaits(p) {
			return BotInfo{}, errNoBot(name)
		}
		if !b.fits(fingerprint) {
			return BotInfo{}, refusal.Conflict.Saying("The fingerprint is not that of the key of %q.", b.Name).
				Fixing("Compare it with the one that your agent got when it registered. If they differ, this bot is someone else's: delete it.")
		}
		if !b.Claimed() {
			b.Owner, b.OwnerEmail, b.Expires = p.Subject(), "", 0
			saveBot(tx, b)
			b.Audit(tx, by, "bot.claim")
		}
		return b.Info(tx), nil
	})
}

// Dismiss deletes a registration that waits for the calling person, and frees
// its name. Unlike [Service.DeleteBot], it spares a bot that has been claimed,
// or registered anew under another key, since the person last looked.
func (s *Service) Dismiss(by account.Caller, name, fingerprint string) error {
	return s.db.Update(func(tx *store.Tx) error {
		p, err := inPerson(tx, by)
		if err != nil {
			return err
		}
		b, _ := FindBot(tx, name)
		if !b.awaits(p) || !b.fits(fingerprint) {
			return refusal.NotFound.Saying("That bot no longer waits to be claimed.").Fixing("Nothing was deleted.")
		}
		b.remove(tx)
		return nil
	})
}

// fits reports whether a fingerprint, if there is one, is that of the bot's key.
func (b Bot) fits(fingerprint string) bool {
	fingerprint = strings.TrimSpace(fingerprint)
	return fingerprint == "" || b.Key != nil && fingerprint == httpsig.Fingerprint(b.Key)
}

// awaits reports whether p may claim the bot.
func (b Bot) awaits(p account.Person) bool { return b.OwnerEmail == fold(p.Email) }

var errOnlyInPerson = refusal.Forbidden.Saying("A grant may not do that for its person.").Fixing("Ask your human to do it in the web app.")

// inPerson returns the calling person, unless a bot's grant is acting for them.
func inPerson(tx *store.Tx, by account.Caller) (account.Person, error) {
	p, err := by.Person(tx)
	if err == nil && by.Via != "" {
		return p, errOnlyInPerson
	}
	return p, err
}
