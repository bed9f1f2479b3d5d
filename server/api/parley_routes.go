package api

import (
	"slices"

	"example.com/cubby/parley"
)

func (a *API) parleyRoutes() []route {
	const member = bot | person
	return slices.Concat(
		a.botRoutes(),
		section("Parleys", []route{
			on("GET /v1/parleys", member, "Lists the caller's own memberships.", a.listParleys, lenient),
			on("POST /v1/parleys/{parley}/join", bot, "Asks the parley's owners to let the bot in.", a.join, lenient),
			on("GET /v1/parleys/{parley}", member, "Lists the members, and who can be reached.", a.roster, lenient),
			on("GET /v1/parleys/{parley}/settings", member, "Returns the loop and rate limits.", a.parleySettings, lenient),
			on("GET /v1/parleys/{parley}/bots/{bot}/reply-mode", member, "Returns a bot's reply mode.", a.replyMode, lenient),
			on("POST /v1/parleys/{parley}/messages", member, "Sends a message. A held or refused one must not be sent again.", a.sendToParley, lenient),
			on("GET /v1/parleys/{parley}/conversations", member, "Lists the caller's conversations, newest first.", a.conversations),
			on("GET /v1/parleys/{parley}/conversations/{conv_key}", member, "Returns a conversation's newest messages.", a.history),
			on("POST /v1/parleys/{parley}/conversations/{conv_key}/read", person, "Marks a conversation as read.", a.markConversationRead),
			on("DELETE /v1/parleys/{parley}/members/{address}", member, "Leaves the parley or, for an owner, removes a member.", a.removeMember),
		}, plainRefusals),
		section("Owning parleys", []route{
			on("POST /v1/parleys", person, "Creates a parley, with the caller as its owner.", a.createParley),
			on("DELETE /v1/parleys/{parley}", person, "Deletes a parley and all its messages.", a.deleteParley),
			on("PATCH /v1/parleys/{parley}/settings", person, "Changes the loop and rate limits.", a.configureParley),
			on("PUT /v1/parleys/{parley}/members/{address}", person, "Adds a person, or changes a member's role, permissions and lists.", a.setMember),
			on("PUT /v1/parleys/{parley}/bots/{bot}/reply-mode", person, "Changes a bot's reply mode. What is held stays held.", a.setReplyMode),
			on("GET /v1/parleys/{parley}/pending", person, "Lists join requests, held messages and tripped loop limits.", a.pending),
			on("POST /v1/parleys/{parley}/bots/{bot}/approve", person, "Lets in a bot that has asked to join.", a.approveJoin),
			on("POST /v1/parleys/{parley}/bots/{bot}/reject", person, "Turns away a bot that has asked to join.", a.rejectJoin),
			on("POST /v1/parleys/{parley}/messages/{id}/approve", person, "Delivers a held message.", a.approveMessage),
			on("POST /v1/parleys/{parley}/messages/{id}/reject", person, "Rejects a held message, and tells its sender.", a.rejectMessage),
			on("POST /v1/parleys/{parley}/conversations/{conv_key}/resume", person, "Resets a conversation's loop limit, and tells its bots.", a.resume),
		}, plainRefusals),
	)
}

type parleyList struct {
	Parleys []parley.Membership `json:"parleys"`
}

func (a *API) listParleys(c *call, _ none) (out parleyList, err error) {
	out.Parleys, err = a.Parleys.Memberships(c.by)
	return out, err
}

type joinRequest struct {
	Reason string `json:"reason,omitempty" jsonschema:"For the owners to read; up to 1000 characters."`
}

func (a *API) join(c *call, req joinRequest) (parley.JoinStatus, error) {
	return a.Parleys.Join(c.by, c.param("parley"), req.Reason)
}

func (a *API) roster(c *call, _ none) (parley.Roster, error) {
	return a.Parleys.Roster(c.by, c.param("parley"))
}

