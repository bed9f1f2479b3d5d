package cli

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"example.com/cubby/server/admin"
	"example.com/cubby/server/lifecycle"
)

type adminBackupCommand struct {
	File given `arg:"" help:"Where to write it. A file that is there is replaced once the new one is checked."`
}

func (c *adminBackupCommand) Run(e *env, a *adminCommand) error {
	m := e.startMeter()
	done, err := a.withInstance(func(conn *admin.Conn) (admin.Backup, error) { return conn.Backup(e.ctx, string(c.File), m.set) })
	if m.stop(); err != nil {
		return err
	}
	return e.printLine(done, "Wrote and checked %s (%s).", done.File, sizeText(done.Bytes))
}

type adminExportCommand struct {
	Dir given `arg:"" help:"A new or empty folder."`
}

func (c *adminExportCommand) Run(e *env, a *adminCommand) error {
	m := e.startMeter()
	done, err := a.withInstance(func(conn *admin.Conn) (admin.Export, error) { return conn.Export(e.ctx, string(c.Dir), m.set) })
	if m.stop(); err != nil {
		return err
	}
	return e.printLine(done, "Exported to %s. Mails: %d. Parleys: %d. Their messages: %d.", done.Dir, done.Mails, done.Parleys, done.Messages)
}

type adminRestoreCommand struct {
	File given `arg:"" help:"The backup."`
}

func (c *adminRestoreCommand) Run(e *env, a *adminCommand) error {
	cfg, err := a.existing()
	if err != nil {
		return err
	}
	m := e.startMeter()
	done, err := lifecycle.Restore(e.ctx, cfg, string(c.File), m.set)
	if m.stop(); err != nil {
		return err
	}
	return e.print(done, func(w io.Writer) {
		fmt.Fprintf(w, "Restored %s from %s.\n", done.Data, c.File)
		if done.Replaced != "" {
			fmt.Fprintf(w, "The file that was there is kept as %s.\n", done.Replaced)
		}
		fmt.Fprintln(w, strings.Join(done.Notices, "\n"))
	})
}

type adminCompactCommand struct{}

func (*adminCompactCommand) Run(e *env, a *adminCommand) error {
	cfg, err := a.existing()
	if err != nil {
		return err
	}
	defer debug.SetGCPercent(debug.SetGCPercent(25)) // each large mail passes through memory, and a VPS has little
	m := e.startMeter()
	done, err := admin.Compact(e.ctx, cfg.Data, m.set)
	if m.stop(); err != nil {
		return err
	}
	return e.printLine(done, "Compacted %s from %s to %s.", cfg.Data, sizeText(done.Before), sizeText(done.After))
}

type adminCheckCommand struct{}

func (*adminCheckCommand) Run(e *env, a *adminCommand) error {
	cfg, err := a.existing()
	if err != nil {
		return err
	}
	m := e.startMeter()
	done, err := admin.Check(e.ctx, cfg, m.set)
	if m.stop(); err != nil {
		return err
	}
	if done.OK {
		return e.printLine(done, "%s is sound.", cfg.Data)
	}
	return errors.Join(
		e.print(done, func(w io.Writer) { fmt.Fprintln(w, strings.Join(done.Faults, "\n")) }),
		fmt.Errorf(`%s has faults: keep a copy of it, and restore a backup with "cubby admin restore"`, cfg.Data))
}
