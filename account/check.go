package account

import "example.com/cubby/store"

// Check reports where this package's records disagree with each other.
func Check(tx *store.Tx, faults *store.Faults) {
	listed := 0
	for _, a := range accounts.Scan(tx, "") {
		for _, key := range a.indexKeys() {
			listed++
			faults.Unless(accountsOf.Has(tx, key), "account %s is not listed under %q", a.ID, key.Parts()[0])
		}
		for _, subject := range append([]string{a.Owner}, a.Readers...) {
			faults.Unless(subject == "" || exists(tx, subject), "account %s names %s, who is gone", a.ID, subject)
		}
	}
	faults.Unless(listed == accountsOf.Count(tx, ""), "the index of accounts has stray rows")

	for _, p := range People(tx) {
		found, _ := FindByEmail(tx, p.Email)
		faults.Unless(found.Handle == p.Handle, "%s cannot be found by email address", p.Subject())
	}
	faults.Unless(people.Count(tx, "") == peopleByEmail.Count(tx, ""), "the index of people has stray rows")

	for _, c := range credentials.Scan(tx, "") {
		_, ok := credentialsOf.Get(tx, store.K(c.Subject, c.ID))
		faults.Unless(ok, "a credential (%s) of %s is not listed", c.Kind, c.Subject)
		faults.Unless(exists(tx, c.Subject), "a credential (%s) has outlived %s", c.Kind, c.Subject)
	}
	for key := range eventsOf.Scan(tx, "") {
		faults.Unless(events.Has(tx, store.K(key.Last())), "the audit log of %s lists a missing event", key.Parts()[0])
	}
}

// exists reports whether subject is there, as far as this package can tell.
func exists(tx *store.Tx, subject string) bool {
	switch TypeOf(subject) {
	case TypeAccount:
		return accounts.Has(tx, store.K(subject))
	case TypePerson:
		return people.Has(tx, store.K(bareHandle(subject)))
	default:
		return true
	}
}
