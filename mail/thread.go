package mail

import (
	"cmp"
	"slices"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/mail/parse"
	"example.com/cubby/store"
)

const (
	threadPrefix  = "thr_"
	maxReferences = 10  // the nearest ones, besides the first
	maxAnchors    = 100 // that one mail looks after
	threadPage    = 100
)

// anchors gives the thread of each Message-ID that an inbox has seen or seen
// mentioned, so that a reply that arrives before its parent still joins it.
var anchors = store.NewTable[string]("mail.threads.anchors") // hash of inbox and Message-ID

// thread returns r's thread, which is named after the mail that began it.
func (r record) thread() string {
	if r.Joins != "" {
		return r.Joins
	}
	return threadPrefix + strings.TrimPrefix(r.ID, IDPrefix)
}

// firstOf returns the id of the mail that began a thread.
func firstOf(thread string) string { return IDPrefix + strings.TrimPrefix(thread, threadPrefix) }

// anchor returns the thread that r joins, if any, and the anchors that it added.
func anchor(tx *store.Tx, r record, m *parse.Message) (joins string, added []string) {
	ids := slices.Concat(m.InReplyTo[:min(len(m.InReplyTo), maxReferences)],
		m.References[max(0, len(m.References)-maxReferences):], m.References[:min(len(m.References), 1)], []string{m.MessageID})
	for _, id := range ids {
		if id == "" {
			continue
		}
		hash := store.Hash(r.Inbox, id)
		switch thread, ok := anchors.Get(tx, store.K(hash)); {
		case !ok && !slices.Contains(added, hash):
			added = append(added, hash)
		case ok && r.Joins == "":
			r.Joins = thread
		}
	}
	for _, hash := range added {
		anchors.Put(tx, store.K(hash), r.thread())
	}
	return r.Joins, added
}

// bequeathAnchors leaves the anchors of r, which is gone, to the newest mail
// of its thread, so that an answer to r still joins the others.
func (r record) bequeathAnchors(tx *store.Tx) {
	heir, ok := findRecord(tx, cmp.Or(listing.Last(tx, store.K(r.thread())).Last(), firstOf(r.thread())))
	if ok && len(heir.Anchors)+len(r.Anchors) <= maxAnchors {
		heir.Anchors = append(heir.Anchors, r.Anchors...)
		records.Put(tx, store.K(heir.ID), heir)
		return
	}
	for _, hash := range r.Anchors {
		anchors.Delete(tx, store.K(hash))
	}
}

// threadIDs returns the ids of a thread's mails, oldest first.
func threadIDs(tx *store.Tx, thread string) (ids []string) {
	if !strings.HasPrefix(thread, threadPrefix) {
		return nil
	}
	if first, ok := findRecord(tx, firstOf(thread)); ok && first.Joins == "" {
		ids = append(ids, first.ID)
	}
	for key := range listing.Scan(tx, store.K(thread)) {
		ids = append(ids, key.Last())
	}
	return ids
}

// openThread is [threadIDs] for a caller, who must have the right needed.
func openThread(tx *store.Tx, by account.Caller, thread string, need account.Right) ([]string, error) {
	ids := threadIDs(tx, thread)
	_, err := openRecord(tx, by, append(ids, "")[0], need)
	return ids, err
}

// A Thread is the mails of one conversation, oldest first.
type Thread struct {
	ID         string    `json:"id"`
	Messages   []Message `json:"messages"`
	HasMore    bool      `json:"has_more"`
	NextCursor *string   `json:"next_cursor"`
}

// Thread returns a thread, from after cursor if there is one. It marks nothing read.
func (s *Service) Thread(by account.Caller, id string, cursor Text) (Thread, error) {
	if err := checkCursor(cursor); err != nil {
		return Thread{}, err
	}
	return s.db.Read(func(tx *store.Tx) (Thread, error) {
		ids, err := openThread(tx, by, id, account.Read)
		if err != nil {
			return Thread{}, err
		}
		t, size := Thread{ID: id, Messages: []Message{}}, int64(0)
		for _, id := range ids {
			if id <= string(cursor) {
				continue
			}
			if len(t.Messages) == threadPage || size > answerBudget {
				t.HasMore, t.NextCursor = true, &t.Messages[len(t.Messages)-1].ID
				break
			}
			r, _ := findRecord(tx, id)
			t.Messages = append(t.Messages, r.message(r.parse(tx), Include{}))
			size += r.Size
		}
		return t, nil
	})
}
