package pow

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"
)

const published = "v1.20.1793959798000.9SbAcYNJrG6jK6XF.3b7a3f744a722f0867867dae9719a28191d0f50f89bb00b70164c5e5405d2cd4"

var (
	key     = []byte("the server's secret")
	now     = time.Date(2026, 11, 6, 10, 0, 0, 0, time.UTC)
	expires = now.Add(10 * time.Minute)
)

func solve(t testing.TB, challenge string, difficulty int) string {
	t.Helper()
	nonce, err := Solve(t.Context(), challenge, difficulty)
	if err != nil {
		t.Fatal(err)
	}
	return nonce
}

// nonceWith returns a nonce with exactly that many zero bits.
func nonceWith(challenge string, zeroBits int) string {
	for i := 0; ; i++ {
		if nonce := strconv.Itoa(i); ZeroBits(challenge, nonce) == zeroBits {
			return nonce
		}
	}
}

func TestPublishedExample(t *testing.T) {
	if got := ZeroBits(published, "11luo"); got != 22 {
		t.Errorf("zero bits = %d, want 22", got)
	}
	if _, err := Verify(key, published, "11luo", 20, now); !errors.Is(err, ErrBadSignature) {
		t.Errorf("another server's challenge: %v, want %v", err, ErrBadSignature)
	}
}

func TestSolvedChallengeDescribesItself(t *testing.T) {
	challenge := Issue(key, 12, expires)
	got, err := Verify(key, challenge, solve(t, challenge, 12), 12, now)
	want := Challenge{ID: strings.Split(challenge, ".")[3], Difficulty: 12, Expires: expires}
	if err != nil || got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if challenge == Issue(key, 12, expires) {
		t.Error("two challenges are the same")
	}
}

func TestVerify(t *testing.T) {
	challenge := Issue(key, 10, expires)
	nonce := nonceWith(challenge, 10)
	for _, tt := range []struct {
		name, challenge, nonce string
		minDifficulty          int
		now                    time.Time
		want                   error
	}{
		{"just enough bits", challenge, nonce, 10, now, nil},
		{"last millisecond", challenge, nonce, 10, expires.Add(-time.Millisecond), nil},
		{"difficulty lowered since", challenge, nonce, 8, now, nil},
		{"difficulty raised since", challenge, nonce, 11, now, ErrExpired},
		{"expired", challenge, nonce, 10, expires, ErrExpired},
		{"one bit short", challenge, nonceWith(challenge, 9), 8, now, ErrInsufficient},
		{"difficulty edited", strings.Replace(challenge, ".10.", ".8.", 1), nonce, 8, now, ErrBadSignature},
		{"number respelled", strings.Replace(challenge, ".10.", ".10.0", 1), nonce, 8, now, ErrBadSignature},
		{"MAC in upper case", "v" + strings.ToUpper(challenge[1:]), nonce, 10, now, ErrMalformed},
		{"trailing newline", challenge + "\n", nonce, 10, now, ErrMalformed},
		{"no challenge", "", nonce, 10, now, ErrMalformed},
		{"no nonce", challenge, "", 10, now, ErrMalformed},
		{"long nonce", challenge, strings.Repeat("a", 33), 10, now, ErrMalformed},
		{"nonce with a hyphen", challenge, "a-b", 10, now, ErrMalformed},
	} {
		if _, err := Verify(key, tt.challenge, tt.nonce, tt.minDifficulty, tt.now); !errors.Is(err, tt.want) {
			t.Errorf("%s: %v, want %v", tt.name, err, tt.want)
		}
	}
}

// A challenge is opaque to the solver, so the nonce may fall anywhere in a block.
func TestSolveEveryLength(t *testing.T) {
	for length := range 200 {
		challenge := strings.Repeat("x", length)
		nonce := solve(t, challenge, 10)
		if !nonceShape.MatchString(nonce) || ZeroBits(challenge, nonce) < 10 {
			t.Errorf("length %d: %q is no solution", length, nonce)
		}
	}
}

func TestSolveGivesUp(t *testing.T) {
	if _, err := Solve(t.Context(), published, MaxDifficulty+1); err == nil {
		t.Error("took on a difficulty out of range")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Solve(ctx, published, MaxDifficulty); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want %v", err, context.Canceled)
	}
}

func FuzzOnlyOneSpellingVerifies(f *testing.F) {
	text := "v1.0.1793959798000.0123456789abcdef"
	issued := text + "." + mac(key, text)
	f.Add(issued, "0")
	f.Add(published, "11luo")
	f.Fuzz(func(t *testing.T, challenge, nonce string) {
		if _, err := Verify(key, challenge, nonce, 0, now); err == nil && challenge != issued {
			t.Errorf("%q verifies", challenge)
		}
	})
}

func BenchmarkSearch(b *testing.B) {
	s := newSearch(published)
	var batch uint64
	for ; b.Loop(); batch++ {
		s.tryBatch(batch, MaxDifficulty)
	}
	b.ReportMetric(float64(batch*batchSize)/b.Elapsed().Seconds(), "hashes/s")
}
