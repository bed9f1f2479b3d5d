package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/cubby/client"
)

type botCommands struct {
	Register botRegisterCommand `cmd:"" help:"Make a key and register a bot, for its human to claim."`
	Status   botStatusCommand   `cmd:"" help:"Show the bot and its parleys."`
	Join     botJoinCommand     `cmd:"" help:"Ask to join a parley."`
	Members  botMembersCommand  `cmd:"" help:"List a parley's members."`
	Send     botSendCommand     `cmd:"" help:"Send a message."`
	Inbox    botInboxCommand    `cmd:"" help:"Print the unacknowledged messages, or wait for one."`
	Ack      botAckCommand      `cmd:"" help:"Acknowledge messages, which then leave the inbox."`
	Listen   botListenCommand   `cmd:"" help:"Stay connected, and print each message or run a command for it."`
	History  botHistoryCommand  `cmd:"" help:"List the bot's conversations in a parley, or print one."`
	Leave    botLeaveCommand    `cmd:"" help:"Leave a parley."`
	Link     botLinkCommand     `cmd:"" help:"Link the profile's mail account, so that new mail shows in the bot's inbox."`
	Token    botTokenCommand    `cmd:"" help:"Print a token for /mcp that lasts an hour."`
}

// botClient returns a client that signs as the profile's bot, and the bot's name.
func (e *env) botClient() (*client.Client, string, error) {
	id, err := e.identity()
	if err != nil {
		return nil, "", err
	}
	if id.Bot == nil {
		return nil, "", id.lacks("bot", `Run "cubby setup NAME --invite URL", or "cubby bot register NAME --owner EMAIL".`)
	}
	return id.anonymous().WithBot(*id.Bot), id.Bot.Name, nil
}

type botRegisterCommand struct {
	Name  given `arg:"" help:"3 to 40 lower-case letters, digits and hyphens."`
	Owner given `required:"" aliases:"owner-email" placeholder:"EMAIL" help:"The address with which its human signs in to the server."`
	replacing
}

func (c *botRegisterCommand) Run(e *env) error {
	id, err := e.identity()
	if err != nil {
		return err
	}
	var made client.Bot
	bot := client.NewIdentity(string(c.Name))
	err = e.enrol(id, enrolment{replacing: c.replacing, bot: true, obtain: func() (_ keyholder, err error) {
		made, err = id.anonymous().Register(e.ctx, bot, string(c.Owner))
		return keyholder{Bot: &savedBot{made.Name, bot.Key}}, err
	}})
	if err != nil {
		return err
	}
	made.Fingerprint = bot.Fingerprint() // of the key that is here, whatever the server says
	return e.print(e.answer().with("fingerprint", made.Fingerprint), func(w io.Writer) {
		g := describeBot(made, id.URL)
		g.field("Key saved in", id.profile.path)
		g.write(w)
		fmt.Fprintf(w, "\nAsk %s to sign in at %s, compare the fingerprint and claim the bot.\nThen: %s\n", c.Owner, id.URL, id.command("bot join PARLEY"))
	})
}

func describeBot(b client.Bot, server string) (g grid) {
	g.field("Server", server)
	g.field("Bot", b.Name)
	g.field("Status", b.Status)
	g.field("Owner", b.Owner)
	g.field("Fingerprint", b.Fingerprint)
	g.field("Expires", localTime(b.ExpiresAt))
	g.field("Mail account", b.Account)
	for _, p := range b.Parleys {
		g.field("Parley", fmt.Sprintf("%s (%s, reply mode %s)", p.Name, p.State, p.ReplyMode))
	}
	return g
}

type botStatusCommand struct{}

func (*botStatusCommand) Run(e *env) error {
	api, name, err := e.botClient()
	if err != nil {
		return err
	}
	bot, err := api.Bot(e.ctx, name)
	if err != nil {
		return err
	}
	return e.print(e.answer(), describeBot(bot, api.URL()).write)
}

// inParley is the first argument of the commands that are about one parley.
type inParley struct {
	Parley given `arg:"" help:"The parley's name."`
}

