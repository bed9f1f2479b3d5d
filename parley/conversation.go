package parley

import (
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"maps"
	"slices"

	"example.com/cubby/store"
)

// A conversation is the messages among one set of members.
type conversation struct {
	Parley        string   `cbor:"1,keyasint"`
	Key           string   `cbor:"2,keyasint"`
	Participants  []string `cbor:"3,keyasint"`           // sorted
	Last          int64    `cbor:"4,keyasint,omitempty"` // the position of its newest message
	LastDelivered int64    `cbor:"5,keyasint,omitempty"`
	Delivered     int      `cbor:"6,keyasint,omitempty"` // how many
	Loop          tally    `cbor:"7,keyasint,omitempty"` // bots' messages since the last person's
	Tripped       bool     `cbor:"8,keyasint,omitempty"` // the loop limit refused the last attempt

	// Undelivered has, by sender, the position of their newest held or rejected message, if it is past LastDelivered.
	Undelivered map[string]int64 `cbor:"9,keyasint,omitempty"`
}

// An entry is a message's place in its conversation.
type entry struct {
	_       struct{} `cbor:",toarray"`
	ID      string
	OnlyFor string // the sender, unless it has been delivered
}

var (
	conversations = store.NewTable[conversation]("parley.conversations") // parley, key
	timelines     = store.NewLog[entry]("parley.timelines")              // parley, key, position
	readMarkers   = store.NewTable[int64]("parley.read")                 // parley, key, person: position
)

// everyone is the viewer who sees all conversations and all messages, as an owner may.
const everyone = "*"

// conversationOf returns the conversation that a message belongs to, which may have none yet.
func (p Parley) conversationOf(tx *store.Tx, sub submission) conversation {
	participants := append([]string{sub.from}, sub.recipients...)
	slices.Sort(participants)
	sum := sha256.Sum256([]byte(store.K(p.ID) + store.K(participants...)))
	key := "ck_" + hex.EncodeToString(sum[:12])
	if c, ok := conversations.Get(tx, store.K(p.Name, key)); ok {
		return c
	}
	return conversation{Parley: p.Name, Key: key, Participants: participants}
}

func (c conversation) key() store.Key { return store.K(c.Parley, c.Key) }

func (c conversation) save(tx *store.Tx) { conversations.Put(tx, c.key(), c) }

func (m message) timelineKey() store.Key { return store.K(m.Parley, m.ConvKey, store.Num(m.Position)) }

func (m message) entry() entry {
	if m.Status == StatusDelivered {
		return entry{ID: m.ID}
	}
	return entry{ID: m.ID, OnlyFor: m.From}
}

// append stores m as the conversation's newest message.
func (c *conversation) append(tx *store.Tx, m message) {
	messages.Put(tx, store.K(m.ID), m)
	timelines.Put(tx, m.timelineKey(), m.entry())
	old := *c
	c.Last = m.Position
	if m.Status == StatusDelivered {
		c.Delivered++
		c.LastDelivered, c.Undelivered = m.Position, nil
	} else {
		c.Undelivered = map[string]int64{}
		maps.Copy(c.Undelivered, old.Undelivered)
		c.Undelivered[m.From] = m.Position
	}
	c.save(tx)
	c.relist(tx, old)
}

// erase deletes a conversation that has no messages left.
func (c conversation) erase(tx *store.Tx) {
	c.unlist(tx)
	c.untrip(tx)
	for key := range readMarkers.Scan(tx, c.key()) {
		readMarkers.Delete(tx, key)
	}
	conversations.Delete(tx, c.key())
}

// backwards yields the position and id of each message that viewer may see,
// newest first, from the one before cursor if there is one.
func (c conversation) backwards(tx *store.Tx, viewer, cursor string) iter.Seq2[int64, string] {
	var start store.Key
	if cursor != "" {
		start = c.key() + store.K(cursor)
	}
	return func(yield func(int64, string) bool) {
		for key, e := range timelines.Before(tx, c.key(), start) {
			visible := e.OnlyFor == "" || e.OnlyFor == viewer || viewer == everyone
			if visible && !yield(store.ParseNum(key.Last()), e.ID) {
				return
			}
		}
	}
}

// newest returns the id of the last message that viewer may see, or "".
func (c conversation) newest(tx *store.Tx, viewer string) string {
	for _, id := range c.backwards(tx, viewer, "") {
		return id
	}
	return ""
}

func (c conversation) unread(tx *store.Tx, person string) bool {
	read, _ := readMarkers.Get(tx, c.key()+store.K(person))
	return read < c.LastDelivered
}

func (c conversation) markRead(tx *store.Tx, person string) {
	readMarkers.Put(tx, c.key()+store.K(person), c.LastDelivered)
}
