package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"example.com/cubby/client"
)

// maxInputSize is far above what a server takes by default. It stops a mistake from filling the memory.
const maxInputSize = 256 << 20

// wording is the ways to give a command its text.
type wording struct {
	Words []string `arg:"" optional:"" name:"text" help:"The text. Without it, or with -, standard input."`
	Text  given    `placeholder:"TEXT" help:"The text, as a flag."`
}

func (t wording) text(e *env) (text string, err error) {
	text = strings.Join(t.Words, " ")
	if t.Text != "" && text != "" {
		return "", usageError("the text is given twice: as --text, and as %q", text)
	}
	if text += string(t.Text); text == "-" || text == "" && len(t.Words) == 0 {
		if _, typed := terminalOf(e.in); typed {
			e.note("Type the text, and end it with Ctrl-D.")
		}
		text, err = e.readInput(maxInputSize)
		text = strings.TrimRight(text, "\r\n")
	}
	if err == nil && strings.TrimSpace(text) == "" {
		err = usageError("there is no text: give it as an argument, or on standard input")
	}
	return text, err
}

func trimEach[S ~string](list []S) (trimmed []string) {
	for _, s := range list {
		trimmed = append(trimmed, strings.TrimSpace(string(s)))
	}
	return trimmed
}

// enclosing is the flags that send and reply share.
type enclosing struct {
	Attach         []string `short:"a" sep:"none" placeholder:"FILE" help:"Attach a file. Repeat it for more."`
	IdempotencyKey given    `placeholder:"KEY" help:"With it, a repeat within 24 hours sends nothing."`
}

func (c enclosing) files() (files []client.File, err error) {
	room := int64(maxInputSize)
	for _, path := range c.Attach {
		if info, err := os.Stat(path); err == nil && info.Size() > room {
			return nil, fmt.Errorf("cannot attach %s: the files come to more than %s", path, sizeText(maxInputSize))
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot attach %s: %w", path, rootCause(err))
		}
		files, room = append(files, client.File{Filename: filepath.Base(path), Content: content}), room-int64(len(content))
	}
	return files, nil
}

type sendCommand struct {
	wording
	To      []given `xor:"human-to" sep:"none" placeholder:"ADDRESS" help:"To whom. Repeat it, or use commas, for more."`
	Human   bool    `xor:"human-to" help:"Send it to the account's owner, which needs no permission to write to others."`
	Cc      []given `sep:"none" placeholder:"ADDRESS" help:"Who gets a copy."`
	Subject given   `short:"s" required:"" placeholder:"TEXT" help:"The subject."`
	HTML    given   `name:"html" placeholder:"FILE" help:"A file with the same content as HTML."`
	Inbox   given   `placeholder:"INBOX" help:"The inbox to send from, if the account has several."`
	enclosing
}

func (*sendCommand) Help() string {
	return `The server needs a relay, and the account an owner. For --to, the owner must have set its send scope to "any".

Examples:

	cubby send --human -s "Blocked" "The site wants a phone number."
	cubby send --to ada@example.com -s "Report" -a report.pdf < note.txt`
}

func (c *sendCommand) Run(e *env) error {
	switch {
	case !c.Human && len(c.To) == 0:
		return usageError("say to whom: --to ADDRESS, or --human for the account's owner")
	case c.Human && (len(c.Cc) > 0 || len(c.Attach) > 0 || c.HTML != ""):
		return usageError("--human takes a subject and a text only: for --cc, --html or --attach, use --to")
	}
	api, err := e.mailClient()
	if err != nil {
		return err
	}
	inbox, err := c.from(e, api)
	if err != nil {
		return err
	}
	letter, err := c.letter(e)
	if err != nil {
		return err
	}
	if api = api.WithIdempotencyKey(string(c.IdempotencyKey)); c.Human {
		return e.printQueued(api.EmailHuman(e.ctx, inbox, letter.Subject, letter.Text))
	}
	return e.printQueued(api.SendMail(e.ctx, inbox, letter))
}

func (c *sendCommand) from(e *env, api *client.Client) (string, error) {
	if c.Inbox != "" {
		return string(c.Inbox), nil
	}
	inboxes, err := api.Inboxes(e.ctx)
	switch {
	case err != nil:
		return "", err
	case len(inboxes) != 1:
		return "", usageError(`the account has %d inboxes, so --inbox must name the one to send from (see "cubby inboxes")`, len(inboxes))
	}
	return inboxes[0].ID, nil
}

func (c *sendCommand) letter(e *env) (l client.Letter, err error) {
	l = client.Letter{To: splitAddresses(c.To), Cc: splitAddresses(c.Cc), Subject: string(c.Subject)}
	if l.Attachments, err = c.files(); err != nil {
		return l, err
	}
	if c.HTML != "" {
		page, err := os.ReadFile(string(c.HTML))
		if err == nil {
			l.HTML, err = decodeText(page)
		}
		if err != nil {
			return l, fmt.Errorf("--html: %w", err)
		}
	}
	l.Text, err = c.text(e)
	return l, err
}

var listItem = regexp.MustCompile(`(?:"(?:[^"\\]|\\.)*"|[^,])+`)

// splitAddresses splits lists at their commas, but not at the one in
// "Lovelace, Ada" <ada@example.com>. The server judges each part.
func splitAddresses(lists []given) (addresses []string) {
	for _, list := range lists {
		addresses = append(addresses, listItem.FindAllString(strings.TrimSpace(string(list)), -1)...)
	}
	return trimEach(addresses)
}

func (e *env) printQueued(q client.Queued, err error) error {
	if err != nil {
		return err
	}
	return e.printLine(e.answer(), "%s %s for %s", q.Status, q.ID, strings.Join(q.To, ", "))
}
