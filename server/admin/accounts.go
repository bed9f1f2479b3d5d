package admin

import (
	"cmp"
	"math"

	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/mail"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store"
)

// The arguments and results of the verbs on accounts.
type (
	// AccountRequest asks for a claimed account. Name and Address may be empty.
	AccountRequest struct{ Owner, Name, Address string }
	// Account is an account and where it gets mail.
	Account struct {
		lifecycle.AccountInfo
		Addresses []string `json:"addresses"`
	}
	// Accounts is all of them.
	Accounts struct {
		Accounts []Account `json:"accounts"`
	}
	// Key is an account's new API key.
	Key struct {
		OrgID  string `json:"org_id"`
		APIKey string `json:"api_key"`
	}
	// Quotas is a change to an account's own quotas. What is nil stays as it is.
	Quotas struct {
		OrgID                                   string
		Reset                                   bool // to the configured ones, first
		Inboxes, InboxesPerDay, ReceivePerMonth *int
		StorageMB                               *config.MB
	}
	// Limits is an account's quotas.
	Limits struct {
		OrgID  string      `json:"org_id"`
		Limits config.Plan `json:"limits"`
	}
	// Suspension stops or resumes an account.
	Suspension struct {
		OrgID     string `json:"org_id"`
		Suspended bool   `json:"suspended"`
	}
	// Deleted names an account that is gone.
	Deleted struct {
		OrgID   string `json:"org_id"`
		Deleted bool   `json:"deleted"`
	}
)

// The verbs on accounts.
var (
	CreateAccount = verb("account create", func(c call, req AccountRequest) (lifecycle.NewAccount, error) {
		return c.CreateAccount(req.Owner, req.Name, req.Address)
	})
	ListAccounts = verb("account list", listAccounts)
	ResetKey     = verb("account key", func(c call, id string) (Key, error) {
		if id = c.accountID(id); id == account.PostmasterID {
			return Key{}, refusal.Forbidden.Saying("The postmaster's account has no key.").Fixing("Admins read its mail in the web app.")
		}
		key, err := c.Accounts.ResetKey(id)
		return Key{id, key}, err
	})
	SetLimits = verb("account limits", setLimits)
	Suspend   = verb("account suspend", func(c call, req Suspension) (Suspension, error) {
		req.OrgID = c.accountID(req.OrgID)
		return req, c.Accounts.Suspend(account.Operator, req.OrgID, req.Suspended)
	})
	DeleteAccount = verb("account delete", func(c call, id string) (Deleted, error) {
		id = c.accountID(id)
		return Deleted{id, true}, c.DeleteAnyAccount(c.ctx, account.Operator, id)
	})
)

// accountID lets an address, which is what a complaint names, stand for its account.
func (c call) accountID(name string) string {
	// If this fails, so will the verb, which says why.
	id, _ := c.DB.Read(func(tx *store.Tx) (string, error) { return mail.HolderOf(tx, name), nil })
	return cmp.Or(id, name)
}

func listAccounts(c call, _ None) (Accounts, error) {
	infos, err := c.AllAccounts(account.Operator, "", math.MaxInt)
	if err != nil {
		return Accounts{}, err
	}
	return c.DB.Read(func(tx *store.Tx) (Accounts, error) {
		all := make([]Account, len(infos))
		for i, info := range infos {
			all[i] = Account{info, []string{}}
			for _, inbox := range mail.InboxesOf(tx, info.OrgID) {
				all[i].Addresses = append(all[i].Addresses, inbox.Address)
			}
		}
		return Accounts{all}, nil
	})
}

func setLimits(c call, q Quotas) (Limits, error) {
	q.OrgID = c.accountID(q.OrgID)
	a, err := c.DB.Read(func(tx *store.Tx) (account.Account, error) {
		return account.Administered(tx, account.Operator, q.OrgID)
	})
	if err != nil {
		return Limits{}, err
	}
	before := a.Plan
	if q.Reset {
		a.Plan = nil
	}
	if q != (Quotas{OrgID: q.OrgID, Reset: q.Reset}) {
		plan := a.Quotas(c.Config)
		change(&plan.Inboxes, q.Inboxes)
		change(&plan.InboxesPerDay, q.InboxesPerDay)
		change(&plan.ReceivePerMonth, q.ReceivePerMonth)
		change(&plan.StorageMB, q.StorageMB)
		a.Plan = &plan
	}
	if a.Plan != before {
		err = c.Accounts.SetQuotas(account.Operator, a.ID, a.Plan)
	}
	return Limits{a.ID, a.Quotas(c.Config)}, err
}

func change[T any](quota, to *T) {
	if to != nil {
		*quota = *to
	}
}
