package mail

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/mail/compose"
	"example.com/cubby/mail/extract"
	"example.com/cubby/mail/parse"
	"example.com/cubby/mail/verify"
	"example.com/cubby/store"
)

// How many mails a day may go to an account's owner, and into one thread.
const (
	humanPerDay  = 10
	threadPerDay = 10
)

// Why a mail is not queued.
var (
	ErrSenderUnavailable = refusal.Declare(http.StatusServiceUnavailable, "sender_unavailable",
		"This server does not send mail.",
		"Ask the operator to set relay.url.")
	ErrSendNotAllowed = refusal.Declare(http.StatusForbidden, "send_not_allowed",
		"The account may not send this mail.",
		"Its owner chooses whom it may write to, with send_scope in PATCH /v1/account.")
	ErrSenderQuota = refusal.Declare(http.StatusTooManyRequests, "sender_quota",
		"The account has sent as much as it may.",
		"Wait until midnight UTC.")
)

var sentToday = store.NewCounter("mail.sent") // account, then nothing, "human" or a thread

// Queued says that a mail is on disk and will be sent.
type Queued struct {
	ID       string      `json:"id"`
	Status   string      `json:"status" jsonschema:"Always queued; the mail's delivery tells the rest."`
	QueuedAt clock.Stamp `json:"queued_at"`
	ThreadID string      `json:"thread_id"`
	To       []string    `json:"to" jsonschema:"Everyone that it goes to."`
}

// An outgoing mail is one that a caller has asked for.
type outgoing struct {
	scope
	needs   account.Scope
	letter  compose.Letter
	thread  string // the one that it answers, if any
	toHuman bool
}

// Send queues a mail from an inbox to anyone.
func (s *Service) Send(by account.Caller, inbox string, req SendRequest) (Queued, error) {
	out, err := s.openOutgoing(by, inbox, account.SendAny)
	if err != nil {
		return Queued{}, err
	}
	if out.letter, err = req.letter(); err != nil {
		return Queued{}, err
	}
	return s.queue(out)
}

// EmailHuman queues a mail from an inbox to the owner of its account.
func (s *Service) EmailHuman(by account.Caller, inbox string, req HumanRequest) (Queued, error) {
	out, err := s.openOutgoing(by, inbox, account.SendReply)
	if err != nil {
		return Queued{}, err
	}
	owner, err := s.db.Read(func(tx *store.Tx) (account.Person, error) { return account.NeedPerson(tx, out.account.Owner) })
	if err != nil {
		return Queued{}, err
	}
	if out.letter, err = (SendRequest{To: []string{owner.Email}, Subject: req.Subject, Text: req.Text}).letter(); err != nil {
		return Queued{}, err
	}
	out.toHuman = true
	return s.queue(out)
}

// openOutgoing begins a mail from an inbox; with no inbox, from the account's oldest.
func (s *Service) openOutgoing(by account.Caller, inbox string, needs account.Scope) (out outgoing, err error) {
	out.needs = needs
	if out.scope, err = s.openScope(by, inbox, account.Use); err != nil {
		return out, err
	}
	if err := s.checkSender(out.account, needs); err != nil || inbox != "" {
		return out, err
	}
	all, err := s.Inboxes(by)
	if err == nil && len(all) == 0 {
		err = refusal.NotFound.Saying("The account has no inbox to send from.").Fixing("Create one.")
	}
	if err == nil {
		out.inbox = all[0]
	}
	return out, err
}

// checkSender fails unless a may send mail that needs this scope.
func (s *Service) checkSender(a account.Account, needs account.Scope) error {
	if s.cfg.Relay.URL == "" && !s.cfg.Throwaway {
		return ErrSenderUnavailable
	}
	if err := a.CheckActive(clock.At(s.db.Clock.Now())); err != nil {
		return err
	}
	switch has := a.Scope(s.cfg); {
	case !a.Claimed():
		return account.ErrNotClaimed.Saying("An account cannot send mail until a person has claimed it.")
	case has != needs && has != account.SendAny:
		return ErrSendNotAllowed.Saying("The account's send_scope is %s, and this mail needs %s.", has, needs)
	}
	return nil
}

