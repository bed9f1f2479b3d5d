package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"example.com/cubby/client"
)

type waitCommand struct {
	Code    bool `help:"Wait for a one-time code, and print only that."`
	Link    bool `help:"Wait for a link that verifies, signs in, resets or invites, and print only that."`
	Timeout span `default:"60s" help:"How long to wait. Then the exit code is 3."`
	mailFilter
	Count      int  `placeholder:"N" help:"Wait until this many mails match."`
	Again      bool `help:"Also take mail that an earlier wait or read has returned."`
	Unverified bool `help:"Also take mail that fails its sender's DMARC, and so may be forged."`
}

func (*waitCommand) Help() string {
	return `Mail from the last ten minutes counts too, unless it has been returned before. With both --code and --link, it prints the code if the mail has one, and otherwise the link.

Example:

	code=$(cubby wait --code --from example.com --timeout 5m)`
}

func (c *waitCommand) Run(e *env) error {
	api, err := e.mailClient()
	if err != nil {
		return err
	}
	wait := client.Wait{Filter: c.filter(), Require: c.requirement(), Count: c.Count, Again: c.Again, Unverified: c.Unverified}
	result, err := api.WaitForMail(e.ctx, wait, time.Duration(c.Timeout))
	if timeout, ok := errors.AsType[*client.TimeoutError](err); ok {
		return cmp.Or(e.print(e.answer(), func(io.Writer) {}), error(exitError{explainTimeout(timeout), exitTimeout}))
	} else if err != nil {
		return err
	}
	for _, miss := range result.NearMisses {
		e.note("Passed over %s", miss)
	}
	doc := e.answer()
	for name, value := range map[string]string{"code": result.Messages[0].Code(), "link": result.Messages[0].Link()} {
		if value != "" {
			doc.with(name, value)
		}
	}
	return e.print(doc, func(w io.Writer) {
		for i, m := range result.Messages {
			c.write(w, i, m)
		}
	})
}

func (c *waitCommand) requirement() string {
	switch {
	case c.Code && c.Link:
		return client.RequireEither
	case c.Code:
		return client.RequireCode
	case c.Link:
		return client.RequireLink
	}
	return ""
}

func (c *waitCommand) write(w io.Writer, i int, m client.Arrived) {
	switch {
	case c.Code && m.Code() != "":
		fmt.Fprintln(w, oneLine(m.Code()))
	case c.Link:
		fmt.Fprintln(w, oneLine(m.Link()))
	default:
		if i > 0 {
			fmt.Fprintln(w)
		}
		writeMail(w, describeArrived(m), m.Text)
	}
}

// explainTimeout adds the flags that would have let a near miss through.
func explainTimeout(timeout *client.TimeoutError) error {
	missed := func(reason string) bool {
		return slices.ContainsFunc(timeout.NearMisses, func(m client.NearMiss) bool { return m.Failed == reason })
	}
	hints := ""
	if missed("exclude_returned") {
		hints += "\n--again takes mail that has been returned before."
	}
	if missed("since") {
		hints += "\n--since, as in --since 1h, looks further back."
	}
	if missed("unverified") {
		hints += "\n--unverified takes mail that fails DMARC."
	}
	if timeout.Inactive == client.AccountExpired {
		hints += "\nA person can revive the account at the link that \"cubby claim\" prints."
	}
	return fmt.Errorf("%w%s", timeout, hints)
}
