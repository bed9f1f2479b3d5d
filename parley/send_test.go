package parley_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/parley"
	"example.com/cubby/store/feed"
)

func TestSend(t *testing.T) {
	s := newScene(t)
	p := roster(s.scout.Client).Parley
	sent := s.scout.Send(p.ID, "hello", "Sunny", "@NIC", "sunny")
	equal(t, "receipt", sent, parley.Receipt{
		ID: sent.ID, ConvKey: sent.ConvKey, Participants: []string{"@nic", "scout", "sunny"}, Status: "delivered", Delivered: true,
	})
	got := only(t, inbox(s.sunny))
	equal(t, "envelope", got, feed.Envelope{
		ID: sent.ID, Cursor: got.Cursor, Parley: lab, ParleyID: p.ID, ConvKey: sent.ConvKey, From: "scout", SenderType: "bot",
		To: []string{"sunny", "@nic"}, Body: []byte(`{"text":"hello"}`), Trust: "untrusted", CreatedAt: got.CreatedAt,
	})

	reply := s.nic.Send(lab, "hi both", "scout", "sunny")
	equal(t, "the conversation of a reply to all", reply.ConvKey, sent.ConvKey)
	equal(t, "sender_type", only(t, inbox(s.scout)).SenderType, "human")
	if other := s.nic.Send(lab, "hi", "scout"); other.ConvKey == sent.ConvKey || other.ID <= reply.ID {
		t.Errorf("%+v came after %+v", other, reply)
	}
}

func TestBodiesAreKeptAsSent(t *testing.T) {
	s := newScene(t)
	for _, body := range []string{
		`{"z":12345678901234567890123,"a":1.10,"html":"<b>&</b>"}`, `""`, `0`, `false`, `[]`, `"\ud800"`,
		`"` + strings.Repeat("é", (parley.MaxBody-2)/2) + `"`,
		strings.Repeat("[", 100) + `1e99` + strings.Repeat("]", 100),
		"[" + strings.Repeat("{},", 500) + "{}]",
	} {
		s.scout.Do("POST "+labURL+"/messages", `{"to":["sunny"],"body":`+body+`}`).OK()
		got := only(t, inbox(s.sunny))
		equal(t, "body", string(got.Body), body)
		ack(s.sunny, got.ID)
	}
}

