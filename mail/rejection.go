package mail

import (
	"errors"

	"example.com/cubby/account"
	"example.com/cubby/internal/clip"
	"example.com/cubby/internal/clock"
	"example.com/cubby/store"
)

// A Rejection is a reason not to take a mail.
type Rejection struct{ Code, Reason string }

func (r *Rejection) Error() string { return r.Reason }

// The reasons not to take a mail.
var (
	ErrUnknownAddress = &Rejection{"unknown_address", "No inbox has this address"}
	ErrInactive       = &Rejection{"account_not_active", "The recipient's account is expired or suspended"}
	ErrMonthlyCap     = &Rejection{"monthly_limit", "The recipient has had all the mail it may this month"}
	ErrStorageCap     = &Rejection{"storage_limit", "The recipient's storage is full"}
	ErrSandboxFull    = &Rejection{"sandbox_full", "The storage for unclaimed accounts is full"}
	ErrLowDisk        = &Rejection{"low_disk", "The server is short of disk space"}
	ErrTooLarge       = &Rejection{"too_large", "The message is larger than the server takes"}
	ErrBlocked        = &Rejection{"sender_blocked", "The recipient does not take mail from this sender"}
	ErrNotAllowed     = &Rejection{"sender_not_allowed", "The sender is not on the inbox's allow list"}
	ErrUnproven       = &Rejection{"sender_unverified", "The inbox has an allow list, and neither SPF nor DKIM vouched for the From address"}
	ErrUndecided      = &Rejection{"dns_failure", "The sender could not be verified just now"}
	ErrChanged        = &Rejection{"recipient_changed", "A recipient can no longer take this message"}
)

// A Refusal tells an account of a mail that it did not get.
type Refusal struct {
	At     clock.Stamp `json:"at"`
	From   string      `json:"from"`
	To     string      `json:"to"`
	Code   string      `json:"code"`
	Reason string      `json:"reason"`
}

const (
	keptRefusals = 100
	wholeServer  = "server" // the log that admins read
)

var refusals = store.NewTable[Refusal]("mail.refusals") // account or wholeServer, number

func newRefusal(in Arrival, to string, err error) Refusal {
	r := Refusal{From: clip.Bytes(in.From, maxAddress), To: clip.Bytes(to, maxAddress)}
	if why, ok := errors.AsType[*Rejection](err); ok {
		r.Code, r.Reason = why.Code, why.Reason
	}
	return r
}

// NoteRefused logs that mail for address was turned away, if err is a [Rejection].
func (s *Service) NoteRefused(in Arrival, address string, err error) {
	if r := newRefusal(in, address, err); r.Code != "" {
		// Only a note is at stake, so a failure to write it changes nothing for the sender.
		_ = s.db.Update(func(tx *store.Tx) error {
			noteRefusal(tx, HolderOf(tx, address), r)
			return nil
		})
	}
}

// NoteAllRefused is [Service.NoteRefused] for each accepted recipient.
func (s *Service) NoteAllRefused(in Arrival, err error) {
	for _, to := range in.to {
		s.NoteRefused(in, to.address, err)
	}
}

func noteRefusal(tx *store.Tx, accountID string, r Refusal) {
	r.At = tx.Now()
	logs := []string{wholeServer}
	if _, ok := account.Find(tx, accountID); ok {
		logs = append(logs, accountID)
	}
	for _, log := range logs {
		if n := refusals.Append(tx, store.K(log), r); n > keptRefusals {
			refusals.Delete(tx, store.K(log, store.Num(n-keptRefusals)))
		}
	}
}

func refusalsIn(tx *store.Tx, log string) []Refusal {
	all := []Refusal{}
	for _, r := range refusals.Before(tx, store.K(log), "") {
		all = append(all, r)
	}
	return all
}

// Refusals returns the latest mails refused for the caller's account, newest first.
func (s *Service) Refusals(by account.Caller) ([]Refusal, error) {
	return s.db.Read(func(tx *store.Tx) ([]Refusal, error) {
		a, err := account.Current(tx, by, account.Read)
		return refusalsIn(tx, a.ID), err
	})
}

// ServerRefusals is [Service.Refusals] for all addresses, known or not. It is for admins.
func (s *Service) ServerRefusals(by account.Caller) ([]Refusal, error) {
	return s.db.Read(func(tx *store.Tx) ([]Refusal, error) {
		return refusalsIn(tx, wholeServer), by.CheckAdmin(tx)
	})
}
