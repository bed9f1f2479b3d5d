package parley_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"example.com/cubby/account"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/parley"
	"example.com/cubby/store"
)

func TestABotDeletesItself(t *testing.T) {
	s := newScene(t)
	said := s.scout.Send(lab, "remember me", "sunny")
	s.sunny.Send(lab, "never read", "scout")
	s.nic.SetReplyMode(lab, "scout", "approve")
	held := s.scout.Send(lab, "too late", "sunny")
	s.sunny.Do("DELETE /v1/bots/scout", nil).Refused(404, "not_found")

	equal(t, "answer", s.scout.Do("DELETE /v1/me", nil).As[parley.BotDeletion](), parley.BotDeletion{Deleted: true, Bot: "scout", NameReserved: true})
	s.scout.Get("/v1/me").Refused(401, "unauthorized")
	s.NewBot("scout").Register(s.nic.Email).Refused(409, "name_taken")
	equal(t, "members", only(t, roster(s.sunny.Client).Bots).ID, "sunny")
	equal(t, "sender", only(t, inbox(s.sunny)).From, "deleted-bot")
	equal(t, "participants", only(t, conversations(s.sunny.Client, "").Conversations).Participants, []string{"deleted-bot", "sunny"})
	equal(t, "history", history(s.nic.Client, said.ConvKey), []string{"remember me", "never read", "too late (rejected)"})
	s.decide(held.ID, "approve").Refused(409, "conflict")
	s.sunny.Say(lab, "hello?", "scout").Refused(403, "invalid_recipient")
	s.sunny.Say(lab, "hello?", "deleted-bot").Refused(403, "invalid_recipient")
}

func TestAnInterruptedDeletionIsFinishedLater(t *testing.T) {
	s := newScene(t)
	nic, long := s.nic.Caller(), parley.Draft{To: []string{"scout", "sunny"}, Body: parley.Text(strings.Repeat("long ", 2000))}
	for range 2*store.Step + 1 {
		if _, err := s.App.Parleys.Send(nic, lab, long); err != nil {
			t.Fatal(err)
		}
	}
	s.nic.SetReplyMode(lab, "sunny", "approve")
	s.sunny.Send(lab, "held", "scout")
	s.decide(s.sunny.Send(lab, "rejected", "scout").ID, "reject").OK()
	s.nic.AddParley("annex")
	s.nic.Admit(s.sunny, "annex")
	s.nic.Send("annex", "stays", "sunny")

	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.App.Parleys.DeleteBot(interrupted, account.Operator, "scout"); err != nil {
		t.Fatal(err)
	}
	if _, err := s.App.Parleys.Delete(interrupted, nic, lab); err != nil {
		t.Fatal(err)
	}
	for range 2 { // it looks the same before and after
		s.Restart()
		s.sunny.Get(labURL).Refused(404, "not_found")
		s.nic.Do("POST /v1/parleys", JSON{"name": lab}).Refused(409, "name_taken")
		equal(t, "inbox", texts(inbox(s.sunny)), []string{"stays"})
		equal(t, "memberships", only(t, s.nic.Get("/v1/bots/sunny").As[parley.BotDetails]().Parleys).Name, "annex")
		s.Housekeep()
	}
}

func TestDeletingAParleyTakesItsMessages(t *testing.T) {
	s := newScene(t)
	sent := s.scout.Send(lab, "gone", "sunny")
	s.nic.Do("DELETE "+labURL, nil).OK()
	equal(t, "inbox", len(inbox(s.sunny)), 0)
	s.scout.Say(lab, "hi", "sunny").Refused(404, "not_found")
	s.Housekeep()
	kept, _ := s.App.DB.Read(func(tx *store.Tx) (bool, error) { return parley.Exists(tx, sent.ID), nil })
	equal(t, "the message is kept", kept, false)
}

func TestAPersonLeavesWhatTheyOwnToAnother(t *testing.T) {
	s := newScene(t)
	eve, ada := s.AddAdmin("eve"), s.AddPerson("ada")
	s.nic.Send(lab, "goodbye", "sunny")
	agent := s.nic.Claim(s.Signup("atlas"))

	eve.Do("DELETE /v1/me", nil).Refused(409, "conflict")
	s.nic.Do("DELETE /v1/me", nil).Refused(409, "conflict")
	s.nic.Do("DELETE /v1/me", JSON{"transfer_to": "nic"}).Refused(400, "invalid_request")
	if s.App.DeletePerson(ada.Caller(), "nic", "ada") == nil {
		t.Fatal("someone who is no admin deleted another")
	}
	s.nic.Do("DELETE /v1/me", JSON{"transfer_to": "@ada"}).OK()

	s.nic.Get("/v1/me").Refused(401, "unauthorized")
	equal(t, "sender", only(t, inbox(s.sunny)).From, "@deleted-user")
	equal(t, "owners", roster(ada.Client).Parley.Owners, []string{"@ada"})
	for _, c := range []*servertest.Client{s.scout.Client, agent.Client} {
		equal(t, "owner", c.Get("/v1/me").As[struct{ Owner string }]().Owner, "@ada")
	}
	s.sunny.Say(lab, "hello?", "@nic").Refused(403, "invalid_recipient")
}

func TestWithoutAnHeirAPersonMustOwnNothing(t *testing.T) {
	s := newScene(t)
	for _, next := range []string{"/v1/bots/scout", "/v1/bots/sunny", labURL} {
		if p := s.nic.Do("DELETE /v1/me", nil).Refused(409, "conflict"); !slices.Contains(p.IDs, next[strings.LastIndex(next, "/")+1:]) {
			t.Errorf("%q does not name %s", p.Error, next)
		}
		s.nic.Do("DELETE "+next, nil).OK()
	}
	s.nic.Do("DELETE /v1/me", nil).OK()
}
