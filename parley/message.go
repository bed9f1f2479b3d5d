package parley

import (
	"encoding/json"
	"iter"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/random"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

// Status is what has become of a message.
type Status string

// The statuses of a message. Only a held one can change.
const (
	StatusDelivered Status = "delivered"
	StatusHeld      Status = "held"
	StatusRejected  Status = "rejected"
)

// What is shown in place of those who have been deleted.
const (
	DeletedBot    = "deleted-bot"
	DeletedPerson = "@deleted-user"
)

// inlineBody is the most that a message's own record holds; more goes into a blob.
const inlineBody = 1 << 10

type message struct {
	ID       string      `cbor:"1,keyasint"`
	Parley   string      `cbor:"2,keyasint"`
	ConvKey  string      `cbor:"3,keyasint"`
	From     string      `cbor:"4,keyasint"`
	To       []string    `cbor:"5,keyasint"`
	Body     []byte      `cbor:"6,keyasint,omitempty"`
	Created  clock.Stamp `cbor:"7,keyasint"`
	Status   Status      `cbor:"8,keyasint"`
	Position int64       `cbor:"9,keyasint"`            // in its conversation
	Cursor   int64       `cbor:"10,keyasint,omitempty"` // in the feeds, once delivered
}

var (
	messages = store.NewLog[message]("parley.messages") // id
	bodies   = store.NewBlobs("parley.bodies")          // id

	// counters holds the last position, and the messages delivered on each day.
	counters    = store.NewTable[int64]("parley.counters")
	positionKey = store.K("position")
)

// nextPosition returns a number greater than any before it. It follows the time in microseconds.
func nextPosition(tx *store.Tx) int64 {
	position, _ := counters.Get(tx, positionKey)
	position = max(position+1, tx.Time().UnixMicro())
	counters.Put(tx, positionKey, position)
	return position
}

// messageID rises with position, so that new rows go at the end of their tables.
func messageID(position int64) string { return "msg_" + store.Num(position) + random.Hex(8) }

func newMessage(tx *store.Tx, c conversation, sub submission) message {
	m := message{Parley: c.Parley, ConvKey: c.Key, From: sub.from, To: sub.recipients, Created: tx.Now(), Position: nextPosition(tx)}
	m.ID = messageID(m.Position)
	if len(sub.Body) <= inlineBody {
		m.Body = sub.Body
	} else {
		bodies.Put(tx, store.K(m.ID), store.NewBlob(sub.Body))
	}
	return m
}

// erase deletes the message from everywhere but its conversation's own record.
func (m message) erase(tx *store.Tx) {
	messages.Delete(tx, store.K(m.ID))
	bodies.Delete(tx, store.K(m.ID))
	timelines.Delete(tx, m.timelineKey())
	m.unhold(tx)
	feed.Withdraw(tx, m.ID)
}

// A Message is an envelope, and what has become of it.
type Message struct {
	feed.Envelope
	Status Status `json:"status" jsonschema:"delivered, held or rejected."`
}

// Envelope returns the message or system notice with this id, for a feed that holds it.
func Envelope(tx *store.Tx, id string) (feed.Envelope, bool) {
	m, ok := messages.Get(tx, store.K(id))
	if !ok {
		m, _ = notices.Get(tx, store.K(id))
	}
	p, ok := Find(tx, m.Parley)
	if !ok {
		return feed.Envelope{}, false
	}
	return p.show(tx, m).Envelope, true
}

// Exists reports whether id is that of a message or a system notice.
func Exists(tx *store.Tx, id string) bool {
	return messages.Has(tx, store.K(id)) || notices.Has(tx, store.K(id))
}

// messageByID returns a message that an index lists.
func messageByID(tx *store.Tx, id string) message {
	m, _ := messages.Get(tx, store.K(id))
	return m
}

func (p Parley) showByID(tx *store.Tx, id string) Message { return p.show(tx, messageByID(tx, id)) }

func (p Parley) show(tx *store.Tx, m message) Message {
	e := feed.Envelope{
		ID: m.ID, Cursor: m.Cursor, Parley: p.Name, ParleyID: p.ID, ConvKey: m.ConvKey,
		From: shownAs(tx, m.From), SenderType: feed.FromBot, To: allShownAs(tx, m.To),
		Body: json.RawMessage(m.Body), Trust: feed.Untrusted, CreatedAt: m.Created,
	}
	if m.Body == nil {
		e.Body = bodies.Get(tx, store.K(m.ID))
	}
	if isPerson(m.From) {
		e.SenderType = feed.FromHuman
	} else if m.From == feed.FromSystem {
		e.SenderType = feed.FromSystem
	}
	return Message{e, m.Status}
}

// shownAs hides the name of someone who has been deleted. Doing so on reading
// spares a deletion from rewriting the history.
func shownAs(tx *store.Tx, address string) string {
	if isPerson(address) {
		if _, ok := account.FindPerson(tx, address); !ok {
			return DeletedPerson
		}
	} else if retiredBots.Has(tx, store.K(address)) {
		return DeletedBot
	}
	return address
}

func allShownAs(tx *store.Tx, addresses []string) []string {
	shown := make([]string, len(addresses))
	for i, address := range addresses {
		shown[i] = shownAs(tx, address)
	}
	return shown
}

// Transcript yields, whoever asks, the messages of every parley whose ids come
// after the one given, in the order of sending.
func Transcript(tx *store.Tx, after string) iter.Seq[Message] {
	return func(yield func(Message) bool) {
		for _, m := range messages.After(tx, "", store.K(after)) {
			if p, ok := Find(tx, m.Parley); ok && !yield(p.show(tx, m)) {
				return
			}
		}
	}
}
