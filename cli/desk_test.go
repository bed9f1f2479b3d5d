package cli_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"example.com/cubby/cli"
	"example.com/cubby/client"
	"example.com/cubby/config"
	"example.com/cubby/internal/servertest"
)

// A desk is a user with a new home folder, whose CUBBY_URL names a new server.
type desk struct {
	*servertest.Server
	t     *testing.T
	ctx   context.Context
	stdin string
}

func newDesk(t *testing.T, changes ...func(*config.Config)) *desk {
	d := &desk{Server: servertest.Start(t, changes...), t: t, ctx: t.Context()}
	home := t.TempDir()
	for name, value := range map[string]string{
		"HOME": home, "XDG_CONFIG_HOME": home, "AppData": home, "CUBBY_URL": d.URL, "CUBBY_API_KEY": "", "CUBBY_PROFILE": "",
	} {
		t.Setenv(name, value)
	}
	return d
}

func (d desk) typing(stdin string) *desk {
	d.stdin = stdin
	return &d
}

// A transcript is how a command ended.
type transcript struct {
	t              *testing.T
	args           []string
	code           int
	stdout, stderr string
}

// cubby runs a command. Its first argument is split at spaces; the others are not.
func (d *desk) cubby(words string, more ...string) transcript {
	var stdout, stderr strings.Builder
	args := append(strings.Fields(words), more...)
	code := cli.Run(d.ctx, args, strings.NewReader(d.stdin), &stdout, &stderr)
	return transcript{d.t, args, code, stdout.String(), stderr.String()}
}

func (r transcript) check(ok bool, wanted string) transcript {
	r.t.Helper()
	if !ok {
		r.t.Errorf("cubby %q: want %s; got exit %d\nstdout: %s\nstderr: %s", r.args, wanted, r.code, r.stdout, r.stderr)
	}
	return r
}

// prints wants success, and these texts on standard output.
func (r transcript) prints(texts ...string) transcript {
	r.t.Helper()
	for _, text := range texts {
		r.check(strings.Contains(r.stdout, text), "the output "+text)
	}
	return r.check(r.code == 0, "success")
}

func (r transcript) printsOnly(line string) transcript {
	r.t.Helper()
	return r.check(r.code == 0 && r.stdout == line+"\n", "only the line "+line)
}

// exits wants this code, and these texts on standard error.
func (r transcript) exits(code int, texts ...string) transcript {
	r.t.Helper()
	for _, text := range texts {
		r.check(strings.Contains(r.stderr, text), "the message "+text)
	}
	return r.check(r.code == code, "another exit code")
}

func (r transcript) line() string {
	r.t.Helper()
	return strings.TrimSpace(r.prints().stdout)
}

func (r transcript) into(v any) {
	r.t.Helper()
	r.check(json.Unmarshal([]byte(r.stdout), v) == nil, "one JSON document")
}

// signup returns the new account's address.
func (d *desk) signup(flags string) string {
	d.t.Helper()
	var made client.SignedUp
	d.cubby("signup --json " + flags).prints().into(&made)
	return made.Inbox.Address
}

func (d *desk) newestMail() string {
	d.t.Helper()
	var list client.MailList
	d.cubby("messages --json -n 1").prints("eml_").into(&list)
	return list.Messages[0].ID
}

func (d *desk) mailCode(to, code string) {
	d.Deliver(servertest.Letter("shop@example.org", "Sign in", "Your verification code is "+code+"."), to)
}

func (d *desk) profilePath(name string) string {
	dir, _ := os.UserConfigDir()
	return filepath.Join(dir, "cubby", "profiles", name+".json")
}

// loseData restarts the server at the same URL on a new data file.
func (d *desk) loseData() {
	d.Config.HTTP.Listen, d.Config.Data = strings.TrimPrefix(d.URL, "http://"), filepath.Join(d.t.TempDir(), "new.db")
	d.Restart()
}

func (d *desk) writeFile(name, content string) string {
	path := filepath.Join(d.t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		d.t.Fatal(err)
	}
	return path
}

func (d *desk) wantFile(path, content string) {
	d.t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != content {
		d.t.Errorf("%s holds %q (%v), want %q", path, got, err, content)
	}
}

// crowd runs thirty of something at once.
func (*desk) crowd(each func(i int)) {
	var all sync.WaitGroup
	for i := range 30 {
		all.Go(func() { each(i) })
	}
	all.Wait()
}
