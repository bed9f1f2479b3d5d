package api

import (
	"net/http"
	"slices"

	"example.com/cubby/account"
	"example.com/cubby/mail"
	"example.com/cubby/server/lifecycle"
)

const maxSignupBody = 16384

func (a *API) accountRoutes() []route {
	return slices.Concat(
		section("Signup", []route{
			on("GET /v1/signup/challenge", public, "Returns a proof-of-work challenge, good for ten minutes and one signup.", a.challenge),
			on("POST /v1/signup", public, "Creates a sandbox account with one inbox, and returns its key.", a.signup,
				status(http.StatusCreated), maxBody(maxSignupBody), needsBody),
		}, admittedBy(a.admitSignup), lenient),
		section("Account", []route{
			on("GET /v1/account", everyone, "Describes the account, its limits and its usage.", a.getAccount),
			on("PATCH /v1/account", key|person, "Changes the account's settings.", a.configureAccount),
			on("DELETE /v1/account", key|person, "Deletes the account and all its mail.", a.deleteAccount),
			on("POST /v1/account/key", key|person, "Replaces the API key; the old one stops at once.", a.replaceKey, secret),
			on("POST /v1/account/claim-link", key|person, "Makes a new claim link; the old one stops at once.", a.claimLink, secret),
			on("GET /v1/account/refusals", everyone, "Lists the last 100 mails that were refused for the account.", a.refusals),
			on("GET /v1/accounts", person, "Lists the accounts whose mail the person can read.", a.listAccounts),
			on("POST /v1/claim", person, "Claims an account with the token from its claim link.", a.claim),
		}),
	)
}

// deleted answers the deletion of one thing.
type deleted struct {
	Deleted bool   `json:"deleted"`
	ID      string `json:"id"`
}

func (a *API) admitSignup(c *call) error { return a.Accounts.Admit(a.edge.Origin(c.r)) }

func (a *API) challenge(*call, none) (account.Challenge, error) {
	return a.Accounts.NewChallenge(), nil
}

func (a *API) signup(c *call, req lifecycle.SignupRequest) (lifecycle.SignedUp, error) {
	return a.Signup(a.edge.Origin(c.r), req)
}

func (a *API) getAccount(c *call, _ none) (lifecycle.AccountInfo, error) { return a.Account(c.by) }

func (a *API) configureAccount(c *call, change account.Settings) (lifecycle.AccountInfo, error) {
	if err := a.Accounts.Configure(c.by, change); err != nil {
		return lifecycle.AccountInfo{}, err
	}
	return a.Account(c.by)
}

func (a *API) deleteAccount(c *call, _ none) (deleted, error) {
	id, err := a.DeleteAccount(c.ctx(), c.by)
	return deleted{true, id}, err
}

type newKey struct {
	APIKey string `json:"api_key"`
}

func (a *API) replaceKey(c *call, _ none) (out newKey, err error) {
	out.APIKey, err = a.Accounts.ReplaceKey(c.by)
	return out, err
}

type newClaimLink struct {
	ClaimURL string `json:"claim_url"`
}

func (a *API) claimLink(c *call, _ none) (out newClaimLink, err error) {
	out.ClaimURL, err = a.Accounts.NewClaimLink(c.by)
	return out, err
}

type refusalList struct {
	Refusals []mail.Refusal `json:"refusals"`
}

func (a *API) refusals(c *call, _ none) (out refusalList, err error) {
	out.Refusals, err = a.Mail.Refusals(c.by)
	return out, err
}

type accountList struct {
	Accounts []lifecycle.AccountInfo `json:"accounts"`
}

func (a *API) listAccounts(c *call, _ none) (out accountList, err error) {
	out.Accounts, err = a.MyAccounts(c.by)
	return out, err
}

type claimRequest struct {
	Token string `json:"token" jsonschema:"The last part of claim_url."`
}

func (a *API) claim(c *call, req claimRequest) (lifecycle.AccountInfo, error) {
	if req.Token == "" {
		return lifecycle.AccountInfo{}, missing("token")
	}
	return a.Claim(c.by, req.Token)
}
