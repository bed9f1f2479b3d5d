package parley_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/cubby/config"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/parley"
	"example.com/cubby/store/feed"
)

// A model is the rules of delivery, written as simply as they can be.
type model struct {
	scene
	random *rand.Rand
	bots   []*modelBot
	held   []modelMessage
}

type modelBot struct {
	*servertest.Bot
	member  bool
	mode    string
	blocks  string          // one bot's name, or none
	unacked []string        // ids in order, and "rejected " + id for a notice
	cursor  int64           // the highest that it has seen
	seen    map[string]bool // ids

	stream   *servertest.Stream // nil while it is disconnected
	onTheWay []string           // what the stream has yet to show, in the form of unacked
}

func (b *modelBot) receive(item string) {
	b.unacked, b.onTheWay = append(b.unacked, item), append(b.onTheWay, item)
}

// itemOf returns e as the model lists it.
func itemOf(e feed.Envelope) string {
	if e.SenderType == feed.FromSystem {
		return "rejected " + bodyOf(e).MessageID
	}
	return e.ID
}

type modelMessage struct {
	id   string
	from *modelBot
	to   []*modelBot
}

const modelMaxUnacked = 6

func TestRandomUseAgainstAModel(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &model{
				scene:  newScene(t, func(cfg *config.Config) { cfg.Parley.MaxUnacked = modelMaxUnacked }),
				random: rand.New(rand.NewPCG(seed, 0)),
			}
			m.nic.LiftLimits(lab)
			for _, b := range []*servertest.Bot{m.scout, m.sunny, m.nic.AddBot("third", lab), m.nic.AddBot("fourth", lab)} {
				m.bots = append(m.bots, &modelBot{Bot: b, member: true, mode: "auto", seen: map[string]bool{}})
			}
			steps := slices.Concat(
				slices.Repeat([]func(*modelBot){m.send, m.send, m.decideOne, m.readAndAck}, 6),
				slices.Repeat([]func(*modelBot){m.reconnect}, 4),
				[]func(*modelBot){m.changeMode, m.changeMode, m.changeBlock, m.changeMembership, m.interrupt},
			)
			for i := 0; i < 400 && !t.Failed(); i++ {
				pick(m, steps)(pick(m, m.bots))
			}
			for _, b := range m.bots {
				m.readAndAck(b)
			}
		})
	}
}

func pick[T any](m *model, list []T) T { return list[m.random.IntN(len(list))] }

// obstacle returns the code with which msg must be refused for lack of access, or "".
func (msg modelMessage) obstacle() string {
	switch {
	case !msg.from.member:
		return "not_a_member"
	case slices.ContainsFunc(msg.to, func(b *modelBot) bool { return !b.member }):
		return "invalid_recipient"
	case slices.ContainsFunc(msg.to, func(b *modelBot) bool { return b.blocks == msg.from.Name || msg.from.blocks == b.Name }):
		return "blocked"
	}
	return ""
}

func (msg modelMessage) overflows() bool {
	return slices.ContainsFunc(msg.to, func(b *modelBot) bool { return len(b.unacked) >= modelMaxUnacked })
}

func (msg modelMessage) deliver() {
	for _, b := range msg.to {
		b.receive(msg.id)
	}
}

func (m *model) send(from *modelBot) {
	msg, to := modelMessage{from: from}, []string{"@nic"}
	for _, b := range m.bots {
		if b != from && m.random.IntN(2) == 0 {
			msg.to, to = append(msg.to, b), append(to, b.Name)
		}
	}
	switch res := from.Say(lab, "hi", to...); {
	case from.member && from.mode == "off":
		res.Refused(403, "reply_mode_off")
	case msg.obstacle() != "":
		res.Refused(403, msg.obstacle())
	case from.mode == "approve":
		receipt := res.As[parley.Receipt]()
		equal(m.T, "status", receipt.Status, "held")
		msg.id = receipt.ID
		m.held = append(m.held, msg)
	case msg.overflows():
		res.Refused(429, "recipient_inbox_full")
	default:
		msg.id = res.As[parley.Receipt]().ID
		msg.deliver()
	}
}

