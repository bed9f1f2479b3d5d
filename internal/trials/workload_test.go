package trials_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"slices"
	"sync"
	"testing"

	"example.com/cubby/client"
	st "example.com/cubby/internal/servertest"
)

// An activity is one user at work, who remembers what the server has promised.
type activity interface {
	// step does one thing. After an error, the outcome of that thing is open.
	step() error
	// refused closes that outcome: the server has said no, so nothing may have happened.
	refused()
	// verify holds the server to its promises, and learns the open outcome.
	verify()
	// leave deletes what the user has made.
	leave()
}

// A workload makes activities that use one server.
type workload struct {
	*process
	owner  string // a person's token
	hook   string // the URL of a webhook receiver
	random *rand.Rand
	made   int

	mu     sync.Mutex
	pushed map[string][]string // by recipient: the ids, in the order of their first push
}

func newWorkload(p *process, seed uint64) *workload {
	w := &workload{process: p, owner: p.addPerson("ada"), random: rand.New(rand.NewPCG(seed, 0)), pushed: map[string][]string{}}
	receiver := httptest.NewServer(http.HandlerFunc(w.takePush))
	p.t.Cleanup(receiver.Close)
	w.hook = receiver.URL
	return w
}

func (w *workload) takePush(_ http.ResponseWriter, r *http.Request) {
	var push st.Frame
	if json.NewDecoder(r.Body).Decode(&push) != nil || push.Type != "message" {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if ids := w.pushed[push.Recipient]; !slices.Contains(ids, push.Message.ID) {
		w.pushed[push.Recipient] = append(ids, push.Message.ID)
	}
}

func (w *workload) pushedTo(bot string) []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.pushed[bot])
}

// mix returns new activities of every kind.
func (w *workload) mix() []activity {
	return []activity{w.newMailing(), w.newMailing(), w.newJoining(), w.newTalking(), w.newTalking()}
}

// A user is what each activity has of its own.
type user struct {
	*workload
	name  string
	dice  *rand.Rand
	count int
}

func (w *workload) newUser() user {
	w.made++
	return user{workload: w, name: fmt.Sprint("user", w.made), dice: rand.New(rand.NewPCG(w.random.Uint64(), 0))}
}

func (u *user) nextLabel() string {
	u.count++
	return fmt.Sprint(u.name, "-", u.count)
}

// feed returns all that a caller has not acknowledged.
func (u *user) feed(c *client.Client) (all []client.Message) {
	u.t.Helper()
	for page := (client.FeedPage{HasMore: true}); page.HasMore; all = append(all, page.Messages...) {
		var err error
		page, err = c.Feed(u.t.Context(), client.Poll{After: page.NextCursor})
		check(u.t, err)
	}
	return all
}

// answered reports whether err is the server's refusal, and not a broken connection.
func answered(err error) bool {
	_, bySMTP := errors.AsType[*textproto.Error](err)
	_, byHTTP := errors.AsType[*client.Error](err)
	return bySMTP || byHTTP
}

// A record follows things through their states. A state names every place in
// which a thing shows, so one that is half done is in no state that it may have.
type record struct {
	states  map[string]string // by label; absent things have none
	open    string            // the label of a change that got no answer
	outcome string            // its state if that change was made
}

// change moves a thing to a state by calling do.
func (r *record) change(label, state string, do func() error) error {
	if r.states == nil {
		r.states = map[string]string{}
	}
	r.open, r.outcome = label, state
	if err := do(); err != nil {
		return err
	}
	r.states[label], r.open = state, ""
	return nil
}

func (r *record) refused() { r.open = "" }

// compare fails the test unless found is what was promised.
func (r *record) compare(t *testing.T, found map[string]string) {
	t.Helper()
	if r.open != "" && found[r.open] == r.outcome {
		r.states[r.open] = r.outcome
	}
	r.open = ""
	for _, labels := range []map[string]string{r.states, found} {
		for label := range labels {
			if found[label] != r.states[label] {
				t.Fatalf("%s is in %q, and should be in %q", label, found[label], r.states[label])
			}
		}
	}
}
