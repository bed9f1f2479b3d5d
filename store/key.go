package store

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"strings"
)

// A Key is a list of strings that sorts part by part. A key with fewer parts
// is a prefix of exactly those keys that begin with the same parts.
type Key string

// Each part ends with a zero byte, so any in the part itself are escaped.
var (
	escaper   = strings.NewReplacer("\x00", "\x01\x01", "\x01", "\x01\x02")
	unescaper = strings.NewReplacer("\x01\x01", "\x00", "\x01\x02", "\x01")
)

// K returns the key made of parts.
func K(parts ...string) Key {
	key := make([]byte, 0, 128)
	for _, part := range parts {
		if strings.IndexByte(part, 0) >= 0 || strings.IndexByte(part, 1) >= 0 {
			part = escaper.Replace(part)
		}
		key = append(append(key, part...), 0)
	}
	return Key(key)
}

// Parts returns the strings that k was made of.
func (k Key) Parts() []string {
	parts := strings.Split(string(k), "\x00")
	for i, part := range parts {
		parts[i] = unescape(part)
	}
	return parts[:len(parts)-1]
}

// Last returns the last part of k.
func (k Key) Last() string {
	s := strings.TrimSuffix(string(k), "\x00")
	return unescape(s[strings.LastIndexByte(s, 0)+1:])
}

func unescape(part string) string {
	if strings.IndexByte(part, 1) < 0 {
		return part
	}
	return unescaper.Replace(part)
}

// Num returns a key part that sorts as n does. n is not negative.
func Num[N ~int | ~int64 | ~uint64](n N) string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(make([]byte, 0, 8), uint64(n)))
}

// ParseNum is the reverse of [Num].
func ParseNum(part string) int64 {
	n, err := strconv.ParseUint(part, 16, 64)
	must(err)
	return int64(n)
}

// Hash returns a short key part that stands for parts and does not reveal
// them: 128 bits of their SHA-256.
func Hash(parts ...string) string {
	sum := sha256.Sum256([]byte(K(parts...)))
	return base64.RawURLEncoding.EncodeToString(sum[:16])
}
