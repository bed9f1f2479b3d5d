package compose

import (
	"cmp"
	"errors"
	"fmt"
	"mime"
	"net/mail"
	"path"
	"strings"
	"unicode"

	"golang.org/x/net/idna"

	"example.com/cubby/internal/clip"
)

// These limits, in bytes, keep each line of a header under the 998 of RFC 5322.
const (
	maxLine    = 900
	maxName    = 255
	maxAddress = 254
)

// The errors of this file complete a sentence that begins with a field's name.
var (
	errMissing    = errors.New("is missing")
	errControl    = errors.New("has a line break or another control character")
	errNotAddress = errors.New("is not one email address")
)

func breaksHeader(r rune) bool {
	return unicode.IsControl(r) && r != '\t' || r == '\u2028' || r == '\u2029'
}

func checkValue(s string, limit int) error {
	switch {
	case strings.ContainsFunc(s, breaksHeader):
		return errControl
	case strings.TrimSpace(s) == "":
		return errMissing
	case len(s) > limit:
		return fmt.Errorf("is longer than %d bytes", limit)
	}
	return nil
}

// CheckSubject fails for text that cannot be a subject.
func CheckSubject(subject string) error { return checkValue(subject, maxLine) }

// ReplySubject returns the subject of a reply, whatever the original's holds.
func ReplySubject(original string) string {
	subject := strings.TrimSpace(strings.Join(strings.FieldsFunc(original, breaksHeader), " "))
	if !strings.HasPrefix(strings.ToLower(subject), "re:") {
		subject = "Re: " + subject
	}
	return strings.TrimSpace(clip.Bytes(subject, maxLine))
}

// ParseAddress reads "ada@example.com" or "Ada <ada@example.com>". The domain
// comes back in ASCII, which every relay takes.
func ParseAddress(s string) (*Address, error) {
	if err := checkValue(s, maxName+maxAddress); err != nil {
		return nil, err
	}
	a, err := mail.ParseAddress(s)
	if err != nil {
		return nil, errNotAddress
	}
	if strings.ContainsFunc(a.Name, breaksHeader) { // from an encoded word
		return nil, errControl
	}
	local, domain, _ := strings.CutLast(a.Address, "@")
	domain, err = idna.Lookup.ToASCII(domain)
	a.Address = local + "@" + domain
	// An address that needs quotes could end an SMTP command's angle brackets early.
	if bare := (&Address{Address: a.Address}).String(); err != nil || bare != "<"+a.Address+">" || len(a.Address) > maxAddress {
		return nil, errNotAddress
	}
	return a, nil
}

// A File is an attachment.
type File struct {
	Name, Type string
	Content    []byte
}

// CheckFilename fails for text that cannot name an attachment.
func CheckFilename(name string) error { return checkValue(name, maxName) }

// FileType returns the content type for a file: the one given, or else the one that its name suggests.
func FileType(given, name string) (string, error) {
	const opaque = "application/octet-stream"
	given = cmp.Or(given, mime.TypeByExtension(path.Ext(name)), opaque)
	if err := checkValue(given, maxName); err != nil {
		return "", err
	}
	mediaType, params, err := mime.ParseMediaType(given)
	switch kind, _, ok := strings.Cut(mediaType, "/"); {
	case err != nil || !ok:
		return "", errors.New("is not a media type such as application/pdf")
	case kind == "multipart" || kind == "message":
		return opaque, nil // these may not be in base64 (RFC 2045, section 6.4), and nothing else keeps every byte
	}
	return mime.FormatMediaType(mediaType, params), nil
}
