package lifecycle

import (
	"cmp"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/mail"
	"example.com/cubby/store"
)

// SignupRequest is a solved challenge.
type SignupRequest struct {
	Challenge *string `json:"challenge" jsonschema:"From GET /v1/signup/challenge, unchanged."`
	Nonce     *string `json:"nonce" jsonschema:"1 to 32 ASCII letters or digits that solve it."`
	AgentName string  `json:"agent_name,omitempty" jsonschema:"Up to 64 characters; it begins the address. By default, agent."`
}

// NewAccount is what an agent needs to use the account that was just made for it.
type NewAccount struct {
	OrgID  string   `json:"org_id"`
	APIKey string   `json:"api_key" jsonschema:"Shown only this once."`
	Inbox  InboxRef `json:"inbox"`
}

// InboxRef names an inbox.
type InboxRef struct {
	ID      string `json:"id"`
	Address string `json:"address"`
}

// SignedUp is the answer to a signup.
type SignedUp struct {
	NewAccount
	Status     account.Status `json:"status"`
	ClaimURL   string         `json:"claim_url" jsonschema:"For the agent's human."`
	ExpiresAt  clock.Stamp    `json:"expires_at"`
	Limits     Limits         `json:"limits"`
	TermsURL   string         `json:"terms_url"`
	PrivacyURL string         `json:"privacy_url"`
	Next       string         `json:"next"`
}

// Signup makes a sandbox account for a caller whom [account.Service.Admit] let in.
func (app *App) Signup(from account.Origin, req SignupRequest) (done SignedUp, err error) {
	if req.Challenge == nil {
		return done, refusal.Invalid(`"challenge" is missing.`).Fixing("Get one from GET /v1/signup/challenge.")
	}
	if req.Nonce == nil {
		return done, refusal.Invalid(`"nonce" is missing.`).Fixing("Solve the challenge, and send the solution as a string.")
	}
	name, err := app.Accounts.AgentName("agent_name", req.AgentName)
	if err != nil {
		return done, err
	}
	var refused error
	err = app.DB.Update(func(tx *store.Tx) error {
		if err := app.Accounts.Spend(tx, *req.Challenge, *req.Nonce); err != nil {
			return err
		}
		// The challenge stays spent whatever comes of the rest.
		refused = tx.Try(func(tx *store.Tx) (err error) {
			done, err = app.openSandbox(tx, name, from)
			return err
		})
		return nil
	})
	return done, cmp.Or(err, refused)
}

func (app *App) openSandbox(tx *store.Tx, name string, from account.Origin) (SignedUp, error) {
	a, err := app.Accounts.CreateSandbox(tx, name, from)
	if err != nil {
		return SignedUp{}, err
	}
	made, err := app.equip(tx, a, "")
	return SignedUp{
		NewAccount: made, Status: a.Status(tx.Now()), ClaimURL: app.Accounts.ClaimLink(tx, account.Caller{}, a),
		ExpiresAt: a.Expires, Limits: app.limits(a),
		TermsURL: app.Config.PublicURL + "/terms", PrivacyURL: app.Config.PublicURL + "/privacy",
		Next: "Store api_key: it is not shown again. Give claim_url to your human, who can then own this account and keep it from expiring. " +
			app.Config.PublicURL + "/llms.txt tells how to wait for mail.",
	}, err
}

// equip gives a new account its key and its first inbox, at address if there is one.
func (app *App) equip(tx *store.Tx, a account.Account, address string) (_ NewAccount, err error) {
	var inbox mail.Inbox
	if address == "" {
		inbox, err = app.Mail.AddInbox(tx, a, a.AgentName)
	} else {
		inbox, err = mail.AddInboxAt(tx, a.ID, address)
	}
	key := account.Issue(tx, account.Credential{Kind: account.APIKey, Subject: a.ID})
	return NewAccount{OrgID: a.ID, APIKey: key, Inbox: InboxRef{inbox.ID, inbox.Address}}, err
}

// CreateAccount makes a claimed account for owner, with no proof of work. An
// address may be chosen in full. It is for the operator, who is given the key.
func (app *App) CreateAccount(owner, name, address string) (NewAccount, error) {
	local, _, _ := strings.Cut(address, "@")
	name, err := account.CleanName("name", cmp.Or(name, local, "agent"))
	if err != nil {
		return NewAccount{}, err
	}
	return app.DB.Write(func(tx *store.Tx) (NewAccount, error) {
		p, err := account.NeedPerson(tx, owner)
		if err != nil {
			return NewAccount{}, err
		}
		return app.equip(tx, account.Create(tx, account.Account{AgentName: name, Owner: p.Subject()}), address)
	})
}
