package httpsig

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/dunglas/httpsfv"
)

// Limits on what a stranger can make a verifier parse and remember.
const (
	// MaxNonceLength bounds Signature.Nonce and Signature.KeyID, in bytes.
	MaxNonceLength = 128

	maxFieldSize  = 8 << 10
	maxComponents = 32
)

var requiredComponents = []string{"@method", "@path", "content-digest"}

// Signature is what a request claims about itself. None of it can be believed until Verify accepts it.
type Signature struct {
	KeyID   string
	Nonce   string
	Created time.Time

	expires *time.Time
	input   httpsfv.InnerList // the covered components and the parameters
	written string            // input as the header spells it, if that has nothing else
	value   []byte
}

// Parse reads a request's signature, so that the caller can find the key. Of several, such as a proxy may add, it takes
// the first that fits the profile. Its error is ErrUnsigned or an *Error.
func Parse(r *http.Request) (*Signature, error) {
	inputLines, valueLines := r.Header["Signature-Input"], r.Header["Signature"]
	if len(inputLines) == 0 && len(valueLines) == 0 {
		return nil, ErrUnsigned
	}
	inputs, inputErr := dictionary("Signature-Input", inputLines)
	values, valueErr := dictionary("Signature", valueLines)
	err := cmp.Or(inputErr, valueErr)
	if err != nil {
		return nil, failed(StepHeaders, "%v", err)
	}
	for _, label := range inputs.Names() {
		s, unfit := parseLabel(label, inputs, values)
		if unfit == nil {
			if len(inputLines) == 1 && len(inputs.Names()) == 1 {
				s.written = strings.TrimPrefix(inputLines[0], label+"=")
			}
			return s, nil
		}
		err = cmp.Or(err, unfit)
	}
	return nil, failed(StepHeaders, "%v", err)
}

// dictionary parses a header as a structured dictionary (RFC 9651) with at least one member.
func dictionary(name string, lines []string) (*httpsfv.Dictionary, error) {
	if err := checkFieldSize(name, lines); err != nil {
		return nil, err
	}
	d, err := httpsfv.UnmarshalDictionary(lines)
	if err != nil {
		return nil, fmt.Errorf("the %s header is malformed (%w)", name, err)
	}
	if len(d.Names()) == 0 {
		return nil, fmt.Errorf("the %s header is missing", name)
	}
	return d, nil
}

func checkFieldSize(name string, lines []string) error {
	size := 0
	for _, line := range lines {
		size += len(line) + len(", ")
	}
	if size > maxFieldSize {
		return fmt.Errorf("the %s header is longer than %d bytes", name, maxFieldSize)
	}
	return nil
}

func parseLabel(label string, inputs, values *httpsfv.Dictionary) (*Signature, error) {
	member, _ := inputs.Get(label)
	input, ok := member.(httpsfv.InnerList)
	if !ok {
		return nil, fmt.Errorf("%s in Signature-Input must be a list of components in parentheses", label)
	}
	s := &Signature{input: input, value: byteSequence(values, label)}
	if len(s.value) != ed25519.SignatureSize {
		return nil, fmt.Errorf("the Signature header must hold %s=:<base64 of %d bytes>: to go with Signature-Input", label, ed25519.SignatureSize)
	}
	if err := cmp.Or(checkComponents(input.Items), s.readParams(input.Params)); err != nil {
		return nil, err
	}
	return s, nil
}

func checkComponents(components []httpsfv.Item) error {
	if len(components) > maxComponents {
		return fmt.Errorf("the signature covers more than %d components", maxComponents)
	}
	for _, name := range requiredComponents {
		// With "key", only one member of a header is signed, and a forger could add another.
		covers := func(c httpsfv.Item) bool {
			_, partly := c.Params.Get("key")
			return !partly && nameOf(c) == name
		}
		if !slices.ContainsFunc(components, covers) {
			return fmt.Errorf("the signature must cover %q", name)
		}
	}
	return nil
}

func (s *Signature) readParams(params *httpsfv.Params) error {
	created, createdErr := timeParam(params, "created")
	keyID, keyErr := textParam(params, "keyid")
	nonce, nonceErr := textParam(params, "nonce")
	if err := cmp.Or(createdErr, keyErr, nonceErr); err != nil {
		return err
	}
	s.Created, s.KeyID, s.Nonce = created, keyID, nonce

	if _, ok := params.Get("expires"); ok {
		expires, err := timeParam(params, "expires")
		if err != nil {
			return err
		}
		s.expires = &expires
	}
	if alg, ok := params.Get("alg"); ok && alg != "ed25519" {
		return errors.New(`the alg parameter must be "ed25519", in quotes, or absent`)
	}
	return nil
}

func timeParam(params *httpsfv.Params, name string) (time.Time, error) {
	value, _ := params.Get(name)
	seconds, ok := value.(int64)
	if !ok {
		return time.Time{}, fmt.Errorf("the %s parameter must be whole Unix seconds, without quotes", name)
	}
	return time.Unix(seconds, 0).UTC(), nil
}

func textParam(params *httpsfv.Params, name string) (string, error) {
	value, _ := params.Get(name)
	text, _ := value.(string)
	if text == "" || len(text) > MaxNonceLength {
		return "", fmt.Errorf("the %s parameter must be 1 to %d characters, in quotes", name, MaxNonceLength)
	}
	return text, nil
}
