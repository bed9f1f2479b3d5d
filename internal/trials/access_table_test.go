package trials

// The table of who may do what. A new route, form or tool needs a row here.

var entrances = []entrance{
	{anyone, restDoor, sendToAPI, restRows},
	{anyone, pageDoor, sendToPage, pageRows},
	{anyone, toolDoor(anyKey | anyMCP&^byMemberMCP), sendToTool, mailToolRows},
	{anyone, toolDoor((anyKey | anyMCP) &^ (bySandboxKey | byMemberMCP)), sendToTool, sendToolRows},
	{anyone, toolDoor(anyMCP), sendToTool, botToolRows},
	{anyone, toolDoor(anyGrant), sendToTool, ownerToolRows},
	{anyone, nil, sendToAPI, ownDoorRows},
	{byNobody, nil, sendToAPI, openRows},
	{byNobody, nil, sendToPage, openPageRows},
}

// Each entrance takes some credentials, and no others.
var (
	restDoor = accessRule{{byOtherOrigin, isCrossOrigin}, {^(anyPerson | anyKey | anySigner), isUnauthorized}}
	pageDoor = accessRule{{byOtherOrigin, isCrossOrigin}, {^anyCookie, isUnauthorized}}
)

func toolDoor(given callers) accessRule {
	return accessRule{{byOtherOrigin, isCrossOrigin}, {^(anyKey | anyMCP), isUnauthorized}, {^given, isWithheld}}
}

// Rules for what names nothing of another's: each caller gets its own.
var (
	forAll      = accessRule{{anyone, isAllowed}}
	forPeople   = accessRule{{anyPerson, isAllowed}, {anyone, isForbidden}}
	forBots     = accessRule{{anyBot, isAllowed}, {anyone, isForbidden}}
	forFeeds    = accessRule{{anyPerson, isForbidden}, {anyone, isAllowed}}
	forTalkers  = accessRule{{anyKey, isForbidden}, {anyone, isAllowed}}
	forAdmins   = accessRule{{byAdmin, isAllowed}, {anyone, isForbidden}}
	forOperator = accessRule{{anyone, isForbidden}}
)

// Rules for an account and its mail.
var (
	mayRead    = accessRule{{theOwner | byKey | theBot | byReader, isAllowed}, {anyone, isNotFound}}
	mayUse     = accessRule{{theOwner | byKey | theBot, isAllowed}, {byReader, isForbidden}, {anyone, isNotFound}}
	mayManage  = accessRule{{theOwner | byKey, isAllowed}, {byReader | anyBot, isForbidden}, {anyone, isNotFound}}
	mayOwn     = accessRule{{theOwner, isAllowed}, {byKey | byReader | anyBot, isForbidden}, {anyone, isNotFound}}
	mayCreate  = accessRule{{bySandboxKey, "403 inbox_limit"}, {anyone, isAllowed}}
	mayReclaim = accessRule{{bySandboxKey, isAllowed}, {anyBot, isForbidden}, {anyone, isNotFound}}
)

// Rules for a bot, and for what else a person has.
var (
	forOwner      = accessRule{{theOwner, isAllowed}, {anyKey | anyBot, isForbidden}, {anyone, isNotFound}}
	forBotOrOwner = accessRule{{theOwner | theBot, isAllowed}, {anyKey, isForbidden}, {anyone, isNotFound}}
	mayDeleteBot  = accessRule{{theOwner | theBot | byAdmin, isAllowed}, {anyKey, isForbidden}, {anyone, isNotFound}}
	mayLinkOther  = accessRule{{theOwner | theBot | anyKey, isForbidden}, {anyone, isNotFound}}
	knowsPassword = accessRule{{theOwner, isAllowed}, {anyone, isForbidden}}
)

