package mail

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/mail/parse"
	"example.com/cubby/store"
)

const (
	maxFilterText = 1000
	maxWords      = 32
)

// Text is a parameter that may be left out, but not left empty: a variable
// that a script forgot to set must not match, or delete, everything.
type Text string

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Text) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*string)(t), jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	if strings.TrimSpace(string(*t)) == "" {
		return errors.New("it is empty; leave it out, or give it a value")
	}
	return nil
}

// A Filter picks mails. Every part that is set must hold; letter case is ignored.
type Filter struct {
	From    Text  `json:"from,omitempty" jsonschema:"The sender: an address, a glob such as *@example.com, or a domain with its subdomains."`
	To      Text  `json:"to,omitempty" jsonschema:"The address that it was delivered to, tag included."`
	Subject Text  `json:"subject,omitempty" jsonschema:"Text that the subject contains."`
	Q       Text  `json:"q,omitempty" jsonschema:"Words that must all occur in the subject, addresses, text or attachment names."`
	Since   Text  `json:"since,omitempty" jsonschema:"Received at or after this RFC 3339 time."`
	Unread  *bool `json:"unread,omitempty" jsonschema:"true for unread mail only, false for read mail only."`
}

// A query is a filter, checked and bound to a scope.
type query struct {
	scope
	from, to, subject string
	words             []string
	clues             []string // what the mail's sieve must have, for any part of the filter
	since             clock.Stamp
	unread            *bool
	sent              bool // look at the mail that was sent, not received
}

func (f Filter) compile() (query, error) {
	// A + that was not escaped arrives as a space, and none of these can hold a real one.
	plus := func(t Text) string { return strings.ReplaceAll(strings.TrimSpace(string(t)), " ", "+") }
	q := query{from: plus(f.From), to: plus(f.To), subject: fold(string(f.Subject)), words: strings.Fields(fold(string(f.Q))), unread: f.Unread}
	q.clues = slices.Concat(q.words, []string{q.subject, fold(q.to)}, strings.FieldsFunc(fold(q.from), isWildcard))
	q.clues = slices.DeleteFunc(q.clues, func(clue string) bool { return clue == "" })
	switch {
	case f.From != "" && !isPattern(q.from):
		return q, refusal.Invalid(`"from" must be one address, one glob such as *@example.com, or one domain.`)
	case f.To != "" && !isAddress(q.to):
		return q, refusal.Invalid(`"to" must be an email address.`)
	case len(f.Subject) > maxFilterText:
		return q, refusal.Invalid(`"subject" is longer than %d bytes.`, maxFilterText)
	case len(f.Q) > maxFilterText || len(q.words) > maxWords:
		return q, refusal.Invalid(`"q" may have at most %d words and %d bytes.`, maxWords, maxFilterText)
	case f.Since == "":
		return q, nil
	}
	since, err := time.Parse(time.RFC3339, strings.ToUpper(plus(f.Since))) // the T and Z may be in lower case
	if err != nil {
		return q, refusal.Invalid(`"since" must be an RFC 3339 time, such as 2027-01-31T12:00:00Z.`)
	}
	q.since = max(clock.At(since), 1)
	return q, nil
}

// isWildcard includes the @, since "@example.com" also matches its subdomains.
func isWildcard(r rune) bool { return r == '*' || r == '?' || r == '@' }

// ids yields the ids of the scope's mail that are below one id and not below
// another, newest first. An empty bound is no bound.
func (q *query) ids(tx *store.Tx, below, floor string) iter.Seq[string] {
	list, start := q.id(), store.Key("")
	if q.sent {
		list = sentBy(list)
	}
	if below != "" {
		start = store.K(list, below)
	}
	floor = max(floor, firstIDAt(q.since))
	return func(yield func(string) bool) {
		for key := range listing.Before(tx, store.K(list), start) {
			if id := key.Last(); id < floor || !yield(id) {
				return
			}
		}
	}
}

// match returns the mail with this id, if it passes the filter.
func (q *query) match(tx *store.Tx, id string) (record, bool) {
	if q.sieved(tx, id) {
		return record{}, false
	}
	r, ok := findRecord(tx, id)
	return r, ok && q.covers(r.ownAddress()) && q.failed(tx, r) == ""
}

// sieved reports whether the mail surely lacks one of the clues.
func (q *query) sieved(tx *store.Tx, id string) bool {
	if len(q.clues) == 0 {
		return false
	}
	s := sieve(sieves.Borrow(tx, store.K(id)))
	return s != nil && !s.mayHave(q.clues)
}

// failed names the first part of the filter that r does not pass, if any.
func (q *query) failed(tx *store.Tx, r record) string {
	switch {
	case q.from != "" && !matchSender(q.from, r.From):
		return "from"
	case q.to != "" && !r.wentTo(q.to):
		return "to"
	case q.subject != "" && (r.Subject == nil || !strings.Contains(fold(*r.Subject), q.subject)):
		return "subject"
	case !q.fitsState(r):
		return "unread"
	case len(q.words) > 0 && !q.foundIn(tx, r):
		return "q"
	case r.Received < q.since:
		return "since"
	}
	return ""
}

// fitsState is the one part of the filter whose answer for a mail can change.
func (q *query) fitsState(r record) bool { return q.unread == nil || *q.unread != r.Read }

func (q *query) foundIn(tx *store.Tx, r record) bool {
	texts := searchable(parse.Mail(bodies.Borrow(tx, r.bodyKey())), r.Envelope.From, r.Envelope.To)
	for i, text := range texts {
		texts[i] = fold(text)
	}
	for _, word := range q.words {
		if !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, word) }) {
			return false
		}
	}
	return true
}
