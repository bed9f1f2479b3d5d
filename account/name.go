package account

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"example.com/cubby/internal/refusal"
)

// The lengths of names.
const (
	MinSlug = 3
	MaxSlug = 40
	maxName = 64
)

// AgentName returns name as it is stored: cleaned, "agent" if empty, and
// refused if it is reserved. field is what the request called it.
func (s *Service) AgentName(field, name string) (string, error) {
	name, err := CleanName(field, name)
	switch {
	case err != nil:
		return "", err
	case name == "":
		return "agent", nil
	case isReserved(name, s.cfg.Signup.ReservedNames):
		return "", ErrNameReserved.Saying("The %s %q is reserved: it is a role or a brand, or looks like one.", field, name)
	}
	return name, nil
}

// CleanName trims a name that is meant to be shown, and drops its control characters.
func CleanName(field, name string) (string, error) {
	name = strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, name))
	if utf8.RuneCountInString(name) > maxName {
		return "", refusal.Invalid("%q is longer than %d characters.", field, maxName).Fixing("Shorten %q.", field)
	}
	return name, nil
}

// unmarked spells the Latin letters that Unicode does not split into a letter and a mark.
var unmarked = map[rune]string{'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'þ': "th", 'ı': "i"}

// Slug folds name to at most limit lower-case ASCII letters, digits and inner
// hyphens: "Zoë Bot" gives "zoe-bot". The result may be empty.
func Slug(name string, limit int) string {
	var b strings.Builder
	for _, r := range strings.ToLower(norm.NFKD.String(name)) {
		switch {
		case 'a' <= r && r <= 'z', '0' <= r && r <= '9':
			b.WriteRune(r)
		case unmarked[r] != "":
			b.WriteString(unmarked[r])
		case !unicode.In(r, unicode.Mark, unicode.Cf):
			b.WriteByte(' ')
		}
	}
	slug := strings.Join(strings.Fields(b.String()), "-")
	return strings.TrimRight(slug[:min(len(slug), limit)], "-")
}

// IsSlug reports whether name can be that of a bot, a person or a parley.
func IsSlug(name string) bool {
	return MinSlug <= len(name) && len(name) <= MaxSlug && name[0] != '-' && name[len(name)-1] != '-' &&
		strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}
