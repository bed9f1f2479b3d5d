package api

import (
	"net/http"
	"slices"

	"example.com/cubby/server/edge"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/server/push"
)

func (a *API) feedRoutes() []route {
	bots := hookRoutes{a, func(c *call) lifecycle.Whose { return lifecycle.BotHook(c.param("bot")) }}
	accounts := hookRoutes{a, func(*call) lifecycle.Whose { return lifecycle.AccountHook() }}
	people := hookRoutes{a, func(*call) lifecycle.Whose { return lifecycle.NotifyHook() }}
	return slices.Concat(
		section("Feed", []route{
			on("GET /v1/inbox", key|bot, "Returns unacknowledged messages, oldest first, and can wait for one.", a.readFeed),
			on("POST /v1/inbox/ack", key|bot, "Acknowledges messages, which then leave the feed.", a.ack),
			on("GET /v1/stream", key|bot, "Opens a WebSocket that replays the feed and then follows it.", a.openStream,
				status(http.StatusSwitchingProtocols)),
		}, plainRefusals, lenient),
		section("Webhooks", []route{
			on("PUT /v1/bots/{bot}/webhook", bot|person, "Sets a bot's webhook. A new URL must be verified.", bots.set),
			on("GET /v1/bots/{bot}/webhook", bot|person, "Shows a bot's webhook.", bots.get, lenient),
			on("DELETE /v1/bots/{bot}/webhook", bot|person, "Removes a bot's webhook.", bots.remove),
			on("POST /v1/bots/{bot}/webhook/verify", bot|person, "Sends the receiver a challenge, and activates the webhook if it passes.", bots.verify),

			on("PUT /v1/account/webhook", key|person, "Sets a claimed account's webhook. A new URL must be verified.", accounts.set),
			on("GET /v1/account/webhook", key|person, "Shows the account's webhook.", accounts.get),
			on("DELETE /v1/account/webhook", key|person, "Removes the account's webhook.", accounts.remove),
			on("POST /v1/account/webhook/verify", key|person, "Sends the receiver a challenge, and activates the webhook if it passes.", accounts.verify),

			on("PUT /v1/me/notify", person, "Sets the URL that gets a line of text when something needs the person.", people.set),
			on("GET /v1/me/notify", person, "Shows the person's notification URL.", people.get),
			on("DELETE /v1/me/notify", person, "Removes the person's notification URL.", people.remove),

			on("GET /.well-known/botparley-keys.json", public, "Returns the keys that verify pushes, as a JWKS.", a.signingKeys, lenient),
		}, plainRefusals),
	)
}

func (a *API) readFeed(c *call, req lifecycle.InboxRequest) (lifecycle.InboxPage, error) {
	return a.Feeds.Inbox(c.ctx(), c.by, req)
}

type ackRequest struct {
	MessageIDs []string `json:"message_ids" jsonschema:"Unknown ids are ignored."`
}

type ackResult struct {
	Acked int `json:"acked" jsonschema:"How many had not been acknowledged before."`
}

func (a *API) ack(c *call, req ackRequest) (out ackResult, err error) {
	out.Acked, err = a.Feeds.Ack(c.by, req.MessageIDs)
	return out, err
}

type keySet struct {
	Keys []push.Key `json:"keys"`
}

func (a *API) signingKeys(*call, none) (keySet, error) { return keySet{a.Feeds.SigningKeys()}, nil }

// hookRoutes are the handlers for one kind of hook.
type hookRoutes struct {
	api   *API
	whose func(*call) lifecycle.Whose
}

func (h hookRoutes) get(c *call, _ none) (lifecycle.WebhookInfo, error) {
	return h.api.Feeds.Webhook(c.by, h.whose(c))
}

func (h hookRoutes) set(c *call, req lifecycle.WebhookRequest) (lifecycle.WebhookInfo, error) {
	req.KeepAuth = !edge.HasNull(c.body, "auth")
	return h.api.Feeds.SetWebhook(c.by, h.whose(c), req)
}

type hookDeleted struct {
	Deleted bool `json:"deleted"`
}

func (h hookRoutes) remove(c *call, _ none) (hookDeleted, error) {
	return hookDeleted{true}, h.api.Feeds.DeleteWebhook(c.by, h.whose(c))
}

type verifyRequest struct {
	Mode string `json:"mode,omitempty" jsonschema:"echo, the default: the receiver answers with the challenge. any_2xx: any 2xx answer will do."`
}

func (h hookRoutes) verify(c *call, req verifyRequest) (lifecycle.WebhookInfo, error) {
	return h.api.Feeds.VerifyWebhook(c.ctx(), c.by, h.whose(c), req.Mode)
}
