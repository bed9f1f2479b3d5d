package cli

import (
	"fmt"
	"io"
	"strconv"

	"example.com/cubby/client"
)

type statusCommand struct{}

func (*statusCommand) Run(e *env) error {
	api, err := e.mailClient()
	if err != nil {
		return err
	}
	a, err := api.Account(e.ctx)
	if err != nil {
		return err
	}
	doc := e.answer().with("url", api.URL())
	inboxes, err := api.Inboxes(e.ctx)
	if err != nil {
		return err
	}
	return e.print(doc.with("inboxes", e.answer()["inboxes"]), func(w io.Writer) {
		describeAccount(a, api.URL(), inboxes).write(w)
		if a.Owner == "" {
			fmt.Fprintf(w, "\nUnless a person claims it, the account expires and is then deleted.\nFor the link to give them: %s\n", e.called.command("claim"))
		}
	})
}

func describeAccount(a client.Account, server string, inboxes []client.Inbox) (g grid) {
	const shown = 5
	g.field("Server", server)
	g.field("Account", a.AgentName+" ("+a.OrgID+")")
	g.field("Status", a.Status)
	g.field("Owner", a.Owner)
	g.field("Bot", a.Bot)
	for _, inbox := range inboxes[:min(len(inboxes), shown)] {
		g.field("Address", inbox.Address)
	}
	g.field("Expires", localTime(a.ExpiresAt))
	g.field("Purge date", localTime(a.PurgeAt))
	g.field("Inboxes", strconv.Itoa(a.Usage.Inboxes)+outOf(a.Limits.Inboxes, ""))
	g.field("Received", strconv.Itoa(a.Usage.ReceivedThisMonth)+outOf(a.Limits.ReceivePerMonth, "")+" this month")
	g.field("Storage", sizeText(a.Usage.StorageBytes)+outOf(a.Limits.StorageMB, " MiB"))
	g.field("May send", a.Limits.SendScope)
	for _, notice := range a.Notices {
		g.field("Notice", notice)
	}
	return g
}

func outOf(limit int, unit string) string {
	if limit == 0 {
		return ""
	}
	return fmt.Sprintf(" of %d%s", limit, unit)
}

func sizeText(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d B", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}

type claimCommand struct{}

func (*claimCommand) Run(e *env) error {
	api, err := e.mailClient()
	if err != nil {
		return err
	}
	link, err := api.NewClaimLink(e.ctx)
	if err != nil {
		return err
	}
	return e.printLine(e.answer(), "%s", link)
}

type inboxesCommand struct {
	List   inboxListCommand   `cmd:"" default:"1" help:"List the inboxes. This is the default."`
	Create inboxCreateCommand `cmd:"" help:"Create an inbox, and print its address."`
	Delete inboxDeleteCommand `cmd:"" help:"Delete an inbox and its mail, for good."`
}

type inboxListCommand struct{}

func (*inboxListCommand) Run(e *env) error {
	api, err := e.mailClient()
	if err != nil {
		return err
	}
	inboxes, err := api.Inboxes(e.ctx)
	if err != nil {
		return err
	}
	return e.print(e.answer(), func(w io.Writer) {
		g := grid{{"ADDRESS", "ID", "CREATED", "NAME"}}
		for _, inbox := range inboxes {
			g.add(inbox.Address, inbox.ID, localTime(inbox.CreatedAt), inbox.DisplayName)
		}
		e.list(w, g, `No inboxes. "cubby inboxes create" makes one.`)
	})
}

type inboxCreateCommand struct {
	Name        given `arg:"" optional:"" help:"How the address begins. By default, the agent's name."`
	DisplayName given `placeholder:"NAME" help:"The name on mail sent from it."`
}

func (c *inboxCreateCommand) Run(e *env) error {
	api, err := e.mailClient()
	if err != nil {
		return err
	}
	inbox, err := api.CreateInbox(e.ctx, client.NewInbox{Name: string(c.Name), DisplayName: string(c.DisplayName)})
	if err != nil {
		return err
	}
	return e.printLine(e.answer(), "%s", inbox.Address)
}

type inboxDeleteCommand struct {
	Inbox given `arg:"" help:"Its id or address."`
}

func (c *inboxDeleteCommand) Run(e *env) error {
	api, err := e.mailClient()
	if err != nil {
		return err
	}
	if err := api.DeleteInbox(e.ctx, string(c.Inbox)); err != nil {
		return err
	}
	return e.printLine(e.answer(), "Deleted %s.", c.Inbox)
}
