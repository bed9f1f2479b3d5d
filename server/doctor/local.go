package doctor

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"example.com/cubby/config"
	"example.com/cubby/mail/relay"
	"example.com/cubby/store"
)

func (x *exam) listeners(context.Context) []Finding {
	if !x.Running {
		stopped := topic("server").failed("No server is running on %s.", x.Config.Data).
			fix(`Start it with "sudo systemctl start cubby" or "cubby serve"; or name the right one with --config or --data.`)
		return append(append(one(stopped), taken("HTTP", x.Config.HTTP.Listen)...), taken("SMTP", x.Config.SMTP.Listen)...)
	}
	return []Finding{x.httpListener(), x.smtpListener()}
}

// taken reports an address that a server could not have because something else does.
func taken(t topic, addr string) []Finding {
	l, err := net.Listen("tcp", addr)
	if err == nil {
		_ = l.Close() // it was never used
	}
	if !errors.Is(err, syscall.EADDRINUSE) {
		return nil
	}
	usual := map[topic]string{"HTTP": `If it is Caddy or nginx, use "cubby init --behind-proxy".`, "SMTP": "It is often Postfix or Exim."}
	return one(t.failed("Another program listens on %s.", addr).fix(`Find it with "sudo ss -ltnp", and stop it. %s`, usual[t]))
}

func (x *exam) httpListener() Finding {
	const t = topic("HTTP")
	if _, port, _ := net.SplitHostPort(x.HTTP); x.Config.TLS.ACME && (port != "443" || config.IsLoopback(x.HTTP)) {
		return t.warning("Listening on %s, but the certificate authority will test port 443.", x.HTTP).
			fix(`Set http.listen = ":443", unless that port is forwarded here.`)
	}
	return t.ok("Listening on %s.", x.HTTP)
}

func (x *exam) smtpListener() Finding {
	const t = topic("SMTP")
	switch _, port, _ := net.SplitHostPort(x.SMTP); {
	case x.Config.ForTesting(), x.LastVisitor != "":
	case config.IsLoopback(x.SMTP):
		return t.warning("Listening on %s, which only this machine can reach.", x.SMTP).fix(`Set smtp.listen = ":25".`)
	case port != "25":
		return t.warning("Listening on %s, but senders use port 25.", x.SMTP).fix(`Set smtp.listen = ":25", unless that port is forwarded here.`)
	}
	return t.ok("Listening on %s.", x.SMTP)
}

func (x *exam) relay(ctx context.Context) []Finding {
	const t = topic("relay")
	if x.Config.Relay.URL == "" {
		return one(t.ok("None is set, so no mail is sent out."))
	}
	r, err := relay.New(x.Config.Relay.URL, x.Config.Domain)
	if err != nil {
		return one(t.failed("%v.", err).fix("Correct relay.url."))
	}
	if x.Config.ForTesting() && !config.IsLoopback(r.Host()) {
		return one(t.unknown("%s was not tried, since %s is for testing.", r.Host(), x.Config.Domain).
			fix("Set domain to one that the relay may send for."))
	}
	if err := r.Probe(ctx); err != nil {
		return one(t.failed("%s cannot be used. %v", r.Host(), err).
			fix("Check the host, port, user and password in relay.url. If it times out, your provider may block that port: try 2525."))
	}
	return one(t.ok("%s accepts this server's connection and login.", r.Host()))
}

// diskMargin is how far above min_free_mb the warning begins.
const diskMargin = 200 << 20

func (x *exam) disk(context.Context) []Finding {
	const t, makeRoom = topic("disk"), `Free some space, or delete mail and run "cubby admin compact".`
	dir, least := filepath.Dir(x.Config.Data), x.Config.MinFreeMB.Bytes()
	var size int64
	info, err := os.Stat(x.Config.Data)
	if err == nil {
		size = info.Size()
	}
	switch free, err := store.FreeSpace(dir); {
	case x.Failing:
		return one(t.failed("The last write to %s failed.", x.Config.Data).fix("The server's log says why."))
	case err != nil:
		return one(t.unknown("The free space in %s cannot be read: %v.", dir, err).fix("Create the folder; the systemd unit does so at its first start."))
	case free < least:
		return one(t.failed("Only %d MiB are free, less than min_free_mb, so new mail is turned away.", free>>20).fix(makeRoom))
	case free < least+diskMargin:
		return one(t.warning("Only %d MiB are free, so new mail may soon be turned away.", free>>20).fix(makeRoom))
	case info != nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows":
		return one(t.warning("Other users may open %s, which holds mail and secrets.", x.Config.Data).fix("Give it mode 600 with chmod."))
	default:
		return one(t.ok("%d MiB are free; the data file takes %d.", free>>20, (size+1<<20-1)>>20))
	}
}

func (x *exam) clock(context.Context) []Finding {
	const t, turnOn = topic("clock"), `Turn on network time: "sudo timedatectl set-ntp true".`
	now := x.Now.UTC().Format("2006-01-02 15:04:05 MST")
	switch synchronized, known := x.ClockSet(); {
	case !known:
		return one(t.unknown("It reads %s; this system does not say whether that is right.", now).
			fix("Compare it with a good clock: bots' signatures fail when it is off."))
	case !synchronized:
		return one(t.warning("It reads %s, and nothing keeps it right. Bots' signatures fail when it drifts.", now).fix(turnOn))
	}
	return one(t.ok("It reads %s, and is kept in step.", now))
}
