package parley

import (
	"slices"

	"example.com/cubby/account"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

// Check reports where this package's records disagree with each other.
func Check(tx *store.Tx, faults *store.Faults) {
	checkBots(tx, faults)
	checkMembers(tx, faults)
	checkConversations(tx, faults, checkMessages(tx, faults))
}

func checkBots(tx *store.Tx, faults *store.Faults) {
	listed := 0
	for key, b := range bots.Scan(tx, "") {
		for _, key := range b.indexKeys() {
			listed++
			faults.Unless(botsOf.Has(tx, key), "bot %s is not listed under %q", b.Name, key.Parts()[0])
		}
		faults.Unless(!retiredBots.Has(tx, key), "bot %s is both there and deleted", b.Name)
		faults.Unless(!b.Claimed() || shownAs(tx, b.Owner) == b.Owner, "bot %s belongs to %s, who is gone", b.Name, b.Owner)
		canSign := account.Caller{Credential: b.Credential}.Check(tx) == nil
		faults.Unless(canSign == (b.Key != nil && !b.Disabled), "the key and the credential of bot %s disagree", b.Name)
	}
	faults.Unless(listed == botsOf.Count(tx, ""), "the index of bots has stray rows")

	for key := range retiredBots.Scan(tx, "") {
		name := key.Last()
		faults.Unless(len(account.Credentials(tx, name)) == 0, "a credential has outlived bot %s", name)
		for range feed.After(tx, name, 0) {
			faults.Unless(leavingBots.Has(tx, key), "a feed has outlived bot %s", name)
			break
		}
	}
}

// accountedFor reports whether a parley is there, or is still being cleared away.
func accountedFor(tx *store.Tx, parley string) bool {
	return parleys.Has(tx, store.K(parley)) || leavingParleys.Has(tx, store.K(parley))
}

func checkMembers(tx *store.Tx, faults *store.Faults) {
	for _, p := range All(tx) {
		found, _ := Find(tx, p.ID)
		faults.Unless(found.Name == p.Name, "parley %s cannot be found by id", p.Name)
		faults.Unless(len(p.Owners) > 0, "parley %s has no owner", p.Name)
		for _, owner := range p.Owners {
			faults.Unless(members.Has(tx, store.K(p.Name, owner)), "%s owns %s and is not in it", owner, p.Name)
		}
	}
	faults.Unless(parleys.Count(tx, "") == parleyNames.Count(tx, ""), "the index of parleys has stray rows")

	for key, m := range leavers.Scan(tx, "") {
		faults.Unless(accountedFor(tx, key.Parts()[0]), "the former place of %s has outlived its parley", m.Address)
	}

	pending := 0
	for key, m := range members.Scan(tx, "") {
		parley := key.Parts()[0]
		faults.Unless(parleysOf.Has(tx, store.K(m.Address, parley)), "%s is not listed as a member of %s", m.Address, parley)
		faults.Unless(m.Pending == joinRequests.Has(tx, key), "the state and the request of %s in %s disagree", m.Address, parley)
		faults.Unless(leavingParleys.Has(tx, store.K(parley)) || accountedFor(tx, parley) && shownAs(tx, m.Address) == m.Address,
			"the membership of %s in %s has outlived one of them", m.Address, parley)
		if m.Pending {
			pending++
		}
	}
	faults.Unless(members.Count(tx, "") == parleysOf.Count(tx, "") && pending == joinRequests.Count(tx, ""), "the indexes of members have stray rows")
}

// checkMessages returns how many have been delivered in each conversation.
func checkMessages(tx *store.Tx, faults *store.Faults) map[store.Key]int {
	delivered, total, held, large := map[store.Key]int{}, 0, 0, 0
	for key, m := range messages.Scan(tx, "") {
		total++
		conv := store.K(m.Parley, m.ConvKey)
		e, _ := timelines.Get(tx, m.timelineKey())
		faults.Unless(e == m.entry() && conversations.Has(tx, conv), "%s is not in its conversation", m.ID)
		faults.Unless(m.Status == StatusDelivered || !feed.Waiting(tx, m.ID), "%s is %s, yet in a feed", m.ID, m.Status)
		if m.Body == nil {
			large++
			faults.Unless(bodies.Borrow(tx, key) != nil, "the body of %s is gone", m.ID)
		}
		switch m.Status {
		case StatusDelivered:
			delivered[conv]++
		case StatusHeld:
			held++
			faults.Unless(heldIn.Has(tx, m.heldKey()) && heldBy.Has(tx, store.K(m.From)+m.heldKey()), "%s is not listed as held", m.ID)
		case StatusRejected:
		}
	}
	faults.Unless(total == timelines.Count(tx, ""), "conversations list messages that are gone")
	faults.Unless(held == heldIn.Count(tx, "") && held == heldBy.Count(tx, ""), "the indexes of held messages have stray rows")
	faults.Unless(large == len(slices.Collect(bodies.Keys(tx))), "bodies have outlived their messages")
	return delivered
}

func checkConversations(tx *store.Tx, faults *store.Faults, delivered map[store.Key]int) {
	listed, tripped := 0, 0
	for key, c := range conversations.Scan(tx, "") {
		faults.Unless(accountedFor(tx, c.Parley), "conversation %s has outlived %s", c.Key, c.Parley)
		faults.Unless(c.Delivered == delivered[key] || leavingParleys.Has(tx, store.K(c.Parley)),
			"conversation %s counts %d messages and has %d", c.Key, c.Delivered, delivered[key])
		for _, viewer := range c.viewers() {
			listed++
			faults.Unless(recent.Has(tx, c.recentKey(viewer)), "conversation %s is not listed for %s", c.Key, viewer)
		}
		faults.Unless(c.Tripped == trippedLoops.Has(tx, key), "conversation %s and the list of tripped loops disagree", c.Key)
		if c.Tripped {
			tripped++
		}
	}
	faults.Unless(listed == recent.Count(tx, "") && tripped == trippedLoops.Count(tx, ""), "the indexes of conversations have stray rows")
}
