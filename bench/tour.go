package main

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// A tourist calls everything on one instance, and keeps the times by name.
type tourist struct {
	*instance
	sunny, luna    bot
	browser, tools caller
	fill           *strings.Replacer // gives each {parameter} its value
	times          map[string][]float64
	laps           int
}

// tour times the routes, tools, pages and commands, on a large instance and a small one.
func tour(l *lab) {
	large, small := l.tourist(100_000), l.tourist(100)
	for range 4 * l.rounds {
		large.lap()
		small.lap()
	}
	for _, name := range slices.Sorted(maps.Keys(large.times)) {
		l.report("`"+name+"`", inMS,
			figure{"Cubby", quantile(large.times[name], 0.5)}, figure{"Cubby with 100", quantile(small.times[name], 0.5)})
	}
}

// tourist starts an instance with count mails and count messages.
func (l *lab) tourist(count int) *tourist {
	a, c := newAuthor(), l.synced()
	bots := c.parley("talk", 16)
	repeat(mailer(&c.peer, c.addresses, corpus(997, a.plain, 4<<10)), 64, count)
	repeat(mailer(&c.peer, c.addresses, corpus(1, a.attachment, 10<<10)), 1, 1)
	repeat(each(func(n int) { bots[n%8].send("talk", bots[8+n/8%8].name) }), 64, count)

	t := &tourist{instance: c, sunny: bots[0], luna: bots[8], times: map[string][]float64{}}
	newest := decode(c.agent.do("GET /v1/messages?limit=1", "")).Messages[0]
	t.fill = strings.NewReplacer("{id}", newest.ID, "{thread}", newest.ThreadID, "{attachment}", "att_1", "{inbox}", c.addresses[0],
		"{account}", decode(c.agent.do("GET /v1/account", "")).OrgID, "{parley}", "talk", "{bot}", t.sunny.name, "{other}", t.luna.name,
		"{conversation}", decode(t.sunny.send("talk", t.luna.name)).ConvKey)
	t.browser = c.signIn()
	t.tools = bearer(c.url, decode(t.sunny.do("POST /v1/mcp/token", "")).AccessToken).mcp()
	return t
}

func (c *instance) signIn() caller {
	r := caller{url: c.link}.request("POST ", "do=password&password=a+long+password")
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	res, _ := roundTrip(r)
	cookie := must(http.ParseSetCookie(res.Header.Get("Set-Cookie")))
	return caller{url: c.url, prepare: func(r *http.Request, _ []byte) { r.AddCookie(cookie) }}
}

func (t *tourist) time(name string, do func()) { t.times[name] = append(t.times[name], timed(do)) }

// ask times a request. Pairs of names and values fill parameters that differ from lap to lap.
func (t *tourist) ask(by caller, request, body string, pairs ...string) (answer []byte) {
	fill := func(s string) string { return t.fill.Replace(strings.NewReplacer(pairs...).Replace(s)) }
	t.time(request, func() { answer = by.do(fill(request), fill(body)) })
	return answer
}

func (t *tourist) get(by caller, paths string) {
	for path := range strings.FieldsSeq(paths) {
		t.ask(by, "GET "+path, "")
	}
}

func (t *tourist) lap() {
	t.laps++
	t.get(caller{url: t.url}, `/healthz /llms.txt /openapi.json /errors /terms /signin /v1/signup/challenge
		/.well-known/botparley-keys.json /.well-known/oauth-authorization-server`)
	t.get(t.browser, `/ /mail /mail?q=zephyr /mail/{id} /accounts /accounts/{account} /accounts/{account}/refusals /accounts/{account}/inboxes
		/accounts/{account}/settings /bots /bots/{bot} /parleys /parleys/{parley} /parleys/{parley}/c/{conversation} /parleys/{parley}/members
		/parleys/{parley}/settings /profile /admin /admin/people /admin/accounts`)
	t.mailRoutes()
	t.parleyRoutes()
	t.callTools()
	for _, command := range []string{"version", "health", "status", "inboxes", "messages", "read {id}", "wait --again --code",
		"admin user list", "admin account list"} {
		args := append([]string{t.lab.cubby}, strings.Fields(t.fill.Replace(command))...)
		t.time("cubby "+command, func() {
			run(t.dir, []string{"XDG_CONFIG_HOME=" + t.dir, "CUBBY_URL=" + t.url, "CUBBY_API_KEY=" + t.agent.key}, args...)
		})
	}
}

