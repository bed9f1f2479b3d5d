package httpsig

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"filippo.io/edwards25519"
	voi "github.com/oasisprotocol/curve25519-voi/primitives/ed25519"
	"github.com/oasisprotocol/curve25519-voi/primitives/ed25519/extra/cache"
)

// PublicKey is a raw Ed25519 public key.
type PublicKey = ed25519.PublicKey

const rawKeyHint = "send the raw 32 bytes in base64, as printed by: openssl pkey -in key.pem -pubout -outform DER | tail -c 32 | base64"

var toStandardBase64 = strings.NewReplacer("-", "+", "_", "/")

// ParsePublicKey reads a raw key in standard or URL base64, padded or not. Its errors can be shown to the sender, and
// never repeat the text, which may be a private key sent by mistake.
func ParsePublicKey(text string) (PublicKey, error) {
	text = strings.TrimSpace(text)
	switch {
	case strings.Contains(text, "PRIVATE KEY"):
		return nil, errors.New("this is a private key, which must stay secret: make a new key pair, and for its public key " + rawKeyHint)
	case strings.Contains(text, "-----BEGIN"):
		return nil, errors.New("the public key is in PEM form: " + rawKeyHint)
	}
	raw, err := base64.RawStdEncoding.DecodeString(toStandardBase64.Replace(strings.TrimRight(text, "=")))
	if err != nil {
		return nil, errors.New("the public key is not base64: " + rawKeyHint)
	}
	if len(raw) != ed25519.PublicKeySize {
		return nil, fmt.Errorf("the public key %s: %s", describeMisfit(text, raw), rawKeyHint)
	}
	point, err := new(edwards25519.Point).SetBytes(raw)
	if err != nil || !bytes.Equal(point.Bytes(), raw) {
		return nil, errors.New("the public key is not a point on the Ed25519 curve: " + rawKeyHint)
	}
	if point.MultByCofactor(point).Equal(edwards25519.NewIdentityPoint()) == 1 {
		return nil, errors.New("the public key is of small order, so anyone could sign for it: make a new key pair")
	}
	return raw, nil
}

// describeMisfit names the mistake behind a key of the wrong length.
func describeMisfit(text string, raw []byte) string {
	if _, err := x509.ParsePKIXPublicKey(raw); err == nil {
		return "is in DER form"
	}
	if _, err := x509.ParsePKCS8PrivateKey(raw); err == nil {
		return "is a private key in DER form, which must stay secret, so make a new key pair"
	}
	if decoded, err := hex.DecodeString(text); err == nil && len(decoded) == ed25519.PublicKeySize {
		return "is in hexadecimal"
	}
	return fmt.Sprintf("has %d bytes", len(raw))
}

// Fingerprint returns a name for a key that people can compare: "SHA256:" and the digest of its 32 bytes in
// unpadded base64.
func Fingerprint(key PublicKey) string {
	sum := sha256.Sum256(key)
	return "SHA256:" + base64.RawStdEncoding.EncodeToString(sum[:])
}

// verifier keeps the precomputed tables of the keys last used, at 1.5 KB each. Unlike crypto/ed25519, it refuses a key
// of small order, under which one signature fits every message.
var verifier = cache.NewVerifier(cache.NewLRUCache(1024))

func verifyEd25519(key PublicKey, message, signature []byte) bool {
	return verifier.Verify(voi.PublicKey(key), message, signature)
}
