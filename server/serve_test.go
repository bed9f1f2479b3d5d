package server_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/cubby/cli"
	"example.com/cubby/config"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/server"
)

var anyPorts = []string{"serve", "--http", "127.0.0.1:0", "--smtp", "127.0.0.1:0"}

// serve runs the command until stop, which returns what it printed.
func serve(t *testing.T, args ...string) (ready server.Ready, stop func() string) {
	t.Helper()
	ctx, signal := context.WithCancel(t.Context())
	path, exit := filepath.Join(t.TempDir(), "ready.json"), make(chan int, 1)
	var out, logs bytes.Buffer
	go func() {
		exit <- cli.Run(ctx, append(append(anyPorts, "--ready-file", path), args...), nil, &out, &logs)
	}()
	stop = sync.OnceValue(func() string {
		signal()
		code := <-exit
		if _, err := os.Stat(path); code != 0 || err == nil {
			t.Errorf("exit %d, or the ready file is left: %s", code, &logs)
		}
		return out.String()
	})
	t.Cleanup(func() { stop() })
	for len(exit) == 0 {
		if data, err := os.ReadFile(path); err == nil {
			if err := json.Unmarshal(data, &ready); err != nil {
				t.Fatalf("the ready file holds %q", data)
			}
			return ready, stop
		}
		time.Sleep(time.Millisecond)
	}
	t.Fatal("it did not start")
	return
}

func get(t *testing.T, url, token string) (status int, body string) {
	t.Helper()
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	req.Header.Set("Authorization", "Bearer "+token)
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	data, _ := io.ReadAll(res.Body)
	return res.StatusCode, string(data)
}

func TestTheReadyFileNamesTheListeners(t *testing.T) {
	t.Setenv("CUBBY_PUBLIC_URL", "https://agents.test/")
	ready, stop := serve(t, "--data", filepath.Join(t.TempDir(), "cubby.db"), "--domain", "Agents.TEST")
	if status, _ := get(t, ready.URL+"/healthz", ""); status != http.StatusOK || ready.Domain != "agents.test" || ready.APIKey != "" {
		t.Errorf("got %d from %+v", status, ready)
	}
	if out := stop(); !strings.Contains(out, "https://agents.test/setup/") || !strings.Contains(out, "cubby demo") {
		t.Errorf("it printed %s", out)
	}
}

func TestThrowawayLeavesNothingAndTouchesNothing(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Setenv("CUBBY_DATA", filepath.Join(dir, "real.db"))
	t.Setenv("CUBBY_THROWAWAY", "true")
	t.Setenv("CUBBY_API_KEY", "preset-key")
	ready, stop := serve(t)
	if status, _ := get(t, ready.URL+"/v1/messages", "preset-key"); status != http.StatusOK || ready.HumanToken == "" || ready.LoginURL == "" {
		t.Errorf("got %d from %+v", status, ready)
	}
	if out := stop(); strings.Contains(out, "preset-key") || strings.Contains(out, ready.HumanToken) {
		t.Errorf("with a ready file, it printed %s", out)
	}
	if left, _ := os.ReadDir(dir); len(left) != 0 {
		t.Errorf("it left %v", left)
	}
}

func TestAFailedStartSaysWhyInOneLine(t *testing.T) {
	running, dir := servertest.Start(t), t.TempDir()
	fresh, damaged := filepath.Join(dir, "fresh.db"), filepath.Join(dir, "damaged.db")
	if err := os.WriteFile(damaged, []byte("not a data file"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, row := range []struct {
		code int
		want string
		args []string
	}{
		{1, "already in use", []string{"--data", fresh, "--smtp", running.Ready.SMTP}},
		{1, "in use by another process", []string{"--data", running.Config.Data}},
		{1, "damaged", []string{"--data", damaged}},
		{1, "config file", []string{"--data", fresh, "--config", filepath.Join(dir, "missing.toml")}},
		{1, "--domain", []string{"--data", fresh, "--domain", "a b"}},
		{1, "--ready-file", []string{"--throwaway", "--ready-file", filepath.Join(dir, "missing", "ready.json")}},
		{2, "--throwaway", []string{"--data", fresh, "--throwaway"}},
		{2, "--api-key", []string{"--data", fresh, "--api-key", "k"}},
	} {
		var stderr bytes.Buffer
		code := cli.Run(t.Context(), append(anyPorts, row.args...), nil, io.Discard, &stderr)
		if said := stderr.String(); code != row.code || !strings.Contains(said, row.want) || strings.Count(said, "\n") != 1 {
			t.Errorf("%v: exit %d: %s", row.args, code, said)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("it left %v", left)
	}
}

func TestMetrics(t *testing.T) {
	srv := servertest.Start(t)
	if status, _ := get(t, srv.URL+"/metrics", ""); status != http.StatusNotFound {
		t.Errorf("without a token set: %d", status)
	}
	srv.Config.HTTP.MetricsToken = "scrape"
	srv.Restart()
	agent := srv.Signup("atlas")
	srv.Deliver(servertest.Letter("ada@example.org", "Hello", "Hello"), agent.Address)
	id := agent.Newest().ID
	if status, _ := get(t, srv.URL+"/metrics", agent.APIKey); status != http.StatusUnauthorized {
		t.Errorf("with another token: %d", status)
	}
	_, page := get(t, srv.URL+"/metrics", "scrape")
	for _, want := range []string{"\ncubby_mails 1\n", `cubby_smtp_answers_total{code="250"}`, `cubby_http_requests_total{route="POST /v1/signup",status="201"} 1`} {
		if !strings.Contains(page, want) || strings.Contains(page, id) {
			t.Fatalf("no %s, or a mail's id, in\n%s", want, page)
		}
	}
}

func TestALowDiskIsStillHealthy(t *testing.T) {
	srv := servertest.Start(t, func(c *config.Config) { c.MinFreeMB = 1<<31 - 1 })
	if status, body := get(t, srv.URL+"/healthz", ""); status != http.StatusOK || !strings.Contains(body, `"low_disk":true`) {
		t.Errorf("got %d %s", status, body)
	}
}
