package mcp_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/parley"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store"
)

type args = servertest.JSON

var (
	mailTools = strings.Fields("account_status list_inboxes create_inbox list_messages read_message wait_for_email get_verification read_attachment read_thread")
	sendTools = strings.Fields("email_my_human reply_to_email send_email")
	botTools  = strings.Fields("whoami list_parleys get_parley list_members send_message read_inbox ack_messages " +
		"list_conversations read_conversation request_join")
	ownerTools = strings.Fields("list_pending approve_join approve_message reject_message set_reply_mode")
)

// A team is a person, their parley "lab", and two bots in it.
type team struct {
	*servertest.Server
	ada          *servertest.Person
	atlas, sunny *servertest.Bot
}

func newTeam(t *testing.T, changes ...func(*config.Config)) team {
	t.Helper()
	srv := servertest.Start(t, changes...)
	ada := srv.AddPerson("ada")
	ada.AddParley("lab")
	ada.LiftLimits("lab")
	return team{srv, ada, ada.AddBot("atlas", "lab"), ada.AddBot("sunny", "lab")}
}

// linkMail gives atlas a mail account.
func (tm team) linkMail() *servertest.Agent {
	agent := tm.ada.Claim(tm.Signup("atlas"))
	tm.atlas.Do("PUT /v1/bots/atlas/account", args{"api_key": agent.APIKey}).OK()
	return agent
}

func wantTools(t *testing.T, who string, c *servertest.Client, groups ...[]string) {
	t.Helper()
	want := slices.Sorted(slices.Values(slices.Concat(groups...)))
	if got := c.ToolNames(); !slices.Equal(got, want) {
		t.Errorf("%s has the tools %v, want %v", who, got, want)
	}
}

func TestToolsFollowTheCredential(t *testing.T) {
	tm := newTeam(t, servertest.Throwaway)
	sandbox, token := tm.Signup("loner"), tm.atlas.MCP()
	wantTools(t, "a sandbox key", sandbox.Client, mailTools)
	wantTools(t, "a key in x-api-key", tm.Anonymous().With("X-Api-Key", sandbox.APIKey), mailTools)
	wantTools(t, "a minted token", token, botTools)
	wantTools(t, "an owner grant", tm.ada.GrantOwner("atlas"), botTools, ownerTools)

	agent := tm.linkMail()
	wantTools(t, "a claimed key", agent.Client, mailTools, sendTools)
	wantTools(t, "a linked bot", token, botTools, mailTools, sendTools)
	tm.ada.Do("PATCH /v1/account", args{"send_scope": "none"}).OK()
	wantTools(t, "a bot that may not send", token, botTools, mailTools)

	bob := tm.AddPerson("bob")
	bob.AddBot("bobs-bot")
	wantTools(t, "the grant of someone who owns no parley", bob.GrantOwner("bobs-bot"), botTools)

	answer := token.RPC("tools/call", args{"name": "list_pending", "arguments": args{}}).OK()
	if !strings.Contains(string(answer.Body), `"code":-32602`) || !strings.Contains(string(answer.Body), "owner scope") {
		t.Errorf("a tool of another credential gave %s", answer.Body)
	}
}

func TestSchemasArePlainAndAnnotationsHonest(t *testing.T) {
	tm := newTeam(t, servertest.Throwaway)
	tm.linkMail()
	type list struct {
		Result struct {
			CacheScope string
			Tools      []struct {
				Name, Description string
				InputSchema       json.RawMessage
				Annotations       struct{ ReadOnlyHint bool }
			}
		}
	}
	listed := tm.ada.GrantOwner("atlas").RPC("tools/list", args{}).As[list]().Result
	if listed.CacheScope != "private" || len(listed.Tools) != 27 {
		t.Fatalf("%d tools, cacheScope %q", len(listed.Tools), listed.CacheScope)
	}
	readOnly := strings.Fields("account_status list_inboxes list_messages read_attachment read_thread whoami list_parleys get_parley " +
		"list_members read_inbox list_conversations read_conversation list_pending")
	for _, tool := range listed.Tools {
		schema := string(tool.InputSchema)
		for _, bad := range []string{`"null"`, `"type":[`, "anyOf", "$ref", `"extract"`, "60"} {
			if strings.Contains(schema, bad) {
				t.Errorf("the schema of %s has %s: %s", tool.Name, bad, schema)
			}
		}
		if !strings.Contains(schema, `"properties"`) || !strings.Contains(schema, `"additionalProperties":false`) || len(tool.Description) > 300 {
			t.Errorf("%s: %s %s", tool.Name, tool.Description, schema)
		}
		if tool.Annotations.ReadOnlyHint != slices.Contains(readOnly, tool.Name) {
			t.Errorf("%s has readOnlyHint %v", tool.Name, tool.Annotations.ReadOnlyHint)
		}
	}
}

