package client

import (
	"crypto/ed25519"
	"encoding/base64"

	"example.com/cubby/parley/httpsig"
)

// An Identity is a bot's name and private key.
//
// Use a key with one server only: a signature does not cover the host, so a
// server could replay a request to another that knows the same key.
type Identity struct {
	Name string
	Key  ed25519.PrivateKey
}

// NewIdentity returns an identity with a new key.
func NewIdentity(name string) Identity {
	_, key, _ := ed25519.GenerateKey(nil) // never fails
	return Identity{name, key}
}

// PublicKey returns the public key as the server takes it.
func (id Identity) PublicKey() string { return base64.StdEncoding.EncodeToString(id.public()) }

// Fingerprint returns what a person compares before they claim the bot.
func (id Identity) Fingerprint() string { return httpsig.Fingerprint(id.public()) }

// String returns the name alone, which keeps the key out of logs.
func (id Identity) String() string { return id.Name }

func (id Identity) public() ed25519.PublicKey { return id.Key.Public().(ed25519.PublicKey) }