type botJoinCommand struct {
	inParley
	Reason string `placeholder:"TEXT" help:"Why, for the owners to read."`
}

func (c *botJoinCommand) Run(e *env) error {
	api, _, err := e.botClient()
	if err != nil {
		return err
	}
	join, err := api.Join(e.ctx, string(c.Parley), c.Reason)
	if err != nil {
		return err
	}
	if join.State == "pending" {
		return e.printLine(e.answer(), "pending: an owner of %s must approve %s before it can send.", join.Name, join.Bot)
	}
	return e.printLine(e.answer(), "%s is %s in %s.", join.Bot, join.State, join.Name)
}

type botMembersCommand struct{ inParley }

func (c *botMembersCommand) Run(e *env) error {
	api, _, err := e.botClient()
	if err != nil {
		return err
	}
	roster, err := api.Members(e.ctx, string(c.Parley))
	if err != nil {
		return err
	}
	g := grid{{"ADDRESS", "TYPE", "ROLE", "STATE", "REACHABLE", "NAME"}}
	for _, m := range slices.Concat(roster.Humans, roster.Bots) {
		reachable := map[bool]string{true: "yes", false: "no"}[m.Reachable]
		if m.ID == roster.You.ID {
			reachable = "(you)"
		}
		g.add(m.ID, m.Type, m.Role, m.State, reachable, m.Name)
	}
	return e.print(e.answer(), g.write)
}

type botHistoryCommand struct {
	inParley
	Conversation given `arg:"" optional:"" help:"A conversation's key, from the list."`
	Limit        int   `short:"n" default:"50" help:"How many of the newest to show, up to 100."`
	Cursor       given `placeholder:"CURSOR" help:"Go on from where an earlier page ended."`
}

func (c *botHistoryCommand) Run(e *env) error {
	api, _, err := e.botClient()
	if err != nil {
		return err
	}
	page := client.Page{Limit: c.Limit, Cursor: string(c.Cursor)}
	if c.Conversation != "" {
		history, err := api.History(e.ctx, string(c.Parley), string(c.Conversation), page)
		if err != nil {
			return err
		}
		defer e.noteMore(history.Paging)
		return e.print(e.answer(), func(w io.Writer) { writeMessages(w, history.Messages...) })
	}
	list, err := api.Conversations(e.ctx, string(c.Parley), page)
	if err != nil {
		return err
	}
	defer e.noteMore(list.Paging)
	g := grid{{"CONVERSATION", "LAST MESSAGE", "COUNT", "PARTICIPANTS"}}
	for _, conv := range list.Conversations {
		g.add(conv.ConvKey, localTime(conv.LastMessage.CreatedAt), fmt.Sprint(conv.MessageCount), strings.Join(conv.Participants, ", "))
	}
	return e.print(e.answer(), func(w io.Writer) { e.list(w, g, "No conversations.") })
}

type botLeaveCommand struct{ inParley }

func (c *botLeaveCommand) Run(e *env) error {
	api, name, err := e.botClient()
	if err != nil {
		return err
	}
	if err := api.RemoveMember(e.ctx, string(c.Parley), name); err != nil {
		return err
	}
	return e.printLine(e.answer(), "%s has left %s.", name, c.Parley)
}

type botLinkCommand struct{}

func (*botLinkCommand) Run(e *env) error {
	if _, err := e.mailClient(); err != nil {
		return err
	}
	api, name, err := e.botClient()
	if err != nil {
		return err
	}
	bot, err := api.LinkAccount(e.ctx, name, client.AccountLink{APIKey: e.called.APIKey, MailEvents: new(true)})
	if err != nil {
		return err
	}
	return e.printLine(e.answer(), "%s can now read the mail of %s, and hears of each new one.", bot.Name, bot.Account)
}

type botTokenCommand struct{}

func (*botTokenCommand) Run(e *env) error {
	api, _, err := e.botClient()
	if err != nil {
		return err
	}
	tokens, err := api.MintMCPTokens(e.ctx)
	if err != nil {
		return err
	}
	return e.printLine(e.answer(), "%s", tokens.AccessToken)
}
