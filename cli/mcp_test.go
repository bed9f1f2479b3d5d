package cli_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/cubby/cli"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/store/feed"
)

// bridge runs "cubby mcp", and connects the Go SDK's client to it.
func (d *desk) bridge() *mcp.ClientSession {
	stdin, toBridge := io.Pipe()
	fromBridge, stdout := io.Pipe()
	exit := make(chan int)
	go func() {
		code := cli.Run(d.ctx, []string{"mcp"}, stdin, stdout, d.t.Output())
		_, _ = stdin.Close(), stdout.Close()
		exit <- code
	}()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(d.ctx, &mcp.IOTransport{Reader: fromBridge, Writer: toBridge}, nil)
	if err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(func() {
		if _ = session.Close(); <-exit != 0 {
			d.t.Error("the bridge failed")
		}
	})
	return session
}

func (d *desk) wantTool(session *mcp.ClientSession, tool, text string) {
	d.t.Helper()
	result, err := session.CallTool(d.ctx, &mcp.CallToolParams{Name: tool})
	if got, _ := json.Marshal(result); err != nil || result.IsError || !strings.Contains(string(got), text) {
		d.t.Errorf("%s: %v %s, want %s", tool, err, got, text)
	}
}

func TestTheBridgeJoinsAKeyAndAnUnlinkedBot(t *testing.T) {
	d := newDesk(t)
	d.cubby("mcp").exits(1, "has no API key or bot")
	ada, address := d.AddPerson("ada"), d.signup("")
	d.cubby("bot register atlas --owner " + ada.Email).prints()
	ada.Do("POST /v1/bots/atlas/claim", nil).OK()

	session := d.bridge()
	if list, err := session.ListTools(d.ctx, nil); err != nil || len(list.Tools) != 19 || session.InitializeResult().ProtocolVersion != "2026-07-28" {
		t.Fatalf("%v: %+v on %+v", err, list, session.InitializeResult())
	}
	d.mailCode(address, "482913")
	d.wantTool(session, "get_verification", `"code":"482913"`)

	d.Clock.Advance(2 * time.Hour) // a refresh needs no signature, whose clock would now be wrong
	d.wantTool(session, "whoami", `"name":"atlas"`)
	d.Clock.Advance(-2 * time.Hour)

	ada.Do("PATCH /v1/bots/atlas", servertest.JSON{"disabled": true}).OK()
	if _, err := session.CallTool(d.ctx, &mcp.CallToolParams{Name: "whoami"}); err == nil || !strings.Contains(err.Error(), "disabled") {
		t.Errorf("a disabled bot got %v", err)
	}
	d.wantTool(session, "list_inboxes", address)
	ada.Do("PATCH /v1/bots/atlas", servertest.JSON{"disabled": false}).OK()
	d.wantTool(session, "whoami", `"name":"atlas"`)
}

func TestTheBridgeSpeaksTheOldProtocolAndEndsWaits(t *testing.T) {
	d := newDesk(t)
	invite, _ := d.invite()
	d.cubby("setup sunny --invite " + invite).prints()

	stdin, typed := io.Pipe()
	answers, stdout := io.Pipe()
	exit := make(chan int)
	go func() { exit <- cli.Run(d.ctx, []string{"mcp"}, stdin, stdout, t.Output()) }()
	say := func(line string) { _, _ = io.WriteString(typed, `{"jsonrpc":"2.0",`+line+"}\n") }
	decoder := json.NewDecoder(answers)
	hear := func(text string) {
		t.Helper()
		var answer json.RawMessage
		if err := decoder.Decode(&answer); err != nil || !strings.Contains(string(answer), text) {
			t.Errorf("%v: %.300s, want %s", err, answer, text)
		}
	}
	say(`"id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	hear(`"protocolVersion":"2025-06-18"`)
	say(`"method":"notifications/initialized"`)
	say(`"id":2,"method":"no/such"`)
	hear(`"code":-32601`)

	const wait = `"id":3,"method":"tools/call","params":{"name":"read_inbox","arguments":{"wait":45}}`
	say(wait)
	d.UntilWatched(feed.Topic("sunny"), 1)
	say(`"method":"notifications/cancelled","params":{"requestId":3}`)
	d.UntilWatched(feed.Topic("sunny"), 0)
	say(`"id":"four","method":"tools/list"`)
	hear(`"id":"four","result"`)

	say(wait)
	d.UntilWatched(feed.Topic("sunny"), 1)
	_ = typed.Close()
	d.UntilWatched(feed.Topic("sunny"), 0)
	if code := <-exit; code != 0 {
		t.Errorf("exit %d", code)
	}
}

func TestTheBridgeSaysWhyItCannotStart(t *testing.T) {
	d := newDesk(t)
	t.Setenv("CUBBY_API_KEY", "rz_live_wrong")
	d.cubby("mcp").exits(1, "unknown, expired or revoked")
}
