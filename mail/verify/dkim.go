package verify

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/emersion/go-msgauth/dkim"
)

// Limits on the work that one mail can cause. Real mail is far below each.
const (
	maxSignatures  = 6       // the first ones count
	maxHeaderSize  = 1 << 20 // bytes
	maxFieldSearch = 1 << 20 // header fields times signed names: the library searches all fields for each name
	blankRunSize   = 1 << 14 // bytes of nothing but line ends: the library copies such a run again at every read
	maxKeyRecord   = 1 << 11 // bytes: room for an RSA key of 8,192 bits
)

// guardedFields may occur only once. A signature covers the last occurrence and a reader sees the first, so a forger
// could put his own above a signed mail's (RFC 6376, section 8.15).
var guardedFields = []string{"from", "subject", "reply-to", "content-type", "content-transfer-encoding"}

// checkDKIM returns one claim for each signature. The library reads a bare LF as CRLF, and fails a signature with
// an "l=" tag, since anyone could add to the body that it vouches for.
func (v *Verifier) checkDKIM(ctx context.Context, raw []byte) []claim {
	header := surveyHeader(raw)
	if header.signatures == 0 {
		return nil
	}
	if header.malformed || header.size > maxHeaderSize || int64(header.fields)*int64(header.signedNames) > maxFieldSearch || hasBlankRun(raw) {
		return []claim{{outcome: PermError}}
	}
	// The empty lines end the header of a mail without a body, and count for nothing after a body.
	// Hiding WriteTo makes the library work in small pieces instead of copying the whole body.
	message := struct{ io.Reader }{io.MultiReader(bytes.NewReader(raw), strings.NewReader("\r\n\r\n"))}
	verifications, err := dkim.VerifyWithOptions(message, &dkim.VerifyOptions{
		MaxVerifications: maxSignatures,
		LookupTXT:        func(name string) ([]string, error) { return v.lookupKey(ctx, name) },
	})
	if err != nil && !errors.Is(err, dkim.ErrTooManySignatures) {
		return []claim{{outcome: PermError}}
	}
	claims := make([]claim, len(verifications))
	for i, signature := range verifications {
		claims[i] = claim{canonical(signature.Domain), header.judge(signature)}
	}
	return claims
}

func (v *Verifier) lookupKey(ctx context.Context, name string) ([]string, error) {
	records, err := v.dns.LookupTXT(ctx, canonical(name))
	// The library refuses a name with several records, but a verifier may choose one (RFC 6376, section 6.1.2).
	i := slices.IndexFunc(records, hasKey)
	switch {
	case i < 0:
		return nil, err
	case len(records[i]) > maxKeyRecord:
		return nil, errors.New("the key is too large")
	}
	return records[i : i+1], nil
}

func hasKey(record string) bool {
	return strings.Contains(";"+strings.Join(strings.Fields(record), ""), ";p=")
}

func hasBlankRun(raw []byte) bool {
	for block := range slices.Chunk(raw, blankRunSize) {
		if len(block) == blankRunSize && len(bytes.TrimLeft(block, "\r\n")) == 0 {
			return true
		}
	}
	return false
}

// headerSurvey counts what is in a mail's header, split into fields as the library splits it.
type headerSurvey struct {
	size, fields, signatures int
	signedNames              int            // at most this many, in all signatures
	guarded                  map[string]int // occurrences of each of guardedFields
	// malformed is set by a line that is no field. The library passes over it, but a lenient reader may take it for
	// the start of the body, and so show a forger's text under a sound signature.
	malformed bool
}

func surveyHeader(raw []byte) headerSurvey {
	h := headerSurvey{guarded: map[string]int{}}
	var name []byte
	for line := range bytes.Lines(raw) {
		h.size += len(line)
		if string(line) == "\r\n" || string(line) == "\n" || h.size > maxHeaderSize {
			break
		}
		if h.fields == 0 || line[0] != ' ' && line[0] != '\t' {
			name, _, _ = bytes.Cut(line, []byte(":"))
			name = bytes.TrimRight(name, " \t")
			h.malformed = h.malformed || !isFieldName(name)
			h.count(name)
		}
		if isSignature(name) {
			h.signedNames += bytes.Count(line, []byte(":"))
		}
	}
	return h
}

// isFieldName follows RFC 5322, section 3.6.8, but refuses what could be a MIME boundary.
func isFieldName(name []byte) bool {
	return len(name) > 0 && name[0] != '-' && !bytes.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' })
}

func isSignature(name []byte) bool {
	return bytes.EqualFold(name, []byte("DKIM-Signature"))
}

func (h *headerSurvey) count(name []byte) {
	h.fields++
	if isSignature(name) {
		h.signatures++
	}
	for _, field := range guardedFields {
		if bytes.EqualFold(name, []byte(field)) {
			h.guarded[field]++
		}
	}
}

func (h *headerSurvey) judge(signature *dkim.Verification) string {
	switch {
	case dkim.IsTempFail(signature.Err):
		return TempError
	case dkim.IsPermFail(signature.Err):
		return PermError
	case signature.Err != nil || h.hasUnsignedRepeat(signature.HeaderKeys):
		return Fail
	}
	return Pass
}

func (h *headerSurvey) hasUnsignedRepeat(signed []string) bool {
	for field, occurrences := range h.guarded {
		unsigned := occurrences
		for _, name := range signed {
			if strings.EqualFold(name, field) {
				unsigned--
			}
		}
		if occurrences > 1 && unsigned > 0 {
			return true
		}
	}
	return false
}
