package trials_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/smtp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	_ "example.com/cubby/cli" // so that a change to the executable ends the caching of these tests
	"example.com/cubby/client"
	"example.com/cubby/server"
)

// patience is how long a test waits for what should take a moment.
const patience = time.Minute

var buildDir string

func TestMain(m *testing.M) {
	m.Run()
	_ = os.RemoveAll(buildDir)
}

// executable builds Cubby, once, from the packages that the tests have compiled already.
var executable = sync.OnceValues(func() (_ string, err error) {
	if buildDir, err = os.MkdirTemp("", "cubby-trials-"); err != nil {
		return "", err
	}
	path := filepath.Join(buildDir, "cubby.exe") // the ending that Windows needs harms no other system
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-pgo=off", "-o", path, "example.com/cubby").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building: %w\n%s", err, out)
	}
	return path, nil
})

// unlimited lifts the quotas and rates that one busy test would run into.
var unlimited = []string{
	"CUBBY_MIN_FREE_MB=0", "CUBBY_HTTP_REQUESTS_PER_SECOND=0", "CUBBY_SMTP_MAX_CONNECTIONS_PER_NETWORK=0",
	"CUBBY_SIGNUP_DIFFICULTY=8", "CUBBY_SIGNUP_PER_MINUTE=0", "CUBBY_SIGNUP_PER_DAY=0",
	"CUBBY_SANDBOX_RECEIVE_PER_MONTH=0", "CUBBY_SANDBOX_STORAGE_MB=0", "CUBBY_SANDBOX_TOTAL_STORAGE_MB=0",
	"CUBBY_CLAIMED_RECEIVE_PER_MONTH=0", "CUBBY_WEBHOOK_ALLOW_NETWORKS=127.0.0.1/32",
}

// A process is "cubby serve" in a folder of its own, which is also its user's home.
type process struct {
	server.Ready
	t      *testing.T
	dir    string
	env    []string
	cmd    *exec.Cmd
	exited chan struct{}
	output bytes.Buffer // to be read only once it has exited
}

// serve starts Cubby with settings such as "CUBBY_DOMAIN=example.test".
func serve(t *testing.T, settings ...string) *process {
	t.Helper()
	p := &process{t: t, dir: t.TempDir()}
	p.env = slices.Concat(
		slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "CUBBY_") }),
		[]string{"HOME=" + p.dir, "XDG_CONFIG_HOME=" + p.dir, "AppData=" + p.dir, "CUBBY_DATA=" + p.data()}, settings)
	t.Cleanup(func() {
		if p.exited != nil {
			p.kill()
		}
		if log := p.output.String(); t.Failed() {
			t.Logf("the server's last words:\n%s", log[max(0, len(log)-4000):])
		}
	})
	p.start()
	return p
}

func (p *process) data() string      { return filepath.Join(p.dir, "cubby.db") }
func (p *process) readyFile() string { return filepath.Join(p.dir, "ready.json") }

func (p *process) command(args ...string) *exec.Cmd {
	p.t.Helper()
	path, err := executable()
	check(p.t, err)
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env = p.dir, p.env
	return cmd
}

// spawn starts the server, on new ports, and does not wait for it.
func (p *process) spawn() {
	p.t.Helper()
	_ = os.Remove(p.readyFile()) // a killed server leaves it
	cmd, exited := p.command("serve", "--http", "127.0.0.1:0", "--smtp", "127.0.0.1:0", "--ready-file", p.readyFile()), make(chan struct{})
	cmd.Stdout, cmd.Stderr = &p.output, &p.output
	check(p.t, cmd.Start())
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // ProcessState tells
		close(exited)
	}()
}

func (p *process) start() {
	p.t.Helper()
	p.spawn()
	until(p.t, "the server is ready", func() bool {
		select {
		case <-p.exited:
			p.t.Fatal("the server did not start")
		default:
		}
		data, err := os.ReadFile(p.readyFile())
		return err == nil && json.Unmarshal(data, &p.Ready) == nil
	})
}

// kill is kill -9.
func (p *process) kill() {
	_ = p.cmd.Process.Kill() // fails only if it has exited
	<-p.exited
}

// cubby runs another command of the executable, which must succeed, and returns what it prints.
func (p *process) cubby(args ...string) string {
	p.t.Helper()
	cmd := p.command(args...)
	cmd.Env = append(slices.Clone(p.env), "CUBBY_URL="+p.URL)
	return output(p.t, cmd)
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", cmd.Args, err, out, &complaint)
	}
	return strings.TrimSpace(string(out))
}

// addPerson returns the token of a new person.
func (p *process) addPerson(handle string) string {
	p.t.Helper()
	p.cubby("admin", "user", "add", handle, "--email", handle+"@example.com")
	var out struct{ Token string }
	check(p.t, json.Unmarshal([]byte(p.cubby("admin", "user", "token", handle, "--json")), &out))
	return out.Token
}

// as returns a client with a key or token, for the server's present port.
func (p *process) as(token string) *client.Client { return client.New(p.URL, token) }

func (p *process) signup() client.SignedUp {
	p.t.Helper()
	done, err := p.as("").Signup(p.t.Context(), "atlas")
	check(p.t, err)
	return done
}

// deliver returns nil if, and only if, the server answered the mail with 250.
func (p *process) deliver(raw []byte, to ...string) error {
	c, err := p.beginMail(to...)
	if err != nil {
		return err
	}
	defer c.Close()
	w, err := c.Data()
	if err != nil {
		return err
	}
	if _, err := w.Write(raw); err != nil {
		return err
	}
	return w.Close()
}

func (p *process) beginMail(to ...string) (*smtp.Client, error) {
	c, err := smtp.Dial(p.SMTP)
	if err != nil {
		return nil, err
	}
	err = c.Mail("ada@example.org")
	for ; err == nil && len(to) > 0; to = to[1:] {
		err = c.Rcpt(to[0])
	}
	if err != nil {
		_ = c.Close()
	}
	return c, err
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// only drops a call's result, and keeps its error.
func only[T any](_ T, err error) error { return err }

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	for ; !done(); time.Sleep(2 * time.Millisecond) {
		if ctx.Err() != nil {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
