package install_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/cubby/config"
	"example.com/cubby/internal/need"
	"example.com/cubby/server/install"
)

const domain = "agents.example.com"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, opts install.Options) (install.Plan, config.Config) {
	t.Helper()
	plan, err := install.Write(filepath.Join(t.TempDir(), "my files"), opts)
	must(t, err)
	cfg, err := config.Load(config.Sources{File: plan.Config, Getenv: func(string) string { return "" }})
	must(t, err)
	return plan, cfg
}

func TestDirect(t *testing.T) {
	plan, cfg := write(t, install.Options{Domain: domain})
	if cfg.Domain != domain || cfg.PublicURL != "https://"+domain || cfg.HTTP.Listen != ":443" || cfg.SMTP.Listen != ":25" ||
		!cfg.TLS.ACME || cfg.Signup.Enabled || len(cfg.HTTP.TrustedProxies) > 0 {
		t.Errorf("got %+v", cfg)
	}
	for _, want := range []string{"MX    10 " + domain + ".", "'" + plan.Config + "'", "admin invite"} {
		if !strings.Contains(plan.Guide, want) || strings.Contains(plan.Guide, "Caddy") {
			t.Errorf("no %q, or a proxy, in\n%s", want, plan.Guide)
		}
	}
}

func TestBehindAProxyWithOpenSignup(t *testing.T) {
	plan, cfg := write(t, install.Options{Domain: domain, BehindProxy: true, OpenSignup: true})
	if !config.IsLoopback(cfg.HTTP.Listen) || cfg.TLS.On() || !cfg.Signup.Enabled || len(cfg.HTTP.TrustedProxies) != 2 {
		t.Errorf("got %+v", cfg)
	}
	if !strings.Contains(plan.Guide, "reverse_proxy "+cfg.HTTP.Listen) || !strings.Contains(plan.Guide, "proxy_pass http://"+cfg.HTTP.Listen+";") {
		t.Errorf("got\n%s", plan.Guide)
	}
}

func TestNothingIsOverwritten(t *testing.T) {
	for _, name := range []string{"cubby.toml", "cubby.service"} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o600))
		_, err := install.Write(dir, install.Options{Domain: domain})
		kept, _ := os.ReadFile(filepath.Join(dir, name))
		if files, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), name) || string(kept) != "mine" || len(files) != 1 {
			t.Errorf("with %s there: %v, leaving %v", name, err, files)
		}
	}
}

func TestSystemdAcceptsTheUnit(t *testing.T) {
	analyze := need.Program(t, "systemd-analyze")
	plan, _ := write(t, install.Options{Domain: domain})
	unit, err := os.ReadFile(plan.Unit)
	must(t, err)
	installed := strings.Replace(string(unit), "/usr/local/bin/cubby", need.Program(t, "true"), 1) // it must exist
	path := filepath.Join(t.TempDir(), "cubby.service")
	must(t, os.WriteFile(path, []byte(installed), 0o644))
	if out, err := exec.Command(analyze, "verify", path).CombinedOutput(); err != nil || strings.Contains(string(out), "cubby.service") {
		t.Errorf("%v: %s", err, out)
	}
}
