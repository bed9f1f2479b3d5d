package mail

import (
	"slices"
	"time"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/mail/relay"
	"example.com/cubby/store"
)

// The states of a sent mail, and of each of its recipients.
const (
	StateQueued = "queued"
	StateSent   = "sent" // the relay has taken it
	StateFailed = "failed"
)

// The wait between attempts doubles from the first to the longest.
const (
	firstRetry   = 10 * time.Second
	longestRetry = time.Hour
	retryFor     = 2 * clock.Day
)

const outboxTopic = "mail/outbox"

var outbox = store.NewTable[store.None]("mail.outbox") // time of the next attempt, id

// Delivery is how far a sent mail has got.
type Delivery struct {
	State       string        `json:"state" cbor:"1,keyasint" jsonschema:"queued while any recipient is; then failed if any has failed, or else sent."`
	LastError   *string       `json:"last_error" cbor:"2,keyasint"`
	Attempts    int           `json:"attempts" cbor:"3,keyasint"`
	NextAttempt clock.Stamp   `json:"next_attempt_at" cbor:"4,keyasint"`
	Recipients  []Recipient   `json:"recipients" cbor:"5,keyasint"`
	Needs       account.Scope `json:"-" cbor:"6,keyasint"`
}

// A Recipient is how far a sent mail has got towards one address.
type Recipient struct {
	Address   string  `json:"address" cbor:"1,keyasint"`
	State     string  `json:"state" cbor:"2,keyasint" jsonschema:"queued, sent or failed."`
	LastError *string `json:"last_error" cbor:"3,keyasint"`
}

func newDelivery(to []string, needs account.Scope, now clock.Stamp) *Delivery {
	d := &Delivery{State: StateQueued, NextAttempt: now, Needs: needs}
	for _, address := range to {
		d.Recipients = append(d.Recipients, Recipient{Address: address, State: StateQueued})
	}
	return d
}

// waiting returns the addresses that the mail has yet to be sent to.
func (d *Delivery) waiting() (to []string) {
	for _, r := range d.Recipients {
		if r.State == StateQueued {
			to = append(to, r.Address)
		}
	}
	return to
}

// failAll returns the same result for everyone who is waiting.
func (d *Delivery) failAll(f relay.Failure) []*relay.Failure {
	return slices.Repeat([]*relay.Failure{&f}, len(d.waiting()))
}

// note applies one result for each waiting recipient.
func (d *Delivery) note(results []*relay.Failure, giveUp bool) {
	for i, address := range d.waiting() {
		r := &d.Recipients[slices.IndexFunc(d.Recipients, func(r Recipient) bool { return r.Address == address })]
		switch f := results[i]; {
		case f == nil:
			r.State, r.LastError = StateSent, nil
		case f.Permanent:
			r.State, r.LastError = StateFailed, &f.Reason
		case giveUp:
			r.State, r.LastError = StateFailed, new("Given up after two days. "+f.Reason)
		default:
			r.LastError = &f.Reason
		}
	}
	d.State, d.LastError = StateSent, nil
	for _, r := range d.Recipients {
		if r.State == StateSent || d.State == StateQueued {
			continue
		}
		if d.State, d.LastError = r.State, r.LastError; len(d.Recipients) > 1 {
			d.LastError = new(r.Address + ": " + *r.LastError)
		}
	}
}

func (r record) sent() bool { return r.Delivery != nil }

func (r record) queued() bool { return r.sent() && r.Delivery.State == StateQueued }

func (r record) outboxKey() store.Key { return store.K(store.Num(r.Delivery.NextAttempt), r.ID) }

func (r record) schedule(tx *store.Tx) {
	outbox.Put(tx, r.outboxKey(), store.None{})
	tx.Wake(outboxTopic)
}

// reschedule saves r with the time of its next attempt, if it needs one.
func (r record) reschedule(tx *store.Tx, at clock.Stamp) {
	outbox.Delete(tx, r.outboxKey())
	if r.Delivery.NextAttempt = 0; r.queued() {
		r.Delivery.NextAttempt = at
		r.schedule(tx)
	}
	r.save(tx)
}

// settle records the results of an attempt, unless the mail was deleted meanwhile.
func settle(tx *store.Tx, id string, results []*relay.Failure) {
	r, _ := records.Get(tx, store.K(id))
	if !r.queued() {
		return
	}
	d, last := r.Delivery, r.Received.Add(retryFor)
	d.note(results, last.Reached(tx.Now()))
	wait := min(firstRetry<<min(d.Attempts, 16), longestRetry)
	d.Attempts++
	r.reschedule(tx, min(tx.Now().Add(wait), last))
}

// AbandonOutbox fails every mail that is queued. It is for a restored backup,
// whose queued mail has probably been sent since.
func AbandonOutbox(tx *store.Tx) {
	why := relay.Failure{Permanent: true, Reason: "The server was restored from a backup in which this mail was queued. It may have been sent."}
	for key := range outbox.Scan(tx, "") {
		r, _ := records.Get(tx, store.K(key.Last()))
		r.Delivery.note(r.Delivery.failAll(why), false)
		r.reschedule(tx, 0)
	}
}
