package parley

import (
	"context"
	"encoding/json"

	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

// notices are messages from the server to one bot. They are in no
// conversation's history, so they are kept only until they are acknowledged.
var notices = store.NewLog[message]("parley.notices") // id

type noticeBody struct {
	Type      string `json:"type"`
	MessageID string `json:"message_id,omitempty"`
	ConvKey   string `json:"conv_key"`
	Text      string `json:"text"`
}

// notify sends a notice, however full the bot's feed is: it takes an owner to cause one.
func (p Parley) notify(tx *store.Tx, bot string, body noticeBody) {
	text, _ := json.Marshal(body) // strings always encode
	n := message{
		ID: messageID(nextPosition(tx)), Parley: p.Name, ConvKey: body.ConvKey,
		From: feed.FromSystem, To: []string{bot}, Body: text, Created: tx.Now(), Status: StatusDelivered,
	}
	n.Cursor = feed.Post(tx, n.ID, p.ID, bot)
	notices.Put(tx, store.K(n.ID), n)
}

// sweepNotices deletes the notices that have been acknowledged, or whose parley is gone.
func (s *Service) sweepNotices(ctx context.Context) error {
	return inSteps(ctx, s.db, notices, func(tx *store.Tx, key store.Key, n message) bool {
		if !feed.Waiting(tx, n.ID) || !parleys.Has(tx, store.K(n.Parley)) {
			feed.Withdraw(tx, n.ID)
			notices.Delete(tx, key)
		}
		return true
	})
}
