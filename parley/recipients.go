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
	var absent, blocked []string
	for _, address := range recipients {
		switch to, ok := p.member(tx, address); {
		case !ok || to.Pending || !to.may(MayRead):
			absent = append(absent, address)
		case !from.reaches(to):
			blocked = append(blocked, address)
		}
	}
	switch {
	case absent != nil:
		return p.refuseRecipients(tx, absent, given)
	case blocked != nil:
		return ErrBlocked.About(blocked...)
	}
	return nil
}

// refuseRecipients lists all who cannot receive, so that one correction is enough, and explains the first.
func (p Parley) refuseRecipients(tx *store.Tx, absent, given []string) error {
	indexOf := func(address string) int {
		return slices.IndexFunc(given, func(g string) bool { return fold(g) == address })
	}
	ids := make([]string, len(absent))
	for i, address := range absent {
		ids[i] = fmt.Sprintf("%.100s", given[indexOf(address)])
	}
	refuse, who := ErrBadRecipient.About(ids...), fmt.Sprintf("to[%d] %q", indexOf(absent[0]), ids[0])
	if to, ok := p.member(tx, absent[0]); ok && to.Pending {
		return refuse.Saying("%s is not an active member (state: %s)", who, to.state()).Fixing("Drop them, or wait until an owner approves them.")
	} else if ok {
		return refuse.Saying("%s cannot receive (missing permission: %s)", who, MayRead).Fixing("Drop them; only an owner can change that.")
	}
	if handle, ok := p.personNamed(tx, absent[0]); ok {
		return refuse.Saying("%s is a display name; address humans by handle: %q", who, handle).
			Fixing(`Put %q in "to" instead.`, handle).Suggesting(handle)
	}
	refuse = refuse.Saying(`%s is not a member of this parley; recipients are bot names ("sunny") or human handles ("@nic")`, who)
	if meant, ok := p.member(tx, withOrWithoutAt(absent[0])); ok {
		return refuse.Fixing(`Put %q in "to" instead.`, meant.Address).Suggesting(meant.Address)
	}
	return refuse.Fixing(`List the members with GET /v1/parleys/%s, and put their id in "to".`, p.Name)
}

// withOrWithoutAt undoes the two usual slips: "nic" for "@nic", and "@sunny" for "sunny".
func withOrWithoutAt(address string) string {
	if name, ok := strings.CutPrefix(address, "@"); ok {
		return name
	}
	return "@" + address
}

// personNamed finds the member who has this display name.
func (p Parley) personNamed(tx *store.Tx, name string) (address string, ok bool) {
	for _, m := range members.After(tx, store.K(p.Name), store.K(p.Name, "@")) {
		if !isPerson(m.Address) {
			break
		}
		if person, _ := account.FindPerson(tx, m.Address); strings.EqualFold(person.Name, name) {
			return m.Address, true
		}
	}
	return "", false
}
