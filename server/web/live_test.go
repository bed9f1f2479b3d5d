package web_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"example.com/cubby/internal/servertest"
	"example.com/cubby/parley"
)

// watch opens a page's WebSocket, as a page at origin would.
func (v *visitor) watch(path, origin string) (*websocket.Conn, int) {
	v.t.Helper()
	conn, res, err := websocket.Dial(v.t.Context(), v.Server.URL+path, &websocket.DialOptions{HTTPHeader: v.With("Origin", origin).Header})
	if res == nil {
		v.t.Fatal(err)
	}
	if res.Body != nil {
		_ = res.Body.Close()
	}
	if conn != nil {
		v.t.Cleanup(func() { _ = conn.CloseNow() })
	}
	return conn, res.StatusCode
}

// readUntil reads pages until one has text, or the socket ends.
func readUntil(t *testing.T, conn *websocket.Conn, text string) error {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	for {
		if _, page, err := conn.Read(ctx); err != nil || strings.Contains(string(page), text) {
			return err
		}
	}
}

func TestALivePageEndsWithTheRightToSeeIt(t *testing.T) {
	srv := servertest.Start(t)
	ada := srv.AddPerson("ada")
	ada.AddParley("crew")
	grace := signedIn(srv.AddPerson("grace"))
	ada.Do("PUT /v1/parleys/crew/members/@grace", nil).OK()
	chat := "/parleys/crew/c/" + ada.Send("crew", "First", "@grace").ConvKey

	if _, status := grace.watch(chat, "https://elsewhere.example"); status != http.StatusForbidden {
		t.Errorf("another origin got %d", status)
	}
	unknown, _ := stranger(srv).watch(chat, srv.URL)
	if err := readUntil(t, unknown, "First"); websocket.CloseStatus(err) != 4000 {
		t.Errorf("a stranger got %v", err)
	}

	conn, _ := grace.watch(chat, srv.URL)
	ada.Send("crew", "Second", "@grace")
	if err := readUntil(t, conn, "Second"); err != nil {
		t.Fatal(err)
	}
	ada.Do("DELETE /v1/parleys/crew/members/@grace", nil).OK()
	if err := readUntil(t, conn, "what no page says"); websocket.CloseStatus(err) != 4000 {
		t.Errorf("after her removal she got %v", err)
	}
	srv.UntilWatched(parley.Topic("crew"), 0)
}
