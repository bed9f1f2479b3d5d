// Package cli is Cubby's commands. Each parses its arguments, calls the client
// or the server, and prints.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/alecthomas/kong"
)

// The exit codes.
const (
	exitFailed  = 1
	exitUsage   = 2
	exitTimeout = 3
)

// commands is the whole command line.
type commands struct {
	JSON bool `name:"json" help:"Print JSON."`

	operatorCommands
	agentCommands
	MCP mcpCommand `cmd:"" name:"mcp" group:"Agents:" help:"Serve MCP on standard input and output."`
}

// env is what a command runs in. Each Run method takes it.
type env struct {
	ctx      context.Context
	in       io.Reader
	out, err io.Writer
	json     bool
}

// exitError is an error with an exit code other than exitFailed.
type exitError struct {
	error
	code int
}

func usageError(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitUsage}
}

// Run runs the command in args, and returns its exit code.
func Run(ctx context.Context, args []string, in io.Reader, out, errOut io.Writer) int {
	var root commands
	helped := false
	parser := kong.Must(&root, kong.Name("cubby"), kong.Description("A self-hosted mailroom for AI agents."),
		kong.Writers(out, errOut), kong.Exit(func(int) { helped = true }),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}))
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	switch {
	case helped:
		return 0
	case err != nil:
		err = usageError("%w (see cubby --help)", err)
	default:
		err = command.Run(&env{ctx: ctx, in: in, out: out, err: errOut, json: root.JSON})
	}
	if err == nil {
		return 0
	}
	fmt.Fprintln(errOut, "cubby:", err)
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	return exitFailed
}

// print writes v as one JSON document under --json, and otherwise calls plain.
func (e *env) print(v any, plain func(w io.Writer)) error {
	if !e.json {
		plain(e.out)
		return nil
	}
	enc := json.NewEncoder(e.out)
	enc.SetEscapeHTML(false)
	return enc.Encode(v)
}
