// Package httpsig signs and verifies HTTP requests with Ed25519, by RFC 9421.
//
// A signature must cover "@method", "@path" and "content-digest", and carry created, nonce and keyid. Whatever else it
// covers is verified too. The package remembers no request: to stop replays, the caller refuses a key's nonce from the
// time that it verifies up to and including Created plus Window.
package httpsig

import (
	"errors"
	"fmt"
	"time"
)

// Window is how far a signature's creation may lie from the verifier's clock, either way.
const Window = 300 * time.Second

// ErrUnsigned is what Parse returns for a request with no signature headers at all.
var ErrUnsigned = errors.New("the request is not signed: it has no Signature-Input and Signature headers")

// Step names the check that a request failed.
type Step string

// The checks, in their order.
const (
	StepHeaders   Step = "headers"
	StepDigest    Step = "digest"
	StepClock     Step = "clock"
	StepSignature Step = "signature"
)

// Error says why a signed request was refused. All of it may be shown to the sender.
type Error struct {
	Step   Step
	Reason string
	// ServerTime is the verifier's clock, for StepClock.
	ServerTime time.Time
	// Base is the text that the signature was checked against, for StepSignature.
	Base string
}

// Error returns the step and the reason, on one line.
func (e *Error) Error() string {
	return fmt.Sprintf("%s check failed: %s", e.Step, e.Reason)
}

func failed(step Step, format string, args ...any) *Error {
	return &Error{Step: step, Reason: fmt.Sprintf(format, args...)}
}