func TestResultsMirrorREST(t *testing.T) {
	tm := newTeam(t)
	agent, token := tm.linkMail(), tm.atlas.MCP()
	tm.Deliver(servertest.Letter("eve@example.org", "Hello", "A <b> & c."), agent.Address)
	read, sent := agent.Newest(), tm.sunny.Send("lab", "hello", "atlas")
	agent.Newest() // from now on, reading changes nothing

	for _, c := range []struct {
		tool string
		args args
		path string
	}{
		{"account_status", nil, "/v1/account"},
		{"list_inboxes", nil, "/v1/inboxes"},
		{"list_messages", args{"from": "example.org", "inbox_id": agent.Address}, "/v1/messages?from=example.org"},
		{"read_message", args{"message_id": read.ID, "include": "headers"}, "/v1/messages/" + read.ID + "?include=headers"},
		{"read_thread", args{"thread_id": read.ThreadID}, "/v1/threads/" + read.ThreadID},
		{"list_parleys", nil, "/v1/parleys"},
		{"get_parley", args{"parley": "lab"}, "/v1/parleys/lab"},
		{"read_inbox", args{"after": 0}, "/v1/inbox"},
		{"list_conversations", args{"parley": "lab"}, "/v1/parleys/lab/conversations"},
		{"read_conversation", args{"parley": "lab", "conv_key": sent.ConvKey}, "/v1/parleys/lab/conversations/" + sent.ConvKey},
	} {
		got, _ := json.Marshal(token.Tool(c.tool, c.args).As[any]())
		want, _ := json.Marshal(tm.atlas.Get(c.path).As[any]())
		if string(got) != string(want) {
			t.Errorf("%s gave\n%s\nand REST\n%s", c.tool, got, want)
		}
	}
}

