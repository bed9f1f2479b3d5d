package client_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"example.com/cubby/client"
	"example.com/cubby/internal/servertest"
)

// A tally is a transport that crosses off each route of the API when it succeeds.
type tally struct {
	routes *http.ServeMux
	unused sync.Map
}

func newTally(srv *servertest.Server) *tally {
	t := &tally{routes: http.NewServeMux()}
	spec := srv.Anonymous().Get("/openapi.json").As[struct {
		Paths map[string]map[string]json.RawMessage
	}]()
	for path, methods := range spec.Paths {
		for method := range methods {
			if pattern := strings.ToUpper(method) + " " + path; strings.HasPrefix(path, "/v1/") {
				t.routes.Handle(pattern, http.NotFoundHandler())
				t.unused.Store(pattern, true)
			}
		}
	}
	return t
}

func (t *tally) RoundTrip(r *http.Request) (*http.Response, error) {
	res, err := http.DefaultTransport.RoundTrip(r)
	if _, pattern := t.routes.Handler(r); err == nil && res.StatusCode < 300 {
		t.unused.Delete(pattern)
	}
	return res, err
}

func TestEveryRoute(t *testing.T) {
	srv := servertest.Start(t, servertest.Throwaway)
	calls := newTally(srv)
	ada := client.New(srv.URL+"/", srv.AddPerson("ada").Token).WithHTTPClient(&http.Client{Transport: calls})
	want(t, ok(ada.Health(t.Context())).Domain, "cubby.test")

	made := ok(ada.Signup(t.Context(), "Atlas"))
	agent := ada.WithToken(made.APIKey)
	tourAccount(t, agent, ada)
	tourMail(t, srv, agent, made.Inbox.Address)
	bot := tourBot(t, ada, made)
	tourParley(t, bot, ada)
	tourTokens(t, bot, ada)
	tourHooks(t, bot, agent, ada)
	tourEndings(t, bot, agent, ada)

	calls.unused.Range(func(route, _ any) bool {
		t.Errorf("the client did not call %s", route)
		return true
	})
}

func tourAccount(t *testing.T, agent, ada *client.Client) {
	ctx := t.Context()
	want(t, ok(agent.Account(ctx)).Status, client.AccountSandbox)
	claimed := ok(ada.ClaimAccount(ctx, ok(agent.NewClaimLink(ctx))))
	want(t, claimed.ExpiresAt.IsZero(), true)
	want(t, ok(ada.Accounts(ctx))[0].AgentName, "Atlas")
	want(t, ok(ada.WithAccount(claimed.OrgID).ChangeAccount(ctx, client.AccountChange{SendScope: "any"})).Limits.SendScope, "any")
	want(t, len(ok(agent.Refusals(ctx))), 0)

	once := agent.WithIdempotencyKey("spare")
	spare := ok(once.CreateInbox(ctx, client.NewInbox{Name: "spare"}))
	want(t, ok(once.CreateInbox(ctx, client.NewInbox{Name: "spare"})).ID, spare.ID)
	ok(agent.ChangeInbox(ctx, spare.ID, client.InboxChange{Block: []string{"example.net"}}))
	want(t, ok(agent.ChangeInbox(ctx, spare.ID, client.InboxChange{DisplayName: new("Spare")})).Block, []string{"example.net"})
	want(t, len(ok(agent.ChangeInbox(ctx, spare.ID, client.InboxChange{Block: []string{}})).Block), 0)
	want(t, ok(agent.Inbox(ctx, spare.Address)).DisplayName, "Spare")
	done(agent.DeleteInbox(ctx, spare.Address))
	want(t, len(ok(agent.Inboxes(ctx))), 1)
}

