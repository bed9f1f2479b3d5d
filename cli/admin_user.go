package cli

import (
	"fmt"
	"io"

	"example.com/cubby/account"
	"example.com/cubby/server/admin"
	"example.com/cubby/server/lifecycle"
)

type adminUserCommand struct {
	Add    userAddCommand    `cmd:"" help:"Create a person, and print the one-time link that sets their password."`
	List   userListCommand   `cmd:"" help:"List everyone."`
	Link   userLinkCommand   `cmd:"" help:"Print a one-time link that resets a person's password."`
	Token  userTokenCommand  `cmd:"" help:"Print an API token that acts as a person."`
	Remove userRemoveCommand `cmd:"" help:"Delete a person."`
}

type personArgument struct {
	Handle string `arg:"" help:"The person's handle, such as ada."`
}

type userAddCommand struct {
	personArgument
	Email string `required:"" placeholder:"ADDRESS" help:"Their email address, with which they sign in."`
	Name  string `placeholder:"TEXT" help:"Their display name."`
	Admin bool   `help:"Make them an admin."`
}

func (c *userAddCommand) Run(e *env, a *adminCommand) error {
	return a.run(e, admin.AddUser, account.Person{Handle: c.Handle, Email: c.Email, Name: c.Name, Admin: c.Admin}, e.showPasswordLink)
}

func (e *env) showPasswordLink(w io.Writer, l admin.PasswordLink) {
	e.note("%s sets a password with this one-time link:", l.Handle)
	fmt.Fprintln(w, l.Link)
}

type userLinkCommand struct{ personArgument }

func (c *userLinkCommand) Run(e *env, a *adminCommand) error {
	return a.run(e, admin.ResetUser, c.Handle, e.showPasswordLink)
}

type userTokenCommand struct {
	personArgument
	Label string `default:"cubby admin" help:"What the person's list of tokens calls it."`
}

func (c *userTokenCommand) Run(e *env, a *adminCommand) error {
	return a.run(e, admin.UserToken, admin.TokenRequest{Handle: c.Handle, Label: c.Label},
		func(w io.Writer, t admin.Token) { fmt.Fprintln(w, t.Token) })
}

type userListCommand struct{}

func (*userListCommand) Run(e *env, a *adminCommand) error {
	return a.run(e, admin.ListUsers, admin.None{}, func(w io.Writer, all admin.People) {
		g := grid{{"HANDLE", "NAME", "EMAIL", "ROLE", "CREATED"}}
		for _, p := range all.Users {
			g.add(p.Handle, p.Name, p.Email, map[bool]string{true: "admin", false: "user"}[p.Admin], localTime(p.Created.Time()))
		}
		e.list(w, g, `There is nobody yet. Add someone with "cubby admin user add".`)
	})
}

type userRemoveCommand struct {
	personArgument
	TransferTo given `placeholder:"HANDLE" help:"Who gets their accounts, bots and parleys."`
}

func (c *userRemoveCommand) Run(e *env, a *adminCommand) error {
	return a.run(e, admin.RemoveUser, admin.Removal{Handle: c.Handle, TransferTo: string(c.TransferTo)},
		func(w io.Writer, r admin.Removed) { fmt.Fprintf(w, "Removed %s.\n", r.Handle) })
}

type adminInviteCommand struct {
	Owner string   `required:"" placeholder:"HANDLE" help:"The person who will own the agent."`
	Join  []string `placeholder:"PARLEY" help:"A parley of theirs that the agent joins. May be repeated."`
}

func (c *adminInviteCommand) Run(e *env, a *adminCommand) error {
	return a.run(e, admin.Invite, admin.InviteRequest{Owner: c.Owner, Parleys: c.Join}, func(w io.Writer, invite lifecycle.Invite) {
		e.note(`One agent can use this with "cubby setup NAME --invite URL" until %s:`, localTime(invite.ExpiresAt.Time()))
		fmt.Fprintln(w, invite.URL)
	})
}
