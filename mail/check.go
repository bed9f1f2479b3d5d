package mail

import (
	"maps"

	"example.com/cubby/account"
	"example.com/cubby/store"
)

// Check reports where this package's records disagree with each other.
func Check(tx *store.Tx, faults *store.Faults) {
	counted := map[string]usage{}
	checkInboxes(tx, faults, counted)
	checkRecords(tx, faults, counted)

	pooled := map[store.Key]int64{}
	for key, u := range usages.Scan(tx, "") {
		id := key.Last()
		c := counted[id]
		delete(counted, id)
		faults.Unless(u.Inboxes == c.Inboxes && u.Messages == c.Messages && u.Bytes == c.Bytes,
			"account %s counts %d inboxes, %d mails and %d bytes, but has %d, %d and %d",
			id, u.Inboxes, u.Messages, u.Bytes, c.Inboxes, c.Messages, c.Bytes)
		if u.Pool != "" && u.Bytes != 0 {
			pooled[store.K(u.Pool)] += u.Bytes
			pooled[store.K(allPools)] += u.Bytes
		}
	}
	faults.Unless(len(counted) == 0, "%d accounts have no record of their usage", len(counted))
	faults.Unless(maps.Equal(pooled, maps.Collect(pools.Scan(tx, ""))), "the storage of unclaimed accounts is miscounted")
}

func checkInboxes(tx *store.Tx, faults *store.Faults, counted map[string]usage) {
	for _, inbox := range inboxes.Scan(tx, "") {
		_, owned := account.Find(tx, inbox.Account)
		found, _ := findInbox(tx, inbox.Address)
		faults.Unless(owned, "inbox %s has outlived its account", inbox.ID)
		faults.Unless(found.ID == inbox.ID, "inbox %s cannot be found by its address", inbox.ID)
		faults.Unless(inboxesOf.Has(tx, store.K(inbox.Account, inbox.ID)), "inbox %s is not listed", inbox.ID)
		u := counted[inbox.Account]
		u.Inboxes++
		counted[inbox.Account] = u
	}
	faults.Unless(inboxes.Count(tx, "") == inboxesOf.Count(tx, ""), "the index of inboxes has stray rows")
}

func checkRecords(tx *store.Tx, faults *store.Faults, counted map[string]usage) {
	listed, anchored, queued, unshared, copies := 0, 0, 0, 0, map[store.Key]int{}
	for _, r := range records.Scan(tx, "") {
		faults.Unless(inboxes.Has(tx, store.K(r.Inbox)) || trash.Has(tx, store.K(r.Inbox)), "mail %s has no inbox", r.ID)
		faults.Unless(int64(len(bodies.Borrow(tx, r.bodyKey()))) == r.Size, "the bytes of mail %s are missing or cut", r.ID)
		for _, id := range r.listedUnder() {
			faults.Unless(listing.Has(tx, store.K(id, r.ID)), "mail %s is not listed under %s", r.ID, id)
			listed++
		}
		if shares.Has(tx, r.bodyKey()) {
			copies[r.bodyKey()]++
		} else {
			unshared++
		}
		if r.queued() {
			faults.Unless(outbox.Has(tx, r.outboxKey()), "mail %s is queued, but not in the outbox", r.ID)
			queued++
		}
		anchored += len(r.Anchors)
		u := counted[r.Account]
		u.Messages, u.Bytes = u.Messages+1, u.Bytes+r.Size
		counted[r.Account] = u
	}
	for key, others := range shares.Scan(tx, "") {
		faults.Unless(copies[key] == others+1, "mail %s counts %d copies and has %d", key.Last(), others+1, copies[key])
	}
	stored := 0
	for range bodies.Keys(tx) {
		stored++
	}
	faults.Unless(stored == unshared+len(copies), "%d bodies are stored for %d mails", stored, unshared+len(copies))
	faults.Unless(listed == listing.Count(tx, ""), "the index of mail has stray rows")
	faults.Unless(anchored == anchors.Count(tx, ""), "the index of threads has stray or missing rows")
	faults.Unless(queued == outbox.Count(tx, ""), "the outbox has stray rows")
	for key := range sieves.Keys(tx) {
		faults.Unless(records.Has(tx, key), "the search index has outlived mail %s", key.Last())
	}
}
