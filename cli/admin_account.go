package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"example.com/cubby/config"
	"example.com/cubby/server/admin"
	"example.com/cubby/server/lifecycle"
)

type adminAccountCommand struct {
	Create  accountCreateCommand  `cmd:"" help:"Create a claimed account with no proof of work, and print its key."`
	List    accountListCommand    `cmd:"" help:"List every account."`
	Key     accountKeyCommand     `cmd:"" help:"Replace an account's API key, and print the new one."`
	Limits  accountLimitsCommand  `cmd:"" help:"Show or change one account's quotas. 0 means no limit."`
	Suspend accountSuspendCommand `cmd:"" help:"Stop an account from receiving, sending and creating."`
	Resume  accountResumeCommand  `cmd:"" help:"Lift a suspension."`
	Delete  accountDeleteCommand  `cmd:"" help:"Delete an account and all its mail."`
}

type accountArgument struct {
	ID string `arg:"" name:"account" help:"The account's id, or one of its addresses."`
}

type accountCreateCommand struct {
	Owner   string `required:"" placeholder:"HANDLE" help:"The person who owns it."`
	Address given  `placeholder:"ADDRESS" help:"The full address of its first inbox."`
	Name    string `placeholder:"TEXT" help:"The agent's name."`
}

func (c *accountCreateCommand) Run(e *env, a *adminCommand) error {
	req := admin.AccountRequest{Owner: c.Owner, Name: c.Name, Address: string(c.Address)}
	return a.run(e, admin.CreateAccount, req, func(w io.Writer, made lifecycle.NewAccount) {
		grid{{"Account:", made.OrgID}, {"Address:", made.Inbox.Address}, {"API key:", made.APIKey}}.write(w)
	})
}

type accountListCommand struct{}

func (*accountListCommand) Run(e *env, a *adminCommand) error {
	return a.run(e, admin.ListAccounts, admin.None{}, func(w io.Writer, all admin.Accounts) {
		g := grid{{"ID", "STATUS", "OWNER", "MAILS", "SIZE", "ADDRESSES"}}
		for _, acct := range all.Accounts {
			g.add(acct.OrgID, string(acct.Status), acct.Owner, strconv.Itoa(acct.Usage.Messages),
				sizeText(acct.Usage.StorageBytes), strings.Join(acct.Addresses, ", "))
		}
		e.list(w, g, "There are no accounts yet.")
	})
}

type accountKeyCommand struct{ accountArgument }

func (c *accountKeyCommand) Run(e *env, a *adminCommand) error {
	return a.run(e, admin.ResetKey, c.ID, func(w io.Writer, k admin.Key) { fmt.Fprintln(w, k.APIKey) })
}

type accountLimitsCommand struct {
	accountArgument
	Inboxes         *int       `placeholder:"N" help:"Inboxes at one time."`
	InboxesPerDay   *int       `placeholder:"N" help:"Inboxes created in a day."`
	ReceivePerMonth *int       `placeholder:"N" help:"Mails received in a month."`
	StorageMB       *config.MB `name:"storage-mb" placeholder:"N" help:"Mail kept, in MiB."`
	Reset           bool       `help:"Return to the configured quotas."`
}

func (c *accountLimitsCommand) Run(e *env, a *adminCommand) error {
	change := admin.Quotas{OrgID: c.ID, Reset: c.Reset,
		Inboxes: c.Inboxes, InboxesPerDay: c.InboxesPerDay, ReceivePerMonth: c.ReceivePerMonth, StorageMB: c.StorageMB}
	return a.run(e, admin.SetLimits, change, func(w io.Writer, now admin.Limits) {
		var g grid
		row := func(name string, quota int) {
			if quota == 0 {
				g.field(name, "no limit")
			} else {
				g.field(name, strconv.Itoa(quota))
			}
		}
		row("Inboxes", now.Limits.Inboxes)
		row("Inboxes per day", now.Limits.InboxesPerDay)
		row("Mails per month", now.Limits.ReceivePerMonth)
		row("Storage in MiB", int(now.Limits.StorageMB))
		g.write(w)
	})
}

type accountSuspendCommand struct{ accountArgument }

func (c *accountSuspendCommand) Run(e *env, a *adminCommand) error {
	return a.run(e, admin.Suspend, admin.Suspension{OrgID: c.ID, Suspended: true},
		func(w io.Writer, s admin.Suspension) { fmt.Fprintf(w, "Suspended %s.\n", s.OrgID) })
}

type accountResumeCommand struct{ accountArgument }

func (c *accountResumeCommand) Run(e *env, a *adminCommand) error {
	return a.run(e, admin.Suspend, admin.Suspension{OrgID: c.ID},
		func(w io.Writer, s admin.Suspension) { fmt.Fprintf(w, "Resumed %s.\n", s.OrgID) })
}

type accountDeleteCommand struct{ accountArgument }

func (c *accountDeleteCommand) Run(e *env, a *adminCommand) error {
	return a.run(e, admin.DeleteAccount, c.ID,
		func(w io.Writer, d admin.Deleted) { fmt.Fprintf(w, "Deleted %s and its mail.\n", d.OrgID) })
}
