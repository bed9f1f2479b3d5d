package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/cubby/client"
)

type messagesCommand struct {
	mailFilter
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
	list := client.MailList{Messages: []client.Summary{}, Paging: client.Paging{HasMore: true, NextCursor: string(c.Cursor)}}
	for list.HasMore && len(list.Messages) < c.Limit {
		page, err := api.ListMail(e.ctx, c.filter(), client.Page{Limit: min(c.Limit-len(list.Messages), pageSize), Cursor: list.NextCursor})
		if err != nil {
			return err
		}
		list.Messages, list.Paging = append(list.Messages, page.Messages...), page.Paging
	}
	err = e.print(list, func(w io.Writer) {
		g := grid{{"ID", "RECEIVED", "STATE", "FROM", "SUBJECT"}}
		for _, m := range list.Messages {
			state := map[bool]string{true: "unread", false: "read"}[m.Unread]
			g.add(m.ID, localTime(m.ReceivedAt), state, m.From, m.Subject)
		}
		e.list(w, g, "No mail.")
	})
	if list.HasMore && !e.json {
		e.note("There is more: raise --limit, or add --cursor %s", list.NextCursor)
	}
	return err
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
	saved, err := c.saveAttachments(e, api, m)
	if err != nil {
		return err
	}
	return e.print(struct {
		client.Mail
		Saved []string `json:"saved,omitempty"`
	}{m, saved}, func(w io.Writer) {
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

func (c *readCommand) saveAttachments(e *env, api *client.Client, m client.Mail) (paths []string, err error) {
	if c.Save == "" {
		return nil, nil
	}
	if err := os.MkdirAll(c.Save, 0o777); err != nil {
		return nil, err
	}
	for _, a := range m.Attachments {
		data, err := api.Attachment(e.ctx, m.ID, a.ID)
		if err != nil {
			return nil, err
		}
		path, err := saveUnder(c.Save, harmlessName(a.Filename), data)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// harmlessName turns a stranger's name for a file into one that is in no other
// folder, is not hidden, does not look like a flag, and fits any file system.
func harmlessName(name string) string {
	const longest = 200 // bytes
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune(`<>:"|?*`, r) {
			return '_'
		}
		return r
	}, oneLine(name[strings.LastIndexAny(name, `/\`)+1:]))
	name = strings.ToValidUTF8(name[max(len(name)-longest, 0):], "")
	if name = strings.Trim(name, ".- "); !filepath.IsLocal(name) {
		return "attachment"
	}
	return name
}

// saveUnder writes a new file, and numbers its name if that is taken.
func saveUnder(dir, name string, data []byte) (string, error) {
	path, ext := filepath.Join(dir, name), filepath.Ext(name)
	for n := 2; ; n++ {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			_, err = f.Write(data)
			return path, errors.Join(err, f.Close())
		} else if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		path = filepath.Join(dir, fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, ext), n, ext))
	}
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
