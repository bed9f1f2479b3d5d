package parley

import (
	"cmp"
	"strconv"

	"example.com/cubby/account"
	"example.com/cubby/internal/random"
)

// A namespace is the names of one kind of thing.
type namespace struct {
	kind  string // "bot" or "parley"
	taken func(name string) bool
}

// check refuses a name that cannot be had, and suggests one that can.
func (ns namespace) check(name string) error {
	switch {
	case !account.IsSlug(name):
		return ErrInvalidName.Saying(`invalid %s name %.80q: use %d-%d lowercase a-z, 0-9 and "-", starting and ending with a letter or digit`,
			ns.kind, name, account.MinSlug, account.MaxSlug).Suggesting(ns.suggest(name))
	case account.IsReservedSlug(name):
		return account.ErrNameReserved.Saying("invalid %s name %q: it is reserved", ns.kind, name).
			Fixing("%s", ErrNameTaken.Fix).Suggesting(ns.suggest(name))
	case ns.taken(name):
		return ErrNameTaken.Saying("%s name %q is already taken", ns.kind, name).Suggesting(ns.suggest(name))
	}
	return nil
}

// suggest returns a free name that is close to the one wanted.
func (ns namespace) suggest(wanted string) string {
	const counted = 20 // after which a suffix is random, so that the search stays short
	base := cmp.Or(account.Slug(wanted[:min(len(wanted), 10*account.MaxSlug)], account.MaxSlug), "my")
	if len(base) < account.MinSlug || account.IsReservedSlug(base) {
		base += "-" + ns.kind
	}
	name := base
	for n := 2; !account.IsSlug(name) || account.IsReservedSlug(name) || ns.taken(name); n++ {
		suffix := "-" + strconv.Itoa(n)
		if n > counted {
			suffix = "-" + random.Lower(6)
		}
		name = account.Slug(base, account.MaxSlug-len(suffix)) + suffix
	}
	return name
}