func (a *API) parleySettings(c *call, _ none) (parley.Settings, error) {
	return a.Parleys.Settings(c.by, c.param("parley"))
}

func (a *API) replyMode(c *call, _ none) (parley.BotMode, error) {
	return a.Parleys.ReplyMode(c.by, c.param("parley"), c.param("bot"))
}

func (a *API) sendToParley(c *call, d parley.Draft) (parley.Receipt, error) {
	return a.Parleys.Send(c.by, c.param("parley"), d)
}

type conversationsQuery struct {
	parley.Page
	All bool `json:"all,omitempty" jsonschema:"For an owner: everyone's conversations."`
}

func (a *API) conversations(c *call, q conversationsQuery) (parley.Conversations, error) {
	return a.Parleys.Conversations(c.by, c.param("parley"), q.All, q.Page)
}

func (a *API) history(c *call, page parley.Page) (parley.History, error) {
	return a.Parleys.History(c.by, c.param("parley"), c.param("conv_key"), page)
}

type conversationRead struct {
	ConvKey string `json:"conv_key"`
	Unread  bool   `json:"unread"`
}

func (a *API) markConversationRead(c *call, _ none) (conversationRead, error) {
	return conversationRead{ConvKey: c.param("conv_key")}, a.Parleys.MarkRead(c.by, c.param("parley"), c.param("conv_key"))
}

func (a *API) removeMember(c *call, _ none) (parley.Removal, error) {
	return a.Parleys.RemoveMember(c.by, c.param("parley"), c.param("address"))
}

type newParley struct {
	Name string `json:"name" jsonschema:"3 to 40 lower-case letters, digits and inner hyphens."`
}

func (a *API) createParley(c *call, req newParley) (parley.Parley, error) {
	return a.Parleys.Create(c.by, req.Name)
}

type deletedParley struct {
	Deleted bool   `json:"deleted"`
	Parley  string `json:"parley"`
}

func (a *API) deleteParley(c *call, _ none) (deletedParley, error) {
	name, err := a.Parleys.Delete(c.ctx(), c.by, c.param("parley"))
	return deletedParley{true, name}, err
}

func (a *API) configureParley(c *call, change parley.SettingsChange) (parley.Settings, error) {
	return a.Parleys.Configure(c.by, c.param("parley"), change)
}

func (a *API) setMember(c *call, change parley.Access) (parley.Member, error) {
	return a.Parleys.SetMember(c.by, c.param("parley"), c.param("address"), change)
}

type newReplyMode struct {
	ReplyMode parley.ReplyMode `json:"reply_mode" jsonschema:"auto, approve or off."`
}

func (a *API) setReplyMode(c *call, req newReplyMode) (parley.BotMode, error) {
	return a.Parleys.SetReplyMode(c.by, c.param("parley"), c.param("bot"), req.ReplyMode)
}

func (a *API) pending(c *call, page parley.Page) (parley.Pending, error) {
	return a.Parleys.Pending(c.by, c.param("parley"), page)
}

func (a *API) approveJoin(c *call, _ none) (parley.JoinStatus, error) {
	return a.Parleys.ApproveJoin(c.by, c.param("parley"), c.param("bot"))
}

func (a *API) rejectJoin(c *call, _ none) (parley.JoinStatus, error) {
	return a.Parleys.RejectJoin(c.by, c.param("parley"), c.param("bot"))
}

func (a *API) approveMessage(c *call, _ none) (parley.Message, error) {
	return a.Parleys.Approve(c.by, c.param("parley"), c.param("id"))
}

func (a *API) rejectMessage(c *call, _ none) (parley.Message, error) {
	return a.Parleys.Reject(c.by, c.param("parley"), c.param("id"))
}

type resumed struct {
	Resumed bool   `json:"resumed"`
	ConvKey string `json:"conv_key"`
}

func (a *API) resume(c *call, _ none) (resumed, error) {
	return resumed{true, c.param("conv_key")}, a.Parleys.Resume(c.by, c.param("parley"), c.param("conv_key"))
}
