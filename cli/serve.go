package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime"

	"example.com/cubby/config"
	"example.com/cubby/internal/atomicfile"
	"example.com/cubby/internal/headroom"
	"example.com/cubby/internal/version"
	"example.com/cubby/server"
)

type serveCommand struct {
	instanceFlags
	HTTP      string `name:"http" placeholder:"ADDR" help:"Listen for HTTP here (default 127.0.0.1:8025). Port 0 picks a free one."`
	SMTP      string `name:"smtp" placeholder:"ADDR" help:"Listen for SMTP here (default 127.0.0.1:1025)."`
	Domain    string `placeholder:"NAME" help:"The mail domain (default cubby.test)."`
	Throwaway bool   `help:"For tests: keep mail for any address, lift the quotas, and delete everything at exit."`
	APIKey    string `name:"api-key" placeholder:"KEY" help:"Preset the throwaway account's key."`
	ReadyFile string `placeholder:"FILE" env:"CUBBY_READY_FILE" help:"Write the addresses here, as JSON, once both listeners accept."`
}

func (c *serveCommand) settings() (config.Config, error) {
	from := c.sources()
	from.Throwaway, from.APIKey = c.Throwaway, c.APIKey
	from.Flags["http.listen"] = config.Flag{Name: "--http", Value: c.HTTP}
	from.Flags["smtp.listen"] = config.Flag{Name: "--smtp", Value: c.SMTP}
	from.Flags["domain"] = config.Flag{Name: "--domain", Value: c.Domain}
	cfg, err := config.Load(from)
	if errors.Is(err, config.ErrUsage) {
		return cfg, usageError("%w", err)
	} else if err != nil {
		return cfg, err
	}
	return cfg, cfg.Pages.Check()
}

func (c *serveCommand) Run(e *env) error {
	cfg, err := c.settings()
	if err != nil {
		return err
	}
	var logs slog.Handler = slog.NewTextHandler(e.err, nil)
	if e.json {
		logs = slog.NewJSONHandler(e.err, nil)
	}
	if os.Getenv("GOMAXPROCS") == "" {
		// The writer spends most of its time in syncs. With a thread to spare, it
		// need not queue for one after each, while every client waits for it.
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
		defer runtime.SetDefaultGOMAXPROCS()
	}
	headroom.Keep()
	srv, err := server.Start(cfg, server.Options{Log: slog.New(logs)})
	if err != nil {
		return err
	}
	if err := c.announce(e, srv); err != nil {
		return errors.Join(err, srv.Close())
	}
	if c.ReadyFile != "" {
		defer os.Remove(c.ReadyFile) // or a script would take it for the next start's
	}
	return srv.Wait(e.ctx)
}

// announce prints what a person needs, and then writes what a script waits for.
func (c *serveCommand) announce(e *env, srv *server.Server) error {
	shown := struct {
		server.Ready
		SetupURL string `json:"setup_url,omitempty"`
	}{srv.Ready, srv.Ready.SetupURL}
	if c.ReadyFile != "" { // which keeps them out of a CI log
		shown.APIKey, shown.HumanToken, shown.LoginURL = "", "", ""
	}
	if err := e.print(shown, func(w io.Writer) { e.greet(w, srv.App.Config, shown.Ready) }); err != nil || c.ReadyFile == "" {
		return err
	}
	err := atomicfile.Write(c.ReadyFile, func(f *os.File) error { return json.NewEncoder(f).Encode(srv.Ready) })
	if err != nil {
		return fmt.Errorf("--ready-file: %w", err)
	}
	return nil
}

func (e *env) greet(w io.Writer, cfg *config.Config, ready server.Ready) {
	row := func(name, value string) {
		if value != "" {
			fmt.Fprintf(w, "  %-12s %s\n", name, value)
		}
	}
	fmt.Fprintf(w, "Cubby %s is ready.\n\n", version.String())
	row("HTTP", ready.URL)
	if cfg.PublicURL != ready.URL {
		row("Public URL", cfg.PublicURL)
	}
	row("SMTP", ready.SMTP)
	row("Domain", ready.Domain)
	if cfg.Throwaway {
		row("Data", "throwaway: deleted at exit")
	} else {
		row("Data", cfg.Data)
	}
	row("API key", ready.APIKey)
	row("Human token", ready.HumanToken)
	row("Sign in", ready.LoginURL)

	if ready.SetupURL != "" {
		fmt.Fprintf(w, "\nCreate the first person, an admin, with this one-time link:\n  %s\n", ready.SetupURL)
	}
	if cfg.ForTesting() {
		fmt.Fprintf(w, "\nTry it from another terminal: %s\n", e.demoLine(ready.URL))
	} else {
		fmt.Fprint(w, "\nSee what still keeps mail from arriving: cubby doctor\n")
	}
}
