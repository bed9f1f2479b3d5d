package mail

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/internal/clip"
	"example.com/cubby/mail/extract"
	"example.com/cubby/mail/parse"
	"example.com/cubby/mail/verify"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

// A summary keeps this much of a mail's headers; reading the mail gives all.
const (
	maxListedTo   = 100
	maxListedText = 8 << 10
)

// An Arrival is a mail on its way in: what is known before its bytes.
type Arrival struct {
	From     string // empty for a bounce
	Size     int64  // as declared, or 0
	Helo     string
	RemoteIP netip.Addr
	TLS      bool

	to []recipient
}

type recipient struct{ address, account string }

// Accept adds a recipient to the arrival, or returns the [Rejection] of it.
func (s *Service) Accept(in *Arrival, address string) error {
	if !strings.Contains(address, "@") {
		address += "@" + s.cfg.Domain // RFC 5321 lets "postmaster" come alone
	}
	if slices.ContainsFunc(in.to, func(r recipient) bool { return strings.EqualFold(r.address, address) }) {
		return nil
	}
	to := recipient{address: address}
	err := s.db.View(func(tx *store.Tx) error {
		a, _, err := s.route(tx, address)
		if to.account = a.ID; err != nil {
			return err
		}
		if err := s.CheckDisk(0); err != nil {
			return err
		}
		return s.checkRoom(tx, a, queuedFor(a.ID, in.to), in.Size)
	})
	if err == nil {
		in.to = append(in.to, to)
	}
	return err
}

// CheckDisk returns [ErrLowDisk] unless size more bytes leave the disk its reserve.
func (s *Service) CheckDisk(size int64) error {
	if s.db.LowDiskAfter(size) {
		return ErrLowDisk
	}
	return nil
}

// route finds who gets mail for address. The inbox is zero if the catch-all
// account is yet to have it; the account may be known even with an error.
func (s *Service) route(tx *store.Tx, address string) (account.Account, Inbox, error) {
	inbox, ok := findInbox(tx, address)
	if !ok {
		inbox.Account = s.catchAll
	}
	a, ok := account.Find(tx, inbox.Account)
	switch {
	case !ok || !isAddress(address):
		return a, inbox, ErrUnknownAddress
	case a.CheckActive(tx.Now()) != nil:
		return a, inbox, ErrInactive
	}
	return a, inbox, nil
}

func queuedFor(accountID string, to []recipient) (n int) {
	for _, r := range to {
		if r.account == accountID {
			n++
		}
	}
	return n
}

// Receive stores raw for the accepted recipients, and returns nil once it is
// on disk. With an error it has stored nothing. It does not keep raw.
func (s *Service) Receive(ctx context.Context, in Arrival, raw []byte) error {
	if err := s.CheckDisk(0); err != nil {
		return err
	}
	m := parse.Mail(raw)
	d := delivery{Service: s, in: in, body: store.NewBlob(raw), mail: m, sender: verify.Unchecked}
	if s.verifier != nil {
		d.sender = s.verifier.Check(ctx, verify.Input{Raw: raw, IP: in.RemoteIP, Helo: in.Helo, MailFrom: in.From, From: bare(m.From)})
	}
	d.template, d.sieve = describe(m, in, d.sender, len(raw)), store.NewBlob(newSieve(m, in))

	stored, err := s.db.Write(d.commit)
	if err == nil && stored == 0 {
		return ErrBlocked
	}
	return err
}

// describe returns what all copies of a mail have in common.
func describe(m *parse.Message, in Arrival, sender verify.Result, size int) record {
	r := record{
		Size: int64(size), Snippet: m.Snippet(), Attachments: len(m.Attachments),
		Risk: extract.Risk(m).InjectionRisk, Trust: sender.Trust, Auth: Auth{sender.SPF, sender.DKIM, sender.DMARC},
		Envelope: Envelope{From: clip.Bytes(in.From, maxAddress), Helo: clip.Bytes(in.Helo, maxAddress), RemoteIP: in.RemoteIP.String(), TLS: in.TLS},
	}
	if len(m.From) > 0 && len(m.From[0].Address) <= maxListedText { // a clipped address would be someone else's
		r.From, r.FromName = m.From[0].Address, clip.Bytes(m.From[0].Name, maxListedText)
	}
	for _, to := range m.To[:min(len(m.To), maxListedTo)] {
		r.To = append(r.To, clip.Bytes(to.Address, maxAddress))
	}
	if m.Subject != nil {
		r.Subject = new(clip.Bytes(*m.Subject, maxListedText))
	}
	return r
}

