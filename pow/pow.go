// Package pow issues, verifies and solves the proof of work that guards signup.
//
// A challenge is signed, so the server stores nothing until it is solved. A nonce solves it when the SHA-256 digest of
// "<challenge>:<nonce>" starts with enough zero bits. Remembering which challenges are spent is the caller's job.
package pow

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"strconv"
	"time"
)

// The range of difficulties that a server may ask for.
const (
	MinDifficulty = 8
	MaxDifficulty = 28
)

// The reasons for which Verify refuses. Clients match on the texts of the first three.
var (
	ErrMalformed    = errors.New("malformed")
	ErrBadSignature = errors.New("bad_signature")
	ErrInsufficient = errors.New("insufficient")
	ErrExpired      = errors.New("expired")
)

// Challenge is what a solved challenge says about itself.
type Challenge struct {
	// ID is the challenge's random part. Only one spelling of a challenge verifies, so it is safe to spend by ID.
	ID         string
	Difficulty int
	Expires    time.Time
}

const idLength = 16

var (
	// The groups are the signed text; within it the difficulty, the expiry in Unix milliseconds and the ID; and the MAC.
	challengeShape = regexp.MustCompile(`^(v1\.([0-9]{1,2})\.([0-9]{1,15})\.([0-9A-Za-z]{16}))\.([0-9a-f]{64})$`)
	nonceShape     = regexp.MustCompile(`^[0-9A-Za-z]{1,32}$`)
)

// Issue returns a new challenge, signed with key.
func Issue(key []byte, difficulty int, expires time.Time) string {
	text := fmt.Sprintf("v1.%d.%d.%s", difficulty, expires.UnixMilli(), rand.Text()[:idLength])
	return text + "." + mac(key, text)
}

// Verify checks that key signed the challenge and that nonce solves it. A challenge easier than minDifficulty was
// issued before the difficulty was raised, and counts as expired.
func Verify(key []byte, challenge, nonce string, minDifficulty int, now time.Time) (Challenge, error) {
	groups := challengeShape.FindStringSubmatch(challenge)
	if groups == nil || !nonceShape.MatchString(nonce) {
		return Challenge{}, ErrMalformed
	}
	if !hmac.Equal([]byte(groups[5]), []byte(mac(key, groups[1]))) {
		return Challenge{}, ErrBadSignature
	}
	// The shape admits only numbers that parse.
	difficulty, _ := strconv.Atoi(groups[2])
	millis, _ := strconv.ParseInt(groups[3], 10, 64)
	c := Challenge{ID: groups[4], Difficulty: difficulty, Expires: time.UnixMilli(millis).UTC()}

	if !now.Before(c.Expires) || c.Difficulty < minDifficulty {
		return Challenge{}, ErrExpired
	}
	if ZeroBits(challenge, nonce) < c.Difficulty {
		return Challenge{}, ErrInsufficient
	}
	return c, nil
}

// ZeroBits returns the number of leading zero bits in the SHA-256 digest of "<challenge>:<nonce>".
func ZeroBits(challenge, nonce string) int {
	digest := sha256.Sum256([]byte(challenge + ":" + nonce))
	for i, b := range digest {
		if b != 0 {
			return 8*i + bits.LeadingZeros8(b)
		}
	}
	return 8 * len(digest)
}

func mac(key []byte, text string) string {
	h := hmac.New(sha256.New, key)
	h.Write([]byte(text))
	return hex.EncodeToString(h.Sum(nil))
}
