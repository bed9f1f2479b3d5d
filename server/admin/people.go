package admin

import (
	"example.com/cubby/account"
	"example.com/cubby/server/lifecycle"
)

// The arguments and results of the verbs on people.
type (
	// PasswordLink lets a person set their password, once.
	PasswordLink struct {
		Handle string `json:"handle"`
		Link   string `json:"link"`
	}
	// TokenRequest asks for a token that acts as a person.
	TokenRequest struct{ Handle, Label string }
	// Token acts as a person.
	Token struct {
		Token string `json:"token"`
	}
	// People is everyone.
	People struct {
		Users []account.Person `json:"users"`
	}
	// Removal names a person, and who gets what they own.
	Removal struct{ Handle, TransferTo string }
	// Removed names a person who is gone.
	Removed struct {
		Handle  string `json:"handle"`
		Removed bool   `json:"removed"`
	}
	// InviteRequest names who will own an agent, and the parleys that it joins.
	InviteRequest struct {
		Owner   string
		Parleys []string
	}
)

// The verbs on people.
var (
	AddUser = verb("user add", func(c call, p account.Person) (PasswordLink, error) {
		added, link, err := c.Accounts.AddPerson(account.Operator, p)
		return PasswordLink{added.Handle, link}, err
	})
	ResetUser = verb("user link", func(c call, handle string) (PasswordLink, error) {
		link, err := c.Accounts.ResetLink(account.Operator, handle)
		return PasswordLink{handle, link}, err
	})
	UserToken = verb("user token", func(c call, req TokenRequest) (Token, error) {
		token, err := c.Accounts.NewToken(account.Operator, req.Handle, req.Label)
		return Token{token}, err
	})
	ListUsers = verb("user list", func(c call, _ None) (People, error) {
		all, err := c.Accounts.ListPeople(account.Operator)
		return People{all}, err
	})
	RemoveUser = verb("user remove", func(c call, req Removal) (Removed, error) {
		return Removed{req.Handle, true}, c.DeletePerson(account.Operator, req.Handle, req.TransferTo)
	})
	Invite = verb("invite", func(c call, req InviteRequest) (lifecycle.Invite, error) {
		return c.Invite(account.Operator, req.Owner, req.Parleys)
	})
)
