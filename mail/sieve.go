package mail

import (
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/cubby/mail/parse"
	"example.com/cubby/store"
)

// A sieve lets a search skip most mails without parsing them. It is a Bloom
// filter of the three- and four-byte runs in a mail's words, with one bit for
// each byte of text: a word whose runs are not all in it cannot be in the mail.
type sieve []byte

const minSieve = 64

// sieves has a row for the first copy of each mail; a mail without one is simply parsed.
var sieves = store.NewBlobs("mail.sieves")

// searchable returns the texts in which a search looks.
func searchable(m *parse.Message, envelope ...string) []string {
	short := envelope
	if m.Subject != nil {
		short = append(short, *m.Subject)
	}
	for _, a := range slices.Concat(m.From, m.To, m.Cc, m.ReplyTo) {
		short = append(short, a.Name, a.Address)
	}
	for _, a := range m.Attachments {
		short = append(short, a.Filename)
	}
	return []string{strings.Join(short, " "), m.Text}
}

// fold removes the differences of letter case.
func fold(s string) string { return strings.ReplaceAll(strings.ToLower(s), "ς", "σ") }

func newSieve(m *parse.Message, in Arrival) sieve {
	envelope := []string{in.From}
	for _, to := range in.to {
		envelope = append(envelope, to.address)
	}
	texts := searchable(m, envelope...)
	s := make(sieve, max(minSieve, (len(texts[0])+len(texts[1]))/8))
	for _, text := range texts {
		if utf8.RuneCountInString(text) < len(text) {
			text = fold(text) // ASCII needs no copy: bits ignores its case
		}
		for bit := range s.bits(text) {
			s[bit/8] |= 1 << (bit % 8)
		}
	}
	return s
}

// mayHave reports whether the mail may contain all the words, which are folded.
func (s sieve) mayHave(words []string) bool {
	for _, word := range words {
		for bit := range s.bits(word) {
			if s[bit/8]&(1<<(bit%8)) == 0 {
				return false
			}
		}
	}
	return true
}

// bits yields the bit of each run in text. It is part of the file's format.
func (s sieve) bits(text string) func(yield func(uint32) bool) {
	size := uint32(len(s)) * 8
	bit := func(run uint32) uint32 {
		bit, _ := bits.Mul32(run*0x9e3779b1, size) // Fibonacci hashing, scaled to the size
		return bit
	}
	return func(yield func(uint32) bool) {
		var run, length uint32
		for i := range len(text) {
			if text[i] <= ' ' {
				length = 0
				continue
			}
			run, length = run<<8|uint32(text[i]|0x20), length+1
			if length >= 3 && !yield(bit(run&0xffffff)) || length >= 4 && !yield(bit(run)) {
				return
			}
		}
	}
}
