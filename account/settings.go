package account

import (
	"slices"

	"example.com/cubby/config"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

const maxReaders = 100

// Settings is a change to an account. What is absent stays as it is.
type Settings struct {
	MailEvents *bool     `json:"mail_events,omitempty" jsonschema:"Put an event in the account's feed for each new mail."`
	Readers    *[]string `json:"readers,omitempty" jsonschema:"Handles of the people who may read the mail. Owner only."`
	SendScope  *Scope    `json:"send_scope,omitempty" jsonschema:"none, reply or any. Owner only."`
}

// Configure changes the caller's account.
func (s *Service) Configure(by Caller, change Settings) error {
	need := Manage
	if change.Readers != nil || change.SendScope != nil {
		need = Own
	}
	return s.db.Update(func(tx *store.Tx) error {
		a, err := Current(tx, by, need)
		if err != nil {
			return err
		}
		if change.MailEvents != nil {
			a.MailEvents = *change.MailEvents
		}
		if change.SendScope != nil {
			if a.SendScope = *change.SendScope; !slices.Contains([]Scope{SendNone, SendReply, SendAny}, a.SendScope) {
				return refusal.Invalid(`"send_scope" must be none, reply or any.`)
			}
		}
		if change.Readers != nil {
			if a.Readers, err = readers(tx, a, *change.Readers); err != nil {
				return err
			}
		}
		Save(tx, a)
		a.audit(tx, by, "account.configure")
		return nil
	})
}

func readers(tx *store.Tx, a Account, handles []string) (subjects []string, err error) {
	if len(handles) > maxReaders {
		return nil, refusal.Invalid(`"readers" may name at most %d people.`, maxReaders)
	}
	for _, handle := range handles {
		p, ok := FindPerson(tx, handle)
		if !ok {
			return nil, refusal.Invalid("There is no person %q.", handle).About(handle)
		}
		if p.Subject() != a.Owner && !slices.Contains(subjects, p.Subject()) {
			subjects = append(subjects, p.Subject())
		}
	}
	return subjects, nil
}

// ReplaceKey gives the caller's account a new API key.
func (s *Service) ReplaceKey(by Caller) (string, error) {
	return s.db.Write(func(tx *store.Tx) (string, error) {
		a, err := Current(tx, by, Manage)
		if err != nil {
			return "", err
		}
		return a.replaceKey(tx, by), nil
	})
}

// replaceKey also ends each way to the mail that the old key may have opened.
// The claim link from signup is not one of them, and its human may be about to use it.
func (a Account) replaceKey(tx *store.Tx, by Caller) string {
	for _, c := range Credentials(tx, a.ID) {
		if c.Kind == APIKey || c.Grant != "" {
			Revoke(tx, c)
		}
	}
	Unlink(tx, a.Bot)
	feed.Distrust(tx, a.ID, "the API key was replaced")
	a.audit(tx, by, "account.replace_key")
	return Issue(tx, Credential{Kind: APIKey, Subject: a.ID})
}

// ResetKey is [Service.ReplaceKey] for any account. A key reads mail, so it
// is for the operator alone, who has the file anyway.
func (s *Service) ResetKey(id string) (key string, err error) {
	err = s.administer(Operator, id, func(tx *store.Tx, a Account) error {
		key = a.replaceKey(tx, Operator)
		return nil
	})
	return key, err
}

// Suspend stops or resumes an account.
func (s *Service) Suspend(by Caller, id string, suspended bool) error {
	return s.administer(by, id, func(tx *store.Tx, a Account) error {
		a.Suspended = suspended
		Save(tx, a)
		a.audit(tx, by, map[bool]string{true: "account.suspend", false: "account.resume"}[suspended])
		return nil
	})
}

// SetQuotas gives one account quotas of its own; nil returns it to the configured ones.
func (s *Service) SetQuotas(by Caller, id string, plan *config.Plan) error {
	if plan != nil && min(plan.Inboxes, plan.InboxesPerDay, plan.ReceivePerMonth, int(plan.StorageMB)) < 0 {
		return refusal.Invalid("A limit cannot be negative; 0 means none.")
	}
	return s.administer(by, id, func(tx *store.Tx, a Account) error {
		a.Plan = plan
		Save(tx, a)
		a.audit(tx, by, "account.set_limits")
		return nil
	})
}

func (s *Service) administer(by Caller, id string, change func(*store.Tx, Account) error) error {
	return s.db.Update(func(tx *store.Tx) error {
		a, err := Administered(tx, by, id)
		if err != nil {
			return err
		}
		return change(tx, a)
	})
}

// Administered returns an account for an admin to manage. That gives no right to its mail.
func Administered(tx *store.Tx, by Caller, id string) (Account, error) {
	if err := by.CheckAdmin(tx); err != nil {
		return Account{}, err
	}
	a, ok := Find(tx, id)
	if !ok {
		return Account{}, refusal.NotFound.Saying("There is no account %q.", id).Fixing("Take the id from the list of accounts.")
	}
	return a, nil
}

func (a Account) audit(tx *store.Tx, by Caller, action string) {
	Audit(tx, by, Event{Action: action, Target: a.ID}, a.Owner)
}
