package mail

import (
	"slices"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/mail/compose"
	"example.com/cubby/mail/extract"
	"example.com/cubby/mail/parse"
	"example.com/cubby/mail/verify"
	"example.com/cubby/store"
)

var errNoReply = ErrSendNotAllowed.Fixing("Write to your human instead, or start a new mail if your send_scope is any.")

// Reply queues an answer to the last mail that a thread received. It goes to
// that mail's From address alone: Reply-To could name anyone.
func (s *Service) Reply(by account.Caller, thread string, req ReplyRequest) (Queued, error) {
	out := outgoing{by: by, need: account.Use, needs: account.SendReply, thread: thread}
	var parent record
	var raw []byte
	err := s.db.View(func(tx *store.Tx) error {
		ids, err := openThread(tx, by, thread, account.Use)
		if err != nil {
			return err
		}
		parent = lastReceived(tx, ids)
		raw = bodies.Get(tx, parent.bodyKey())
		out.account.ID, out.inbox.ID, out.tagged = parent.Account, parent.Inbox, parent.Envelope.To
		return out.reopen(tx)
	})
	if err != nil {
		return Queued{}, err
	}
	if err := s.checkSender(out.account, out.needs); err != nil {
		return Queued{}, err
	}
	m := parse.Mail(raw)
	if err := s.checkAnswerable(parent, m); err != nil {
		return Queued{}, err
	}
	if out.letter, err = req.letter(parent.From, m); err != nil {
		return Queued{}, err
	}
	return s.queue(out)
}

// lastReceived returns the last of a thread's mails that was received, or else its first.
func lastReceived(tx *store.Tx, ids []string) (r record) {
	for _, id := range slices.Backward(ids) {
		if r, _ = findRecord(tx, id); !r.sent() {
			break
		}
	}
	return r
}

// checkAnswerable fails unless a reply would reach someone who did write r, and reads answers.
func (s *Service) checkAnswerable(r record, m *parse.Message) error {
	proven := r.Trust == verify.AlignedPass || s.cfg.Throwaway // which checks no sender, and lets no mail out
	switch to, err := compose.ParseAddress(r.From); {
	case r.sent():
		return errNoReply.Saying("The thread has received no mail to answer.")
	case !proven && s.verifier == nil:
		return errNoReply.Saying("Only a proven sender can be answered, and this server checks none: mail.verify_senders is off.")
	case !proven:
		return errNoReply.Saying("Neither SPF nor DKIM vouches for the From address of the thread's last mail, so it may be forged.")
	case err != nil || to.Name != "":
		return errNoReply.Saying("The thread's last mail has no From address that can be written to.")
	case unattended(m, r.Envelope.From):
		return errNoReply.Saying("The thread's last mail is automated, so an answer would reach nobody or start a loop.")
	}
	return nil
}

// unattended is [extract.Automated], except that it overlooks the
// Auto-Submitted of another Cubby agent: agents may converse, and the limit on
// each thread ends their loops. To fake the mark is only to ask for an answer.
func unattended(m *parse.Message, envelopeFrom string) bool {
	headers := m.Headers
	if m.Header(compose.AgentHeader) != "" {
		headers = slices.DeleteFunc(slices.Clone(headers), func(h parse.Header) bool { return strings.EqualFold(h.Name, "Auto-Submitted") })
	}
	return extract.Automated(&parse.Message{Headers: headers, From: m.From}, envelopeFrom)
}

// letter returns the answer to parent (RFC 5322, section 3.6.4).
func (req ReplyRequest) letter(to string, parent *parse.Message) (compose.Letter, error) {
	subject := compose.ReplySubject(parent.Header("Subject"))
	l, err := SendRequest{To: []string{to}, Subject: subject, Text: req.Text, Attachments: req.Attachments}.letter()
	earlier := parent.References
	if len(earlier) == 0 && len(parent.InReplyTo) == 1 {
		earlier = parent.InReplyTo
	}
	if len(earlier) > maxReferences {
		earlier = slices.Concat(earlier[:1], earlier[len(earlier)-maxReferences+1:])
	}
	l.Reply, l.InReplyTo, l.References = true, parent.MessageID, slices.Concat(earlier, []string{parent.MessageID})
	return l, err
}
