package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

var chatter = fmt.Sprintf(`{"text":%q}`, newAuthor().words(30))

func (b bot) send(parley string, to ...string) []byte {
	return b.do("POST /v1/parleys/"+parley+"/messages", `{"to":["`+strings.Join(to, `","`)+`"],"body":`+chatter+`}`)
}

// sends measures acknowledged messages a second. Each client writes to its
// neighbour; Cubby's clients sign, and the others' do not.
func sends(l *lab) {
	cubby, broker, ntfy := l.synced(), l.nats(), l.ntfy()
	bots := cubby.parley("talk", 64)
	works := map[*peer]work{
		&cubby.peer: func(i int) (func(int), func()) {
			return func(int) { bots[i].send("talk", bots[(i+1)%len(bots)].name) }, func() {}
		},
		broker: func(i int) (func(int), func()) {
			conn := must(nats.Connect(broker.url))
			js, subject := must(jetstream.New(conn)), fmt.Sprint("talk.", i)
			must(js.CreateOrUpdateStream(context.Background(), jetstream.StreamConfig{Name: "talk", Subjects: []string{"talk.*"}}))
			return func(int) { must(js.Publish(context.Background(), subject, []byte(chatter))) }, conn.Close
		},
		ntfy: func(i int) (func(int), func()) {
			return func(int) { caller{url: ntfy.url}.do(fmt.Sprint("POST /talk", i), chatter) }, func() {}
		},
	}
	for _, clients := range []int{64, 1} {
		var contenders []contender
		for _, p := range []*peer{&cubby.peer, broker, ntfy} {
			if p != nil {
				contenders = append(contenders, contender{p.name, func() float64 { return l.rate(works[p], clients) }})
			}
		}
		l.report("Signed sends, "+plural(clients, "client"), perSecond, l.race(contenders...)...)
	}
	l.note("Most memory in these runs", inMB, megabytes(cubby.peak.Load()))
}
