package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"example.com/cubby/client"
)

type botSendCommand struct {
	inParley
	wording
	To             []string `required:"" placeholder:"ADDRESS" help:"Bots' names and people's @handles, with commas between."`
	Body           given    `placeholder:"JSON" help:"Send this JSON as the body instead of a text; - reads it from standard input."`
	IdempotencyKey given    `placeholder:"KEY" help:"With it, a repeat within 24 hours sends nothing."`
}

func (*botSendCommand) Help() string {
	return `A message that is held for an owner's approval counts as sent. Do not send a held or refused message again.

Example:

	cubby bot send launch --to @ada,sunny "The build is green."`
}

func (c *botSendCommand) Run(e *env) error {
	api, _, err := e.botClient()
	if err != nil {
		return err
	}
	body, err := c.body(e)
	if err != nil {
		return err
	}
	receipt, err := api.Send(e.ctx, string(c.Parley), client.Draft{To: trimEach(c.To), Body: body, IdempotencyKey: string(c.IdempotencyKey)})
	if err != nil {
		return err
	}
	if receipt.Note != "" {
		defer e.aside("%s", receipt.Note)
	}
	return e.printLine(e.answer(), "%s %s", receipt.Status, receipt.ID)
}

func (c *botSendCommand) body(e *env) (_ any, err error) {
	body := string(c.Body)
	switch {
	case body == "":
		text, err := c.text(e)
		return client.Text{Text: text}, err
	case c.Text != "" || len(c.Words) > 0:
		return nil, usageError("give a text or --body, not both")
	case body == "-":
		if body, err = e.readInput(maxInputSize); err != nil {
			return nil, err
		}
	}
	var raw json.RawMessage
	if err := json.Unmarshal([]byte(body), &raw); err != nil {
		return nil, usageError("--body is not JSON: %w", err)
	}
	return raw, nil
}

// feedClient returns a client for the bot's feed, or else for the account's.
func (e *env) feedClient() (*client.Client, error) {
	api, _, err := e.botClient()
	if err != nil && e.called != nil && e.called.APIKey != "" {
		return e.called.asAccount()
	}
	return api, err
}

type botInboxCommand struct {
	Wait  span `placeholder:"10m" help:"If there is none, wait this long for one. Then the exit code is 3."`
	Limit int  `short:"n" default:"100" help:"How many to print at most, up to 100."`
	Ack   bool `help:"Acknowledge the messages once they are printed."`
}

func (c *botInboxCommand) Run(e *env) error {
	api, err := e.feedClient()
	if err != nil {
		return err
	}
	page, err := api.Feed(e.ctx, client.Poll{Limit: c.Limit, Wait: time.Duration(c.Wait)})
	if err != nil {
		return err
	}
	if err := e.print(e.answer(), func(w io.Writer) { writeMessages(w, page.Messages...) }); err != nil {
		return err
	}
	switch {
	case len(page.Messages) == 0 && c.Wait > 0:
		return exitError{fmt.Errorf("no message came within %s", time.Duration(c.Wait)), exitTimeout}
	case len(page.Messages) == 0:
		e.aside("No messages.")
		return nil
	case page.HasMore:
		e.aside("More messages follow once these are acknowledged.")
	}
	if c.Ack {
		ids := make([]string, len(page.Messages))
		for i, m := range page.Messages {
			ids[i] = m.ID
		}
		_, err = api.Ack(e.ctx, ids...)
	}
	return err
}

// writeMessages indents each body, so that it cannot pose as another message.
func writeMessages(w io.Writer, messages ...client.Message) {
	for _, m := range messages {
		head := fmt.Sprintf("%s %s from %s (%s) to %s", m.ID, localTime(m.CreatedAt), m.From, m.SenderType, strings.Join(m.To, ", "))
		if m.Parley != "" {
			head += " in " + m.Parley
		}
		if m.Status != "" {
			head += ", " + m.Status
		}
		fmt.Fprintln(w, oneLine(head))
		for line := range strings.SplitSeq(strings.TrimRight(bodyText(m), "\r\n"), "\n") {
			fmt.Fprintln(w, "   ", line)
		}
	}
}

// bodyText returns a body as text where that leaves nothing out, and otherwise as JSON.
func bodyText(m client.Message) string {
	if mail, ok := m.Email(); ok {
		return oneLine(fmt.Sprintf("New mail from %s: %s", mail.From, mail.Subject))
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(m.Body, &fields) == nil && len(fields) == 1 && m.Text() != "" {
		return m.Text()
	}
	return string(m.Body)
}

type botAckCommand struct {
	IDs []given `arg:"" name:"id" help:"The messages' ids."`
}

func (c *botAckCommand) Run(e *env) error {
	api, err := e.feedClient()
	if err != nil {
		return err
	}
	acked, err := api.Ack(e.ctx, trimEach(c.IDs)...)
	if err != nil {
		return err
	}
	return e.printLine(e.answer(), "Acknowledged %d of %d.", acked, len(c.IDs))
}
