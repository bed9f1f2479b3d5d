package cli

import (
	"fmt"
	"strings"

	"example.com/cubby/client"
)

type replyCommand struct {
	ID given `arg:"" help:"The id of a mail, or of its thread."`
	wording
	enclosing
}

func (*replyCommand) Help() string {
	return "It goes to the From address of the last mail that the thread received, if SPF or DKIM vouches for that address and the mail is not automated."
}

func (c *replyCommand) Run(e *env) error {
	api, err := e.mailClient()
	if err != nil {
		return err
	}
	files, err := c.files()
	if err != nil {
		return err
	}
	text, err := c.text(e)
	if err != nil {
		return err
	}
	thread, err := c.thread(e, api)
	if err != nil {
		return err
	}
	return e.printQueued(api.WithIdempotencyKey(string(c.IdempotencyKey)).ReplyToThread(e.ctx, thread, text, files...))
}

// thread returns the thread to answer. Whoever names a mail means its sender,
// so it refuses if the answer would go to someone who wrote later.
func (c *replyCommand) thread(e *env, api *client.Client) (string, error) {
	if !strings.HasPrefix(string(c.ID), "eml_") {
		return string(c.ID), nil
	}
	m, err := api.ReadMail(e.ctx, string(c.ID))
	if err != nil {
		return "", err
	}
	last := m
	for page := (client.Thread{HasMore: true}); page.HasMore; {
		if page, err = api.Thread(e.ctx, m.ThreadID, page.NextCursor); err != nil {
			return "", err
		}
		for _, later := range page.Messages {
			if later.Delivery == nil {
				last = later
			}
		}
	}
	if m.Delivery == nil && !strings.EqualFold(last.From, m.From) {
		return "", withFix(fmt.Errorf("nothing was sent: a reply would go to %q, who wrote last in this thread, and not to %q", last.From, m.From),
			"If that is what you want, reply to "+last.ID+".")
	}
	return m.ThreadID, nil
}
