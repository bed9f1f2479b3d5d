package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/mail"
	"example.com/cubby/parley"
)

// BenchmarkPages times the server's part of each page, with 100,000 mails and as many messages stored.
func BenchmarkPages(b *testing.B) {
	const stored, writers = 100_000, 50
	srv := servertest.Start(b, func(cfg *config.Config) { cfg.Claimed, cfg.Parley.MaxUnacked = config.Plan{}, 0 })
	ada := srv.AddAdmin("ada")
	ada.AddParley("crew")
	by := ada.Caller()
	var agents []*servertest.Agent
	for n := range 5 {
		agents = append(agents, ada.Claim(srv.Signup("agent")))
		ada.AddBot(fmt.Sprint("bot-", n), "crew")
	}
	var filling sync.WaitGroup
	for w := range writers {
		filling.Go(func() {
			for n := w; n < stored; n += writers {
				if err := store(b, srv, by, agents[n%5].Address, n); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	filling.Wait()

	cookie := signedIn(ada).Header.Get("Cookie")
	for _, page := range [][2]string{
		{"home", "/"}, {"mail", "/mail"}, {"search-common", "/mail?q=code"}, {"search-rare", "/mail?q=order17x"},
		{"account", "/accounts/" + agents[0].OrgID}, {"message", "/mail/" + agents[0].Mails("")[0].ID},
		{"chat", "/parleys/crew/c/" + ada.Send("crew", "Last", "bot-0").ConvKey}, {"members", "/parleys/crew/members"},
		{"bot", "/bots/bot-0"}, {"profile", "/profile"}, {"admin", "/admin"},
	} {
		b.Run(page[0], func(b *testing.B) {
			for b.Loop() {
				w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, srv.URL+page[1], nil)
				r.Header.Set("Cookie", cookie)
				if srv.Edge.ServeHTTP(w, r); w.Code != http.StatusOK {
					b.Fatalf("status %d", w.Code)
				}
			}
		})
	}
}

// store adds the nth mail and the nth message.
func store(b *testing.B, srv *servertest.Server, by account.Caller, address string, n int) error {
	text := fmt.Sprintf("Your code for order%dx is %06d. ", n, n) + strings.Repeat("Thank you for shopping with us. ", 30)
	in := mail.Arrival{From: "shop@example.org"}
	if err := srv.App.Mail.Accept(&in, address); err != nil {
		return err
	}
	if err := srv.App.Mail.Receive(b.Context(), in, []byte(servertest.Letter("Shop <shop@example.org>", "Your order", text))); err != nil {
		return err
	}
	_, err := srv.App.Parleys.Send(by, "crew", parley.Draft{To: []string{fmt.Sprint("bot-", n%5)}, Body: parley.Text(text[:200])})
	return err
}
