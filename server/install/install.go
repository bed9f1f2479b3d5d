// Package install writes what a server on a VPS needs, and tells its operator the rest.
package install

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"

	"example.com/cubby/config"
	"example.com/cubby/server/doctor"
)

// The files that are written, and where they belong.
const (
	ConfigName = "cubby.toml"
	ConfigPath = "/etc/cubby/" + ConfigName
	unitName   = "cubby.service"
)

// Where the program is, from the package and by hand. The unit names the first.
const (
	packagedProgram = "/usr/bin/cubby"
	localProgram    = "/usr/local/bin/cubby"
)

//go:embed files
var files embed.FS

// Options are the operator's choices.
type Options struct {
	Domain      string `json:"domain"` // as [config.Domain] returns it
	BehindProxy bool   `json:"behind_proxy"`
	OpenSignup  bool   `json:"open_signup"`
}

// A Record is one to create in DNS.
type Record struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Value string `json:"value"`
}

// A Plan is what was written, and what is left to do.
type Plan struct {
	Options
	Config string   `json:"config"`
	Unit   string   `json:"unit"`
	DNS    []Record `json:"dns"`
	Caddy  string   `json:"caddy,omitempty"`
	Nginx  string   `json:"nginx,omitempty"`
	Steps  []string `json:"steps"` // shell commands that install and start it
	Guide  string   `json:"-"`     // all of that, for a person
}

// Write writes a config file and a unit into dir. If either is there already, it writes neither.
func Write(dir string, opts Options) (Plan, error) {
	if !strings.Contains(opts.Domain, ".") {
		return Plan{}, fmt.Errorf("the internet cannot send mail to %q: give a full name, such as agents.example.com", opts.Domain)
	}
	self, err := os.Executable()
	if err != nil {
		return Plan{}, err
	}
	program := localProgram
	if self == packagedProgram {
		program = self
	}
	p := Plan{Options: opts, Config: filepath.Join(dir, ConfigName), Unit: filepath.Join(dir, unitName), DNS: records(opts.Domain, doctor.ThisMachine())}
	p.Steps = p.steps(self, program)
	if opts.BehindProxy {
		p.Caddy, p.Nginx = render("Caddyfile", p), render("nginx.conf", p)
	}
	p.Guide = render("guide.txt", p)

	if err := os.MkdirAll(dir, 0o755); err != nil {
		return p, err
	}
	// The config file may come to hold the relay's password.
	if err := create(p.Config, render(ConfigName, p), 0o600); err != nil {
		return p, err
	}
	if err := create(p.Unit, strings.ReplaceAll(render(unitName, p), packagedProgram, program), 0o644); err != nil {
		return p, errors.Join(err, os.Remove(p.Config))
	}
	return p, nil
}

// render fills in one of our own templates, which the tests have all run.
func render(name string, p Plan) string {
	var b strings.Builder
	t := template.New(name).Funcs(template.FuncMap{
		"indent":   func(text string) string { return "    " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ") },
		"upstream": func() string { return config.Default().HTTP.Listen },
	})
	if err := template.Must(t.ParseFS(files, "files/"+name)).Execute(&b, p); err != nil {
		panic(err)
	}
	return b.String()
}

func create(path, content string, mode fs.FileMode) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already, so nothing was written: move it away, or choose another folder with --dir", path)
	} else if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	return errors.Join(err, f.Close())
}

func records(domain string, m doctor.Machine) []Record {
	name := domain + "."
	all := []Record{{name, "A", "<this machine's public IPv4 address>"}}
	if own := m.Public(false); len(own) > 0 {
		all[0].Value = own[0].String()
	}
	if own := m.Public(true); len(own) > 0 {
		all = append(all, Record{name, "AAAA", own[0].String()})
	}
	return append(all, Record{name, "MX", "10 " + name})
}

// steps returns the commands that install this program, which is at self. The package has done all but the last two.
func (p Plan) steps(self, program string) (steps []string) {
	if self != program {
		steps = append(steps, "sudo install -m 755 "+quote(self)+" "+program)
	}
	if program != packagedProgram {
		steps = append(steps,
			"sudo useradd --system --user-group --home-dir /var/lib/cubby --shell /usr/sbin/nologin cubby",
			"sudo install -m 644 "+quote(p.Unit)+" /etc/systemd/system/"+unitName)
	}
	if at, _ := filepath.Abs(p.Config); at == ConfigPath {
		steps = append(steps, "sudo chgrp cubby "+ConfigPath+" && sudo chmod 640 "+ConfigPath)
	} else {
		steps = append(steps, "sudo install -D -m 640 -g cubby "+quote(p.Config)+" "+ConfigPath)
	}
	return append(steps, "sudo systemctl enable --now cubby")
}

var plainPath = regexp.MustCompile(`^[\w./][\w./-]*$`)

// quote returns a path as one word for a POSIX shell, and never as a flag.
func quote(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	if plainPath.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
