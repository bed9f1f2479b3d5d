package push

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
)

// A Key verifies pushes. It is a JWK (RFC 8037), and repeats its id and its
// bytes under the names and in the form that bots use for their own keys.
type Key struct {
	Type      string `json:"kty"`
	Curve     string `json:"crv"`
	ID        string `json:"kid"`
	X         string `json:"x"`
	KeyID     string `json:"keyid"`
	PublicKey string `json:"public_key"`
}

func describeKey(private ed25519.PrivateKey) Key {
	raw := private.Public().(ed25519.PublicKey)
	x := base64.RawURLEncoding.EncodeToString(raw)
	thumbprint := sha256.Sum256([]byte(`{"crv":"Ed25519","kty":"OKP","x":"` + x + `"}`)) // RFC 7638
	id := base64.RawURLEncoding.EncodeToString(thumbprint[:])
	return Key{Type: "OKP", Curve: "Ed25519", ID: id, X: x, KeyID: id, PublicKey: base64.StdEncoding.EncodeToString(raw)}
}
