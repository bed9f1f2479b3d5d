package extract

import (
	"slices"
	"strings"

	"example.com/cubby/mail/parse"
)

// automationHeaders are set only by mailing lists, bulk senders and responders.
var automationHeaders = []string{
	"List-Id", "List-Unsubscribe", "List-Post", "Mailing-List", "Feedback-ID",
	"X-Autoreply", "X-Autorespond", "X-Autoresponder", "X-Auto-Reply-From", "X-Failed-Recipients", "X-Loop", "X-Cron-Env",
}

// Automated reports whether a program sent the mail, so that answering it
// would reach nobody or start a loop (RFC 3834 §2).
func Automated(m *parse.Message, envelopeFrom string) bool {
	return envelopeFrom == "" || isBounceMailbox(envelopeFrom) ||
		slices.ContainsFunc(m.Headers, marksAutomation) ||
		slices.ContainsFunc(m.From, func(a parse.Address) bool { return isUnattended(a.Address) })
}

func marksAutomation(h parse.Header) bool {
	is := func(name string) bool { return strings.EqualFold(h.Name, name) }
	valueIn := func(words ...string) bool {
		value := strings.ToLower(h.Value)
		return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(value, word) })
	}
	switch {
	case is("Auto-Submitted"):
		return h.Value != "" && !valueIn("no")
	case is("Precedence"), is("X-Precedence"):
		return valueIn("bulk", "list", "junk", "auto")
	case is("X-Auto-Response-Suppress"):
		return valueIn("all") || strings.Contains(strings.ToLower(h.Value), "autoreply")
	case is("Content-Type"):
		return valueIn("multipart/report")
	}
	return slices.ContainsFunc(automationHeaders, is)
}

var mailboxPunctuation = strings.NewReplacer("-", "", "_", "", ".", "")

// isUnattended reports whether an address says that nobody reads it.
func isUnattended(address string) bool {
	local, _, _ := strings.Cut(strings.ToLower(address), "@")
	local = mailboxPunctuation.Replace(local)
	return isBounceMailbox(address) || slices.ContainsFunc(
		[]string{"noreply", "donotreply", "dontreply", "autoreply", "nepasrepondre", "noresponder", "naoresponda", "nichtantworten"},
		func(word string) bool { return strings.Contains(local, word) })
}

func isBounceMailbox(address string) bool {
	local, _, _ := strings.Cut(strings.ToLower(address), "@")
	return local == "mailer-daemon" || strings.HasPrefix(local, "owner-") || strings.HasSuffix(local, "-request") || strings.HasSuffix(local, "-bounces")
}