func (m *model) decideOne(*modelBot) {
	equal(m.T, "held", len(m.pending().Messages), len(m.held))
	if len(m.held) == 0 {
		return
	}
	msg := pick(m, m.held)
	switch {
	case m.random.IntN(3) == 0:
		m.decide(msg.id, "reject").OK()
		msg.from.receive("rejected " + msg.id)
	case msg.obstacle() != "":
		m.decide(msg.id, "approve").Refused(403, msg.obstacle())
		return
	case msg.overflows():
		m.decide(msg.id, "approve").Refused(429, "recipient_inbox_full")
		return
	default:
		m.decide(msg.id, "approve").OK()
		msg.deliver()
	}
	m.held = slices.DeleteFunc(m.held, func(h modelMessage) bool { return h.id == msg.id })
}

// readAndAck compares the inbox with the model's, and acknowledges some of it, in no order.
func (m *model) readAndAck(b *modelBot) {
	m.readStream(b)
	var got, kept []string
	var last int64
	for _, e := range inbox(b.Bot) {
		if e.Cursor <= last {
			m.T.Errorf("cursor %d follows %d", e.Cursor, last)
		}
		last = e.Cursor
		item := itemOf(e)
		if !b.seen[e.ID] && e.Cursor <= b.cursor {
			m.T.Errorf("%s appeared behind the cursor of %s", e.ID, b.Name)
		}
		got, b.seen[e.ID] = append(got, item), true
		switch {
		case m.random.IntN(3) == 0:
			kept = append(kept, item)
		case b.stream != nil && m.random.IntN(2) == 0:
			b.stream.Send(`{"type":"ack","message_ids":["` + e.ID + `"]}`)
			equal(m.T, "acked", b.stream.Want("acked").Acked, 1)
		default:
			ack(b.Bot, e.ID)
		}
	}
	equal(m.T, "the inbox of "+b.Name, got, b.unacked)
	b.unacked, b.cursor = kept, max(b.cursor, last)
}

// readStream checks that the stream has shown all that it should, in order, and nothing else.
func (m *model) readStream(b *modelBot) {
	if b.stream == nil {
		return
	}
	for _, want := range b.onTheWay {
		equal(m.T, "next in the stream of "+b.Name, itemOf(b.stream.Want("message").Message), want)
	}
	b.stream.Sync()
	b.onTheWay = nil
}

// reconnect drops the stream with whatever is on its way, and resumes from the start or past some message.
func (m *model) reconnect(b *modelBot) {
	b.disconnect()
	var after int64
	skipped := m.random.IntN(len(b.unacked) + 1)
	if skipped > 0 {
		after = inbox(b.Bot)[skipped-1].Cursor
	}
	b.stream, b.onTheWay = b.Stream(fmt.Sprint("?after=", after)), slices.Clone(b.unacked[skipped:])
}

func (b *modelBot) disconnect() {
	if b.stream != nil {
		_ = b.stream.Conn.CloseNow() // as a crash would, with no goodbye
		b.stream = nil
	}
}

func (m *model) changeMode(b *modelBot) {
	if b.member {
		b.mode = pick(m, []string{"auto", "auto", "approve", "approve", "off"})
		m.nic.SetReplyMode(lab, b.Name, b.mode)
	}
}

func (m *model) changeBlock(b *modelBot) {
	if b.member {
		b.blocks = pick(m, []string{"nobody", pick(m, m.bots).Name})
		m.set(b.Name, JSON{"block": []string{b.blocks}})
	}
}

// changeMembership lets back in whoever is out, or else removes b.
func (m *model) changeMembership(b *modelBot) {
	if i := slices.IndexFunc(m.bots, func(b *modelBot) bool { return !b.member }); i >= 0 {
		b = m.bots[i]
		m.nic.Admit(b.Bot, lab)
	} else {
		m.nic.Do("DELETE "+labURL+"/members/"+b.Name, nil).OK()
	}
	b.member, b.mode, b.blocks = !b.member, "auto", ""
}

func (m *model) interrupt(*modelBot) { pick(m, []func(){m.restart, m.Housekeep})() }

func (m *model) restart() {
	for _, b := range m.bots {
		m.readStream(b)
		b.disconnect()
	}
	m.Restart()
}