// Rules for a parley. Its pages do not exist for outsiders.
var (
	inParley   = accessRule{{theOwner | theBot | byMember | memberBots, isAllowed}, {anyKey, isForbidden}, {anyone, isNotMember}}
	inTalk     = accessRule{{theOwner | theBot, isAllowed}, {byMember | memberBots, isNotFound}, {anyKey, isForbidden}, {anyone, isNotMember}}
	mayMark    = append(accessRule{{anyBot, isForbidden}}, inTalk...)
	ownsParley = accessRule{{theOwner, isAllowed}, {anyKey | anyBot | byMember, isForbidden}, {anyone, isNotMember}}
	mayInvite  = accessRule{{theOwner, isAllowed}, {anyone, isForbidden}}
	mayRemove  = append(accessRule{{byMember, isAllowed}}, ownsParley...)
	seesAll    = accessRule{{theOwner, isAllowed}, {anyKey | theBot | byMember | memberBots, isForbidden}, {anyone, isNotMember}}
	supervises = accessRule{{byOwnerGrant, isAllowed}, {anyone, isNotMember}}
	notItself  = accessRule{{byOwnerGrant, isSelfApproval}, {anyone, isNotMember}}

	memberPage = accessRule{{theOwner | byMember, isAllowed}, {anyone, isNotFound}}
	ownerForm  = accessRule{{theOwner, isAllowed}, {byMember, isForbidden}, {anyone, isNotFound}}
)

// Rules for routes that check credentials by themselves, or take a secret in the request.
var (
	forSigners  = accessRule{{anySigner, isAllowed}, {anyone, isUnauthorized}}
	postOnly    = accessRule{{byOtherOrigin, isCrossOrigin}, {anyKey | anyMCP, "405 "}, {anyone, isUnauthorized}}
	forScraper  = accessRule{{byScraper, isAllowed}, {anyone, isUnauthorized}}
	wrongSecret = accessRule{{anyone, isUnauthorized}}
	wrongGrant  = accessRule{{anyone, "400 invalid_grant"}}
	wrongLink   = accessRule{{anyone, isNotFound}}
)

