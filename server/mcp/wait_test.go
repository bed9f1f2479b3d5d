package mcp_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/cubby/internal/servertest"
	"example.com/cubby/mail"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store/feed"
)

type verification struct {
	Status, Code, Link, Trust string
	Message                   *mail.Summary
	NearMisses                []mail.NearMiss `json:"near_misses"`
}

func codeMail(code string) string {
	return servertest.Letter("Shop <hello@shop.example>", "Confirm your email",
		"Your verification code is "+code+".\n\nOr verify your email: https://shop.example/verify?token=abcdef0123456789&next=home")
}

// start calls a tool in the background, and returns once it waits on topic.
func start(c *servertest.Client, topic, tool string, arguments args) <-chan *servertest.Response {
	answer := make(chan *servertest.Response, 1)
	go func() { answer <- c.Tool(tool, arguments) }()
	c.Server.UntilWatched(topic, 1)
	return answer
}

func TestOneCallGivesTheCode(t *testing.T) {
	srv := servertest.Start(t)
	agent := srv.Signup("atlas")
	answer := start(agent.Client, mail.Topic(agent.OrgID), "get_verification", args{"from": "shop.example"})
	srv.Deliver(servertest.Letter("hello@shop.example", "Welcome", "Glad to have you."), agent.Address)
	srv.Deliver(codeMail("482 913"), agent.Address)

	got := (<-answer).As[verification]()
	if got.Status != "ok" || got.Code != "482913" || got.Link != "https://shop.example/verify?token=abcdef0123456789&next=home" ||
		got.Trust != "untrusted" || *got.Message.Subject != "Confirm your email" {
		t.Errorf("got %+v", got)
	}
	again := agent.Tool("get_verification", args{"timeout": 0}).As[verification]()
	if again.Status != "timeout" || again.Code != "" || again.Message != nil || len(again.NearMisses) == 0 {
		t.Errorf("the second call got %+v", again)
	}
}

func TestNoToolHoldsLongerThan45Seconds(t *testing.T) {
	tm := newTeam(t)
	agent := tm.linkMail()
	for _, tool := range []string{"get_verification", "wait_for_email"} {
		answer := start(agent.Client, mail.Topic(agent.OrgID), tool, args{"timeout": 600})
		tm.Clock.Advance(45 * time.Second)
		if got := soon(t, answer).As[verification](); got.Status != "timeout" {
			t.Errorf("%s: %+v", tool, got)
		}
	}
	answer := start(tm.atlas.MCP(), feed.Topic("atlas"), "read_inbox", args{"wait": 600})
	tm.Clock.Advance(45 * time.Second)
	soon(t, answer).OK()
}

// soon gives up before the 15 seconds by which REST's longest wait exceeds a tool's.
func soon(t *testing.T, answer <-chan *servertest.Response) *servertest.Response {
	t.Helper()
	select {
	case res := <-answer:
		return res
	case <-time.After(14 * time.Second):
		t.Fatal("the call is still held")
		return nil
	}
}

func TestReadInboxWakesForAMessageAndForARevocation(t *testing.T) {
	tm := newTeam(t)
	token := tm.atlas.MCP()
	answer := start(token, feed.Topic("atlas"), "read_inbox", args{"wait": 45})
	sent := tm.sunny.Send("lab", "hello", "atlas")
	page := (<-answer).As[lifecycle.InboxPage]()
	if len(page.Messages) != 1 || page.Messages[0].ID != sent.ID || page.Messages[0].Trust != "untrusted" {
		t.Fatalf("got %+v", page)
	}
	answer = start(token, feed.Topic("atlas"), "read_inbox", args{"wait": 45, "after": page.NextCursor})
	tm.atlas.Do("DELETE /v1/mcp/token", nil).OK()
	soon(t, answer).Refused(401, "unauthorized")
}

func TestAnAbandonedWaitDoesNotUseUpTheCode(t *testing.T) {
	for name, abandon := range map[string]func(agent *servertest.Agent, hangUp func()){
		"hanging up": func(_ *servertest.Agent, hangUp func()) { hangUp() },
		"a notification": func(agent *servertest.Agent, _ func()) {
			agent.With("Content-Type", "application/json").
				Do("POST /mcp", `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`).Want(http.StatusAccepted)
		},
	} {
		t.Run(name, func(t *testing.T) {
			srv := servertest.Start(t)
			agent := srv.Signup("atlas")
			ctx, hangUp := context.WithCancel(t.Context())
			defer hangUp()
			r, _ := http.NewRequestWithContext(ctx, http.MethodPost, srv.URL+"/mcp",
				strings.NewReader(`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"get_verification"}}`))
			r.Header = http.Header{"Content-Type": {"application/json"}, "X-Api-Key": {agent.APIKey}, "Mcp-Protocol-Version": {"2025-06-18"}}
			go func() {
				if res, err := http.DefaultClient.Do(r); err == nil {
					_ = res.Body.Close()
				}
			}()
			srv.UntilWatched(mail.Topic(agent.OrgID), 1)
			abandon(agent, hangUp)
			srv.UntilWatched(mail.Topic(agent.OrgID), 0)

			srv.Deliver(codeMail("482913"), agent.Address)
			if got := agent.Tool("get_verification", args{"timeout": 0}).As[verification](); got.Code != "482913" {
				t.Errorf("got %+v", got)
			}
		})
	}
}
