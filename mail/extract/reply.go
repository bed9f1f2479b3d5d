package extract

import (
	"strings"

	"example.com/cubby/mail/parse"
)

// Reply returns the mail's text without quoted history.
func Reply(m *parse.Message) string {
	if own, _, _ := strings.Cut(m.Text, "\n>"); strings.TrimSpace(own) != "" {
		return strings.TrimSpace(own)
	}
	return m.Text
}