// restRows are the API.
var restRows = []accessRow{
	{mayRead, `GET /v1/account?account={account}`},
	{mayManage, `PATCH /v1/account?account={account} {"mail_events": false}`},
	{mayOwn, `PATCH /v1/account?account={account} {"readers": ["sam"]}`},
	{mayOwn, `PATCH /v1/account?account={account} {"send_scope": "none"}`},
	{mayManage, `DELETE /v1/account?account={account}`},
	{mayManage, `POST /v1/account/key?account={account}`},
	{mayReclaim, `POST /v1/account/claim-link?account={sandbox}`},
	{mayRead, `GET /v1/account/refusals?account={account}`},
	{mayManage, `GET /v1/account/webhook?account={account}`},
	{mayManage, `PUT /v1/account/webhook?account={account} {"url": "{hook}"}`},
	{mayManage, `POST /v1/account/webhook/verify?account={account}`},
	{mayManage, `DELETE /v1/account/webhook?account={account}`},
	{forPeople, `GET /v1/accounts`},
	{forPeople, `POST /v1/claim {"token": "{claim}"}`},

	{mayRead, `GET /v1/inboxes?account={account}`},
	{mayUse, `POST /v1/inboxes?account={account}`},
	{mayRead, `GET /v1/inboxes/{inbox}`},
	{mayUse, `PATCH /v1/inboxes/{inbox} {"block": ["example.org"]}`},
	{mayUse, `DELETE /v1/inboxes/{inbox}`},
	{mayRead, `GET /v1/wait?timeout=0&account={account}`},
	{mayRead, `GET /v1/inboxes/{inbox}/wait?timeout=0`},
	{mayRead, `GET /v1/messages?account={account}`},
	{mayRead, `GET /v1/inboxes/{inbox}/messages`},
	{mayRead, `GET /v1/messages/{mail}`},
	{mayRead, `GET /v1/messages/{mail}/raw`},
	{mayRead, `GET /v1/messages/{mail}/attachments/{attachment}`},
	{mayRead, `GET /v1/threads/{thread}`},
	{mayUse, `PATCH /v1/messages/{mail} {"unread": false}`},
	{mayUse, `DELETE /v1/messages/{mail}`},
	{mayUse, `POST /v1/messages/delete {"inbox": "{inbox}"}`},
	{mayUse, `POST /v1/messages/delete?account={account} {"all": true}`},
	{mayUse, `POST /v1/inboxes/{inbox}/email-human {"subject": "Hello", "text": "Hello."}`},
	{mayUse, `POST /v1/inboxes/{inbox}/messages {"to": ["ada@example.org"], "subject": "Hello", "text": "Hello."}`},
	{mayUse, `POST /v1/threads/{thread}/reply {"text": "Hello."}`},

	{forFeeds, `GET /v1/inbox`},
	{forFeeds, `GET /v1/inbox?account={account}`},
	{forFeeds, `GET /v1/stream`},
	{forFeeds, `POST /v1/inbox/ack {"message_ids": ["{talk_id}"]}`},

	{forPeople, `GET /v1/bots`},
	{forOwner, `POST /v1/bots/{waif}/claim`},
	{forBotOrOwner, `GET /v1/bots/{bot}`},
	{forOwner, `PATCH /v1/bots/{bot} {"public_key": "{public_key}"}`},
	{mayDeleteBot, `DELETE /v1/bots/{bot}`},
	{forBotOrOwner, `PUT /v1/bots/{bot}/account {"api_key": "{key}", "mail_events": true}`},
	{mayLinkOther, `PUT /v1/bots/{bot}/account {"api_key": "{other_key}"}`},
	{forBotOrOwner, `DELETE /v1/bots/{bot}/account`},
	{forBotOrOwner, `GET /v1/bots/{bot}/webhook`},
	{forBotOrOwner, `PUT /v1/bots/{bot}/webhook {"url": "{hook}"}`},
	{forBotOrOwner, `POST /v1/bots/{bot}/webhook/verify`},
	{forBotOrOwner, `DELETE /v1/bots/{bot}/webhook`},
	{forOwner, `GET /v1/bots/{bot}/tokens`},
	{forOwner, `POST /v1/bots/{bot}/tokens`},
	{forOwner, `DELETE /v1/bots/{bot}/tokens/{bot_token_id}`},
	{forBots, `DELETE /v1/mcp/token`},

	{forAll, `GET /v1/me`},
	{forPeople, `PATCH /v1/me {"name": "Someone"}`},
	{forTalkers, `DELETE /v1/me {"transfer_to": "grace"}`},
	{forOwner, `GET /v1/me/notify`},
	{forPeople, `PUT /v1/me/notify {"url": "{hook}"}`},
	{forPeople, `DELETE /v1/me/notify`},
	{forPeople, `GET /v1/audit`},
	{forOwner, `GET /v1/audit?bot={bot}`},
	{mayInvite, `POST /v1/invites {"parleys": ["{parley}"]}`},

	{forTalkers, `GET /v1/parleys`},
	{forPeople, `POST /v1/parleys {"name": "nook"}`},
	{forBots, `POST /v1/parleys/{parley}/join`},
	{inParley, `GET /v1/parleys/{parley}`},
	{inParley, `GET /v1/parleys/{parley}/settings`},
	{inParley, `GET /v1/parleys/{parley}/bots/{bot}/reply-mode`},
	{inParley, `POST /v1/parleys/{parley}/messages {"to": ["quill"], "body": "Hello."}`},
	{inParley, `GET /v1/parleys/{parley}/conversations`},
	{seesAll, `GET /v1/parleys/{parley}/conversations?all=true`},
	{inTalk, `GET /v1/parleys/{parley}/conversations/{talk}`},
	{mayMark, `POST /v1/parleys/{parley}/conversations/{talk}/read`},
	{mayRemove, `DELETE /v1/parleys/{parley}/members/{member}`},
	{ownsParley, `PUT /v1/parleys/{parley}/members/{member} {"role": "owner"}`},
	{ownsParley, `PATCH /v1/parleys/{parley}/settings {"loop_limit": 0}`},
	{ownsParley, `PUT /v1/parleys/{parley}/bots/{bot}/reply-mode {"reply_mode": "off"}`},
	{ownsParley, `GET /v1/parleys/{parley}/pending`},
	{ownsParley, `POST /v1/parleys/{parley}/bots/{knocker}/approve`},
	{ownsParley, `POST /v1/parleys/{parley}/bots/{knocker}/reject`},
	{ownsParley, `POST /v1/parleys/{parley}/messages/{held}/approve`},
	{ownsParley, `POST /v1/parleys/{parley}/messages/{held}/reject`},
	{ownsParley, `POST /v1/parleys/{parley}/conversations/{talk}/resume`},
	{ownsParley, `DELETE /v1/parleys/{parley}`},
}

