package client_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"example.com/cubby/client"
	"example.com/cubby/config"
	"example.com/cubby/internal/servertest"
)

const long = time.Minute // for waits that something else ends

// A scene is a server with a person, her parley, and an agent in it.
type scene struct {
	*servertest.Server
	ada, account, bot *client.Client
	address, orgID    string
}

func newScene(t *testing.T, changes ...func(*config.Config)) *scene {
	s := &scene{Server: servertest.Start(t, changes...)}
	s.ada = client.New(s.URL, s.AddPerson("ada").Token)
	ok(s.ada.CreateParley(t.Context(), "launch"))
	sunny := client.NewIdentity("sunny")
	made := ok(s.ada.Setup(t.Context(), ok(s.ada.Invite(t.Context(), "launch")).URL, sunny))
	s.account, s.bot = s.ada.WithToken(made.APIKey), s.ada.WithBot(sunny)
	s.address, s.orgID = made.Inbox.Address, made.OrgID
	return s
}

// restartInPlace restarts the server at the same URL.
func (s *scene) restartInPlace() {
	s.Config.HTTP.Listen = strings.TrimPrefix(s.URL, "http://")
	s.Restart()
}

func (s *scene) tell(text string) string {
	return ok(s.ada.SendText(s.T.Context(), "launch", text, "sunny")).ID
}

func (s *scene) mail(subject, text string) {
	s.Deliver(servertest.Letter("shop@example.org", subject, text), s.address)
}

// ok panics on an error, which fails the test with the line of the call.
func ok[T any](value T, err error) T {
	done(err)
	return value
}

func done(err error) {
	if err != nil {
		panic(err)
	}
}

func errOf[T any](_ T, err error) error { return err }

func want[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func refused(t *testing.T, err error, code string) {
	t.Helper()
	if client.ErrorCode(err) != code {
		t.Errorf("got %v, want the refusal %s", err, code)
	}
}
