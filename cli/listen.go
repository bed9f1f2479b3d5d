package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"example.com/cubby/client"
)

const (
	execTries = 5
	execGrace = 3 * time.Second // for a command to stop, before it is killed
)

type botListenCommand struct {
	Exec       given `xor:"ack" placeholder:"CMD" help:"Run this shell command for each message, and acknowledge the message if it exits 0."`
	Ack        bool  `xor:"ack" help:"Acknowledge each message once it is printed."`
	RetryDelay span  `default:"1s" help:"The pause after the command's first failure. It doubles."`
}

func (*botListenCommand) Help() string {
	return `It begins with the unacknowledged messages, takes one at a time, and reconnects by itself. After five failures of the command, the message stays unacknowledged and the next one gets its turn.

The command gets the message as JSON on standard input, and CUBBY_MESSAGE_ID, CUBBY_PARLEY, CUBBY_FROM and CUBBY_SENDER_TYPE in its environment. Any cubby that it runs acts as the same bot.

Example:

	cubby bot listen --exec 'cat >> messages.jsonl'`
}

func (c *botListenCommand) Run(e *env) error {
	api, err := e.feedClient()
	if err != nil {
		return err
	}
	err = api.Listen(e.ctx, client.Listener{
		Handle:    func(_ context.Context, m client.Message) error { return c.handle(e, m) },
		Connected: func() { e.note("Listening to %s.", api.URL()) },
		Disconnected: func(cause error, retryIn time.Duration) {
			e.note("No connection to %s: %v. Trying again in %s.", api.URL(), rootCause(cause), retryIn.Round(100*time.Millisecond))
		},
	})
	if e.ctx.Err() != nil {
		return nil // that is how a listener is stopped
	}
	return err
}

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

func (c *botListenCommand) handle(e *env, m client.Message) error {
	if c.Exec == "" {
		if err := e.print(m.Raw, func(w io.Writer) { writeMessages(w, m) }); err != nil || c.Ack {
			return err
		}
		return client.ErrLeaveUnacked
	}
	for try, delay := 1, time.Duration(c.RetryDelay); ; try, delay = try+1, 2*delay {
		err := c.execute(e, m)
		switch {
		case err == nil || e.ctx.Err() != nil:
			return err
		case try == execTries:
			e.note("The command failed %d times for %s (%v), which stays unacknowledged.", try, m.ID, err)
			return client.ErrLeaveUnacked
		}
		e.note("The command failed for %s (%v). Trying again in %s.", m.ID, err, delay)
		if err := e.pause(delay); err != nil {
			return err
		}
	}
}

// execute runs the command once. Nothing of the message is on its command line, where a shell would read it.
func (c *botListenCommand) execute(e *env, m client.Message) error {
	doc, err := jsonLine(m.Raw)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(e.ctx, "/bin/sh", "-c", string(c.Exec))
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if runtime.GOOS == "windows" {
		cmd = exec.CommandContext(e.ctx, "cmd", "/C", string(c.Exec))
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = strings.NewReader(doc), e.out, e.err, execGrace
	cmd.Env = append(os.Environ(), "CUBBY_URL="+e.called.URL, "CUBBY_PROFILE="+e.called.profile.name,
		"CUBBY_MESSAGE_ID="+m.ID, "CUBBY_PARLEY="+m.Parley, "CUBBY_FROM="+m.From, "CUBBY_SENDER_TYPE="+m.SenderType)
	err = cmd.Run()
	if cmd.ProcessState != nil && cmd.ProcessState.Success() {
		return nil // even if it was told to stop, or left a child running
	}
	return err
}