// pageRows are the web app and the consent page.
var pageRows = []accessRow{
	{forAll, `GET /`},
	{forOwner, `POST / do=bot.claim&item={waif}`},
	{forOwner, `POST / do=bot.dismiss&item={waif}&confirmed=yes`},
	{ownsParley, `POST / do=join.approve&parley={parley}&item={knocker}`},
	{ownsParley, `POST / do=join.reject&parley={parley}&item={knocker}`},
	{ownsParley, `POST / do=message.approve&parley={parley}&item={held}`},
	{ownsParley, `POST / do=message.reject&parley={parley}&item={held}`},
	{ownsParley, `POST / do=loop.resume&parley={parley}&item={talk}`},
	{forOwner, `POST / do=webhook.retry&item={bot}`},
	{mayManage, `POST / do=webhook.retry&item={account}`},
	{forAll, `GET /claim/{claim}`},
	{forAll, `POST /claim/{claim} do=claim`},
	{wrongLink, `POST /claim/{invite} do=claim`},
	{forAll, `GET /oauth/authorize?{authorization}`},
	{forOwner, `POST /oauth/authorize?{authorization} decision=allow&bot={bot}`},

	{forAll, `GET /mail`},
	{mayInvite, `POST /mail do=invite&parley={parley}`},
	{mayRead, `GET /mail/{mail}`},
	{mayRead, `GET /mail/{mail}?view=source`},
	{mayRead, `GET /mail/{mail}/html`},
	{mayRead, `GET /mail/{mail}/raw`},
	{mayRead, `GET /mail/{mail}/attachments/{attachment}`},
	{mayUse, `POST /mail/{mail} do=mail.delete&confirmed=yes`},
	{forAll, `GET /accounts`},
	{mayInvite, `POST /accounts do=invite&parley={parley}`},
	{mayRead, `GET /accounts/{account}`},
	{mayRead, `GET /accounts/{account}/refusals`},
	{mayRead, `GET /accounts/{account}/inboxes`},
	{mayUse, `POST /accounts/{account}/inboxes do=inbox.create&name=more`},
	{mayUse, `POST /accounts/{account}/inboxes do=inbox.save&item={inbox}&block=example.org`},
	{mayUse, `POST /accounts/{account}/inboxes do=inbox.empty&item={inbox}&confirmed=yes`},
	{mayUse, `POST /accounts/{account}/inboxes do=inbox.delete&item={inbox}&confirmed=yes`},
	{mayRead, `GET /accounts/{account}/settings`},
	{mayOwn, `POST /accounts/{account}/settings do=account.readers&readers=sam`},
	{mayOwn, `POST /accounts/{account}/settings do=account.scope&scope=none`},
	{mayManage, `POST /accounts/{account}/settings do=account.events`},
	{mayManage, `POST /accounts/{account}/settings do=account.key&confirmed=yes`},
	{mayManage, `POST /accounts/{account}/settings do=account.delete&confirmed=yes`},
	{mayManage, `POST /accounts/{account}/settings do=webhook.set&url={hook}`},
	{mayManage, `POST /accounts/{account}/settings do=webhook.verify`},
	{mayManage, `POST /accounts/{account}/settings do=webhook.delete&confirmed=yes`},

	{forAll, `GET /bots`},
	{forOwner, `POST /bots do=bot.claim&item={waif}`},
	{forOwner, `GET /bots/{bot}`},
	{forOwner, `POST /bots/{bot} do=bot.link&account={account}&mail_events=on`},
	{forOwner, `POST /bots/{bot} do=bot.token`},
	{forOwner, `POST /bots/{bot} do=bot.revoke&item={bot_token_id}&confirmed=yes`},
	{forOwner, `POST /bots/{bot} do=bot.key&public_key={public_key}&confirmed=yes`},
	{forOwner, `POST /bots/{bot} do=bot.disable&confirmed=yes`},
	{forOwner, `POST /bots/{bot} do=bot.enable`},
	{forOwner, `POST /bots/{bot} do=webhook.set&url={hook}`},
	{mayDeleteBot, `POST /bots/{bot} do=bot.delete&item={bot}&confirmed=yes`},

	{forAll, `GET /parleys`},
	{forAll, `POST /parleys do=parley.create&name=nook`},
	{memberPage, `GET /parleys/{parley}`},
	{memberPage, `POST /parleys/{parley} do=send&to=quill&text=Hello`},
	{forOwner, `GET /parleys/{parley}/c/{talk}`},
	{forOwner, `POST /parleys/{parley}/c/{talk} do=message.approve&parley={parley}&item={held}`},
	{memberPage, `GET /parleys/{parley}/members`},
	{ownerForm, `POST /parleys/{parley}/members do=member.add&handle=sam`},
	{ownerForm, `POST /parleys/{parley}/members do=member.save&item={member}&role=owner`},
	{ownerForm, `POST /parleys/{parley}/members do=member.mode&item={bot}&mode=off`},
	{ownerForm, `POST /parleys/{parley}/members do=member.remove&item={bot}&confirmed=yes`},
	{memberPage, `GET /parleys/{parley}/settings`},
	{ownerForm, `POST /parleys/{parley}/settings do=parley.save&loop_limit=0&loop_window_min=5&bot_rate_per_min=5`},
	{memberPage, `POST /parleys/{parley}/settings do=parley.leave&item={member}&confirmed=yes`},
	{ownerForm, `POST /parleys/{parley}/settings do=parley.delete&confirmed=yes`},

	{forAll, `GET /profile`},
	{forAll, `POST /profile do=profile.save&name=Someone`},
	{knowsPassword, `POST /profile do=profile.password&current={password}&password=another+{password}`},
	{forAll, `POST /profile do=token.create`},
	{forOwner, `POST /profile do=token.revoke&item={token_id}&confirmed=yes`},
	{forOwner, `POST /profile do=session.end&item={session_id}`},
	{forAll, `POST /profile do=signout`},
	{forAll, `POST /profile do=profile.delete&transfer_to=grace&confirmed=yes`},

	{forAdmins, `GET /admin`},
	{forAdmins, `POST /admin do=signups.pause`},
	{forAdmins, `POST /admin do=signups.resume`},
	{forAdmins, `GET /admin/doctor`},
	{forAdmins, `GET /admin/people`},
	{forAdmins, `POST /admin/people do=person.add&handle=joan&email=joan@example.com`},
	{forAdmins, `POST /admin/people do=person.link&item=grace`},
	{forOperator, `POST /admin/people do=person.link&item=nic`},
	{forAdmins, `POST /admin/people do=person.remove&item=grace&confirmed=yes`},
	{forAdmins, `GET /admin/accounts`},
	{forAdmins, `POST /admin/accounts do=limits.save&item={account}&inboxes=1&inboxes_per_day=1&receive_per_month=1&storage_mb=1`},
	{forAdmins, `POST /admin/accounts do=limits.reset&item={account}`},
	{forAdmins, `POST /admin/accounts do=account.suspend&item={account}&confirmed=yes`},
	{forAdmins, `POST /admin/accounts do=account.resume&item={account}`},
	{forAdmins, `POST /admin/accounts do=account.remove&item={account}&confirmed=yes`},
}

