package api_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	st "example.com/cubby/internal/servertest"
	"example.com/cubby/store/feed"
)

func wantStreamed(t *testing.T, stream *st.Stream, ids ...string) {
	t.Helper()
	for _, id := range ids {
		if got := stream.Want("message").Message.ID; got != id {
			t.Fatalf("streamed %s, want %s", got, id)
		}
	}
}

func TestStreamReplaysThenFollows(t *testing.T) {
	s := newFeedScene(t)
	ids := s.tell(130, strings.Repeat("é", 1000))
	stream := s.sunny.Stream("")
	if stream.Ready.PingIntervalMS != 25000 {
		t.Errorf("ready: %+v", stream.Ready)
	}
	ids = append(ids, s.tell(3, "live")...)
	wantStreamed(t, stream, ids...)

	for _, want := range []int{1, 0} {
		stream.Send(fmt.Sprintf(`{"type":"ack","message_ids":[%q]}`, ids[131]))
		if f := stream.Want("acked"); f.Acked != want || !slices.Equal(f.MessageIDs, ids[131:132]) {
			t.Errorf("got %+v, want %d acknowledged", f, want)
		}
	}
	again := s.sunny.Stream(fmt.Sprint("?after=", s.sunny.Feed("?limit=20").NextCursor))
	wantStreamed(t, again, slices.Delete(ids, 131, 132)[20:]...)
	again.Sync()
}

func TestStreamOutlivesBadFrames(t *testing.T) {
	stream := newFeedScene(t).sunny.Stream("")
	for text, names := range map[string]string{
		`hello`:                          "JSON",
		`{"type":"subscribe"}`:           "subscribe",
		`{"type":"ack"}`:                 "message_ids",
		`{"type":"ack","message_ids":7}`: "message_ids",
		`{"type":"` + strings.Repeat("x", 100_000) + `"}`: "unknown type",
	} {
		stream.Send(text)
		if f := stream.Want("error"); !strings.Contains(f.Error, names) || len(f.Error) > 200 {
			t.Errorf("%.50s: got %+v", text, f)
		}
	}
	stream.Sync()
}

func TestStreamPingsAndEndsAfterSilence(t *testing.T) {
	s := newFeedScene(t)
	stream := s.sunny.Stream("")
	for range 5 {
		s.Clock.Advance(25 * time.Second)
		stream.Want("ping")
		stream.Send(`{"type":"pong"}`)
		stream.Sync()
	}
	s.Clock.Advance(50 * time.Second)
	stream.Want("ping")
	s.Clock.Advance(25 * time.Second)
	stream.WantClosed(websocket.StatusGoingAway)
}

func TestStreamRefusals(t *testing.T) {
	s := newFeedScene(t)
	s.Anonymous().Get("/v1/stream").Refused(http.StatusUnauthorized, "unauthorized")
	s.nic.Get("/v1/stream").Refused(http.StatusForbidden, "forbidden")
	s.sunny.Get("/v1/stream?after=-1").Refused(http.StatusBadRequest, "invalid_request")
	s.sunny.Get("/v1/stream").Refused(http.StatusUpgradeRequired, "websocket_required")

	var streams []*st.Stream
	for range 5 {
		streams = append(streams, s.sunny.Stream(""))
	}
	s.sunny.Get("/v1/stream").Refused(http.StatusTooManyRequests, "too_many_streams")
	_ = streams[0].Conn.CloseNow()
	s.UntilWatched(feed.Topic("sunny"), 4)
	streams[0] = s.sunny.Stream("")

	ids := s.tell(1, "to all five")
	for _, stream := range streams {
		wantStreamed(t, stream, ids...)
	}
}

func TestStreamEndsWithItsCredential(t *testing.T) {
	for name, revoke := range map[string]func(feedScene) *st.Response{
		"disabled": func(s feedScene) *st.Response { return s.nic.Do("PATCH /v1/bots/sunny", st.JSON{"disabled": true}) },
		"deleted":  func(s feedScene) *st.Response { return s.sunny.Do("DELETE /v1/me", nil) },
		"new key": func(s feedScene) *st.Response {
			return s.nic.Do("PATCH /v1/bots/sunny", st.JSON{"public_key": s.NewBot("sunny").PublicKey()})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newFeedScene(t)
			stream := s.sunny.Stream("")
			revoke(s).OK()
			stream.Want("error")
			stream.WantClosed(websocket.StatusPolicyViolation)
		})
	}
}

func TestStreamEndsWithTheServer(t *testing.T) {
	s := newFeedScene(t)
	stream := s.sunny.Stream("")
	s.Restart()
	stream.WantClosed(websocket.StatusGoingAway)
}

func TestStreamDropsAClientThatStopsReading(t *testing.T) {
	s := newFeedScene(t)
	s.tell(250, strings.Repeat("x", 60_000)) // more than the sockets' buffers hold
	s.sunny.Stream("")
	s.nic.Do("PATCH /v1/bots/sunny", st.JSON{"disabled": true}).OK()
	s.UntilWatched(feed.Topic("sunny"), 0)
}

func TestStreamTakesAFrameSentWithTheHandshake(t *testing.T) {
	srv := st.Start(t)
	conn, err := net.Dial("tcp", strings.TrimPrefix(srv.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	const ping, unmasked = `{"type":"ping"}`, "\x00\x00\x00\x00"
	fmt.Fprintf(conn, "GET /v1/stream HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"+
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n\x81\x8f%s", srv.Signup("atlas").Token, unmasked+ping)
	_, _ = io.WriteString(conn, "\x88\x80"+unmasked) // and close
	_ = conn.SetReadDeadline(time.Now().Add(20 * time.Second))
	if all, _ := io.ReadAll(conn); !bytes.Contains(all, []byte(`{"type":"pong"}`)) {
		t.Errorf("got %q", all)
	}
}
