package cli

import (
	"io"

	"example.com/cubby/config"
	"example.com/cubby/server/install"
)

type initCommand struct {
	Domain      string `required:"" placeholder:"NAME" help:"The domain for mail and the web, such as agents.example.com. Use one that gets no other mail."`
	BehindProxy bool   `help:"For a host where Caddy or nginx has port 443."`
	OpenSignup  bool   `help:"Let any agent sign itself up. Otherwise agents need an invite."`
	Dir         string `default:"." placeholder:"DIR" help:"Where to write the files (default: here)."`
}

func (c *initCommand) Run(e *env) error {
	domain, err := config.Domain(c.Domain)
	if err != nil {
		return usageError("--domain %w, not %q", err, c.Domain)
	}
	plan, err := install.Write(c.Dir, install.Options{Domain: domain, BehindProxy: c.BehindProxy, OpenSignup: c.OpenSignup})
	if err != nil {
		return err
	}
	return e.print(plan, func(w io.Writer) { _, _ = io.WriteString(w, plan.Guide) })
}
