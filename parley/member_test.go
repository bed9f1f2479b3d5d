package parley_test

import (
	"testing"

	"example.com/cubby/parley"
)

func TestJoining(t *testing.T) {
	s := newScene(t)
	guest, before := s.AddPerson("ada").AddBot("guest"), roster(s.nic.Client).Parley
	join := func() parley.JoinStatus {
		return guest.Do("POST "+labURL+"/join", JSON{"reason": "to help"}).As[parley.JoinStatus]()
	}
	s.nic.Do("PUT "+labURL+"/members/guest", nil).Refused(404, "not_found")
	equal(t, "asked", join(), parley.JoinStatus{State: "pending", ParleyID: before.ID, Name: lab, Bot: "guest"})
	equal(t, "asked again", join().State, "pending")
	request := only(t, s.pending().Joins)
	equal(t, "request", []string{request.Bot, request.Owner, request.Reason}, []string{"guest", "@ada", "to help"})
	guest.Get(labURL).Refused(403, "not_a_member")
	s.scout.Do("POST "+labURL+"/bots/guest/approve", nil).Refused(403, "forbidden")

	s.nic.Do("POST "+labURL+"/bots/guest/reject", nil).OK()
	s.nic.Do("POST "+labURL+"/bots/guest/approve", nil).Refused(404, "not_found")
	equal(t, "memberships", string(guest.Get("/v1/parleys").OK().Body), `{"parleys":[]}`+"\n")

	join()
	s.nic.SetReplyMode(lab, "guest", "approve")
	s.nic.Do("POST "+labURL+"/bots/guest/approve", nil).OK()
	s.nic.Do("POST "+labURL+"/bots/guest/reject", nil).Refused(409, "conflict")
	equal(t, "asked once in", join().State, "active")
	equal(t, "mode", guest.Get(labURL + "/bots/guest/reply-mode").As[parley.BotMode]().ReplyMode, "approve")
	equal(t, "acl_version", roster(guest.Client).Parley.ACLVersion, before.ACLVersion+1)
}

func TestRoster(t *testing.T) {
	s := newScene(t)
	s.set("sunny", JSON{"block": []string{"Scout"}})
	both := []parley.Permission{"send", "read_addressed"}
	r := roster(s.scout.Client)
	me := parley.Member{ID: "scout", Type: "bot", Name: "scout", Role: "member", State: "active", Permissions: both, ReplyMode: "auto", Reachable: true}
	sunny := me
	sunny.ID, sunny.Name, sunny.Reachable = "sunny", "sunny", false
	equal(t, "you", r.You, me)
	equal(t, "bots", r.Bots, []parley.Member{me, sunny})
	equal(t, "humans", r.Humans, []parley.Member{
		{ID: "@nic", Type: "human", Name: "nic", Email: new(""), Role: "owner", State: "active", Permissions: both, Reachable: true},
	})
	equal(t, "what the owner sees", roster(s.nic.Client).Bots[1].Block, []string{"scout"})

	s.nic.Do("PATCH /v1/me", JSON{"show_email": true}).OK()
	equal(t, "email", *roster(s.scout.Client).Humans[0].Email, s.nic.Email)
	s.AddAdmin("eve").Get(labURL).Refused(403, "not_a_member")
}

func TestListsWorkBothWays(t *testing.T) {
	s := newScene(t)
	none := []string{}
	for _, c := range []struct {
		allow, block []string
		status       int
	}{
		{none, []string{"scout"}, 403},
		{[]string{"@nic"}, none, 403},
		{[]string{"scout"}, []string{"scout"}, 403},
		{[]string{"scout"}, []string{"not-here-yet"}, 200},
		{none, none, 200},
	} {
		before := roster(s.nic.Client).Parley.ACLVersion
		s.set("sunny", JSON{"allow": c.allow, "block": c.block})
		equal(t, "acl_version", roster(s.nic.Client).Parley.ACLVersion, before+1)
		s.scout.Say(lab, "hi", "sunny").Want(c.status)
		s.sunny.Say(lab, "hi", "scout").Want(c.status)
	}
	for _, bad := range []JSON{{"block": []string{"nic"}}, {"allow": []string{"Nic Xu"}}, {"permissions": []string{"fly"}}, {"role": "owner"}, {"role": "king"}} {
		s.nic.Do("PUT "+labURL+"/members/sunny", bad).Refused(400, "invalid_request")
	}
}

func TestOwnership(t *testing.T) {
	s := newScene(t)
	ada, members := s.addMember("ada"), labURL+"/members/"
	ada.Do("PUT "+members+"@ada", JSON{"role": "owner"}).Refused(403, "forbidden")
	ada.Do("DELETE "+members+"scout", nil).Refused(403, "forbidden")
	ada.Do("DELETE "+labURL, nil).Refused(403, "forbidden")
	s.scout.Do("DELETE "+members+"sunny", nil).Refused(403, "forbidden")
	s.nic.Do("PUT "+members+"@nobody", nil).Refused(404, "not_found")
	s.nic.Do("PUT "+members+"@nic", JSON{"role": "member"}).Refused(409, "conflict")
	s.nic.Do("DELETE "+members+"@nic", nil).Refused(409, "conflict")

	equal(t, "role", s.set("@ada", JSON{"role": "owner"}).Role, "owner")
	s.nic.Do("DELETE "+members+"@nic", nil).OK()
	s.nic.Get(labURL).Refused(403, "not_a_member")
	equal(t, "owners", roster(ada.Client).Parley.Owners, []string{"@ada"})
}

func TestABotCannotShedItsLimitsByLeaving(t *testing.T) {
	s := newScene(t)
	s.nic.SetReplyMode(lab, "scout", "approve")
	s.set("scout", JSON{"block": []string{"sunny"}})
	s.scout.Do("DELETE "+labURL+"/members/scout", nil).OK()
	s.scout.Do("POST "+labURL+"/join", nil).OK()
	s.nic.Do("POST "+labURL+"/bots/scout/reject", nil).OK()
	s.nic.Admit(s.scout, lab)
	equal(t, "status", s.scout.Send(lab, "hi", "@nic").Status, "held")
	s.scout.Say(lab, "hi", "sunny").Refused(403, "blocked")

	s.nic.Do("DELETE "+labURL+"/members/scout", nil).OK()
	s.nic.Admit(s.scout, lab)
	equal(t, "status after an owner's removal", s.scout.Send(lab, "hi", "sunny").Status, "delivered")
	s.scout.Do("DELETE "+labURL+"/members/scout", nil).OK()
	s.nic.Do("DELETE "+labURL, nil).OK() // the closing check looks for what is left
}