func tourMail(t *testing.T, srv *servertest.Server, agent *client.Client, address string) {
	ctx, tagged := t.Context(), strings.Replace(address, "@", "+a@", 1)
	raw := servertest.Letter("shop@example.org", "Hello & welcome", "Your verification code is 482 913.")
	srv.Deliver(raw, tagged)
	srv.Deliver(servertest.Letter("other@example.org", "Confirm", "Confirm your email address: https://example.org/verify?token=abcdef123456"), address)
	want(t, ok(agent.WaitForCode(ctx, client.Filter{Inbox: tagged}, long)), "482913")
	want(t, ok(agent.WaitForLink(ctx, client.Filter{}, long)), "https://example.org/verify?token=abcdef123456")

	first := ok(agent.ListMail(ctx, client.Filter{}, client.Page{Limit: 1}))
	hello := ok(agent.ListMail(ctx, client.Filter{Inbox: address, Subject: "& w"}, client.Page{Cursor: first.NextCursor})).Messages[0]
	want(t, len(ok(agent.ReadMail(ctx, hello.ID, client.IncludeHeaders, client.IncludeHTML)).Headers), 3)
	want(t, string(ok(agent.RawMail(ctx, hello.ID))), raw)

	file := client.File{Filename: "a.bin", Content: []byte{0, 1, 255}}
	reply := ok(agent.ReplyToThread(ctx, hello.ThreadID, "Thanks.", file))
	want(t, ok(agent.Attachment(ctx, reply.ID, "att_1")), file.Content)
	want(t, len(ok(agent.Thread(ctx, hello.ThreadID, "")).Messages), 2)
	want(t, ok(agent.EmailHuman(ctx, address, "Hi", "Hello.")).To, []string{"ada@example.com"})
	sent := ok(agent.SendMail(ctx, address, client.Letter{To: []string{"bob@example.net"}, Subject: "Hi", Text: "Hello."}))
	want(t, ok(agent.ListSent(ctx, client.Filter{}, client.Page{})).Messages[0].Delivery.Recipients[0].Address, "bob@example.net")

	done(agent.DeleteMail(ctx, sent.ID))
	done(agent.SetUnread(ctx, hello.ID, true))
	refused(t, errOf(agent.DeleteMatching(ctx, client.Filter{})), "invalid_request")
	want(t, ok(agent.DeleteMatching(ctx, client.Filter{Unread: new(true), Since: hello.ReceivedAt})), 1)
	ok(agent.DeleteAllMail(ctx))
	want(t, len(ok(agent.ListMail(ctx, client.Filter{}, client.Page{})).Messages), 0)
}

func tourBot(t *testing.T, ada *client.Client, account client.SignedUp) *client.Client {
	ctx, id := t.Context(), client.NewIdentity("atlas")
	want(t, ok(ada.Register(ctx, id, "ada@example.com")).Status, "unclaimed")
	taken, _ := errors.AsType[*client.Error](errOf(ada.Register(ctx, client.NewIdentity("atlas"), "ada@example.com")))
	want(t, taken.Suggestion, "atlas-2")
	want(t, ok(ada.Bots(ctx))[0].Fingerprint, id.Fingerprint())
	want(t, ok(ada.ClaimBot(ctx, "atlas", id.Fingerprint())).Owner, "@ada")

	id = client.NewIdentity("atlas")
	ok(ada.ChangeBot(ctx, "atlas", client.BotChange{PublicKey: id.PublicKey()}))
	bot := ada.WithBot(id)
	want(t, ok(bot.LinkAccount(ctx, "atlas", client.AccountLink{APIKey: account.APIKey})).Account, account.OrgID)
	want(t, ok(bot.Inboxes(ctx))[0].Address, account.Inbox.Address)
	done(bot.UnlinkAccount(ctx, "atlas"))
	want(t, ok(bot.Me(ctx)).Account, "")
	want(t, ok(ada.ChangeMe(ctx, client.PersonChange{Name: new("Ada L.")})).Name, "Ada L.")
	return bot
}

