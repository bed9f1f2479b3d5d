package mcp

import (
	"example.com/cubby/internal/refusal"
	"example.com/cubby/parley"
)

// ownerTools act as the person who allowed the grant. The verbs see through
// which bot, and refuse what would make it its own supervisor.
func (m *entrance) ownerTools() []tool {
	return []tool{
		define("list_pending", reads, "What waits for your human as a parley's owner: requests to join, held messages and stopped loops.", m.listPending),
		define("approve_join", supervises, "Lets a bot into a parley that your human owns. Never yourself.", m.approveJoin),
		define("approve_message", supervises, "Delivers a held message, for good. Never one of your own.", m.approveMessage),
		define("reject_message", supervises, "Rejects a held message, for good, and tells its sender.", m.rejectMessage),
		define("set_reply_mode", supervises, "Sets whether a bot's messages in a parley are delivered, held or refused. "+
			"Your own can only be made stricter.", m.setReplyMode),
	}
}

type pendingArgs struct {
	Parley string `json:"parley,omitempty" jsonschema:"The parley's name. Without it, up to 50 messages, parley by parley, from all that your human owns."`
	parley.Page
	piece
}

func (m *entrance) listPending(c call, args pendingArgs) (parley.Pending, error) {
	switch {
	case args.Parley != "":
		return m.Parleys.Pending(c.by, args.Parley, args.Page)
	case args.Page != parley.Page{}:
		return parley.Pending{}, refusal.Invalid(`"limit" and "cursor" page through one parley.`).Fixing(`Give "parley" too.`)
	}
	home, err := m.Parleys.Home(c.by)
	return home.Pending, err
}

type botArgs struct {
	inParley
	Bot string `json:"bot" jsonschema:"The bot's name."`
}

func (m *entrance) approveJoin(c call, args botArgs) (parley.JoinStatus, error) {
	return m.Parleys.ApproveJoin(c.by, args.Parley, args.Bot)
}

type heldArgs struct {
	inParley
	ID string `json:"message_id" jsonschema:"From list_pending: msg_…"`
}

func (m *entrance) approveMessage(c call, args heldArgs) (parley.Message, error) {
	return m.Parleys.Approve(c.by, args.Parley, args.ID)
}

func (m *entrance) rejectMessage(c call, args heldArgs) (parley.Message, error) {
	return m.Parleys.Reject(c.by, args.Parley, args.ID)
}

type modeArgs struct {
	botArgs
	Mode parley.ReplyMode `json:"reply_mode" jsonschema:"auto (delivered), approve (held) or off (refused)."`
}

func (m *entrance) setReplyMode(c call, args modeArgs) (parley.BotMode, error) {
	return m.Parleys.SetReplyMode(c.by, args.Parley, args.Bot, args.Mode)
}
