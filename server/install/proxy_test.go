package install_test

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/cubby/config"
	"example.com/cubby/internal/need"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/mail"
	"example.com/cubby/server/install"
)

// A proxy turns the printed block into one for plain HTTP at front, and returns its command.
type proxy func(t *testing.T, plan install.Plan, dir, front string, repoint *strings.Replacer) *exec.Cmd

func caddy(t *testing.T, plan install.Plan, dir, front string, repoint *strings.Replacer) *exec.Cmd {
	block := strings.Replace(repoint.Replace(plan.Caddy), domain+" {", "http://"+front+" {\n\tbind 127.0.0.1", 1)
	path := filepath.Join(dir, "Caddyfile")
	must(t, os.WriteFile(path, []byte("{\n\tadmin off\n\tauto_https off\n}\n"+block), 0o600))
	cmd := exec.Command(need.Program(t, "caddy"), "run", "--config", path)
	cmd.Env = []string{"HOME=" + dir}
	return cmd
}

func nginx(t *testing.T, plan install.Plan, dir, front string, repoint *strings.Replacer) *exec.Cmd {
	block := strings.Replace(repoint.Replace(plan.Nginx), "443 ssl", front, 1)
	block = regexp.MustCompile(`(?m)^.*ssl.*$`).ReplaceAllString(block, "")
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		block += kind + "_temp_path temp;\n"
	}
	main := "daemon off; master_process off; pid pid; events {} http { access_log off;\n" + block + "}"
	must(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(main), 0o600))
	return exec.Command(need.Program(t, "nginx", "/usr/sbin/nginx"), "-p", dir, "-c", "nginx.conf", "-e", "stderr")
}

// behind starts a server as "cubby init --behind-proxy" sets it up, whose URL is that of the proxy.
func behind(t *testing.T, command proxy) *servertest.Server {
	plan, written := write(t, install.Options{Domain: domain, BehindProxy: true})
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	front := l.Addr().String()
	srv := servertest.Start(t, func(c *config.Config) {
		c.PublicURL, c.HTTP.TrustedProxies, c.HTTP.MetricsToken = "http://"+front, written.HTTP.TrustedProxies, "counted too"
	})
	must(t, l.Close())
	cmd := command(t, plan, t.TempDir(), front, strings.NewReplacer(written.HTTP.Listen, strings.TrimPrefix(srv.URL, "http://")))
	must(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	srv.URL = "http://" + front
	srv.Until("the proxy answers", func() bool {
		res, err := http.Get(srv.URL + "/healthz")
		return err == nil && res.Body.Close() == nil && res.StatusCode == http.StatusOK
	})
	return srv
}

func TestThePrintedBlocksCarryWaitsStreamsAndSignatures(t *testing.T) {
	for name, command := range map[string]proxy{"caddy": caddy, "nginx": nginx} {
		t.Run(name, func(t *testing.T) {
			srv := behind(t, command)
			agent, ada := srv.Signup("atlas"), srv.AddPerson("ada")

			waited := make(chan *servertest.Response)
			go func() { waited <- agent.Get("/v1/wait?require=otp&timeout=60") }()
			srv.UntilWatched(mail.Topic(agent.OrgID), 1)
			srv.Deliver(servertest.Letter("shop@example.org", "Sign in", "Your verification code is 481516."), agent.Address)
			if body := (<-waited).OK().Body; !strings.Contains(string(body), "481516") {
				t.Errorf("the wait gave %s", body)
			}

			ada.AddParley("team")
			scout := ada.AddBot("scout", "team")
			scout.Get("/v1/inbox?limit=%35").OK() // the query is signed as it was sent
			stream := scout.Stream("")
			for sent := ada.Send("team", "hello", "scout"); stream.Want("message").Message.ID != sent.ID; {
				t.Log("a notice came first")
			}
		})
	}
}
