package parley_test

import (
	"errors"
	"testing"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/parley"
	"example.com/cubby/store"
)

func TestAHeldMessageTakesItsPlaceOnApproval(t *testing.T) {
	s := newScene(t)
	s.nic.SetReplyMode(lab, "scout", "approve")
	held := s.scout.Send(lab, "first", "sunny")
	if held.Status != "held" || held.Delivered || held.ReplyMode != "approve" || held.Note == "" {
		t.Errorf("receipt: %+v", held)
	}
	equal(t, "the recipient's conversations", len(conversations(s.sunny.Client, "").Conversations), 0)
	s.sunny.Get(labURL+"/conversations/"+held.ConvKey).Refused(404, "not_found")
	equal(t, "the sender's view", history(s.scout.Client, held.ConvKey), []string{"first (held)"})

	s.nic.SetReplyMode(lab, "scout", "auto")
	s.scout.Send(lab, "second", "sunny")
	equal(t, "before approval", texts(inbox(s.sunny)), []string{"second"})
	equal(t, "the recipient's view", history(s.sunny.Client, held.ConvKey), []string{"second"})
	equal(t, "pending", only(t, s.pending().Messages).ID, held.ID)

	s.addMember("ada").Do("POST "+labURL+"/messages/"+held.ID+"/approve", nil).Refused(403, "forbidden")
	equal(t, "decisions", atOnce(8, func(int) int { return s.decide(held.ID, "approve").Status }), map[int]int{200: 1, 409: 7})
	s.decide(held.ID, "reject").Refused(409, "conflict")
	equal(t, "after approval", texts(inbox(s.sunny)), []string{"second", "first"})
	equal(t, "history", history(s.sunny.Client, held.ConvKey), []string{"second", "first"})
	equal(t, "notices to the sender", len(inbox(s.scout)), 0)
}

func TestRejection(t *testing.T) {
	s := newScene(t)
	s.nic.SetReplyMode(lab, "scout", "approve")
	held := s.scout.Send(lab, "no", "sunny")

	eve := s.AddPerson("eve")
	eve.AddParley("hers")
	eve.Do("POST /v1/parleys/hers/messages/"+held.ID+"/approve", nil).Refused(404, "not_found")

	s.decide(held.ID, "reject").OK()
	s.decide(held.ID, "approve").Refused(409, "conflict")
	equal(t, "the sender's view", history(s.scout.Client, held.ConvKey), []string{"no (rejected)"})
	equal(t, "delivered", len(inbox(s.sunny)), 0)

	s.Housekeep()
	n := only(t, inbox(s.scout))
	equal(t, "notice", []string{n.From, n.SenderType, bodyOf(n).Type, bodyOf(n).MessageID}, []string{"system", "system", "message_rejected", held.ID})
	ack(s.scout, n.ID)
	s.Housekeep()
	kept, _ := s.App.DB.Read(func(tx *store.Tx) (bool, error) { return parley.Exists(tx, n.ID), nil })
	equal(t, "an acknowledged notice is kept", kept, false)
}

func TestApprovalChecksAccessAgain(t *testing.T) {
	s := newScene(t)
	s.nic.SetReplyMode(lab, "scout", "approve")
	held := s.scout.Send(lab, "hi", "sunny")

	s.set("sunny", JSON{"allow": []string{"@nic"}})
	s.decide(held.ID, "approve").Refused(403, "blocked")
	s.nic.Do("DELETE "+labURL+"/members/sunny", nil).OK()
	s.decide(held.ID, "approve").Refused(403, "invalid_recipient")
	s.nic.Admit(s.sunny, lab)
	s.set("scout", JSON{"permissions": []string{"read_addressed"}})
	s.decide(held.ID, "approve").Refused(403, "missing_permission")
	s.nic.Do("DELETE "+labURL+"/members/scout", nil).OK()
	s.decide(held.ID, "approve").Refused(403, "not_a_member")
	equal(t, "delivered", len(inbox(s.sunny)), 0)

	s.nic.Admit(s.scout, lab)
	s.decide(held.ID, "approve").OK()
	equal(t, "delivered", texts(inbox(s.sunny)), []string{"hi"})
}

func TestAHundredMayBeHeld(t *testing.T) {
	s := newScene(t)
	s.nic.LiftLimits(lab)
	s.nic.SetReplyMode(lab, "scout", "approve")
	equal(t, "statuses", atOnce(110, func(int) int { return s.scout.Say(lab, "hi", "sunny").Status }), map[int]int{200: 100, 429: 10})
	s.scout.Say(lab, "hi", "@nic").Refused(429, "too_many_held")

	first := s.nic.Get(labURL + "/pending?limit=70").As[parley.Pending]()
	rest := s.nic.Get(labURL + "/pending?cursor=" + *first.NextCursor).As[parley.Pending]()
	equal(t, "pages", append(first.Messages, rest.Messages...), s.pending().Messages)
	s.decide(rest.Messages[0].ID, "reject").OK()
	s.scout.Send(lab, "hi", "sunny")
}

func TestAGrantDoesNotSuperviseItsOwnBot(t *testing.T) {
	s := newScene(t)
	s.nic.AddParley("annex")
	held := map[string]parley.Receipt{}
	for _, b := range []*servertest.Bot{s.scout, s.sunny} {
		b.Do("POST /v1/parleys/annex/join", nil).OK()
		s.nic.SetReplyMode(lab, b.Name, "approve")
		held[b.Name] = b.Send(lab, "hi", "@nic")
	}
	grant, verbs := s.nic.Caller(), s.App.Parleys
	grant.Via = "scout"
	want := func(want error) func(any, error) {
		return func(_ any, err error) {
			t.Helper()
			if !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
	}
	want(parley.ErrSelfApproval)(verbs.ApproveJoin(grant, "annex", "Scout"))
	want(parley.ErrSelfApproval)(verbs.Approve(grant, lab, held["scout"].ID))
	want(parley.ErrSelfApproval)(verbs.SetReplyMode(grant, lab, "scout", parley.ReplyAuto))
	want(nil)(verbs.SetReplyMode(grant, lab, "scout", parley.ReplyOff))
	want(parley.ErrSelfApproval)(verbs.SetReplyMode(grant, lab, "scout", parley.ReplyApprove))
	want(nil)(verbs.Reject(grant, lab, held["scout"].ID))

	want(nil)(verbs.ApproveJoin(grant, "annex", "sunny"))
	want(nil)(verbs.Approve(grant, lab, held["sunny"].ID))
	want(nil)(verbs.SetReplyMode(grant, lab, "sunny", parley.ReplyAuto))

	want(refusal.Forbidden)(verbs.SetMember(grant, lab, "scout", parley.Access{}))
	want(refusal.Forbidden)(verbs.Configure(grant, lab, parley.SettingsChange{LoopLimit: new(0)}))
	want(refusal.Forbidden)(verbs.Send(grant, lab, parley.Draft{To: []string{"sunny"}, Body: parley.Text("as nic")}))
	want(refusal.Forbidden)(verbs.Conversations(grant, lab, true, parley.Page{}))
	want(refusal.Forbidden)(s.App.Invite(grant, "", []string{lab}))
	want(refusal.NotFound)(verbs.DeleteBot(t.Context(), grant, "sunny"))
}
