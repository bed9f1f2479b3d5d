package httpsig

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/dunglas/httpsfv"
)

// Verify checks that key signed this request and body, and recently. Its error is an *Error.
//
// The scheme of a server's request is taken from its connection. Behind a proxy that ends TLS, set r.URL.Scheme for
// the sake of signatures that cover "@scheme" or "@target-uri".
func (s *Signature) Verify(r *http.Request, body []byte, key PublicKey, now time.Time) error {
	if err := VerifyBody(r, body); err != nil {
		return err
	}
	return s.VerifyHead(r, key, now)
}

// VerifyBody is the half of [Signature.Verify] that needs the body: that it has the digest which r declares.
func VerifyBody(r *http.Request, body []byte) error { return checkDigest(r.Header, body) }

// VerifyHead is the other half. It lets a server turn a stranger away before it reads their body.
func (s *Signature) VerifyHead(r *http.Request, key PublicKey, now time.Time) error {
	if reason := s.untimely(now); reason != "" {
		err := failed(StepClock, "%s; the server's time is %d (%s)", reason, now.Unix(), now.UTC().Format(time.RFC3339))
		err.ServerTime = now
		return err
	}
	return s.checkValue(r, key)
}

func (s *Signature) untimely(now time.Time) (reason string) {
	switch {
	case now.Sub(s.Created).Abs() > Window:
		return fmt.Sprintf("created=%d must be within %.0f seconds of now, in Unix seconds", s.Created.Unix(), Window.Seconds())
	case s.expires != nil && now.After(*s.expires):
		return fmt.Sprintf("the signature expired at %d", s.expires.Unix())
	}
	return ""
}

func (s *Signature) checkValue(r *http.Request, key PublicKey) error {
	lines, err := s.baseLines(r)
	if err != nil {
		return failed(StepHeaders, "%v", err)
	}
	if verifyEd25519(key, joinBase(lines), s.value) {
		return nil
	}
	// RFC 9421 signs the parameters in their canonical form. BotParley signs them as they are written, spaces and all.
	if params := &lines[len(lines)-1].value; s.written != "" && s.written != *params {
		if *params = s.written; verifyEd25519(key, joinBase(lines), s.value) {
			return nil
		}
	}
	for i, line := range lines {
		if !strings.HasPrefix(line.name, "@") && !slices.Contains(shownHeaders, line.name) {
			lines[i].value = "<withheld>"
		}
	}
	mismatch := failed(StepSignature, "the signature does not match the key of %q and the signature base", s.KeyID)
	mismatch.Base = string(joinBase(lines))
	return mismatch
}

// shownHeaders have their values in Error.Base. Any other may be a secret that a proxy added, which a stranger could
// read by naming it in a bad signature.
var shownHeaders = []string{
	"accept", "content-digest", "content-encoding", "content-length", "content-type", "date", "host", "idempotency-key", "user-agent",
}

// baseLine is one line of a signature base (RFC 9421, section 2.5).
type baseLine struct {
	name       string
	identifier string // the name in quotes, with its parameters
	value      string
}

func (s *Signature) baseLines(r *http.Request) ([]baseLine, error) {
	lines := make([]baseLine, 0, len(s.input.Items)+1)
	for _, component := range s.input.Items {
		identifier, err := httpsfv.Marshal(component)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(lines, func(l baseLine) bool { return l.identifier == identifier }) {
			return nil, fmt.Errorf("the signature covers %s twice", identifier)
		}
		value, err := componentValue(r, component)
		if err != nil {
			return nil, fmt.Errorf("the signature covers %s, but %w", identifier, err)
		}
		lines = append(lines, baseLine{nameOf(component), identifier, value})
	}
	params, err := httpsfv.Marshal(s.input)
	return append(lines, baseLine{"@signature-params", `"@signature-params"`, params}), err
}

func joinBase(lines []baseLine) []byte {
	base := make([]byte, 0, 384) // enough for the usual four lines
	for i, line := range lines {
		if i > 0 {
			base = append(base, '\n')
		}
		base = append(base, line.identifier...)
		base = append(base, ": "...)
		base = append(base, line.value...)
	}
	return base
}
