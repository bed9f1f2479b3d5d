package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"example.com/cubby/client"
)

type messagesCommand struct {
	mailFilter
	Sent   bool  `help:"List the mail that was sent, and how its delivery stands."`
	Limit  int   `short:"n" default:"20" help:"How many to list."`
	Cursor given `placeholder:"CURSOR" help:"Go on from where an earlier list ended."`
}

func (c *messagesCommand) Run(e *env) error {
	const pageSize = 100
	if c.Limit < 1 {
		return usageError("--limit must be 1 or more")
	}
	api, err := e.mailClient()
	if err != nil {
		return err
	}
	fetch := api.ListMail
	if c.Sent {
		fetch = api.ListSent
	}
	asWritten := []json.RawMessage{}
	list := client.MailList{HasMore: true, NextCursor: string(c.Cursor)}
	for list.HasMore && len(list.Messages) < c.Limit {
		page, err := fetch(e.ctx, c.filter(), client.Page{Limit: min(c.Limit-len(list.Messages), pageSize), Cursor: list.NextCursor})
		if err != nil {
			return err
		}
		list.Messages, list.Paging = append(list.Messages, page.Messages...), page.Paging
		asWritten = append(asWritten, e.answer().list("messages")...)
	}
	defer e.noteMore(list.Paging)
	return e.print(e.answer().with("messages", asWritten), func(w io.Writer) { e.list(w, c.tabulate(list.Messages), "No mail.") })
}

func (c *messagesCommand) tabulate(list []client.Summary) grid {
	g := grid{{"ID", "RECEIVED", "STATE", "FROM", "SUBJECT"}}
	if c.Sent {
		g = grid{{"ID", "QUEUED", "STATE", "TO", "SUBJECT"}}
	}
	for _, m := range list {
		state, other := "read", m.From
		if m.Delivery != nil {
			state, other = m.Delivery.State, strings.Join(m.To, ", ")
		} else if m.Unread {
			state = "unread"
		}
		g.add(m.ID, localTime(m.ReceivedAt), state, other, m.Subject)
	}
	return g
}

type readCommand struct {
	ID      given  `arg:"" help:"The mail's id, as \"cubby messages\" lists it."`
	Headers bool   `xor:"raw-headers" help:"Also print all its headers."`
	HTML    bool   `name:"html" xor:"raw-html" help:"Print its HTML instead of its text."`
	Save    string `xor:"raw-save" placeholder:"DIR" help:"Save its attachments in this folder. No file is overwritten."`
	Raw     bool   `xor:"raw-headers,raw-html,raw-save" help:"Print only the bytes that were received, for an .eml file."`
}

func (c *readCommand) Run(e *env) error {
	api, err := e.mailClient()
	if err != nil {
		return err
	}
	if c.Raw {
		return c.printRaw(e, api)
	}
	var include []string
	if c.HTML {
		include = append(include, client.IncludeHTML)
	}
	if c.Headers {
		include = append(include, client.IncludeHeaders)
	}
	m, err := api.ReadMail(e.ctx, string(c.ID), include...)
	if err != nil {
		return err
	}
	doc := e.answer()
	saved, err := c.saveAttachments(e, api, m)
	if err != nil {
		return err
	}
	if saved != nil {
		doc.with("saved", saved)
	}
	return e.print(doc, func(w io.Writer) {
		g := describeMail(m)
		for _, path := range saved {
			g.field("Saved", path)
		}
		writeMail(w, g, cmp.Or(m.HTML, m.Text))
	})
}

func (c *readCommand) printRaw(e *env, api *client.Client) error {
	raw, err := api.RawMail(e.ctx, string(c.ID))
	if err != nil {
		return err
	}
	if _, onTerminal := terminalOf(e.out); onTerminal || e.json {
		return e.print(map[string][]byte{"raw": raw}, func(w io.Writer) { fmt.Fprintf(w, "%s", raw) })
	}
	_, err = e.out.Write(raw)
	return err
}

func describeArrived(m client.Arrived) (g grid) {
	g.field("ID", m.ID)
	g.field("Received", localTime(m.ReceivedAt))
	if m.FromName == "" {
		g.field("From", m.From)
	} else { // the address first, since a name can pose as one
		g.field("From", fmt.Sprintf("%s (%s)", m.From, m.FromName))
	}
	g.field("Sender", m.SenderTrust)
	g.field("To", strings.Join(m.To, ", "))
	g.field("Subject", m.Subject)
	g.field("Code", m.Code())
	g.field("Link", m.Link())
	if m.InjectionRisk != "low" {
		g.field("Injection risk", m.InjectionRisk)
	}
	return g
}

func describeMail(m client.Mail) grid {
	g := describeArrived(m.Arrived)
	g.field("Cc", strings.Join(m.Cc, ", "))
	g.field("Thread", m.ThreadID)
	if m.Delivery != nil {
		g.field("Delivery", m.Delivery.State)
		g.field("Last error", m.Delivery.LastError)
	}
	for _, a := range m.Attachments {
		g.field("Attachment", fmt.Sprintf("%s (%s, %s)", cmp.Or(a.Filename, a.ID), a.ContentType, sizeText(int64(a.Size))))
	}
	for _, warning := range m.Warnings {
		g.field("Warning", warning)
	}
	for _, h := range m.Headers {
		g.field("Header", h.Name+": "+h.Value)
	}
	return g
}

func writeMail(w io.Writer, head grid, text string) {
	head.write(w)
	fmt.Fprintf(w, "\n%s\n", strings.TrimRight(text, "\r\n"))
}