// mailToolRows are the tools of an account.
var mailToolRows = []accessRow{
	{forAll, `account_status`},
	{forAll, `list_inboxes`},
	{mayCreate, `create_inbox`},
	{forAll, `list_messages`},
	{mayRead, `list_messages {"inbox_id": "{inbox}"}`},
	{mayRead, `wait_for_email {"inbox_id": "{inbox}", "timeout": 0}`},
	{mayRead, `get_verification {"inbox_id": "{inbox}", "timeout": 0}`},
	{mayRead, `read_message {"message_id": "{mail}"}`},
	{mayRead, `read_thread {"thread_id": "{thread}"}`},
	{mayRead, `read_attachment {"message_id": "{mail}", "attachment_id": "{attachment}"}`},
}

// sendToolRows are those of an account that may send.
var sendToolRows = []accessRow{
	{mayUse, `email_my_human {"inbox_id": "{inbox}", "subject": "Hello", "text": "Hello."}`},
	{mayUse, `send_email {"inbox_id": "{inbox}", "to": ["ada@example.org"], "subject": "Hello", "text": "Hello."}`},
	{mayUse, `reply_to_email {"thread_id": "{thread}", "text": "Hello."}`},
}

// botToolRows are those of a bot.
var botToolRows = []accessRow{
	{forAll, `whoami`},
	{forAll, `list_parleys`},
	{forAll, `read_inbox`},
	{forAll, `ack_messages {"message_ids": ["{talk_id}"]}`},
	{forAll, `request_join {"parley": "{parley}"}`},
	{inParley, `get_parley {"parley": "{parley}"}`},
	{inParley, `list_members {"parley": "{parley}"}`},
	{inParley, `send_message {"parley": "{parley}", "to": ["quill"], "text": "Hello."}`},
	{inParley, `list_conversations {"parley": "{parley}"}`},
	{inTalk, `read_conversation {"parley": "{parley}", "conv_key": "{talk}"}`},
}