// queue writes the mail out, and then stores it if the rules still allow.
func (s *Service) queue(out outgoing) (Queued, error) {
	out.letter.From, out.letter.Date = out.sender(), s.db.Clock.Now()
	raw, err := out.letter.Bytes()
	switch limit := s.cfg.SMTP.MaxMessageMB; {
	case err != nil:
		return Queued{}, fmt.Errorf("composing a mail: %w", err)
	case limit != 0 && int64(len(raw)) > limit.Bytes():
		return Queued{}, refusal.TooLarge.Saying("Encoded for sending, the mail has %d bytes; the limit is %d MiB.", len(raw), limit).
			Fixing("Send less; attachments grow by more than a third on the way.")
	case s.db.LowDisk():
		return Queued{}, refusal.StorageUnavailable
	}
	m, to := parse.Mail(raw), out.recipients()
	r, body := out.describe(m, to, len(raw)), store.NewBlob(raw)
	return s.db.Write(func(tx *store.Tx) (Queued, error) {
		if err := out.reopen(tx); err != nil {
			return Queued{}, err
		}
		if err := s.checkSender(out.account, out.needs); err != nil {
			return Queued{}, err
		}
		if err := s.charge(tx, out, len(to), r.Size); err != nil {
			return Queued{}, err
		}
		r.ID, r.Received, r.Delivery = nextID(tx), tx.Now(), newDelivery(to, out.needs, tx.Now())
		r = r.insert(tx, m)
		bodies.Put(tx, r.bodyKey(), body)
		adjust(tx, r.Account, func(u *usage) { u.Messages, u.Bytes = u.Messages+1, u.Bytes+r.Size })
		r.schedule(tx)
		return Queued{ID: r.ID, Status: StateQueued, QueuedAt: r.Received, ThreadID: r.thread(), To: to}, nil
	})
}

// sender keeps the tag that the inbox was named with, so that answers come to that tag.
func (out outgoing) sender() compose.Address {
	from := compose.Address{Name: out.account.AgentName, Address: out.inbox.Address}
	if out.inbox.DisplayName != nil {
		from.Name = *out.inbox.DisplayName
	}
	if tagged, err := compose.ParseAddress(out.tagged); err == nil && untagged(tagged.Address) == from.Address {
		from.Address = lowerASCII(tagged.Address)
	}
	return from
}

// recipients returns each address once.
func (out outgoing) recipients() (to []string) {
	for _, a := range slices.Concat(out.letter.To, out.letter.Cc) {
		if !slices.ContainsFunc(to, func(seen string) bool { return strings.EqualFold(seen, a.Address) }) {
			to = append(to, a.Address)
		}
	}
	return to
}

func (out outgoing) describe(m *parse.Message, to []string, size int) record {
	from := out.letter.From
	return record{
		Inbox: out.inbox.ID, Account: out.account.ID, Joins: out.thread, Size: int64(size),
		From: from.Address, FromName: from.Name, To: bare(m.To), Subject: m.Subject, Snippet: m.Snippet(), Attachments: len(m.Attachments),
		Risk: extract.Risk(m).InjectionRisk, Trust: verify.AlignedPass, Auth: Auth{verify.None, verify.None, verify.None},
		Envelope: Envelope{From: from.Address, To: to[0]}, Read: true, Returned: true,
	}
}

// charge counts a mail against the quotas, or says which one it would pass.
func (s *Service) charge(tx *store.Tx, out outgoing, recipients int, size int64) error {
	id, now, perDay := out.account.ID, tx.Now(), s.cfg.Relay.PerDay
	spent := ErrSenderQuota.After(now.Tomorrow().Sub(now))
	take := func(key store.Key, n, limit int) bool {
		return s.cfg.Throwaway || sentToday.Take(tx, key, n, limit, now.Tomorrow())
	}
	switch {
	case out.toHuman && !take(store.K(id, "human"), 1, humanPerDay):
		return spent.Saying("The account has written to its owner %d times today.", humanPerDay)
	case out.thread != "" && !take(store.K(id, out.thread), 1, threadPerDay):
		return spent.Saying("The account has replied in this thread %d times today.", threadPerDay)
	case reached(recipients-1, perDay):
		return ErrSenderQuota.Saying("The account may write to %d recipients a day, and this mail has %d.", perDay, recipients).Fixing("Name fewer.")
	case !take(store.K(id), recipients, perDay):
		return spent.Saying("The account may write to %d recipients a day, and has %d left.", perDay, max(0, perDay-sentToday.Used(tx, store.K(id))))
	case reached(usageOf(tx, id).Bytes+size-1, out.account.Quotas(s.cfg).StorageMB.Bytes()):
		return ErrSenderQuota.Saying("The account's storage has no room for a copy of this mail.").Fixing("Delete some mail, sent or received.")
	}
	return nil
}