func bare(list []parse.Address) []string {
	out := make([]string, len(list))
	for i, a := range list {
		out[i] = a.Address
	}
	return out
}

// A delivery is a mail made ready for the writer.
type delivery struct {
	*Service
	in       Arrival
	body     store.Blob
	mail     *parse.Message
	sender   verify.Result
	template record
	sieve    store.Blob
}

// A destination is a recipient that takes the mail.
type destination struct {
	address string
	account account.Account
	inbox   Inbox
}

// commit decides again, now that nothing can change, and stores the copies.
func (d *delivery) commit(tx *store.Tx) (stored int, err error) {
	var takers []destination
	for i, to := range d.in.to {
		a, inbox, err := d.route(tx, to.address)
		if err == nil {
			err = d.checkRoom(tx, a, queuedFor(a.ID, d.in.to[:i]), 0)
		}
		if err != nil {
			return 0, ErrChanged // one answer covers all; at the retry, each gets its own
		}
		switch err := d.screen(inbox); {
		case errors.Is(err, ErrUndecided):
			return 0, err
		case err != nil:
			noteRefusal(tx, a.ID, d.refusal(to.address, err))
		default:
			takers = append(takers, destination{to.address, a, inbox})
		}
	}
	var first string
	for _, to := range takers {
		if id := d.storeCopy(tx, to, first); first == "" {
			first = id
		}
	}
	if len(takers) > 1 {
		shares.Put(tx, store.K(first), len(takers)-1)
	}
	days.Put(tx, dayKey(tx.Now()), ReceivedOn(tx, tx.Now())+len(takers))
	return len(takers), nil
}

func (d *delivery) refusal(to string, err error) Refusal {
	r := newRefusal(d.in, to, err)
	if d.template.From != "" {
		r.From = clip.Bytes(d.template.From, maxAddress)
	}
	return r
}

// screen applies an inbox's lists. Block believes any sender that the mail
// claims; allow believes only one that is proven.
func (d *delivery) screen(inbox Inbox) error {
	listed := func(list []string, address string) bool {
		return slices.ContainsFunc(list, func(pattern string) bool { return matchSender(pattern, address) })
	}
	switch {
	case listed(inbox.Block, d.template.From), listed(inbox.Block, d.template.Envelope.From):
		return ErrBlocked
	case len(inbox.Allow) == 0:
		return nil
	case !listed(inbox.Allow, d.template.From):
		return ErrNotAllowed
	case d.sender.Trust == verify.AlignedPass:
		return nil
	case d.sender.Temporary:
		return ErrUndecided
	}
	return ErrUnproven
}

// storeCopy stores one recipient's copy. The first also stores the bytes.
func (d *delivery) storeCopy(tx *store.Tx, to destination, first string) (id string) {
	if to.inbox.ID == "" {
		var ok bool
		if to.inbox, ok = findInbox(tx, to.address); !ok { // another tag of it may have come first
			to.inbox = addInbox(tx, to.account.ID, untagged(to.address))
		}
	}
	r := d.template
	r.ID, r.Inbox, r.Account, r.Received, r.Shares = nextID(tx), to.inbox.ID, to.account.ID, tx.Now(), first
	r.Envelope.To = to.address
	r.insert(tx, d.mail)
	if first == "" {
		bodies.Put(tx, r.bodyKey(), d.body)
		sieves.Put(tx, r.bodyKey(), d.sieve)
	}
	adjust(tx, r.Account, func(u *usage) { u.Messages, u.Received, u.Bytes = u.Messages+1, u.Received+1, u.Bytes+r.Size })
	if feeds := to.account.Feeds(); feeds != nil {
		feed.Post(tx, r.ID, "", feeds...)
	}
	return r.ID
}