func TestHeldIsAResultAndARefusalSaysNotToResend(t *testing.T) {
	tm := newTeam(t)
	token, hello := tm.atlas.MCP(), args{"parley": "lab", "to": []string{"sunny"}, "text": "hello"}
	tm.ada.SetReplyMode("lab", "atlas", "approve")
	if r := token.Tool("send_message", hello).As[parley.Receipt](); r.Status != parley.StatusHeld || r.Note == "" {
		t.Errorf("held: %+v", r)
	}
	tm.ada.SetReplyMode("lab", "atlas", "off")
	answer := token.Tool("send_message", hello)
	if got, want := answer.Refused(403, "reply_mode_off"), tm.atlas.Say("lab", "hello", "sunny").Refused(403, "reply_mode_off"); got.Error != want.Error {
		t.Errorf("the tool said %q, and REST %q", got.Error, want.Error)
	}
	if !strings.Contains(string(answer.Body), `"note":"This was refused. Do not resend`) {
		t.Errorf("refused: %s", answer.Body)
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	tm := newTeam(t)
	tm.linkMail()
	token := tm.atlas.MCP()
	for _, c := range []struct {
		tool  string
		args  args
		names string
	}{
		{"list_messages", args{"sender": "a@example.org"}, `"sender"`},
		{"list_messages", args{"from": ""}, `"from"`},
		{"list_messages", args{"inbox_id": ""}, `"inbox_id"`},
		{"list_messages", args{"limit": "many"}, `"limit"`},
		{"list_messages", args{"offset": 7}, `"offset"`},
		{"list_messages", args{"offset": -1}, `"offset"`},
		{"whoami", args{"verbose": true}, `"verbose"`},
		{"read_message", nil, `"message_id" is missing`},
		{"get_verification", args{"timeout": -1}, `"timeout"`},
		{"send_message", args{"parley": "lab", "to": "sunny", "text": "x"}, `"to"`},
		{"send_message", args{"parley": "lab", "to": []string{"sunny"}, "text": " "}, `"text"`},
		{"send_message", args{"parley": "lab", "to": []string{"sunny"}, "text": nil}, `"text" is missing`},
	} {
		if p := token.Tool(c.tool, c.args).Refused(400, "invalid_request"); !strings.Contains(p.Message, c.names) {
			t.Errorf("%s %v: %q does not name %s", c.tool, c.args, p.Message, c.names)
		}
	}
	token.Tool("list_messages", args{"from": nil, "limit": nil}).OK()
	token.Tool("send_message", args{"parley": "lab", "to": []string{strings.Repeat("<", 50_000)}, "text": "x"}).Want(403)
}

func TestAGrantCannotSuperviseItsOwnBot(t *testing.T) {
	tm := newTeam(t)
	grant := tm.ada.GrantOwner("atlas")
	tm.ada.AddParley("den")
	grant.Tool("request_join", args{"parley": "den"}).OK()
	tm.ada.SetReplyMode("lab", "atlas", "approve")
	held := tm.atlas.Send("lab", "let me", "sunny")

	grant.Tool("approve_join", args{"parley": "den", "bot": "ATLAS"}).Refused(403, "self_approval")
	grant.Tool("approve_message", args{"parley": "lab", "message_id": held.ID}).Refused(403, "self_approval")
	grant.Tool("set_reply_mode", args{"parley": "lab", "bot": "atlas", "reply_mode": "auto"}).Refused(403, "self_approval")
	if pending := grant.Tool("list_pending", nil).As[parley.Pending](); len(pending.Joins) != 1 || len(pending.Messages) != 1 {
		t.Errorf("pending: %+v", pending)
	}
	grant.Tool("set_reply_mode", args{"parley": "lab", "bot": "atlas", "reply_mode": "off"}).OK()

	tm.AddPerson("bob").AddParley("bobs")
	grant.Tool("list_pending", args{"parley": "bobs"}).Want(403)
}

func TestEveryCallIsLoggedWithoutItsText(t *testing.T) {
	tm := newTeam(t)
	agent, token := tm.linkMail(), tm.atlas.MCP()
	token.Tool("send_message", args{"parley": "lab", "to": []string{"sunny"}, "text": "the secret"}).OK()
	token.Tool("get_parley", args{"parley": "the secret"}).Want(404)
	token.RPC("tools/call", args{"name": "approve_join"})
	tm.ada.GrantOwner("atlas").Tool("list_pending", args{"parley": "lab"}).OK()
	agent.Tool("list_inboxes", nil).OK()
	if err := tm.App.DB.Update(func(*store.Tx) error { return nil }); err != nil { // deferred writes join it
		t.Fatal(err)
	}

	var got []string
	log := tm.ada.Get("/v1/audit")
	for _, e := range slices.Backward(log.As[account.AuditPage]().Events) {
		if strings.HasPrefix(e.Action, "tool.") {
			got = append(got, strings.Join([]string{e.Actor, e.Via, e.Action, e.Parley, e.Outcome}, "|"))
		}
	}
	want := []string{
		"atlas||tool.send_message|lab|ok", "atlas||tool.get_parley||not_found", "atlas||tool.approve_join||forbidden",
		"@ada|atlas|tool.list_pending|lab|ok", agent.OrgID + "||tool.list_inboxes||ok",
	}
	if !slices.Equal(got, want) || strings.Contains(string(log.Body), "secret") {
		t.Errorf("the log has %q, want %q\n%s", got, want, log.Body)
	}
}

func TestTheDoor(t *testing.T) {
	tm := newTeam(t, func(c *config.Config) { c.PublicURL = "https://agents.example.com" })
	token, ping := tm.atlas.MCP(), args{}
	const challenge = `Bearer resource_metadata="https://agents.example.com/.well-known/oauth-protected-resource/mcp", scope="bot"`
	for want, answer := range map[string]*servertest.Response{
		challenge:                             tm.Anonymous().Get("/mcp"),
		challenge + `, error="invalid_token"`: tm.ada.RPC("ping", ping), // a person's token is for REST
	} {
		if answer.Refused(401, "unauthorized"); answer.Header.Get("WWW-Authenticate") != want {
			t.Errorf("the challenge is %q, want %q", answer.Header.Get("WWW-Authenticate"), want)
		}
	}
	token.Get("/v1/me").Refused(401, "unauthorized")
	token.Get("/mcp").Want(http.StatusMethodNotAllowed)
	token.With("Host", "agents.example.com").With("Accept", "application/json").RPC("ping", ping).OK()
	token.With("Host", "other.example.com").RPC("ping", ping).Refused(421, "host_not_allowed")
	token.With("Origin", "https://agents.example.com").RPC("ping", ping).OK()
	token.With("Origin", "https://other.example.com").RPC("ping", ping).Refused(403, "cross_origin")
	token.RPC("ping", args{"padding": strings.Repeat("x", 1<<20)}).Refused(413, "payload_too_large")
	token.Do("POST /mcp", ` [{"jsonrpc":"2.0","id":1,"method":"ping"}]`).Refused(400, "invalid_request")
	token.With("Content-Type", "application/json").Do("POST /mcp", `{"jsonrpc":`).Want(400)

	if me := token.Tool("whoami", nil).As[lifecycle.Me](); me.Name != "atlas" || me.Owner != "@ada" {
		t.Errorf("whoami: %+v", me)
	}
}

func TestCallsAreRateLimited(t *testing.T) {
	srv := servertest.Start(t, func(c *config.Config) { c.HTTP.RequestsPerSecond = 2 })
	agent := srv.Signup("atlas")
	for range 100 {
		if answer := agent.RPC("ping", args{}); answer.Status != http.StatusOK {
			answer.Refused(429, "rate_limited")
			return
		}
	}
	t.Error("no call was refused")
}
