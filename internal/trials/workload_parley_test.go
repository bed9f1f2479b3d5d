package trials_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/cubby/client"
	"example.com/cubby/parley/httpsig"
)

// talking has a free bot and a supervised one write to two others, of which
// one has a webhook and the other acknowledges.
type talking struct {
	user
	record
	free, supervised, hooked, acking client.Identity

	labels   map[string]string // by message id
	answered []signed          // since the last verify
	unheard  *signed           // a send that got no answer
}

// signed is a send that can be made again, byte for byte.
type signed struct {
	header      http.Header
	body        []byte
	label, then string // the state that it leads to
}

func (w *workload) newTalking() *talking {
	k := &talking{user: w.newUser(), labels: map[string]string{}}
	ctx, owner := w.t.Context(), w.as(w.owner)
	check(w.t, only(owner.CreateParley(ctx, k.name)))
	check(w.t, only(owner.ChangeSettings(ctx, k.name, client.SettingsChange{LoopLimit: new(0), BotRatePerMin: new(1_000_000)})))
	for i, bot := range k.bots() {
		// The keys repeat, or the server's cache of them would fill during a soak and pass for a leak.
		*bot = client.Identity{Name: k.nextLabel(), Key: ed25519.NewKeyFromSeed(bytes.Repeat([]byte{byte(i)}, ed25519.SeedSize))}
		invite, err := owner.Invite(ctx, k.name)
		check(w.t, err)
		check(w.t, only(owner.Setup(ctx, invite.Token, *bot)))
	}
	check(w.t, owner.SetReplyMode(ctx, k.name, k.supervised.Name, client.ReplyApprove))
	check(w.t, only(owner.SetWebhook(ctx, client.BotHook(k.hooked.Name), w.hook, nil)))
	check(w.t, only(owner.VerifyWebhook(ctx, client.BotHook(k.hooked.Name), client.VerifyAny2xx)))
	return k
}

func (k *talking) bots() []*client.Identity {
	return []*client.Identity{&k.free, &k.supervised, &k.hooked, &k.acking}
}

func (k *talking) bot(id client.Identity) *client.Client { return k.as("").WithBot(id) }

func (k *talking) step() error {
	const delivered = "hooked acking "
	ctx, owner, label := k.t.Context(), k.as(k.owner), k.nextLabel()
	if k.dice.IntN(2) == 0 {
		id, err := k.send(k.free, label, delivered)
		if err != nil || k.dice.IntN(2) == 0 {
			return err
		}
		return k.change(label, "hooked ", func() error { return only(k.bot(k.acking).Ack(ctx, id)) })
	}
	id, err := k.send(k.supervised, label, "held ")
	switch {
	case err != nil || k.count < 50 && k.dice.IntN(4) == 0: // a few stay held
		return err
	case k.dice.IntN(3) == 0:
		return k.change(label, "notice ", func() error { return owner.RejectMessage(ctx, k.name, id) })
	}
	return k.change(label, delivered, func() error { return owner.ApproveMessage(ctx, k.name, id) })
}

func (k *talking) send(from client.Identity, label, then string) (id string, err error) {
	padding := strings.Repeat(" ", k.dice.IntN(2)*10_000) // a large body is stored apart
	body, _ := json.Marshal(client.Draft{To: []string{k.hooked.Name, k.acking.Name}, Body: client.Text{Text: label + padding}})
	r := k.request(signed{header: http.Header{}, body: body})
	httpsig.Sign(r, body, from.Name, from.Key, time.Now())
	k.unheard = &signed{r.Header, body, label, then}
	var receipt client.Receipt
	if err := k.change(label, then, func() error { return exchange(r, &receipt) }); err != nil {
		return "", err
	}
	k.answered, k.unheard, k.labels[receipt.ID] = append(k.answered, *k.unheard), nil, label
	return receipt.ID, nil
}

func (k *talking) request(s signed) *http.Request {
	r, _ := http.NewRequest(http.MethodPost, fmt.Sprintf("%s/v1/parleys/%s/messages", k.URL, k.name), bytes.NewReader(s.body))
	r.Header = s.header.Clone()
	return r
}

func (k *talking) verify() {
	k.compare(k.t, k.look())
	if s := k.unheard; s != nil && k.states[s.label] != "" {
		k.answered = append(k.answered, *s) // a stored message has spent its nonce, answered or not
	}
	for _, s := range k.answered {
		if err := exchange(k.request(s), new(struct{})); !strings.Contains(fmt.Sprint(err), "nonce") {
			k.t.Fatalf("the replay of %s got: %v", s.label, err)
		}
	}
	k.answered, k.unheard = nil, nil

	var due []string
	for _, m := range k.feed(k.bot(k.hooked)) {
		due = append(due, m.ID)
	}
	until(k.t, "every message is pushed", func() bool { return len(k.pushedTo(k.hooked.Name)) >= len(due) })
	if pushed := k.pushedTo(k.hooked.Name); !slices.Equal(pushed, due) {
		k.t.Fatalf("the webhook got %v, and the feed has %v", pushed, due)
	}
}

func (k *talking) look() map[string]string {
	found := map[string]string{}
	note := func(place string, messages []client.Message) {
		for _, m := range messages {
			found[strings.TrimSpace(m.Text())] += place
		}
	}
	pending, err := k.as(k.owner).Pending(k.t.Context(), k.name, client.Page{})
	check(k.t, err)
	note("held ", pending.Messages)
	note("hooked ", k.feed(k.bot(k.hooked)))
	note("acking ", k.feed(k.bot(k.acking)))
	for _, m := range k.feed(k.bot(k.supervised)) {
		var notice struct {
			MessageID string `json:"message_id"`
		}
		check(k.t, json.Unmarshal(m.Body, &notice))
		found[k.labels[notice.MessageID]] += "notice "
	}
	return found
}

func (k *talking) leave() {
	check(k.t, k.as(k.owner).DeleteParley(k.t.Context(), k.name))
	for _, bot := range k.bots() {
		check(k.t, k.as(k.owner).DeleteBot(k.t.Context(), bot.Name))
	}
}