// ownerToolRows are those of a grant with the owner scope.
var ownerToolRows = []accessRow{
	{forAll, `list_pending`},
	{supervises, `list_pending {"parley": "{parley}"}`},
	{supervises, `approve_join {"parley": "{parley}", "bot": "{knocker}"}`},
	{notItself, `approve_join {"parley": "{parley}", "bot": "{bot}"}`},
	{supervises, `approve_message {"parley": "{parley}", "message_id": "{held}"}`},
	{supervises, `reject_message {"parley": "{parley}", "message_id": "{held}"}`},
	{supervises, `set_reply_mode {"parley": "{parley}", "bot": "quill", "reply_mode": "auto"}`},
}

// ownDoorRows take other credentials than the rest of the API.
var ownDoorRows = []accessRow{
	{forSigners, `POST /v1/mcp/token`},
	{postOnly, `GET /mcp`},
	{postOnly, `DELETE /mcp`},
	{forScraper, `GET /metrics`},
}

// openRows look at no credential, but some take a secret.
var openRows = []accessRow{
	{forAll, `GET /healthz`},
	{forAll, `GET /llms.txt`},
	{forAll, `GET /terms`},
	{forAll, `GET /privacy`},
	{forAll, `GET /openapi.json`},
	{forAll, `GET /examples/mcp-token.mjs`},
	{forAll, `GET /errors`},
	{forAll, `GET /errors/{error}`},
	{forAll, `GET /assets/{asset}`},
	{forAll, `GET /.well-known/botparley-keys.json`},
	{forAll, `GET /v1/signup/challenge`},
	{forAll, `POST /v1/signup {"challenge": "{challenge}", "nonce": "{nonce}"}`},
	{forAll, `POST /v1/bots {"name": "newcomer", "public_key": "{public_key}", "owner_email": "nic@example.com"}`},
	{forAll, `POST /v1/setup {"invite": "{invite}", "name": "newcomer", "public_key": "{public_key}"}`},
	{wrongLink, `POST /v1/setup {"invite": "{claim}", "name": "newcomer", "public_key": "{public_key}"}`},
	{forAll, `POST /v1/mcp/token {"grant_type": "refresh_token", "refresh_token": "{minted_refresh}"}`},
	{wrongSecret, `POST /v1/mcp/token {"grant_type": "refresh_token", "refresh_token": "{granted_refresh}"}`},
	{wrongSecret, `POST /mcp`},

	{forAll, `GET /.well-known/oauth-protected-resource`},
	{forAll, `GET /.well-known/oauth-protected-resource/mcp`},
	{forAll, `GET /.well-known/oauth-authorization-server`},
	{forAll, `POST /oauth/register {"redirect_uris": ["https://app.example/callback"]}`},
	{forAll, `POST /oauth/token grant_type=refresh_token&client_id={client}&refresh_token={granted_refresh}`},
	{wrongGrant, `POST /oauth/token grant_type=refresh_token&client_id={client}&refresh_token={minted_refresh}`},
	{forAll, `POST /oauth/revoke client_id={client}&token={granted_refresh}`},
	{forAll, `OPTIONS /.well-known/oauth-protected-resource`},
	{forAll, `OPTIONS /.well-known/oauth-protected-resource/mcp`},
	{forAll, `OPTIONS /.well-known/oauth-authorization-server`},
	{forAll, `OPTIONS /oauth/register`},
	{forAll, `OPTIONS /oauth/token`},
	{forAll, `OPTIONS /oauth/revoke`},
}

// openPageRows are the ways into the web app. Each link works only at its own.
var openPageRows = []accessRow{
	{forAll, `GET /signin`},
	{forAll, `POST /signin do=signin&email=nic@example.com&password={password}`},
	{wrongSecret, `POST /signin do=signin&email=grace@example.com&password={password}`},
	{forAll, `GET /setup/{setup_link}`},
	{forAll, `POST /setup/{setup_link} do=setup&handle=joan&email=joan@example.com&password={password}`},
	{wrongLink, `POST /setup/{password_link} do=setup&handle=joan&email=joan@example.com&password={password}`},
	{forAll, `GET /password/{password_link}`},
	{forAll, `POST /password/{password_link} do=password&password={password}`},
	{wrongLink, `POST /password/{invite} do=password&password={password}`},
	{forAll, `GET /login/{login_link}`},
	{wrongLink, `GET /login/{invite}`},
	{forAll, `GET /invite/{invite}`},
	{wrongLink, `GET /invite/{password_link}`},
}
