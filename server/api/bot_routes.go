package api

import (
	"example.com/cubby/account"
	"example.com/cubby/parley"
	"example.com/cubby/server/lifecycle"
)

func (a *API) botRoutes() []route {
	return section("Bots and people", []route{
		on("POST /v1/bots", public, "Registers a bot, which its human then claims.", a.register, lenient),
		on("GET /v1/bots", person, "Lists the bots that the person may claim, then those they own.", a.listBots),
		on("GET /v1/bots/{bot}", bot|person, "Describes a bot and its memberships, to itself or its owner.", a.getBot),
		on("POST /v1/bots/{bot}/claim", person, "Claims a bot that registered under the person's email address.", a.claimBot),
		on("PATCH /v1/bots/{bot}", person, "Disables or enables a bot, or replaces its key. Its streams and tokens end.", a.changeBot),
		on("DELETE /v1/bots/{bot}", bot|person, "Deletes a bot for good.", a.deleteBot),
		on("PUT /v1/bots/{bot}/account", bot|person, "Lets a bot use a mail account that has the same owner.", a.link),
		on("DELETE /v1/bots/{bot}/account", bot|person, "Ends a bot's link to a mail account.", a.unlink),

		on("POST /v1/invites", person, "Makes an invite for one agent, good once, for a day.", a.invite, secret),
		on("POST /v1/setup", public, "Spends an invite on a mail account and a bot: claimed, linked and joined.", a.setup, lenient),

		on("GET /v1/me", everyone, "Says who the caller is.", a.me, lenient),
		on("PATCH /v1/me", person, "Changes how the person is shown.", a.changeMe),
		on("DELETE /v1/me", bot|person, "Deletes the calling bot or person for good.", a.deleteMe),
		on("GET /v1/audit", person, "Lists tool calls and owners' actions on what the person owns, newest first.", a.audit),
	}, plainRefusals)
}

func (a *API) register(c *call, req parley.Registration) (parley.BotInfo, error) {
	return a.Parleys.Register(a.edge.Origin(c.r), req)
}

type botList struct {
	Bots []parley.BotInfo `json:"bots"`
}

func (a *API) listBots(c *call, _ none) (out botList, err error) {
	out.Bots, err = a.Parleys.Bots(c.by)
	return out, err
}

func (a *API) getBot(c *call, _ none) (parley.BotDetails, error) {
	return a.Parleys.Bot(c.by, c.param("bot"))
}

type botClaim struct {
	Fingerprint string `json:"fingerprint,omitempty" jsonschema:"If given, it must be that of the bot's key."`
}

func (a *API) claimBot(c *call, req botClaim) (parley.BotInfo, error) {
	return a.Parleys.Claim(c.by, c.param("bot"), req.Fingerprint)
}

func (a *API) changeBot(c *call, change parley.BotChange) (parley.BotInfo, error) {
	return a.Parleys.ChangeBot(c.by, c.param("bot"), change)
}

func (a *API) deleteBot(c *call, _ none) (parley.BotDeletion, error) {
	return a.Parleys.DeleteBot(c.ctx(), c.by, c.param("bot"))
}

func (a *API) link(c *call, req lifecycle.LinkRequest) (parley.BotInfo, error) {
	return a.Link(c.by, c.param("bot"), req)
}

func (a *API) unlink(c *call, _ none) (parley.BotInfo, error) { return a.Unlink(c.by, c.param("bot")) }

type inviteRequest struct {
	Parleys []string `json:"parleys,omitempty" jsonschema:"Parleys that the person owns, in which the agent will be active."`
}

func (a *API) invite(c *call, req inviteRequest) (lifecycle.Invite, error) {
	return a.Invite(c.by, "", req.Parleys)
}

func (a *API) setup(_ *call, req lifecycle.SetupRequest) (lifecycle.SetUp, error) {
	return a.Setup(req)
}

func (a *API) me(c *call, _ none) (lifecycle.Me, error) { return a.Me(c.by) }

func (a *API) changeMe(c *call, change account.Profile) (lifecycle.Me, error) {
	if _, err := a.Accounts.SetProfile(c.by, change); err != nil {
		return lifecycle.Me{}, err
	}
	return a.Me(c.by)
}

type farewell struct {
	TransferTo string `json:"transfer_to,omitempty" jsonschema:"For a person: the handle of whoever gets their accounts, bots and parleys."`
}

type deletedMe struct {
	Deleted      bool   `json:"deleted"`
	Bot          string `json:"bot,omitempty"`
	ID           string `json:"id,omitempty" jsonschema:"A person's @handle."`
	NameReserved bool   `json:"name_reserved"`
}

func (a *API) deleteMe(c *call, req farewell) (deletedMe, error) {
	if c.by.Type() == account.TypePerson {
		return deletedMe{Deleted: true, ID: c.by.Subject, NameReserved: true}, a.DeletePerson(c.by, c.by.Subject, req.TransferTo)
	}
	gone, err := a.Parleys.DeleteBot(c.ctx(), c.by, c.by.Subject)
	return deletedMe{Deleted: gone.Deleted, Bot: gone.Bot, NameReserved: gone.NameReserved}, err
}

type auditQuery struct {
	parley.Page
	Bot string `json:"bot,omitempty" jsonschema:"Only what this bot of theirs did, or had done to it."`
}

func (a *API) audit(c *call, q auditQuery) (account.AuditPage, error) {
	return a.Parleys.Audit(c.by, q.Bot, q.Page)
}