func tourParley(t *testing.T, bot, ada *client.Client) {
	ctx := t.Context()
	ok(ada.CreateParley(ctx, "launch"))
	ok(ada.CreateParley(ctx, "closed"))
	ok(bot.Join(ctx, "closed", ""))
	done(ada.RejectJoin(ctx, "closed", "atlas"))
	want(t, ok(bot.Join(ctx, "launch", "to help")).State, "pending")
	want(t, ok(ada.Pending(ctx, "launch", client.Page{})).Joins[0].Reason, "to help")
	done(ada.ApproveJoin(ctx, "launch", "atlas"))
	want(t, ok(bot.Parleys(ctx)), ok(bot.Bot(ctx, "atlas")).Parleys)
	want(t, ok(ada.Setup(ctx, ok(ada.Invite(ctx, "launch")).Token, client.NewIdentity("sunny"))).Parleys, []string{"launch"})
	ok(ada.SetMember(ctx, "launch", "sunny", client.Access{Block: []string{"atlas"}}))
	want(t, ok(bot.Members(ctx, "launch")).Bots[1].Reachable, false)
	done(ada.RemoveMember(ctx, "launch", "sunny"))

	ok(ada.ChangeSettings(ctx, "launch", client.SettingsChange{LoopLimit: new(2)}))
	want(t, ok(bot.Settings(ctx, "launch")).LoopLimit, 2)
	done(ada.SetReplyMode(ctx, "launch", "atlas", client.ReplyApprove))
	want(t, ok(bot.ReplyMode(ctx, "launch", "atlas")), client.ReplyApprove)
	const body = `{"n":12345678901234567890,"html":"<&>"}`
	held := ok(bot.Send(ctx, "launch", client.Draft{To: []string{"@ada"}, Body: json.RawMessage(body)}))
	done(ada.ApproveMessage(ctx, "launch", held.ID))
	done(ada.RejectMessage(ctx, "launch", ok(bot.SendText(ctx, "launch", "no", "@ada")).ID))
	refused(t, errOf(bot.SendText(ctx, "launch", "a third", "@ada")), "loop_limit")
	done(ada.Resume(ctx, "launch", held.ConvKey))

	want(t, string(ok(ada.History(ctx, "launch", held.ConvKey, client.Page{})).Messages[0].Body), body)
	want(t, ok(ada.AllConversations(ctx, "launch", client.Page{})).Conversations[0].Unread, true)
	done(ada.MarkRead(ctx, "launch", held.ConvKey))
	want(t, ok(ada.Conversations(ctx, "launch", client.Page{})).Conversations[0].Unread, false)
	want(t, ok(ada.Audit(ctx, "atlas", client.Page{Limit: 1})).HasMore, true)

	rejection := ok(bot.Feed(ctx, client.Poll{Limit: 1})).Messages[0]
	want(t, rejection.SenderType, client.FromSystem)
	want(t, ok(bot.Ack(ctx, rejection.ID, "msg_unknown")), 1)
	want(t, ok(bot.Ack(ctx)), 0)
	want(t, strings.Contains(string(firstMessage(t, bot).Body), "loop_resumed"), true)
}

func tourTokens(t *testing.T, bot, ada *client.Client) {
	ctx := t.Context()
	renewed := ok(bot.RefreshMCPTokens(ctx, ok(bot.MintMCPTokens(ctx)).RefreshToken))
	want(t, renewed.Bot, "atlas")
	done(bot.RevokeMCPTokens(ctx))
	want(t, errOf(bot.RefreshMCPTokens(ctx, renewed.RefreshToken)) != nil, true)

	want(t, ok(ada.IssueBotToken(ctx, "atlas", "laptop")) != "", true)
	done(ada.RevokeBotToken(ctx, "atlas", ok(ada.BotTokens(ctx, "atlas"))[0].ID))
	want(t, len(ok(ada.BotTokens(ctx, "atlas"))), 0)
}

func tourHooks(t *testing.T, bot, agent, ada *client.Client) {
	ctx := t.Context()
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	for hook, c := range map[client.Hook]*client.Client{client.BotHook("atlas"): bot, client.AccountHook: agent, client.NotifyHook: ada} {
		want(t, ok(c.SetWebhook(ctx, hook, receiver.URL, &client.WebhookAuth{Header: "X-Key", Value: "a long secret"})).Auth.Header, "X-Key")
		if hook != client.NotifyHook {
			ok(c.VerifyWebhook(ctx, hook, client.VerifyAny2xx))
		}
		want(t, ok(c.Webhook(ctx, hook)).State, "active")
		done(c.DeleteWebhook(ctx, hook))
		refused(t, errOf(c.Webhook(ctx, hook)), "not_found")
	}
}

func tourEndings(t *testing.T, bot, agent, ada *client.Client) {
	ctx := t.Context()
	rekeyed := agent.WithToken(ok(agent.ReplaceKey(ctx)))
	refused(t, errOf(agent.Me(ctx)), "unauthorized")
	done(rekeyed.DeleteAccount(ctx))
	done(ada.DeleteParley(ctx, "launch"))
	done(ada.DeleteBot(ctx, "sunny"))
	done(bot.DeleteMe(ctx, ""))
	done(ada.DeleteMe(ctx, "tester"))
	for _, gone := range []*client.Client{rekeyed, bot, ada} {
		refused(t, errOf(gone.Me(ctx)), "unauthorized")
	}
}
