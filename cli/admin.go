package cli

import (
	"errors"
	"io"

	"example.com/cubby/server/admin"
)

type adminCommand struct {
	instanceFlags

	User    adminUserCommand    `cmd:"" help:"Add, list and remove people."`
	Invite  adminInviteCommand  `cmd:"" help:"Make an invite for one agent."`
	Account adminAccountCommand `cmd:"" help:"Create, list and limit agents' mail accounts."`
	Backup  adminBackupCommand  `cmd:"" help:"Write a checked copy of the data file, while mail keeps arriving."`
	Restore adminRestoreCommand `cmd:"" help:"Replace the data file with a backup. Stop the server first."`
	Check   adminCheckCommand   `cmd:"" help:"Check that pages, indexes and counters agree."`
	Compact adminCompactCommand `cmd:"" help:"Give freed space back and erase deleted content. Stop the server first."`
	Export  adminExportCommand  `cmd:"" help:"Write every mail as .eml and every parley as JSON Lines."`
}

// withInstance connects to the instance, for as long as use takes.
func (a *adminCommand) withInstance[Out any](use func(*admin.Conn) (Out, error)) (out Out, _ error) {
	cfg, err := a.existing()
	if err != nil {
		return out, err
	}
	conn, err := admin.Connect(cfg)
	if err != nil {
		return out, err
	}
	out, err = use(conn)
	return out, errors.Join(err, conn.Close())
}

// run runs one verb, and prints its result as JSON or through plain.
func (a *adminCommand) run[In, Out any](e *env, verb admin.Verb[In, Out], in In, plain func(io.Writer, Out)) error {
	out, err := a.withInstance(func(conn *admin.Conn) (Out, error) { return verb.Do(e.ctx, conn, in) })
	if err != nil {
		return err
	}
	return e.print(out, func(w io.Writer) { plain(w, out) })
}
