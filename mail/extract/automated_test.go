package extract

import (
	"testing"

	"example.com/cubby/mail/parse"
)

func TestAutomated(t *testing.T) {
	const ada = "ada@example.org"
	for _, c := range []struct {
		envelopeFrom, header string
		want                 bool
	}{
		{ada, "From: " + ada, false},
		{ada, "Auto-Submitted: No", false},
		{ada, "Precedence: first-class", false},
		{ada, "X-Auto-Response-Suppress: DR, RN", false},
		{"b+SRS=Ab1=YB@example.org", "From: Noreen Plymouth <noreen@example.org>", false},
		{"", "From: " + ada, true},
		{"MAILER-DAEMON@example.org", "From: " + ada, true},
		{"garden-bounces@example.org", "From: " + ada, true},
		{ada, "auto-submitted: auto-replied; owner-email=a@example.org", true},
		{ada, "Precedence: Bulk", true},
		{ada, "List-Unsubscribe: <https://example.org/u>", true},
		{ada, "X-Autoreply: yes", true},
		{ada, "X-Auto-Response-Suppress: All", true},
		{ada, "Content-Type: multipart/report; boundary=b", true},
		{ada, "From: Shop <Do_Not_Reply@example.org>", true},
		{ada, "From: accounts-no-reply@example.org", true},
	} {
		if got := Automated(parse.Mail([]byte(c.header+"\r\n\r\nHello")), c.envelopeFrom); got != c.want {
			t.Errorf("<%s> with %q: got %v", c.envelopeFrom, c.header, got)
		}
	}
}
