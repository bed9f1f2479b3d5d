package extract

import (
	"strings"

	"example.com/cubby/mail/parse"
)

func subjectOf(m *parse.Message) string {
	if m.Subject == nil {
		return ""
	}
	return *m.Subject
}

// subjectPrefix returns the subject's first label in lower case, past the tags
// that lists and gateways put before it: "[team] Fwd:", "EXTERNAL: FW:", "[Fwd: Menu]".
func subjectPrefix(m *parse.Message) string {
	for part := range strings.SplitAfterSeq(strings.ReplaceAll(subjectOf(m), "：", ":"), ":") {
		label, ok := strings.CutSuffix(part[strings.LastIndexAny(part, "[]")+1:], ":")
		if label = strings.ToLower(strings.TrimSpace(label)); ok && !strings.HasPrefix(label, "ext") {
			return label
		}
	}
	return ""
}

// isReply reports whether the subject marks the mail as an answer. In-Reply-To
// would not do, since forwards carry it too.
func isReply(m *parse.Message) bool { return replyPrefixes[subjectPrefix(m)] }

func isForward(m *parse.Message) bool {
	prefix := subjectPrefix(m)
	return forwardPrefixes[prefix] ||
		prefix == "vs" && strings.Contains(m.Text, "\nEmne:") || // "VS" answers in Finnish, and forwards where a subject is an "Emne"
		strings.HasSuffix(strings.ToLower(subjectOf(m)), "(fwd)") && !replyPrefixes[prefix]
}
