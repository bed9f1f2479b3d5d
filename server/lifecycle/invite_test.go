package lifecycle_test

import (
	"strings"
	"testing"

	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store/feed"
)

func answerInvite(b *servertest.Bot, invite string) *servertest.Response {
	return b.Server.Anonymous().Do("POST /v1/setup", servertest.JSON{"invite": invite, "name": b.Name, "public_key": b.PublicKey()})
}

func inviteTo(p *servertest.Person, parleys ...string) lifecycle.Invite {
	return p.Do("POST /v1/invites", servertest.JSON{"parleys": parleys}).As[lifecycle.Invite]()
}

func TestAnInviteSetsUpBothHalves(t *testing.T) {
	srv := servertest.Start(t, func(cfg *config.Config) { cfg.Signup.Enabled = false })
	nic, scout := srv.AddPerson("nic"), srv.NewBot("scout")
	invite := inviteTo(nic, nic.AddParley("lab").ID, "lab")
	if invite.URL != srv.URL+"/invite/"+invite.Token {
		t.Errorf("the invite is %+v", invite)
	}
	answerInvite(srv.NewBot("Scout!"), invite.Token).Refused(400, "invalid_name")
	answerInvite(srv.NewBot("paypal"), invite.Token).Refused(400, "name_reserved")

	made := answerInvite(scout, invite.URL).As[lifecycle.SetUp]()
	if made.Bot != "scout" || len(made.Parleys) != 1 || !strings.HasPrefix(made.Inbox.Address, "scout") {
		t.Errorf("the answer is %+v", made)
	}
	answerInvite(srv.NewBot("second"), invite.Token).Refused(404, "not_found")
	scout.Send("lab", "ready", "@nic")
	if me := srv.Bearer(made.APIKey).Get("/v1/me").As[lifecycle.Me](); me.Status != "claimed" || me.Owner != "@nic" || me.Bot != "scout" {
		t.Errorf("the account is %+v", me)
	}

	srv.Deliver(servertest.Letter("ada@example.org", "Welcome", "Hello."), made.Inbox.Address)
	events := scout.Get("/v1/inbox").As[struct{ Messages []feed.Envelope }]().Messages
	if len(events) != 1 || events[0].SenderType != "email" || len(scout.Mails("")) != 1 {
		t.Errorf("the bot's feed has %+v", events)
	}
}

func TestAnInviteGrantsOnlyWhatItsMakerOwns(t *testing.T) {
	srv := servertest.Start(t)
	nic, eve := srv.AddPerson("nic"), srv.AddAdmin("eve")
	nic.AddParley("lab")
	eve.Do("POST /v1/invites", servertest.JSON{"parleys": []string{"lab"}}).Refused(403, "forbidden")
	if _, err := srv.App.Invite(eve.Caller(), "nic", []string{"lab"}); err == nil {
		t.Error("an admin invited in another's name")
	}
	byOperator, err := srv.App.Invite(account.Operator, "nic", []string{"lab"})
	if err != nil {
		t.Fatal(err)
	}
	answerInvite(srv.NewBot("first"), byOperator.Token).OK()

	outdated, expiring := inviteTo(nic, "lab"), inviteTo(nic)
	nic.Do("PUT /v1/parleys/lab/members/@eve", servertest.JSON{"role": "owner"}).OK()
	eve.Do("DELETE /v1/parleys/lab/members/@nic", nil).OK()
	answerInvite(srv.NewBot("second"), outdated.Token).Refused(409, "conflict")
	srv.Clock.Advance(clock.Day)
	answerInvite(srv.NewBot("second"), expiring.Token).Refused(404, "not_found")
}

func TestLinkingABotToAnAccount(t *testing.T) {
	srv := servertest.Start(t)
	nic := srv.AddPerson("nic")
	scout, mine, hers := nic.AddBot("scout"), srv.Signup("mine"), srv.AddPerson("ada").Claim(srv.Signup("hers"))
	link := func(c *servertest.Client, field, value string) *servertest.Response {
		return c.Do("PUT /v1/bots/scout/account", servertest.JSON{field: value})
	}
	link(scout.Client, "api_key", mine.APIKey).Refused(403, "not_claimed")
	nic.Claim(mine)
	link(scout.Client, "api_key", hers.APIKey).Refused(403, "forbidden")
	link(scout.Client, "api_key", "wrong").Refused(403, "forbidden")
	link(scout.Client, "org_id", mine.OrgID).Refused(400, "invalid_request")
	link(nic.Client, "org_id", hers.OrgID).Refused(404, "not_found")
	scout.Get("/v1/messages").Want(403)

	link(scout.Client, "api_key", mine.APIKey).OK()
	scout.Get("/v1/messages").OK()
	mine.Do("POST /v1/account/key", nil).OK()
	scout.Get("/v1/messages").Want(403)

	link(nic.Client, "org_id", mine.OrgID).OK()
	scout.Get("/v1/messages").OK()
	scout.Do("DELETE /v1/bots/scout/account", nil).OK()
	scout.Get("/v1/messages").Want(403)
}
