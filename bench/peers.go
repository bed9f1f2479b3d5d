package main

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// A peer is a running server that Cubby is compared with.
type peer struct {
	*process
	name, smtp, url string
	settle          func() // waits for work that it does after answering
}

// goTool builds a Go program once, into the user's cache, and returns its path.
func (l *lab) goTool(pkg, version string) string {
	dir := filepath.Join(must(os.UserCacheDir()), "cubby-bench", version)
	bin := filepath.Join(dir, path.Base(strings.TrimSuffix(pkg, "/v2")))
	if _, err := os.Stat(bin); err != nil {
		log.Printf("building %s %s", pkg, version)
		module := l.folder() // "go install" refuses Inbucket, whose go.mod has replacements
		run(module, nil, "go", "mod", "init", "peer")
		run(module, nil, "go", "get", "-tool", pkg+"@"+version)
		run(module, []string{"GOBIN=" + dir}, "go", "install", "tool")
	}
	return bin
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	if err != nil {
		log.Printf("%s is not on the PATH, and is left out", program)
	}
	return err == nil
}

func (l *lab) mailpit() *peer {
	smtp, web := freeAddr(), freeAddr()
	return &peer{name: "Mailpit", smtp: smtp, url: "http://" + web, process: l.start(l.folder(), smtp, nil,
		l.goTool("github.com/axllent/mailpit", "v1.35.1"),
		"-d", "mailpit.db", "-m", "0", "-q", "--disable-version-check", "--smtp-disable-rdns", "-s", smtp, "-l", web)}
}

func (l *lab) inbucket() *peer {
	dir, smtp := l.folder(), freeAddr()
	env := []string{
		"INBUCKET_SMTP_ADDR=" + smtp, "INBUCKET_WEB_ADDR=" + freeAddr(), "INBUCKET_POP3_ADDR=" + freeAddr(), "INBUCKET_LOGLEVEL=error",
		"INBUCKET_STORAGE_TYPE=file", "INBUCKET_STORAGE_PARAMS=path:" + dir, "INBUCKET_STORAGE_MAILBOXMSGCAP=0",
	}
	return &peer{name: "Inbucket", smtp: smtp, process: l.start(dir, smtp, env, l.goTool("github.com/inbucket/inbucket/v3/cmd/inbucket", "v3.2.0"))}
}

// postfixMain delivers our domain to one maildir and discards everything else.
const postfixMain = `compatibility_level = 3.6
queue_directory = DIR/queue
data_directory = DIR/data
myhostname = postfix.test
mydestination =
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
alias_maps =
smtpd_peername_lookup = no
smtpd_client_connection_count_limit = 0
in_flow_delay = 0
default_transport = discard
relay_transport = discard
virtual_mailbox_domains = cubby.test
virtual_mailbox_base = DIR/mail
virtual_mailbox_maps = static:all/
virtual_mailbox_limit = 0
virtual_uid_maps = static:65534
virtual_gid_maps = static:65534
`

const postfixMaster = `ADDR inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
proxymap unix - - n - - proxymap
discard unix - - n - - discard
virtual unix - n n - - virtual
`

// postfix starts a private instance, or returns nil if it cannot be had.
func (l *lab) postfix() *peer {
	if os.Geteuid() != 0 || !installed("postfix") {
		return nil
	}
	dir, smtp := l.folder(), freeAddr()
	fill := strings.NewReplacer("DIR", dir, "ADDR", smtp)
	for _, sub := range []string{"etc", "queue", "mail"} {
		check(os.Mkdir(filepath.Join(dir, sub), 0o755))
	}
	check(os.Chown(filepath.Join(dir, "mail"), 65534, 65534))
	check(os.WriteFile(filepath.Join(dir, "etc/main.cf"), []byte(fill.Replace(postfixMain)), 0o644))
	check(os.WriteFile(filepath.Join(dir, "etc/master.cf"), []byte(fill.Replace(postfixMaster)), 0o644))
	run(dir, nil, "postfix", "-c", dir+"/etc", "check")
	daemons := strings.TrimSpace(string(run(dir, nil, "postconf", "-c", dir+"/etc", "-h", "daemon_directory")))

	p := &peer{name: "Postfix", smtp: smtp, process: l.start(dir, smtp, nil, daemons+"/master", "-c", dir+"/etc")}
	p.settle = func() {
		until("Postfix has delivered its queue", func() bool { return !hasFiles(dir+"/queue/incoming") && !hasFiles(dir+"/queue/active") })
	}
	return p
}

func hasFiles(dir string) (found bool) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error { // files come and go meanwhile
		if found = err == nil && !entry.IsDir(); found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

func (l *lab) nats() *peer {
	dir, addr := l.folder(), freeAddr()
	conf := fmt.Sprintf("listen: %q\njetstream { store_dir: %q, sync_interval: always }\n", addr, dir)
	check(os.WriteFile(filepath.Join(dir, "nats.conf"), []byte(conf), 0o644))
	return &peer{name: "NATS", url: "nats://" + addr, process: l.start(dir, addr, nil,
		l.goTool("github.com/nats-io/nats-server/v2", "v2.15.4"), "-c", "nats.conf")}
}

// ntfy starts it with a cache file and no rate limits, or returns nil if it cannot be had.
func (l *lab) ntfy() *peer {
	if !installed("ntfy") {
		return nil
	}
	addr := freeAddr()
	return &peer{name: "ntfy", url: "http://" + addr, process: l.start(l.folder(), addr, nil, "ntfy", "serve",
		"--listen-http", addr, "--cache-file", "cache.db", "--visitor-request-limit-exempt-hosts", "127.0.0.1", "--log-level", "error")}
}
