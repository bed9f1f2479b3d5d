// Package random makes the unguessable parts of ids, addresses and secrets.
package random

import (
	"crypto/rand"
	"time"

	"github.com/oklog/ulid/v2"
)

// Token returns 32 letters and digits: 190 bits.
func Token() string {
	return from("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789", 32)
}

// Lower returns n lower-case letters and digits.
func Lower(n int) string { return from("abcdefghijklmnopqrstuvwxyz0123456789", n) }

// Hex returns n hexadecimal digits.
func Hex(n int) string { return from("0123456789abcdef", n) }

// ID returns prefix followed by a ULID made at now.
func ID(prefix string, now time.Time) string {
	return prefix + ulid.MustNew(ulid.Timestamp(now), rand.Reader).String()
}

func from(alphabet string, n int) string {
	out := make([]byte, 0, n)
	even := 256 - 256%len(alphabet) // larger bytes would favour the first letters
	for len(out) < n {
		var pool [48]byte
		_, _ = rand.Read(pool[:]) // never fails
		for _, b := range pool {
			if int(b) < even && len(out) < n {
				out = append(out, alphabet[int(b)%len(alphabet)])
			}
		}
	}
	return string(out)
}
