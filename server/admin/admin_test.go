package admin_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"example.com/cubby/cli"
	"example.com/cubby/config"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/server/admin"
	"example.com/cubby/server/doctor"
	"example.com/cubby/server/lifecycle"
)

// operator runs commands on one data file.
type operator struct {
	t    *testing.T
	data string
}

func start(t *testing.T, changes ...func(*config.Config)) (*servertest.Server, operator) {
	srv := servertest.Start(t, changes...)
	return srv, operator{t, srv.Config.Data}
}

func (o operator) run(args ...string) (code int, out, errOut string) {
	var stdout, stderr bytes.Buffer
	code = cli.Run(o.t.Context(), append(args, "--data", o.data, "--json"), nil, &stdout, &stderr)
	return code, stdout.String(), stderr.String()
}

// do runs "cubby admin" with the words and then the arguments, and decodes what it prints.
func (o operator) do[T any](words string, args ...string) (result T) {
	o.t.Helper()
	code, out, errOut := o.run(append(strings.Fields("admin "+words), args...)...)
	if err := json.Unmarshal([]byte(out), &result); code != 0 || err != nil {
		o.t.Fatalf("admin %s: exit %d: %s%s", words, code, out, errOut)
	}
	return result
}

func (o operator) fails(want, words string, args ...string) {
	o.t.Helper()
	if code, out, errOut := o.run(append(strings.Fields("admin "+words), args...)...); code != 1 || !strings.Contains(out+errOut, want) {
		o.t.Errorf("admin %s: exit %d: %s%s; want %q", words, code, out, errOut, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func wantPrivate(t *testing.T, path string) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("%s has mode %v", path, info.Mode())
	}
}

func TestPeople(t *testing.T) {
	srv, o := start(t)
	wantPrivate(t, o.data+".sock")
	if ada := o.do[admin.PasswordLink]("user add Ada --email ada@example.com --admin"); ada.Handle != "ada" || !strings.HasPrefix(ada.Link, srv.URL+"/") {
		t.Errorf("got %+v", ada)
	}
	o.fails("is taken", "user add ada --email other@example.com")
	o.do[admin.PasswordLink]("user add bob --email bob@example.com")
	bob := srv.Bearer(o.do[admin.Token]("user token @bob").Token)
	bob.Get("/v1/me").OK()
	if invite := o.do[lifecycle.Invite]("invite --owner bob"); !strings.HasSuffix(invite.URL, invite.Token) {
		t.Errorf("got %+v", invite)
	}
	o.fails("no parley", "invite --owner bob --join nowhere")

	o.do[lifecycle.NewAccount]("account create --owner bob")
	o.fails("--transfer-to", "user remove bob")
	o.do[admin.Removed]("user remove bob --transfer-to ada")
	bob.Get("/v1/me").Want(http.StatusUnauthorized)
	if all := o.do[admin.People]("user list").Users; len(all) != 1 || !all[0].Admin {
		t.Errorf("got %+v", all)
	}
	if all := o.do[admin.Accounts]("account list").Accounts; len(all) != 1 || all[0].Owner != "@ada" {
		t.Errorf("got %+v", all)
	}
}

func TestAccounts(t *testing.T) {
	srv, o := start(t)
	srv.AddPerson("ada")
	made := o.do[lifecycle.NewAccount]("account create --owner ada --address billing@cubby.test")
	srv.Deliver(servertest.Letter("a@example.org", "Hello", "Hello"), "billing@cubby.test")

	agent := srv.Bearer(o.do[admin.Key]("account key", made.OrgID).APIKey)
	srv.Bearer(made.APIKey).Get("/v1/messages").Want(http.StatusUnauthorized)
	if len(agent.Mails("")) != 1 {
		t.Error("the new key does not read the mail")
	}

	want := config.Default().Claimed
	want.Inboxes, want.StorageMB = 50, 0
	o.do[admin.Limits]("account limits --inboxes 50", made.OrgID)
	o.do[admin.Limits]("account limits --storage-mb 0", made.OrgID)
	if got := o.do[admin.Limits]("account limits", made.OrgID).Limits; got != want {
		t.Errorf("got %+v", got)
	}
	if got := o.do[admin.Limits]("account limits --reset", made.OrgID).Limits; got != config.Default().Claimed {
		t.Errorf("got %+v", got)
	}

	o.do[admin.Suspension]("account suspend Billing@cubby.test")
	agent.Do("POST /v1/inboxes", servertest.JSON{}).Want(http.StatusForbidden)
	o.do[admin.Suspension]("account resume", made.OrgID)
	agent.Do("POST /v1/inboxes", servertest.JSON{}).Want(http.StatusCreated)
	o.fails("no account", "account delete nobody@cubby.test")
	if gone := o.do[admin.Deleted]("account delete billing@cubby.test"); gone.OrgID != made.OrgID {
		t.Errorf("got %+v", gone)
	}
	o.fails("no account", "account key", made.OrgID)
}

func TestWithoutAServerTheLastSettingsHold(t *testing.T) {
	srv, o := start(t, func(c *config.Config) { c.Domain, c.PublicURL = "agents.test", "https://agents.test" })
	srv.Stop()
	link := o.do[admin.PasswordLink]("user add ada --email ada@example.com").Link
	made := o.do[lifecycle.NewAccount]("account create --owner ada")
	if !strings.HasPrefix(link, "https://agents.test/") || !strings.HasSuffix(made.Inbox.Address, "@agents.test") {
		t.Errorf("got %s and %s", link, made.Inbox.Address)
	}
	t.Setenv("CUBBY_PUBLIC_URL", "https://moved.test")
	if link := o.do[admin.PasswordLink]("user link ada").Link; !strings.HasPrefix(link, "https://moved.test/") {
		t.Errorf("got %s", link)
	}
	srv.StartAgain()
	srv.Bearer(made.APIKey).Get("/v1/messages").OK()
}

func TestALongPathAndALinkFindTheSocket(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("deep", 40))
	must(t, os.Mkdir(dir, 0o700))
	_, o := start(t, func(c *config.Config) { c.Data = filepath.Join(dir, strings.Repeat("long", 40)+".db") })
	o.do[admin.People]("user list")
	link := filepath.Join(t.TempDir(), "link.db")
	if os.Symlink(o.data, link) == nil {
		operator{t, link}.do[admin.People]("user list")
	}
}

