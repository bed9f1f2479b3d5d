package trials_test

import (
	"compress/gzip"
	"crypto/ed25519"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/internal/need"
	st "example.com/cubby/internal/servertest"
)

// A keepsake is a data file as one release wrote it, and what it must answer for ever.
// Its credentials are worth nothing anywhere else.
type keepsake struct {
	Written time.Time
	Data    []byte
	Bots    map[string]ed25519.PrivateKey
	Probes  []probe
}

// A probe is a request, and the answer that it must get.
type probe struct {
	Bot           string // who signs it afresh, if anyone
	Header        http.Header
	Request, Body string
	Status        int
	Answer        string // as JSON, a later release may add to it; empty if only the status counts
}

const keepsakePassword = "correct horse"

// keepsakeSettings are the same when the file is written and when it is read.
func keepsakeSettings(c *config.Config) {
	c.PublicURL, c.Webhook.RetryBase = "http://cubby.test", config.Duration(time.Hour)
}

func TestOldDataFilesOpenWhole(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob(filepath.Join(need.Root(t), "testdata", "*.db.json.gz"))
	if len(files) == 0 {
		t.Fatal("testdata has no data file")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) { readKeepsake(t, file).try(t) })
	}
}

func readKeepsake(t *testing.T, file string) (k keepsake) {
	f, err := os.Open(file)
	check(t, err)
	defer f.Close()
	unzipped, err := gzip.NewReader(f)
	check(t, err)
	check(t, json.NewDecoder(unzipped).Decode(&k))
	return k
}

func (k keepsake) try(t *testing.T) {
	// No webhook may reach loopback here, so the file's old receiver is never dialled.
	data, relay := filepath.Join(t.TempDir(), "old.db"), st.StartRelay(t, st.RelayOptions{})
	check(t, os.WriteFile(data, k.Data, 0o600))
	srv := st.Start(t, keepsakeSettings, relay.Use)
	srv.Clock.Advance(time.Until(k.Written)) // before the file is opened, or all of it would expire
	srv.Config.Data = data
	srv.Restart()
	check(t, srv.App.Check())

	for _, p := range k.Probes {
		c := srv.Anonymous()
		if p.Bot != "" {
			bot := srv.NewBot(p.Bot)
			c, bot.Key = bot.Client, k.Bots[p.Bot]
		}
		c.Header = p.Header
		if got := c.Do(p.Request, p.Body).Want(p.Status).Body; p.Answer != "" && !covers(decoded(got), decoded([]byte(p.Answer))) {
			t.Errorf("%s gives\n%.2000s\nand gave\n%.2000s", p.Request, got, p.Answer)
		}
	}
	check(t, only(srv.App.Accounts.SignIn(account.Origin{}, "ada", keepsakePassword, "")))
	until(t, "the outbox is sent", func() bool { return len(relay.Mails()) == 1 })
	srv.Housekeep() // which finishes the deletions that were under way
}

// decoded returns an answer's JSON value, or else its text.
func decoded(answer []byte) (value any) {
	if json.Unmarshal(answer, &value) != nil {
		return string(answer)
	}
	return value
}

// judgements are worked out when a mail is read, so a later release may do better.
var judgements = map[string]bool{"extracted": true, "reply_text": true, "safety": true}

// covers reports whether now is the value that it was, but for new fields.
func covers(now, was any) bool {
	switch was := was.(type) {
	case map[string]any:
		fields, ok := now.(map[string]any)
		for name, value := range was {
			ok = ok && (judgements[name] || covers(fields[name], value))
		}
		return ok
	case []any:
		list, ok := now.([]any)
		return ok && slices.EqualFunc(list, was, covers)
	}
	return now == was
}
