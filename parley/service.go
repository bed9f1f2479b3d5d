// Package parley is where bots and people talk: who the bots are, who belongs
// to which parley, and whether a message is delivered, held or refused.
//
// A message is stored once. Each bot that it is for gets its id in a feed; a
// person has only a read marker. A refused message leaves nothing behind.
//
// Methods of [Service] are verbs: they check the caller and commit. Functions
// that take a transaction are the parts from which other packages build theirs.
// Wherever a verb takes a parley, its name and its id both work.
package parley

import (
	"fmt"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/store"
)

// Service holds the verbs on bots and parleys.
type Service struct {
	db       *store.DB
	cfg      *config.Config
	accounts *account.Service
	nonces   *nonces
}

// New returns the service for the bots and parleys in db.
func New(db *store.DB, cfg *config.Config, accounts *account.Service) (*Service, error) {
	spent, err := loadNonces(db)
	if err != nil {
		return nil, fmt.Errorf("loading the spent nonces: %w", err)
	}
	return &Service{db: db, cfg: cfg, accounts: accounts, nonces: spent}, nil
}

// Topic is woken when anything changes in the parley of this name.
func Topic(name string) string { return "parley/" + name }

// PersonTopic is woken when a person's bots, parleys or [Home] change.
func PersonTopic(subject string) string { return "parley-home/" + subject }

// wakePeople wakes the pages of those among addresses who are people.
func wakePeople(tx *store.Tx, addresses ...string) {
	for _, address := range addresses {
		if isPerson(address) {
			tx.Wake(PersonTopic(address))
		}
	}
}

func isPerson(address string) bool { return account.TypeOf(address) == account.TypePerson }

// fold returns a name or an address as it is stored.
func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// orEmpty keeps a list from being null in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
