package mcp_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/cubby/internal/servertest"
	"example.com/cubby/mail"
	"example.com/cubby/parley"
	"example.com/cubby/server/lifecycle"
)

// pieces follows next_offset to the end of a result.
func pieces[T any](t *testing.T, c *servertest.Client, tool string, arguments args) (all []T) {
	t.Helper()
	next := args{}
	maps.Copy(next, arguments)
	for {
		answer := c.Tool(tool, next)
		all = append(all, answer.As[T]())
		mark := answer.As[struct {
			Truncated  bool
			NextOffset int `json:"next_offset"`
		}]()
		if mark.NextOffset == 0 {
			return all
		}
		if last, _ := next["offset"].(int); !mark.Truncated || mark.NextOffset <= last {
			t.Fatalf("%s: after offset %d came %+v", tool, last, mark)
		}
		next["offset"] = mark.NextOffset
	}
}

// prose returns about size bytes of text that never repeats, with all that JSON escapes.
func prose(size int) string {
	var b strings.Builder
	for i := 0; b.Len() < size; i++ {
		fmt.Fprintf(&b, "Line %x says \"größer\" <b> & 日本語 😀 \\ and more words.\n", i)
	}
	return b.String()
}

func TestALongMailComesInPieces(t *testing.T) {
	srv := servertest.Start(t)
	agent := srv.Signup("atlas")
	srv.Deliver(servertest.Letter("hello@shop.example", "Report", "Your verification code is 482913.\n\n"+prose(500_000)), agent.Address)
	whole := agent.Newest()

	text := ""
	all := pieces[mail.Message](t, agent.Client, "read_message", args{"message_id": whole.ID})
	for _, piece := range all {
		if text += piece.Text; piece.ID != whole.ID || piece.Trust != "untrusted" || piece.Extracted.OTP.Value != "482913" {
			t.Fatalf("a piece lacks what every piece should have: %+v", piece.Summary)
		}
	}
	if text != whole.Text || len(all) > 30 {
		t.Errorf("%d pieces have %d bytes of text, want %d", len(all), len(text), len(whole.Text))
	}
}

func TestALongTextDoesNotCostAWaitItsCodes(t *testing.T) {
	srv := servertest.Start(t)
	agent := srv.Signup("atlas")
	for i := range 5 {
		srv.Deliver(codeMail(fmt.Sprint(482910+i))+strings.ReplaceAll(prose(40_000), "\n", "\r\n"), agent.Address)
	}
	texts := map[string]string{}
	for _, piece := range pieces[mail.WaitResult](t, agent.Client, "wait_for_email", args{"exclude_returned": true}) {
		if len(piece.Messages) != 5 {
			t.Fatalf("a piece has %d mails", len(piece.Messages))
		}
		for i, m := range piece.Messages {
			if texts[m.ID] += m.Text; m.Extracted.OTP.Value != fmt.Sprint(482914-i) || m.Extracted.PrimaryLink == nil {
				t.Fatalf("mail %d has %+v", i, m.Extracted)
			}
		}
	}
	for id, text := range texts {
		if text != agent.Get("/v1/messages/" + id).As[mail.Message]().Text {
			t.Errorf("the pieces of %s do not add up", id)
		}
	}
}

func TestHugeHeadersDoNotCostAWaitItsCode(t *testing.T) {
	srv := servertest.Start(t)
	agent := srv.Signup("atlas")
	huge := servertest.Letter("hello@shop.example", strings.Repeat("<&> ", 3000), "Your verification code is 482913.")
	srv.Deliver(huge, agent.Address)
	if got := agent.Tool("wait_for_email", nil).As[mail.WaitResult](); got.Messages[0].Extracted.OTP.Value != "482913" {
		t.Errorf("got %+v", got.Messages[0].Extracted)
	}
	srv.Deliver(strings.Replace(huge, "482913", "111222", 1), agent.Address)
	if got := agent.Tool("get_verification", nil).As[verification](); got.Code != "111222" || got.Message.ID == "" {
		t.Errorf("got the code %q", got.Code)
	}
}

