package client_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"example.com/cubby/client"
	"example.com/cubby/config"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/mail"
)

func inBackground[T any](fn func() T) <-chan T {
	result := make(chan T, 1)
	go func() { result <- fn() }()
	return result
}

func TestLongWaitLosesNothingBetweenRequests(t *testing.T) {
	s := newScene(t)
	s.mail("First", "One.")
	result := inBackground(func() client.WaitResult {
		return ok(s.account.WaitForMail(t.Context(), client.Wait{Count: 2}, time.Hour))
	})
	s.UntilWatched(mail.Topic(s.orgID), 1)
	s.Clock.Advance(20 * time.Minute) // ends the request, and puts the first mail beyond a new one's reach
	s.UntilWatched(mail.Topic(s.orgID), 0)
	s.mail("Second", "Two.")
	want(t, len((<-result).Messages), 2)
}

func TestWaitsOutlastARestart(t *testing.T) {
	s := newScene(t)
	code := inBackground(func() string { return ok(s.account.WaitForCode(t.Context(), client.Filter{}, time.Hour)) })
	s.UntilWatched(mail.Topic(s.orgID), 1)
	s.restartInPlace()
	page := inBackground(func() client.FeedPage { return ok(s.bot.Feed(t.Context(), client.Poll{Wait: time.Hour})) })
	s.mail("Your code", "Your verification code is 482913.")
	want(t, <-code, "482913")
	event, _ := (<-page).Messages[0].Email()
	want(t, event.Subject, "Your code")
}

func TestTimeoutTellsWhatCameInstead(t *testing.T) {
	s := newScene(t)
	s.mail("Welcome", "Glad to have you.")
	_, err := s.account.WaitForCode(t.Context(), client.Filter{}, 0)
	timeout, _ := errors.AsType[*client.TimeoutError](err)
	want(t, timeout.NearMisses[0].Failed, "require")
	want(t, strings.HasSuffix(err.Error(), `from "shop@example.org", "Welcome": it has no code or link of the kind required`), true)
}

func TestWaitOfAnExpiredAccountEndsAtOnce(t *testing.T) {
	srv := servertest.Start(t)
	agent := client.New(srv.URL, srv.Signup("atlas").APIKey)
	srv.Clock.Advance(8 * 24 * time.Hour)
	timeout, _ := errors.AsType[*client.TimeoutError](errOf(agent.WaitForCode(t.Context(), client.Filter{}, time.Hour)))
	want(t, timeout.Inactive, client.AccountExpired)
}

func TestWaitDoesNotPersistWithAWrongURLOrKey(t *testing.T) {
	srv := servertest.Start(t)
	refused(t, errOf(client.New(srv.URL, "wrong").WaitForCode(t.Context(), client.Filter{}, time.Hour)), "unauthorized")

	gone := httptest.NewServer(nil)
	gone.Close()
	err := errOf(client.New(gone.URL, "key").WaitForCode(t.Context(), client.Filter{}, time.Hour))
	want(t, strings.Contains(err.Error(), "dial"), true)
}

func TestReadsRideOutTheRequestLimit(t *testing.T) {
	srv := servertest.Start(t, func(cfg *config.Config) { cfg.HTTP.RequestsPerSecond = 2 })
	ada := client.New(srv.URL, srv.AddPerson("ada").Token)
	for range 5 {
		want(t, ok(ada.Me(t.Context())).ID, "@ada")
	}
}

func TestKeyDoesNotFollowARedirect(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer elsewhere.Close()
	moved := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	defer moved.Close()
	c := client.New(moved.URL, "key")
	for _, err := range []error{errOf(c.Account(t.Context())), c.Listen(t.Context(), client.Listener{})} {
		want(t, strings.Contains(err.Error(), "redirects to "+elsewhere.URL), true)
	}
}
