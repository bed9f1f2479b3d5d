// Package cli is Cubby's commands. Each parses its arguments, calls the client
// or the server, and prints.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"github.com/alecthomas/kong"
)

// The exit codes.
const (
	exitFailed  = 1
	exitUsage   = 2
	exitTimeout = 3
)

const description = `A self-hosted mailroom for AI agents.

To try it, run "cubby serve", and then "cubby demo" in another terminal.`

// commands is the whole command line.
type commands struct {
	JSON bool `name:"json" help:"Print JSON."`
	target

	operatorCommands
	agentCommands
	MCP mcpCommand `cmd:"" name:"mcp" group:"Agents:" help:"Serve MCP on standard input and output."`
}

// BeforeReset is kong's first hook. An operator's command works on files, so
// the flags that name a server would mislead there: it hides and refuses them.
func (*commands) BeforeReset(k *kong.Context) error {
	forOperator := func(p *kong.Path) bool {
		return p.Command != nil && p.Command.Group != nil && p.Command.Group.Key == "Operators:"
	}
	if !slices.ContainsFunc(k.Path, forOperator) {
		return nil
	}
	for _, flag := range k.Model.Flags {
		flag.Hidden = flag.Name == "url" || flag.Name == "profile"
		if flag.Hidden && slices.ContainsFunc(k.Path, func(p *kong.Path) bool { return p.Flag == flag }) {
			return fmt.Errorf("--%s is for the commands that call a server, and this one does not", flag.Name)
		}
	}
	return nil
}

// env is what a command runs in. Each Run method takes it.
type env struct {
	ctx      context.Context
	in       io.Reader
	out, err io.Writer
	json     bool
	target   target
	called   *identity              // once a command has looked it up
	heard    atomic.Pointer[[]byte] // the server's last answer
}

// exitError is an error with an exit code other than exitFailed.
type exitError struct {
	error
	code int
}

func usageError(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitUsage}
}

// withFix adds what to do about err, on a line of its own.
func withFix(err error, fix string) error { return fmt.Errorf("%w\n%s", err, fix) }

// Run runs the command in args, and returns its exit code.
func Run(ctx context.Context, args []string, in io.Reader, out, errOut io.Writer) int {
	e := &env{ctx: ctx, in: in, out: out, err: errOut}
	err := e.run(args)
	if err == nil {
		return 0
	}
	e.report(err)
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	return exitFailed
}

func (e *env) run(args []string) error {
	var root commands
	helped := false
	parser := kong.Must(&root, kong.Name("cubby"), kong.Description(description),
		kong.Writers(e.out, e.err), kong.Exit(func(int) { helped = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}))
	command, err := parser.Parse(spellOut(args))
	if helped {
		return nil
	}
	if wrong, ok := errors.AsType[*kong.ParseError](err); ok && wrong.Context.Selected() != nil {
		return usageError("%w (see %s --help)", err, wrong.Context.Selected().FullPath())
	} else if err != nil {
		return usageError("%w (see cubby --help)", err)
	}
	e.json, e.target = root.JSON, root.target
	return command.Run(e)
}

// spellOut turns the other usual ways to ask for help and the version into ours.
func spellOut(args []string) []string {
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "help":
		return slices.Concat(args[1:], []string{"--help"})
	case args[0] == "--version":
		return slices.Concat([]string{"version"}, args[1:])
	}
	return args
}
