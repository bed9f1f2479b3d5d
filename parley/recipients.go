package parley

import (
	"fmt"
	"slices"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/store"
)

// checkRecipients refuses unless from can reach all of them. given is the list
// as the sender wrote it, which a refusal points into.
func (p Parley) checkRecipients(tx *store.Tx, from member, recipients, given []string) error {
	var blocked []string
	for _, address := range recipients {
		switch to, ok := p.member(tx, address); {
		case !ok || to.Pending || !to.may(MayRead):
			i := slices.IndexFunc(given, func(g string) bool { return fold(g) == address })
			return p.refuseRecipient(tx, i, given[i])
		case !from.reaches(to):
			blocked = append(blocked, address)
		}
	}
	if blocked != nil {
		return ErrBlocked.About(blocked...)
	}
	return nil
}

func (p Parley) refuseRecipient(tx *store.Tx, i int, given string) error {
	given = fmt.Sprintf("%.100s", given)
	refuse, who := ErrBadRecipient.About(given), fmt.Sprintf("to[%d] %q", i, given)
	if to, ok := p.member(tx, fold(given)); ok && to.Pending {
		return refuse.Saying("%s is not an active member (state: %s)", who, to.state()).Fixing("Drop them, or wait until an owner approves them.")
	} else if ok {
		return refuse.Saying("%s cannot receive (missing permission: %s)", who, MayRead).Fixing("Drop them; only an owner can change that.")
	}
	if handle, ok := p.personNamed(tx, given); ok {
		return refuse.Saying("%s is a display name; address humans by handle: %q", who, handle).
			Fixing(`Put %q in "to" instead.`, handle).Suggesting(handle)
	}
	return refuse.Saying(`%s is not a member of this parley; recipients are bot names ("sunny") or human handles ("@nic")`, who).
		Fixing(`List the members with GET /v1/parleys/%s, and put their id in "to".`, p.Name)
}

// personNamed finds the member whom a sender has called by display name, or by a handle without its @.
func (p Parley) personNamed(tx *store.Tx, name string) (address string, ok bool) {
	for _, m := range members.After(tx, store.K(p.Name), store.K(p.Name, "@")) {
		if !isPerson(m.Address) {
			break
		}
		person, _ := account.FindPerson(tx, m.Address)
		if strings.EqualFold(person.Name, strings.TrimSpace(name)) || person.Handle == fold(name) {
			return m.Address, true
		}
	}
	return "", false
}
