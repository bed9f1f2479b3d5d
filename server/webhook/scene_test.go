package webhook_test

import (
	"net/http"
	"testing"

	"example.com/cubby/internal/clock"
	st "example.com/cubby/internal/servertest"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

const hookPath = "/v1/bots/sunny/webhook"

// A scene is a bot, and its owner who writes to it.
type scene struct {
	*st.Server
	nic   *st.Person
	sunny *st.Bot
}

func newScene(t *testing.T) scene {
	srv := st.Start(t, st.LoopbackWebhooks)
	nic := srv.AddPerson("nic")
	nic.AddParley("nic-bots")
	return scene{srv, nic, nic.AddBot("sunny", "nic-bots")}
}

func (s scene) tell() (id string) { return s.nic.Send("nic-bots", "<hello>", "sunny").ID }

func (s scene) info() lifecycle.WebhookInfo {
	s.T.Helper()
	return s.nic.Get(hookPath).As[lifecycle.WebhookInfo]()
}

func (s scene) stored(subject string) feed.Hook {
	hook, _ := s.App.DB.Read(func(tx *store.Tx) (feed.Hook, error) {
		hook, _ := feed.FindHook(tx, subject)
		return hook, nil
	})
	return hook
}

// failed waits until subject's hook has failed n times in a row.
func (s scene) failed(subject string, n int) feed.Hook {
	s.T.Helper()
	s.Until("the failure is recorded", func() bool { return s.stored(subject).Failures == n })
	return s.stored(subject)
}

// settled waits until no hook has anything to push.
func (s scene) settled() {
	s.T.Helper()
	s.Until("all is pushed", func() bool {
		idle, _ := s.App.DB.Read(func(tx *store.Tx) (bool, error) {
			for range feed.Due(tx) {
				return false, nil
			}
			return true, nil
		})
		return idle
	})
}

// skipPause moves the clock to the time of subject's next push.
func (s scene) skipPause(subject string) {
	s.Clock.Advance(max(0, s.stored(subject).NotBefore.Sub(clock.At(s.Clock.Now()))))
	_ = s.App.DB.Update(func(tx *store.Tx) error { // its timer may have been set while the clock moved
		tx.Wake(feed.HookTopic(subject))
		return nil
	})
}

// wantPushed wants these messages in this order, and then no more.
func (s scene) wantPushed(rc *st.Receiver, ids ...string) {
	s.T.Helper()
	for _, id := range ids {
		if p := rc.Next(); p.Message.ID != id {
			s.T.Fatalf("pushed %s, want %s", p.Body, id)
		}
	}
	s.settled()
	if len(rc.Pushes) > 0 {
		s.T.Errorf("also pushed %s", rc.Next().Body)
	}
}

func broken(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "stack trace", http.StatusInternalServerError)
}

func stuck(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
