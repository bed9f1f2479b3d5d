package pow

import (
	"context"
	"crypto/sha256"
	"encoding"
	"encoding/binary"
	"fmt"
	"hash"
	"math/bits"
	"runtime"
	"strings"
	"sync"
)

const (
	digits     = "0123456789abcdefghijklmnopqrstuv"
	digitBits  = 5
	counterLen = 10 // digits: 2^50 nonces, against the 2^28 that the hardest challenge needs on average

	// batchSize is the number of nonces that a worker tries between looks at its context.
	batchSize = 1 << 12

	// SHA-256 ends a message with the byte 0x80 and its length in 8 bytes (FIPS 180-4, section 5.1.1).
	paddingLen = 1 + 8

	// stateOffset is where a marshalled hash keeps its eight state words, after a four-byte magic number.
	stateOffset = 4
)

// Solve returns a nonce that solves the challenge, searching on every core until it finds one or ctx ends.
func Solve(ctx context.Context, challenge string, difficulty int) (nonce string, err error) {
	if difficulty > MaxDifficulty {
		return "", fmt.Errorf("the challenge's difficulty is %d, and the most that a server may ask for is %d", difficulty, MaxDifficulty)
	}
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	workers := uint64(runtime.GOMAXPROCS(0))
	found := make(chan string, workers)
	for worker := range workers {
		running.Go(func() {
			s := newSearch(challenge)
			for batch := worker; ctx.Err() == nil; batch += workers {
				if nonce, ok := s.tryBatch(batch, difficulty); ok {
					found <- nonce
					return
				}
			}
		})
	}
	select {
	case nonce := <-found:
		return nonce, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// resumableHash is what crypto/sha256 documents its hashes to be.
type resumableHash interface {
	hash.Hash
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

// search tries nonces at one SHA-256 compression each. It hashes all blocks but the last once, and pads the last
// itself, so that the hash's state after that block is the digest and Sum's copying and padding are saved.
type search struct {
	hash     resumableHash
	midstate []byte // the hash before the last block
	block    [sha256.BlockSize]byte
	filler   string            // the nonce's fixed start
	counter  *[counterLen]byte // the nonce's end, within block
	state    []byte            // the hash after the last block
}

func newSearch(challenge string) *search {
	s := &search{hash: sha256.New().(resumableHash)}
	prefix := challenge + ":"
	if free := sha256.BlockSize - len(prefix)%sha256.BlockSize; free < counterLen+paddingLen {
		// Counter and padding would straddle two blocks. A longer nonce moves both into the next.
		s.filler = strings.Repeat("0", free)
		prefix += s.filler
	}
	tail := len(prefix) % sha256.BlockSize
	s.hash.Write([]byte(prefix[:len(prefix)-tail]))
	s.midstate, _ = s.hash.AppendBinary(nil) // never fails

	copy(s.block[:], prefix[len(prefix)-tail:])
	s.counter = (*[counterLen]byte)(s.block[tail:])
	s.block[tail+counterLen] = 0x80
	binary.BigEndian.PutUint64(s.block[sha256.BlockSize-8:], 8*uint64(len(prefix)+counterLen))
	return s
}

// tryBatch looks for a solution among the nonces of one batch.
func (s *search) tryBatch(batch uint64, difficulty int) (nonce string, ok bool) {
	for n := batch * batchSize; n < (batch+1)*batchSize; n++ {
		for i := range counterLen {
			s.counter[i] = digits[n>>(i*digitBits)%(1<<digitBits)]
		}
		_ = s.hash.UnmarshalBinary(s.midstate) // its own output
		s.hash.Write(s.block[:])
		s.state, _ = s.hash.AppendBinary(s.state[:0])
		if bits.LeadingZeros32(binary.BigEndian.Uint32(s.state[stateOffset:])) >= difficulty {
			return s.filler + string(s.counter[:]), true
		}
	}
	return "", false
}
