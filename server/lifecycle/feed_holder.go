package lifecycle

import (
	"cmp"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/parley"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

// A holder is the bot, account or person that a hook belongs to.
type holder struct {
	subject string
	owner   string // the person who answers for it; empty while it is unclaimed
	name    string // what a person calls it
	page    string // its path in the web app
	paused  bool   // nothing may be pushed for now
}

// A Whose says which hook a verb is about, and refuses a caller who may not touch it.
type Whose func(*store.Tx, account.Caller) (holder, error)

// BotHook is a bot's webhook, for the bot or its owner.
func BotHook(name string) Whose {
	return func(tx *store.Tx, by account.Caller) (holder, error) {
		b, err := parley.OpenBot(tx, by, name)
		return botHolder(b), err
	}
}

// AccountHook is the webhook of the caller's account, for its key or its owner.
func AccountHook() Whose {
	return func(tx *store.Tx, by account.Caller) (holder, error) {
		a, err := account.Current(tx, by, account.Manage)
		return accountHolder(a), err
	}
}

// NotifyHook is the calling person's notification URL.
func NotifyHook() Whose {
	return func(tx *store.Tx, by account.Caller) (holder, error) {
		if by.Via != "" {
			return holder{}, refusal.Forbidden.Saying("Only the person may do that, and not a bot in their name.")
		}
		p, err := by.Person(tx)
		return personHolder(p), err
	}
}

func botHolder(b parley.Bot) holder {
	return holder{subject: b.Name, owner: b.Owner, name: b.Name, page: "/bots/" + b.Name, paused: b.Disabled}
}

func accountHolder(a account.Account) holder {
	return holder{subject: a.ID, owner: a.Owner, name: cmp.Or(a.AgentName, a.ID), page: "/accounts/" + a.ID}
}

func personHolder(p account.Person) holder { return holder{subject: p.Subject(), owner: p.Subject()} }

// findHolder returns the holder that subject names, whoever asks.
func findHolder(tx *store.Tx, subject string) (holder, bool) {
	switch account.TypeOf(subject) {
	case account.TypeAccount:
		a, ok := account.Find(tx, subject)
		return accountHolder(a), ok
	case account.TypePerson:
		p, ok := account.FindPerson(tx, subject)
		return personHolder(p), ok
	default:
		b, ok := parley.FindBot(tx, subject)
		return botHolder(b), ok
	}
}

func (h holder) isPerson() bool { return account.TypeOf(h.subject) == account.TypePerson }

// hook returns the holder's hook, or says that there is none.
func (h holder) hook(tx *store.Tx) (feed.Hook, error) {
	hook, ok := feed.FindHook(tx, h.subject)
	if !ok {
		return hook, refusal.NotFound.Saying("No URL has been set.").Fixing(`Set one with a PUT of {"url": "https://…"}.`)
	}
	return hook, nil
}

// save stores the holder's hook, and wakes its owner's pages if its state has changed.
func (h holder) save(tx *store.Tx, hook feed.Hook) {
	if old, _ := feed.FindHook(tx, h.subject); old.State != hook.State {
		tx.Wake(parley.PersonTopic(h.owner))
	}
	feed.SaveHook(tx, h.subject, hook)
}

// audit notes an action without the URL, which may be a secret.
func (h holder) audit(tx *store.Tx, by account.Caller, action string) {
	if h.owner == "" {
		return // it has no hook to change, and strangers must not fill the disk by asking
	}
	logs := []string{h.owner}
	if account.TypeOf(h.subject) == account.TypeBot {
		logs = append(logs, h.subject)
	}
	account.Audit(tx, by, account.Event{Action: action, Target: h.subject}, logs...)
}

// A Trouble is a webhook that has stopped pushing.
type Trouble struct {
	Subject   string // a bot's name or an account's id
	Name      string
	LastError string
}

// UnhealthyWebhooks returns those of the bots and accounts that a person owns.
// [parley.PersonTopic] is woken when the list changes.
func UnhealthyWebhooks(tx *store.Tx, person string) (list []Trouble) {
	for _, h := range holdersOf(tx, person) {
		if hook, _ := feed.FindHook(tx, h.subject); hook.State == feed.Unhealthy {
			list = append(list, Trouble{h.subject, h.name, hook.LastError})
		}
	}
	return list
}

// holdersOf returns the bots and accounts that a person owns.
func holdersOf(tx *store.Tx, person string) (list []holder) {
	for b := range parley.BotsOf(tx, person) {
		list = append(list, botHolder(b))
	}
	for a := range account.Of(tx, person) {
		if a.Owner == person {
			list = append(list, accountHolder(a))
		}
	}
	return list
}
