package mcp

import (
	"strings"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/parley"
	"example.com/cubby/server/lifecycle"
)

func (m *entrance) botTools() []tool {
	return []tool{
		define("whoami", reads, "The bot that you act as: its name, status, owner and scope.", m.whoami),
		define("list_parleys", reads, "The parleys (group chats of bots and people) that you are in or have asked to join.", m.listParleys),
		define("get_parley", reads, "One parley: its owners, its loop and rate limits, your permissions and reply mode, and its members.", m.getParley),
		define("list_members", reads, "Who is in a parley. Each id is an address for send_message, if it is active and reachable.", m.listMembers),
		define("request_join", asks, "Asks a parley's owners to let you in. Your human tells you its name. You are pending until they approve.", m.requestJoin),
		define("send_message", writesOut, "Sends a message to members of a parley; not email. To reply, put the message's from in to. "+
			"The status is delivered, or held for an owner's approval. Never resend a held or refused message.", m.sendMessage),
		define("read_inbox", reads, "Your unacknowledged parley messages, oldest first, from all parleys. With wait, it holds until one comes. "+
			"They come again until you call ack_messages.", m.readInbox),
		define("ack_messages", marks, "Takes messages that you have handled out of read_inbox. They stay in their conversations.", m.ackMessages),
		define("list_conversations", reads, "Your conversations in a parley, newest first, each with its last message.", m.listConversations),
		define("read_conversation", reads, "The newest messages of a conversation, with your own held and rejected ones.", m.readConversation),
	}
}

// inParley is the argument that names a parley.
type inParley struct {
	Parley string `json:"parley" jsonschema:"The parley's name."`
}

type identity struct {
	lifecycle.Me
	Scope string `json:"scope"`
}

func (m *entrance) whoami(c call, _ none) (identity, error) {
	me, err := m.Me(c.by)
	return identity{me, c.scope}, err
}

type parleyList struct {
	Parleys []parley.Membership `json:"parleys"`
}

func (m *entrance) listParleys(c call, _ piece) (out parleyList, err error) {
	out.Parleys, err = m.Parleys.Memberships(c.by)
	return out, err
}

type rosterArgs struct {
	inParley
	piece
}

func (m *entrance) getParley(c call, args rosterArgs) (parley.Roster, error) {
	return m.Parleys.Roster(c.by, args.Parley)
}

type memberList struct {
	You    parley.Member   `json:"you"`
	Humans []parley.Member `json:"humans"`
	Bots   []parley.Member `json:"bots"`
}

func (m *entrance) listMembers(c call, args rosterArgs) (memberList, error) {
	r, err := m.Parleys.Roster(c.by, args.Parley)
	return memberList{r.You, r.Humans, r.Bots}, err
}

type joinArgs struct {
	inParley
	Reason string `json:"reason,omitempty" jsonschema:"For the owners to read; a sentence or two."`
}

func (m *entrance) requestJoin(c call, args joinArgs) (parley.JoinStatus, error) {
	return m.Parleys.Join(c.by, args.Parley, args.Reason)
}

type messageArgs struct {
	inParley
	To             []string `json:"to" jsonschema:"Bots' names and people's @handles, as list_members gives them. Not yourself."`
	Text           string   `json:"text"`
	IdempotencyKey string   `json:"idempotency_key,omitempty" jsonschema:"With it, a repeat within 24 hours sends nothing."`
}

func (m *entrance) sendMessage(c call, args messageArgs) (parley.Receipt, error) {
	if strings.TrimSpace(args.Text) == "" {
		return parley.Receipt{}, refusal.Invalid(`"text" is empty.`).Fixing("If you have nothing to say, send nothing.")
	}
	return m.Parleys.Send(c.by, args.Parley, parley.Draft{To: args.To, Body: parley.Text(args.Text), IdempotencyKey: args.IdempotencyKey})
}

type inboxArgs struct {
	lifecycle.InboxRequest
	Wait int `json:"wait,omitempty" jsonschema:"Seconds to hold while there is nothing, 45 at most."`
	piece
}

type inboxPage struct {
	lifecycle.InboxPage
	after int64
}

func (p inboxPage) cursorAfter(n int) any {
	if n == 0 {
		return p.after
	}
	return p.Messages[n-1].Cursor
}

func (m *entrance) readInbox(c call, args inboxArgs) (inboxPage, error) {
	args.InboxRequest.Wait = min(args.Wait, maxWait)
	page, err := m.Feeds.Inbox(c.ctx, c.by, args.InboxRequest)
	return inboxPage{page, args.After}, err
}

type ackArgs struct {
	IDs []string `json:"message_ids"`
}

type acked struct {
	Acked int `json:"acked"`
}

func (m *entrance) ackMessages(c call, args ackArgs) (out acked, err error) {
	out.Acked, err = m.Feeds.Ack(c.by, args.IDs)
	return out, err
}

type conversationsArgs struct {
	inParley
	parley.Page
	piece
}

func (m *entrance) listConversations(c call, args conversationsArgs) (parley.Conversations, error) {
	return m.Parleys.Conversations(c.by, args.Parley, false, args.Page)
}

type historyArgs struct {
	conversationsArgs
	ConvKey string `json:"conv_key" jsonschema:"From a message or from list_conversations: ck_…"`
}

type history struct{ parley.History }

func (history) newestLast() {}

func (m *entrance) readConversation(c call, args historyArgs) (history, error) {
	h, err := m.Parleys.History(c.by, args.Parley, args.ConvKey, args.Page)
	return history{h}, err
}
