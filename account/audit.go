package account

import (
	"cmp"
	"context"
	"slices"

	"example.com/cubby/internal/clock"
	"example.com/cubby/store"
)

// auditLife is how long an event is kept.
const auditLife = 90 * clock.Day

// An Event is one line of the audit log. It never holds what a message said.
type Event struct {
	At      clock.Stamp `json:"at"`
	Actor   string      `json:"actor"`
	Via     string      `json:"via,omitempty" jsonschema:"The bot whose grant acted for the person."`
	Action  string      `json:"action"`
	Target  string      `json:"target,omitempty"`
	Parley  string      `json:"parley,omitempty"`
	Outcome string      `json:"outcome" jsonschema:"ok, or the code of the refusal."`
}

// loggedEvent remembers where it is listed, so that it can be unlisted.
type loggedEvent struct {
	Event Event
	Logs  []string
}

var (
	events   = store.NewLog[loggedEvent]("account.audit")           // number
	eventsOf = store.NewLog[store.None]("account.audit.by_subject") // subject, number
)

// Audit notes that by did e, in the log of each subject given: the people who
// own what it touched, and a bot that it concerns. Empty ones are skipped.
func Audit(tx *store.Tx, by Caller, e Event, subjects ...string) {
	subjects = slices.DeleteFunc(slices.Clone(subjects), func(s string) bool { return s == "" })
	if len(subjects) == 0 {
		return
	}
	e.At, e.Actor, e.Via, e.Outcome = tx.Now(), cmp.Or(by.Subject, "operator"), by.Via, cmp.Or(e.Outcome, "ok")
	n := events.Append(tx, "", loggedEvent{e, subjects})
	for _, subject := range subjects {
		eventsOf.Put(tx, store.K(subject, store.Num(n)), store.None{})
	}
}

// AuditPage is a page of a log, newest first.
type AuditPage struct {
	Events     []Event `json:"events"`
	HasMore    bool    `json:"has_more"`
	NextCursor *string `json:"next_cursor"`
}

// ReadAudit returns up to limit events from subject's log, after cursor if there is one.
func ReadAudit(tx *store.Tx, subject, cursor string, limit int) AuditPage {
	page := AuditPage{Events: []Event{}}
	for key := range eventsOf.Before(tx, store.K(subject), store.K(subject, cmp.Or(cursor, "~"))) {
		if len(page.Events) == limit {
			page.HasMore, page.NextCursor = true, &cursor
			break
		}
		cursor = key.Last()
		logged, _ := events.Get(tx, store.K(cursor))
		page.Events = append(page.Events, logged.Event)
	}
	return page
}

// TrimAudit deletes the events that have had their time.
func (s *Service) TrimAudit(ctx context.Context) error {
	return s.db.Repeat(ctx, func(tx *store.Tx) (more bool, err error) {
		n := 0
		for key, logged := range events.Scan(tx, "") {
			if n++; n > store.Step || logged.Event.At.Add(auditLife) > tx.Now() {
				break
			}
			events.Delete(tx, key)
			for _, subject := range logged.Logs {
				eventsOf.Delete(tx, store.K(subject)+key)
			}
		}
		return n > store.Step, nil
	})
}