func TestManyMailsAndALongThread(t *testing.T) {
	srv := servertest.Start(t)
	agent := srv.Signup("atlas")
	for i := range 100 {
		srv.Deliver(servertest.Letter("eve@example.org", strings.Repeat("Part ", 2*i), prose(i%50*i%1500+i/99*40_000),
			fmt.Sprintf("Message-ID: <%d@example.org>", i), "References: <0@example.org>"), agent.Address)
	}
	var want, byOffset, byCursor []string
	for _, m := range agent.Mails("?limit=100") {
		want = append(want, m.ID)
	}
	for _, page := range pieces[mail.Page](t, agent.Client, "list_messages", args{"limit": 100}) {
		for _, m := range page.Messages {
			byOffset = append(byOffset, m.ID)
		}
	}
	for page := (mail.Page{HasMore: true}); page.HasMore; {
		page = agent.Tool("list_messages", args{"limit": 100, "cursor": page.NextCursor}).As[mail.Page]()
		for _, m := range page.Messages {
			byCursor = append(byCursor, m.ID)
		}
	}
	if !slices.Equal(byOffset, want) || !slices.Equal(byCursor, want) {
		t.Errorf("of %d mails, offsets gave %d and cursors %d", len(want), len(byOffset), len(byCursor))
	}

	thread, texts := agent.Newest().ThreadID, map[string]string{}
	for _, piece := range pieces[mail.Thread](t, agent.Client, "read_thread", args{"thread_id": thread}) {
		for _, m := range piece.Messages {
			texts[m.ID] += m.Text
		}
	}
	for _, m := range agent.Get("/v1/threads/" + thread).As[mail.Thread]().Messages {
		if texts[m.ID] != m.Text {
			t.Errorf("the pieces of %q do not add up", *m.Subject)
		}
	}

	waited := agent.Tool("wait_for_email", nil).As[struct {
		Messages []mail.Arrived
		Omitted  []string `json:"omitted_ids"`
	}]()
	if n := len(waited.Messages); n < 10 || n == 20 || !slices.Equal(waited.Omitted, want[n:20]) {
		t.Errorf("the wait gave %d mails, and named %d more", len(waited.Messages), len(waited.Omitted))
	}
}

func textOf(body json.RawMessage) string {
	var b struct{ Text string }
	_ = json.Unmarshal(body, &b)
	return b.Text
}

func TestAHundredLargeMessages(t *testing.T) {
	tm := newTeam(t)
	token, want := tm.atlas.MCP(), map[string]string{}
	var last parley.Receipt
	for i := range 100 {
		text := prose([]int{100, 3_000, 9_000, 200, 40_000}[i%5] + i)
		last = tm.sunny.Send("lab", text, "atlas")
		want[last.ID] = text
	}

	got := map[string]string{}
	for page := (lifecycle.InboxPage{HasMore: true}); page.HasMore; {
		for _, page = range pieces[lifecycle.InboxPage](t, token, "read_inbox", args{"after": page.NextCursor, "limit": 30}) {
			for _, m := range page.Messages {
				got[m.ID] += textOf(m.Body)
			}
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("the pieces of %d messages do not add up to the %d that were sent", len(got), len(want))
	}

	first := token.Tool("read_inbox", nil).As[lifecycle.InboxPage]()
	if newest := first.Messages[len(first.Messages)-1]; !first.HasMore || first.NextCursor != newest.Cursor || textOf(newest.Body) != want[newest.ID] {
		t.Errorf("the first piece leads on from %d, and ends with %d", first.NextCursor, newest.Cursor)
	}

	history := pieces[parley.History](t, token, "read_conversation", args{"parley": "lab", "conv_key": last.ConvKey, "limit": 10})
	if history[0].Messages[0].ID != last.ID || history[0].NextCursor != nil || history[len(history)-1].NextCursor == nil {
		t.Errorf("the newest message is not in the first piece, or the cursor is not in the last alone")
	}
}

func TestAnOwnerCanApproveALargeMessage(t *testing.T) {
	tm := newTeam(t)
	tm.ada.SetReplyMode("lab", "sunny", "approve")
	held := tm.sunny.Send("lab", prose(40_000), "@ada")
	approved := tm.ada.GrantOwner("atlas").Tool("approve_message", args{"parley": "lab", "message_id": held.ID})
	if approved.As[parley.Message]().Status != parley.StatusDelivered || !bytes.HasSuffix(approved.Body, []byte(`"truncated":true}`)) {
		t.Errorf("got …%s", approved.Body[len(approved.Body)-200:])
	}
}

func TestAttachmentsComeInPieces(t *testing.T) {
	srv := servertest.Start(t)
	agent := srv.Signup("atlas")
	binary := make([]byte, 100_001)
	_, _ = rand.NewChaCha8([32]byte{}).Read(binary)
	files := [][]byte{[]byte(prose(100_000)), binary, {}}
	raw := "From: eve@example.org\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n"
	for _, data := range files {
		raw += "--b\r\nContent-Disposition: attachment; filename=\"" + strings.Repeat("&", 900) + "\"\r\nContent-Transfer-Encoding: base64\r\n\r\n"
		for line := range slices.Chunk(data, 57) {
			raw += base64.StdEncoding.EncodeToString(line) + "\r\n"
		}
	}
	srv.Deliver(raw+"\r\n--b--\r\n", agent.Address)

	type piece struct{ Encoding, Content, Trust string }
	for i, encoding := range []string{"text", "base64", "text"} {
		content := ""
		for _, p := range pieces[piece](t, agent.Client, "read_attachment", args{"message_id": agent.Newest().ID, "attachment_id": fmt.Sprint("att_", i+1)}) {
			if content += p.Content; p.Encoding != encoding || p.Trust != "untrusted" {
				t.Fatalf("file %d came as %s, %s", i, p.Encoding, p.Trust)
			}
		}
		if want := map[string]string{"text": string(files[i]), "base64": base64.StdEncoding.EncodeToString(files[i])}[encoding]; content != want {
			t.Errorf("file %d came as %d characters, want %d", i, len(content), len(want))
		}
	}
}