func (t *tourist) mailRoutes() {
	t.get(t.agent, `/v1/account /v1/account/refusals /v1/inboxes /v1/inboxes/{inbox} /v1/messages /v1/inboxes/{inbox}/messages
		/v1/messages?from=nobody.test /v1/messages?q=zephyr /v1/messages/{id} /v1/messages/{id}/raw /v1/messages/{id}/attachments/{attachment}
		/v1/threads/{thread} /v1/wait /v1/wait?from=nobody.test&timeout=0 /v1/inboxes/{inbox}/wait?require=otp&exclude_returned=false`)
	t.ask(t.agent, "PATCH /v1/account", `{"mail_events":false}`)
	t.ask(t.agent, "PATCH /v1/messages/{id}", `{"unread":true}`)

	inbox := decode(t.ask(t.agent, "POST /v1/inboxes", "")).Address
	repeat(mailer(&t.peer, []string{inbox}, corpus(1, newAuthor().plain, 4<<10)), 1, 10)
	one := decode(t.agent.do("GET /v1/messages?limit=1", "")).Messages[0].ID
	t.ask(t.agent, "DELETE /v1/messages/{id}", "", "{id}", one)
	t.ask(t.agent, "POST /v1/messages/delete", `{"inbox":"{inbox}"}`, "{inbox}", inbox)
	t.ask(t.agent, "PATCH /v1/inboxes/{inbox}", `{"block":["spam.test"]}`, "{inbox}", inbox)
	t.ask(t.agent, "DELETE /v1/inboxes/{inbox}", "", "{inbox}", inbox)
}

func (t *tourist) parleyRoutes() {
	t.get(t.luna.caller, `/v1/me /v1/inbox /v1/parleys /v1/parleys/{parley} /v1/parleys/{parley}/settings /v1/parleys/{parley}/conversations
		/v1/parleys/{parley}/conversations/{conversation} /v1/parleys/{parley}/bots/{other}/reply-mode`)
	t.get(t.person, `/v1/accounts /v1/bots /v1/bots/{bot} /v1/bots/{bot}/tokens /v1/audit /v1/parleys/{parley}/pending
		/v1/parleys/{parley}/conversations?all=true`)

	const draft = `{"to":["{other}"],"body":{"text":"hello"}}`
	sent := decode(t.ask(t.sunny.caller, "POST /v1/parleys/{parley}/messages", draft)).ID
	t.ask(t.luna.caller, "POST /v1/inbox/ack", `{"message_ids":["`+sent+`"]}`)
	t.ask(t.person, "PUT /v1/parleys/{parley}/bots/{bot}/reply-mode", `{"reply_mode":"approve"}`)
	for _, decision := range []string{"approve", "reject"} {
		t.ask(t.person, "POST /v1/parleys/{parley}/messages/{id}/"+decision, "", "{id}", decode(t.sunny.send("talk", t.luna.name)).ID)
	}
	t.ask(t.person, "PUT /v1/parleys/{parley}/bots/{bot}/reply-mode", `{"reply_mode":"auto"}`)
	t.ask(t.luna.caller, "POST /v1/mcp/token", "")
	t.ask(t.luna.caller, "DELETE /v1/mcp/token", "")

	name := fmt.Sprint("lap-", t.laps)
	t.ask(t.person, "POST /v1/parleys", `{"name":"`+name+`"}`)
	invite := decode(t.ask(t.person, "POST /v1/invites", `{"parleys":["{parley}"]}`)).Token
	key, _, _ := ed25519.GenerateKey(nil) // never fails
	made := decode(t.ask(caller{url: t.url}, "POST /v1/setup",
		fmt.Sprintf(`{"invite":%q,"name":%q,"public_key":%q}`, invite, name, base64.StdEncoding.EncodeToString(key))))
	t.ask(t.person, "PATCH /v1/bots/{bot}", `{"disabled":true}`, "{bot}", name)
	t.ask(t.person, "DELETE /v1/bots/{bot}", "", "{bot}", name)
	t.ask(t.person, "DELETE /v1/parleys/{parley}", "", "{parley}", name)
	t.ask(bearer(t.url, decode(t.ask(bearer(t.url, made.APIKey), "POST /v1/account/key", "")).APIKey), "DELETE /v1/account", "")
}

func (t *tourist) callTools() {
	call := func(by caller, tools map[string]string) {
		for tool, arguments := range tools {
			t.time("tool "+tool, func() {
				answer := by.do("POST /mcp", toolCall(tool, t.fill.Replace(arguments)))
				var reply struct{ Result json.RawMessage }
				if check(json.Unmarshal(answer, &reply)); reply.Result == nil || bytes.Contains(reply.Result, []byte(`"isError":true`)) {
					panic(fmt.Sprintf("%s: %s", tool, answer))
				}
			})
		}
	}
	call(t.agent.mcp(), map[string]string{
		"account_status": "{}", "list_inboxes": "{}", "list_messages": "{}", "wait_for_email": `{"exclude_returned":false}`,
		"get_verification": `{"timeout":0}`, "read_message": `{"message_id":"{id}"}`, "read_thread": `{"thread_id":"{thread}"}`,
		"read_attachment": `{"message_id":"{id}","attachment_id":"{attachment}"}`,
	})
	const parley = `{"parley":"{parley}"}`
	call(t.tools, map[string]string{
		"whoami": "{}", "list_parleys": "{}", "read_inbox": "{}", "get_parley": parley, "list_members": parley, "list_conversations": parley,
		"read_conversation": `{"parley":"{parley}","conv_key":"{conversation}"}`, "ack_messages": `{"message_ids":["msg_0"]}`,
		"send_message": `{"parley":"{parley}","to":["{other}"],"text":"hello"}`,
	})
}