func TestAMissingFileIsNotCreated(t *testing.T) {
	dir := t.TempDir()
	o := operator{t, filepath.Join(dir, "typo.db")}
	for _, words := range []string{"user list", "check", "compact", "backup " + filepath.Join(dir, "b"), "export " + filepath.Join(dir, "e")} {
		o.fails("no data file", words)
	}
	if left, _ := os.ReadDir(dir); len(left) != 0 {
		t.Errorf("it left %v", left)
	}
}

func TestDoctorAsksTheRunningServer(t *testing.T) {
	relay := servertest.Start(t)
	srv, o := start(t, func(c *config.Config) { c.Relay.URL = "smtp://" + relay.Ready.SMTP })
	examine := func(wantCode int, check string, level doctor.Level) {
		t.Helper()
		code, out, _ := o.run("doctor")
		var report struct{ Findings []doctor.Finding }
		must(t, json.Unmarshal([]byte(out), &report))
		if code != wantCode || strings.Contains(out, "hunter2") ||
			!slices.ContainsFunc(report.Findings, func(f doctor.Finding) bool { return f.Check == check && f.Level == level }) {
			t.Errorf("exit %d: %s", code, out)
		}
	}
	examine(0, "relay", doctor.OK)
	srv.Config.Relay.URL = "smtp://user:hunter2@" + relay.Ready.SMTP // which offers no login
	srv.Restart()
	examine(1, "relay", doctor.Failed)

	t.Setenv("CUBBY_HTTP_LISTEN", "127.0.0.1:0")
	t.Setenv("CUBBY_SMTP_LISTEN", "127.0.0.1:0")
	srv.Stop()
	examine(1, "server", doctor.Failed)
	srv.StartAgain()
}
