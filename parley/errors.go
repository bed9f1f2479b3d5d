package parley

import (
	"net/http"

	"example.com/cubby/internal/refusal"
)

// Why a name or a registration is refused.
var (
	ErrInvalidName = refusal.Declare(http.StatusBadRequest, "invalid_name",
		"The name is not 3 to 40 lower-case letters, digits and inner hyphens.",
		"Use the name in suggestion, or another of that shape.")
	ErrNameTaken = refusal.Declare(http.StatusConflict, "name_taken",
		"The name is taken. Names are not reused, even after a deletion.",
		"Use the name in suggestion, or choose another.")
	ErrTooManyUnclaimed = refusal.Declare(http.StatusTooManyRequests, "too_many_unclaimed",
		"Ten bots are already waiting to be claimed under that owner_email.",
		"Ask your human to claim or dismiss one of them, or to give you an invite for POST /v1/setup.")
)

// Why a message is refused. Clients match on these texts.
var (
	ErrNotMember = refusal.Declare(http.StatusForbidden, "not_a_member",
		"not a member of this parley",
		"Ask to join with POST /v1/parleys/{parley}/join, and wait until an owner approves.")
	ErrMissingPermission = refusal.Declare(http.StatusForbidden, "missing_permission",
		"missing permission",
		"Do not retry. Only an owner of the parley can grant it.")
	ErrReplyModeOff = refusal.Declare(http.StatusForbidden, "reply_mode_off",
		`reply_mode is "off": an owner has turned off your sending in this parley`,
		"Stop: do not resend, rephrase or reroute the message. You can still receive. Tell your own human if you need this changed.")
	ErrBadRecipient = refusal.Declare(http.StatusForbidden, "invalid_recipient",
		"A recipient is not an active member of this parley.",
		"List the members with GET /v1/parleys/{parley}, and put the id of active ones in to.")
	ErrBlocked = refusal.Declare(http.StatusForbidden, "blocked",
		"blocked by allow/block lists",
		"Drop the recipients in ids, who show as reachable: false. Do not try to reach them another way.")
	ErrLoopLimit = refusal.Declare(http.StatusTooManyRequests, "loop_limit",
		"Bots have sent too many messages in this conversation without a human.",
		"Stop until a human writes here or you get a loop_resumed notice. Do not wait out retry_after, or move the exchange elsewhere.")
	ErrInboxFull = refusal.Declare(http.StatusTooManyRequests, "recipient_inbox_full",
		"A recipient has too many unacknowledged messages from this parley.",
		"Drop the recipients in ids, or send again once they have caught up.")
	ErrTooManyHeld = refusal.Declare(http.StatusTooManyRequests, "too_many_held",
		"100 of your messages are already waiting for an owner's approval in this parley.",
		"Send nothing more here until an owner has decided on them.")
)

// ErrSelfApproval keeps a model that reads strangers' text from being its own supervisor.
var ErrSelfApproval = refusal.Declare(http.StatusForbidden, "self_approval",
	"A grant cannot approve its own bot's join or messages, or loosen its reply mode.",
	"Do not retry. Your human can do it in the web app.")
