package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/coder/websocket"
)

const samples = 1000

// latency measures how soon a listener hears, and what MCP adds to a call.
func latency(l *lab) {
	cubby := l.synced()
	l.spread("From the 250 to a held wait returning", waitTimes(cubby))

	bots := cubby.parley("talk", 2)
	stream := bots[1].stream()
	defer hangUp(stream)
	var times []float64
	for range samples {
		heard := background(func() { nextFrame(stream, `"message"`) })
		began := time.Now()
		bots[0].send("talk", bots[1].name)
		times = append(times, milliseconds((<-heard).Sub(began)))
	}
	l.spread("From starting a send to its WebSocket frame", times)

	l.report("Listing 20 mails over MCP", inMS, l.race(
		asking("Cubby", cubby.agent.mcp(), "POST /mcp", toolCall("list_messages", "{}")),
		asking("Cubby over REST", cubby.agent, "GET /v1/messages", ""))...)
}

func waitTimes(c *instance) (times []float64) {
	s := dialSMTP(c.smtp)
	defer s.Close()
	for _, mail := range corpus(samples, newAuthor().plain, 4<<10) {
		returned := background(func() { c.agent.do("GET /v1/inboxes/"+c.addresses[0]+"/wait?require=otp", "") })
		time.Sleep(5 * time.Millisecond) // for the wait to be held
		s.send(c.addresses[0], mail)
		accepted := time.Now()
		times = append(times, max(0.001, milliseconds((<-returned).Sub(accepted))))
	}
	return times
}

func (l *lab) spread(work string, times []float64) {
	l.note(work+", median", inMS, quantile(times, 0.5))
	l.note(work+", p99", inMS, quantile(times, 0.99))
}

// background starts do, and gives the time at which it ended.
func background(do func()) <-chan time.Time {
	ended := make(chan time.Time, 1)
	go func() {
		do()
		ended <- time.Now()
	}()
	return ended
}

// stream opens the bot's WebSocket, and returns once it is ready.
func (b bot) stream() *websocket.Conn {
	signed := b.request("GET /v1/stream", "")
	conn, _, err := websocket.Dial(context.Background(), signed.URL.String(), &websocket.DialOptions{HTTPHeader: signed.Header}) //nolint:bodyclose // the library does
	check(err)
	nextFrame(conn, `"ready"`)
	return conn
}

func hangUp(conn *websocket.Conn) { _ = conn.CloseNow() } // the server may have been first

func nextFrame(conn *websocket.Conn, holding string) {
	for {
		_, frame, err := conn.Read(context.Background())
		if check(err); bytes.Contains(frame, []byte(holding)) {
			return
		}
	}
}

// mcp returns the caller with the headers of an MCP client.
func (c caller) mcp() caller {
	authenticate := c.prepare
	c.prepare = func(r *http.Request, body []byte) {
		authenticate(r, body)
		r.Header.Set("Accept", "application/json, text/event-stream")
		r.Header.Set("Mcp-Protocol-Version", "2025-11-25")
	}
	return c
}

func toolCall(tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, arguments)
}
