package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"example.com/cubby/client"
)

const maxKeySize = 4096

type signupCommand struct {
	Name given `placeholder:"NAME" help:"The agent's name, with which its address begins."`
	replacing
}

func (c *signupCommand) Run(e *env) error {
	id, err := e.identity()
	if err != nil {
		return err
	}
	var made client.SignedUp
	err = e.enrol(id, enrolment{replacing: c.replacing, account: true, obtain: func() (_ keyholder, err error) {
		made, err = id.anonymous().Signup(e.ctx, string(c.Name))
		return keyholder{Account: &savedAccount{APIKey: made.APIKey, Address: made.Inbox.Address}}, err
	}})
	if err != nil {
		return err
	}
	// Output ends up in transcripts and logs.
	return e.print(e.answer().without("api_key", "next").with("address", made.Inbox.Address), func(w io.Writer) {
		var g grid
		g.field("Address", made.Inbox.Address)
		g.field("Claim link", made.ClaimURL)
		g.field("Expires", localTime(made.ExpiresAt))
		g.field("Key saved in", id.profile.path)
		g.write(w)
		fmt.Fprintf(w, "\nGive the claim link to your human: a claimed account does not expire.\nTo get a code: %s\n", id.command("wait --code"))
	})
}

type loginCommand struct{ replacing }

func (c *loginCommand) Run(e *env) error {
	id, err := e.identity()
	if err != nil {
		return err
	}
	key, err := e.readKey()
	if err != nil {
		return err
	}
	id.advice = fmt.Sprintf("%s does not know that key, so it was not saved. Check the key, or name another server with --url.", id.URL)
	api := e.connect(id.URL, key)
	if _, err := api.Account(e.ctx); err != nil {
		return err
	}
	account := e.answer()
	inboxes, err := api.Inboxes(e.ctx)
	if err != nil {
		return err
	}
	fresh := &savedAccount{APIKey: key}
	if len(inboxes) > 0 {
		fresh.Address = inboxes[0].Address
	}
	if has := id.profile.Servers[id.URL].Account; has == nil || has.APIKey != key { // a script may log in every time
		obtain := func() (keyholder, error) { return keyholder{Account: fresh}, nil }
		if err := e.enrol(id, enrolment{replacing: c.replacing, account: true, obtain: obtain}); err != nil {
			return err
		}
	}
	return e.printLine(account, "Profile %q has %s on %s.", id.profile.name, keyholder{Account: fresh}, id.URL)
}

func (e *env) readKey() (key string, err error) {
	if fd, ok := terminalOf(e.in); ok {
		key, err = promptSecret(e, fd, "API key: ")
	} else {
		key, err = e.readInput(maxKeySize)
	}
	if key = strings.TrimSpace(key); err == nil && (key == "" || key != oneLine(key)) {
		err = usageError("standard input must hold the API key alone, as in: cubby login < key.txt")
	}
	return key, err
}

// promptSecret reads a line without showing it. In raw mode Ctrl-C ends the
// read, so the terminal is restored on every way out.
func promptSecret(e *env, fd int, prompt string) (string, error) {
	before, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	secret, err := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{e.in, e.err}, "").ReadPassword(prompt)
	if errors.Is(err, io.EOF) {
		err = errors.New("no key was entered")
	}
	return secret, errors.Join(err, term.Restore(fd, before))
}

type keyCommand struct{}

func (*keyCommand) Run(e *env) error {
	if _, err := e.mailClient(); err != nil {
		return err
	}
	return e.printLine(map[string]string{"api_key": e.called.APIKey}, "%s", e.called.APIKey)
}

type profilesCommand struct{}

// A profileRow is what one profile has on one server, without the secrets.
type profileRow struct {
	Profile string `json:"profile"`
	URL     string `json:"url"`
	Default bool   `json:"default"` // the profile calls this server unless told otherwise
	Address string `json:"address,omitempty"`
	Bot     string `json:"bot,omitempty"`
}

func (*profilesCommand) Run(e *env) error {
	dir, err := profileDir()
	if err != nil {
		return err
	}
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	rows := []profileRow{}
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), ".json"); ok {
			p, err := loadProfile(name)
			if err != nil {
				e.note("Skipped: %v", err)
				continue
			}
			rows = append(rows, p.rows()...)
		}
	}
	return e.print(map[string][]profileRow{"profiles": rows}, func(w io.Writer) {
		g := grid{{"PROFILE", "SERVER", "ADDRESS", "BOT"}}
		for _, row := range rows {
			if row.Default {
				row.URL += " (default)"
			}
			g.add(row.Profile, row.URL, row.Address, row.Bot)
		}
		e.list(w, g, `No profiles yet. "cubby signup" or "cubby setup" makes one.`)
	})
}

func (p profile) rows() (rows []profileRow) {
	for _, server := range slices.Sorted(maps.Keys(p.Servers)) {
		row, has := profileRow{Profile: p.name, URL: server, Default: server == p.Server}, p.Servers[server]
		if has.Account != nil {
			row.Address = has.Account.Address
		}
		if has.Bot != nil {
			row.Bot = has.Bot.Name
		}
		rows = append(rows, row)
	}
	return rows
}