func TestRefusedSends(t *testing.T) {
	s := newScene(t)
	s.nic.Do("PATCH /v1/me", JSON{"name": "Nicholas Xu"}).OK()
	waiting, outsider := s.nic.AddBot("waiting"), s.nic.AddBot("outsider")
	waiting.Do("POST "+labURL+"/join", nil).OK()
	mute, off, shy := s.nic.AddBot("mute", lab), s.nic.AddBot("off", lab), s.nic.AddBot("shy", lab)
	s.set("mute", JSON{"permissions": []string{}})
	s.nic.SetReplyMode(lab, "off", "off")
	s.set("shy", JSON{"block": []string{"scout"}})
	var crowd []string
	for i := range 101 {
		crowd = append(crowd, fmt.Sprintf(`"bot-%d"`, i))
	}

	for _, c := range []struct {
		from       *servertest.Bot
		to, body   string
		status     int
		code, says string
	}{
		{s.scout, `"Nicholas Xu"`, `1`, 403, "invalid_recipient", `to[0] "Nicholas Xu" is a display name; address humans by handle: "@nic"`},
		{s.scout, `"nic"`, `1`, 403, "invalid_recipient", `to[0] "nic" is not a member of this parley; recipients are bot names `},
		{s.scout, `"x"`, `1`, 403, "invalid_recipient", `to[0] "x" is not a member of this parley; recipients are bot names `},
		{s.scout, `"sunny","sunny","system"`, `1`, 403, "invalid_recipient", `to[2] "system" is not a member of this parley`},
		{s.scout, `"nic@example.com"`, `1`, 403, "invalid_recipient", `to[0] "nic@example.com" is not a member of this parley`},
		{s.scout, `"waiting"`, `1`, 403, "invalid_recipient", `to[0] "waiting" is not an active member (state: pending)`},
		{s.scout, `"mute"`, `1`, 403, "invalid_recipient", `to[0] "mute" cannot receive`},
		{s.scout, `"sunny","shy"`, `1`, 403, "blocked", `blocked by allow/block lists`},
		{shy, `"scout","x"`, `1`, 403, "invalid_recipient", `to[1] "x" is not a member`},
		{outsider, `"sunny"`, `1`, 403, "not_a_member", `not a member of this parley`},
		{waiting, `"sunny"`, `1`, 403, "not_a_member", `not a member of this parley`},
		{mute, `"x"`, `1`, 403, "missing_permission", `missing permission: send`},
		{off, `"x"`, `1`, 403, "reply_mode_off", `reply_mode is "off": `},
		{outsider, `"sunny","OUTSIDER"`, `1`, 400, "invalid_request", `to must not include the sender`},
		{s.scout, ``, `1`, 400, "invalid_request", `to must list 1 to 100`},
		{s.scout, strings.Join(crowd, ","), `1`, 400, "invalid_request", `to must list 1 to 100`},
		{s.scout, `"sunny",null`, `1`, 400, "invalid_request", `to must not include an empty address`},
		{s.scout, `7`, `1`, 400, "invalid_request", `"to[0]" has 7 where a string belongs.`},
		{s.scout, `"sunny"`, `null`, 400, "invalid_request", `body is required`},
		{s.scout, `"sunny"`, "\"caf\xe9\"", 400, "invalid_request", `body is not JSON in UTF-8`},
		{s.scout, `"sunny"`, strings.Repeat("[", 101) + strings.Repeat("]", 101), 400, "invalid_request", `body is nested`},
		{s.scout, `"sunny"`, `"` + strings.Repeat("x", parley.MaxBody-1) + `"`, 413, "payload_too_large", `body has 65537 bytes`},
	} {
		p := c.from.Do("POST "+labURL+"/messages", `{"to":[`+c.to+`],"body":`+c.body+`}`).Refused(c.status, c.code)
		if !strings.HasPrefix(p.Error, c.says) {
			t.Errorf("to %.40s: %q, want %q", c.to, p.Error, c.says)
		}
	}
	equal(t, "ids", s.scout.Say(lab, "hi", "sunny", "shy").Refused(403, "blocked").IDs, []string{"shy"})
	equal(t, "ids", s.scout.Say(lab, "hi", "X", "sunny", "waiting").Refused(403, "invalid_recipient").IDs, []string{"X", "waiting"})
	for slip, meant := range map[string]string{"nic": "@nic", "@sunny": "sunny", "nicholas xu": "@nic"} {
		equal(t, "suggestion", s.scout.Say(lab, "hi", slip).Refused(403, "invalid_recipient").Suggestion, meant)
	}
	s.scout.Say("elsewhere", "hi", "sunny").Refused(404, "not_found")
	equal(t, "conversations stored", len(conversations(s.nic.Client, "?all=true").Conversations), 0)
	equal(t, "messages delivered", len(inbox(s.sunny)), 0)
}

func TestIdempotencyKey(t *testing.T) {
	s := newScene(t)
	s.configure(JSON{"bot_rate_per_min": 1})
	send := func(from *servertest.Bot, text string) *servertest.Response {
		return from.Do("POST "+labURL+"/messages", JSON{"to": []string{"@nic"}, "body": JSON{"text": text}, "idempotency_key": "k"})
	}
	equal(t, "statuses", atOnce(10, func(int) int { return send(s.scout, "once").Status }), map[int]int{200: 10})
	first := send(s.scout, "once").As[parley.Receipt]()
	s.Restart()
	equal(t, "the repeat", send(s.scout, "once").As[parley.Receipt](), first)
	send(s.scout, "other").Refused(409, "idempotency_conflict")
	send(s.sunny, "keys are per sender").OK()
	s.Clock.Advance(clock.Day)
	send(s.scout, "other").OK()
	equal(t, "history", history(s.nic.Client, first.ConvKey), []string{"once", "other"})
}

func TestAFullInboxRefusesOnlyItsOwnParley(t *testing.T) {
	s := newScene(t, func(cfg *config.Config) { cfg.Parley.MaxUnacked = 5 })
	s.nic.AddParley("annex")
	s.nic.Admit(s.sunny, "annex")
	equal(t, "statuses", atOnce(20, func(int) int { return s.nic.Say(lab, "hi", "sunny").Status }), map[int]int{200: 5, 429: 15})
	equal(t, "ids", s.nic.Say(lab, "hi", "scout", "sunny").Refused(429, "recipient_inbox_full").IDs, []string{"sunny"})
	equal(t, "scout's inbox", len(inbox(s.scout)), 0)
	s.nic.Send("annex", "hi", "sunny")
	ack(s.sunny, inbox(s.sunny)[0].ID)
	s.nic.Send(lab, "hi", "sunny")
}
