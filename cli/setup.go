package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"example.com/cubby/client"
)

type setupCommand struct {
	Name   given `arg:"" help:"The agent's name: 3 to 40 lower-case letters, digits and hyphens."`
	Invite given `required:"" placeholder:"URL" help:"The invite from the agent's human. It also says where the server is."`
	replacing
}

func (c *setupCommand) Run(e *env) error {
	token, err := c.aim(e)
	if err != nil {
		return err
	}
	id, err := e.identity()
	if err != nil {
		return err
	}
	var made client.SetUp
	err = e.enrol(id, enrolment{replacing: c.replacing, account: true, bot: true, obtain: func() (_ keyholder, err error) {
		bot := client.NewIdentity(string(c.Name))
		made, err = id.anonymous().Setup(e.ctx, token, bot)
		return keyholder{&savedAccount{APIKey: made.APIKey, Address: made.Inbox.Address}, &savedBot{made.Bot, bot.Key}}, err
	}})
	if err != nil {
		return err
	}
	doc := e.answer().without("api_key") // output ends up in transcripts and logs
	return e.print(doc.with("address", made.Inbox.Address).with("url", id.URL).with("mcp", id.mcpConfig()), func(w io.Writer) { describeSetup(w, made, id) })
}

// aim points e at the invite's server, unless --url names another way there, and returns the invite's token.
func (c *setupCommand) aim(e *env) (string, error) {
	invite := strings.TrimSpace(string(c.Invite))
	server, token, isURL := strings.Cut(invite, "/invite/")
	switch chosen := os.Getenv("CUBBY_URL"); {
	case !isURL && (strings.Contains(invite, "/") || e.target.URL == "" && chosen == ""):
		return "", usageError("--invite must be the whole URL, which looks like https://agents.example.com/invite/TOKEN")
	case !isURL:
		return invite, nil
	case e.target.URL == "":
		e.target.URL = given(server)
		if chosen != "" && strings.TrimRight(chosen, "/") != server {
			e.note("CUBBY_URL names another server than the invite's, which is the one that this command calls.")
		}
	}
	return strings.TrimRight(token, "/"), nil
}

func describeSetup(w io.Writer, made client.SetUp, id *identity) {
	var g grid
	g.field("Address", made.Inbox.Address)
	g.field("Bot", made.Bot)
	g.field("Owner", made.Owner)
	g.field("Parleys", strings.Join(made.Parleys, ", "))
	g.field("Keys saved in", id.profile.path)
	g.write(w)
	if len(made.Parleys) > 0 {
		fmt.Fprintf(w, "\nTo say hello: %s\n", id.command(fmt.Sprintf("bot send %s --to %s hello", made.Parleys[0], made.Owner)))
	}
	config, _ := json.MarshalIndent(id.mcpConfig(), "", "  ") // strings cannot fail
	fmt.Fprintf(w, "\nFor an MCP client:\n%s\n", config)
}

// An mcpConfig is what MCP clients take in order to start "cubby mcp". It holds no secret.
type mcpConfig struct {
	Servers map[string]mcpLaunch `json:"mcpServers"`
}

type mcpLaunch struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

func (id *identity) mcpConfig() mcpConfig {
	// Desktop clients do not have the shell's PATH. The name in it outlasts upgrades, so that comes first.
	command, err := exec.LookPath("cubby")
	if err != nil {
		command, err = os.Executable()
	}
	if err != nil {
		command = "cubby"
	}
	return mcpConfig{map[string]mcpLaunch{"cubby": {command, []string{"mcp", "--profile", id.profile.name, "--url", id.URL}}}}
}
