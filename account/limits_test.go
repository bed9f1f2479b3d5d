package account

import (
	"errors"
	"net/netip"
	"path"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

const password = "correct horse battery"

func newService(t *testing.T) *Service {
	db, err := store.Open(filepath.Join(t.TempDir(), "cubby.db"), store.Options{NoSync: true, Clock: new(clock.Clock)})
	succeed(t, err)
	t.Cleanup(func() { succeed(t, db.Close()) })
	s, err := New(db, new(config.Default()))
	succeed(t, err)
	return s
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// network returns the nth of many.
func network(n int) Origin {
	return Origin{Addr: netip.AddrFrom4([4]byte{10, 0, byte(n >> 8), byte(n)})}
}

func setPassword(t *testing.T, s *Service, handle, password string) {
	link, err := s.ResetLink(Operator, handle)
	succeed(t, err)
	_, err = s.SetPassword(path.Base(link), password, "")
	succeed(t, err)
}

func addNic(t *testing.T, s *Service) Person {
	p, _, err := s.AddPerson(Operator, Person{Handle: "nic", Email: "nic@example.com"})
	succeed(t, err)
	setPassword(t, s, "nic", password)
	return p
}

func TestStrangersCannotLockAPersonOutOfTheirOwnNetwork(t *testing.T) {
	s := newService(t)
	nic, home, cafe := addNic(t, s), network(1000), network(1001)
	_, err := s.SignIn(home, nic.Email, password, "")
	succeed(t, err)

	succeed(t, s.db.Update(func(tx *store.Tx) error {
		for n := range guessesPerName {
			takeGuess(tx, network(n), nic.Email, nic)
		}
		return nil
	}))
	if _, err := s.SignIn(cafe, nic.Email, password, ""); !errors.Is(err, refusal.RateLimited) {
		t.Errorf("from a new network: %v, want the guessing stopped", err)
	}
	_, err = s.SignIn(home, nic.Email, password, "")
	succeed(t, err)
}

func TestASignInUnderWayDoesNotOutlastItsPassword(t *testing.T) {
	s := newService(t)
	addNic(t, s)
	p, matched, err := s.checkPassword(network(1), "nic", password)
	succeed(t, err)
	setPassword(t, s, "nic", "another "+password)
	if _, err := s.enter(p, matched, ""); !errors.Is(err, refusal.Unauthorized) {
		t.Errorf("got %v, want it refused", err)
	}
}

func TestAFloodOfClientsPushesOutOnlyUnusedOnes(t *testing.T) {
	s := newService(t)
	register := func(from int) string {
		id, _, err := s.RegisterOAuthClient(network(from), OAuthClient{}, false)
		succeed(t, err)
		return id
	}
	unused, used := register(1000), register(1000)
	succeed(t, s.db.Update(func(tx *store.Tx) error {
		OpenGrant(tx, Grant{Bot: "sunny", Client: used})
		for range recentClients {
			noteRecent(tx, "another")
		}
		return nil
	}))
	for id, want := range map[string]bool{unused: false, used: true, register(1000): true} {
		if _, err := s.OAuthClient(id); (err == nil) != want {
			t.Errorf("%s: %v, want kept to be %v", id, err, want)
		}
	}
}

func TestOnlyTheNewestAttemptsOfTheUnclaimedAreKept(t *testing.T) {
	s := newService(t)
	runs := func(by Caller, key int) (ran bool) {
		_, err := s.Once(by, strconv.Itoa(key), "a request", func() ([]byte, error) {
			ran = true
			return []byte("{}"), nil
		})
		succeed(t, err)
		s.db.Clock.Advance(time.Second)
		return ran
	}
	for _, by := range []Caller{{Subject: "org_sandbox"}, {Subject: "org_claimed", Claimed: true}} {
		for key := range unclaimedAttempts + 1 {
			runs(by, key)
		}
		if second, first := runs(by, 1), runs(by, 0); second || first == by.Claimed {
			t.Errorf("%s: the first ran again: %v; the second: %v", by.Subject, first, second)
		}
	}
}
