package mail

import (
	"crypto/rand"
	"math/big"
	"slices"
	"strings"

	"github.com/oklog/ulid/v2"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/random"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/mail/parse"
	"example.com/cubby/mail/verify"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

// IDPrefix begins the id of every mail.
const IDPrefix = "eml_"

// A record is one recipient's copy of a mail: what lists and filters need.
type record struct {
	ID       string      `cbor:"1,keyasint"`
	Inbox    string      `cbor:"2,keyasint"`
	Account  string      `cbor:"3,keyasint"`
	Received clock.Stamp `cbor:"4,keyasint"`
	Size     int64       `cbor:"5,keyasint"`
	Shares   string      `cbor:"6,keyasint,omitempty"` // the first copy, whose id keys the bytes; empty for itself
	Joins    string      `cbor:"7,keyasint,omitempty"` // its thread; empty if it began one
	Anchors  []string    `cbor:"8,keyasint,omitempty"` // the rows that it added to anchors

	From        string   `cbor:"9,keyasint,omitempty"`
	FromName    string   `cbor:"10,keyasint,omitempty"`
	To          []string `cbor:"11,keyasint,omitempty"`
	Subject     *string  `cbor:"12,keyasint,omitempty"`
	Snippet     string   `cbor:"13,keyasint,omitempty"`
	Attachments int      `cbor:"14,keyasint,omitempty"`
	Risk        string   `cbor:"15,keyasint"`
	Trust       string   `cbor:"16,keyasint"`
	Auth        Auth     `cbor:"17,keyasint"`
	Envelope    Envelope `cbor:"18,keyasint"`

	Read     bool `cbor:"19,keyasint,omitempty"`
	Returned bool `cbor:"20,keyasint,omitempty"`

	Delivery *Delivery `cbor:"21,keyasint,omitempty"` // of a mail that the inbox sent
}

// Auth is the outcome of each check of the sender.
type Auth struct {
	SPF   string `json:"spf" cbor:"1,keyasint"`
	DKIM  string `json:"dkim" cbor:"2,keyasint"`
	DMARC string `json:"dmarc" cbor:"3,keyasint"`
}

// Envelope is what the SMTP conversation said about one copy of a mail.
type Envelope struct {
	From     string `json:"from" cbor:"1,keyasint"`
	To       string `json:"to" cbor:"2,keyasint" jsonschema:"This inbox's recipient alone, tag included."`
	Helo     string `json:"helo" cbor:"3,keyasint"`
	RemoteIP string `json:"remote_ip" cbor:"4,keyasint"`
	TLS      bool   `json:"tls" cbor:"5,keyasint,omitempty"`
}

// Ids rise, so all of these but shares and the listing are only ever appended to.
var (
	records = store.NewLog[record]("mail.messages")           // id
	listing = store.NewLog[store.None]("mail.messages.by_id") // inbox, account or thread; id
	bodies  = store.NewBlobs("mail.bodies")                   // id of the first copy
	shares  = store.NewLog[int]("mail.bodies.shares")         // the same: copies besides one
)

func (r record) bodyKey() store.Key {
	if r.Shares != "" {
		return store.K(r.Shares)
	}
	return store.K(r.ID)
}

// listedUnder returns the ids under which the listing has r.
func (r record) listedUnder() []string {
	inbox, account := r.Inbox, r.Account
	if r.sent() {
		inbox, account = sentBy(inbox), sentBy(account)
	}
	if r.Joins != "" {
		return []string{inbox, account, r.Joins}
	}
	return []string{inbox, account}
}

// sentBy returns what an inbox's or account's sent mail is listed under, out of the way of waits.
func sentBy(id string) string { return "sent/" + id }

// ownAddress returns the inbox's side of the envelope, with any tag.
func (r record) ownAddress() string {
	if r.sent() {
		return r.Envelope.From
	}
	return r.Envelope.To
}

// wentTo reports whether address is a recipient of this copy.
func (r record) wentTo(address string) bool {
	if r.sent() {
		return slices.ContainsFunc(r.Delivery.Recipients, func(to Recipient) bool { return strings.EqualFold(to.Address, address) })
	}
	return strings.EqualFold(r.Envelope.To, address)
}

func (r record) forged() bool { return r.Auth.DMARC == verify.Fail }

func (r record) parse(tx *store.Tx) *parse.Message { return parse.Mail(bodies.Get(tx, r.bodyKey())) }

func (r record) save(tx *store.Tx) {
	records.Put(tx, store.K(r.ID), r)
	r.wake(tx)
}

func (r record) wake(tx *store.Tx) {
	tx.Wake(Topic(r.Inbox))
	tx.Wake(Topic(r.Account))
	tx.Wake(Topic(fold(r.ownAddress())))
}

// nextID returns an id greater than that of any mail, even if the clock has
// stepped back. Its time is therefore never before the mail's arrival.
func nextID(tx *store.Tx) string {
	id, newest := random.ID(IDPrefix, tx.Time()), records.Last(tx, "").Last()
	if id > newest {
		return id
	}
	// Ids of one millisecond step by a random amount, as the ULID specification suggests.
	last, _ := parseID(newest)
	step, _ := rand.Int(rand.Reader, big.NewInt(1<<40)) // never fails
	step.Add(step, big.NewInt(1)).Add(step, new(big.Int).SetBytes(last[:])).FillBytes(last[:])
	return IDPrefix + last.String()
}

func parseID(id string) (ulid.ULID, bool) {
	text, ok := strings.CutPrefix(id, IDPrefix)
	parsed, err := ulid.ParseStrict(text)
	return parsed, ok && err == nil
}

// firstIDAt returns an id below that of any mail received at t or later.
func firstIDAt(t clock.Stamp) string {
	var id ulid.ULID
	_ = id.SetTime(uint64(max(t, 0))) // fails only after the year 10889, which RFC 3339 cannot write
	return IDPrefix + id.String()
}

// findRecord returns a mail, unless it went with its inbox and only awaits the purge.
func findRecord(tx *store.Tx, id string) (record, bool) {
	r, ok := records.Get(tx, store.K(id))
	if !ok || trash.Has(tx, store.K(r.Inbox)) {
		return record{}, false
	}
	return r, true
}

// openRecord returns a mail, if by has the right needed over its account.
func openRecord(tx *store.Tx, by account.Caller, id string, need account.Right) (record, error) {
	r, _ := findRecord(tx, id)
	if _, err := account.Open(tx, by, r.Account, need); err != nil {
		return record{}, err
	}
	return r, nil
}

// insert stores r, whose bytes the caller stores, and returns it with its thread.
func (r record) insert(tx *store.Tx, m *parse.Message) record {
	r.Joins, r.Anchors = anchor(tx, r, m)
	r.save(tx)
	for _, id := range r.listedUnder() {
		listing.Put(tx, store.K(id, r.ID), store.None{})
	}
	return r
}

// remove deletes r and all that refers to it.
func (r record) remove(tx *store.Tx) {
	records.Delete(tx, store.K(r.ID))
	sieves.Delete(tx, store.K(r.ID))
	for _, id := range r.listedUnder() {
		listing.Delete(tx, store.K(id, r.ID))
	}
	r.bequeathAnchors(tx)
	switch others, _ := shares.Get(tx, r.bodyKey()); others {
	case 0:
		bodies.Delete(tx, r.bodyKey())
	case 1:
		shares.Delete(tx, r.bodyKey())
	default:
		shares.Put(tx, r.bodyKey(), others-1)
	}
	adjust(tx, r.Account, func(u *usage) { u.Messages, u.Bytes = u.Messages-1, u.Bytes-r.Size })
	feed.Withdraw(tx, r.ID)
	if r.queued() {
		outbox.Delete(tx, r.outboxKey())
	}
	r.wake(tx)
}

// checkCursor refuses what no list could have given as its next_cursor.
func checkCursor(cursor Text) error {
	if _, ok := parseID(string(cursor)); !ok && cursor != "" {
		return refusal.Invalid(`"cursor" is not the next_cursor of an earlier answer.`)
	}
	return nil
}
