package mail

import (
	"time"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/store"
)

// usage is what an account has, counted as it changes.
type usage struct {
	_        struct{} `cbor:",toarray"`
	Inboxes  int
	Messages int
	Bytes    int64
	Month    string // the one that Received counts
	Received int
	Pool     string // an unclaimed account's signup network
}

// allPools is the pool that all unclaimed accounts share.
const allPools = "all"

var (
	usages = store.NewTable[usage]("mail.usage") // account
	pools  = store.NewTable[int64]("mail.pools") // network or allPools: bytes
	days   = store.NewLog[int]("mail.days")      // date: mails received
)

func month(now clock.Stamp) string { return now.Time().Format("2006-01") }

// reached reports whether used leaves no room under limit, where 0 is no limit.
func reached[N int | int64](used, limit N) bool { return limit != 0 && used >= limit }

func usageOf(tx *store.Tx, accountID string) usage {
	u, ok := usages.Get(tx, store.K(accountID))
	if !ok {
		if a, _ := account.Find(tx, accountID); !a.Claimed() {
			u.Pool = a.Network
		}
	}
	if now := month(tx.Now()); u.Month < now {
		u.Month, u.Received = now, 0
	}
	return u
}

// adjust changes an account's usage, and keeps the pools in step with it.
func adjust(tx *store.Tx, accountID string, change func(*usage)) {
	old := usageOf(tx, accountID)
	u := old
	change(&u)
	fillPool(tx, old.Pool, -old.Bytes)
	fillPool(tx, u.Pool, u.Bytes)
	usages.Put(tx, store.K(accountID), u)
}

func fillPool(tx *store.Tx, network string, bytes int64) {
	if network == "" || bytes == 0 {
		return
	}
	for _, key := range []store.Key{store.K(network), store.K(allPools)} {
		if used, _ := pools.Get(tx, key); used+bytes == 0 {
			pools.Delete(tx, key)
		} else {
			pools.Put(tx, key, used+bytes)
		}
	}
}

// LeaveSandbox stops counting an account's mail against the unclaimed accounts' storage.
func LeaveSandbox(tx *store.Tx, accountID string) {
	adjust(tx, accountID, func(u *usage) { u.Pool = "" })
}

// checkRoom fails unless a can take one more mail after the queued ones. A cap
// on bytes holds once it is reached, or would be passed by a size known in advance.
func (s *Service) checkRoom(tx *store.Tx, a account.Account, queued int, size int64) error {
	u, quotas, size := usageOf(tx, a.ID), a.Quotas(s.cfg), max(size-1, 0)
	switch {
	case reached(u.Received+queued, quotas.ReceivePerMonth):
		return ErrMonthlyCap
	case reached(u.Bytes+size, quotas.StorageMB.Bytes()):
		return ErrStorageCap
	case u.Pool == "":
		return nil
	}
	total := s.cfg.Sandbox.TotalStorageMB.Bytes()
	if used, _ := pools.Get(tx, store.K(u.Pool)); reached(used+size, total/10) {
		return &SandboxFullError{Network: u.Pool}
	}
	if used, _ := pools.Get(tx, store.K(allPools)); reached(used+size, total) {
		return &SandboxFullError{}
	}
	return nil
}

// SandboxFullError says that the storage of unclaimed accounts is used up.
type SandboxFullError struct {
	Network string // the signup network whose share is; empty if all of it is
}

func (e *SandboxFullError) Error() string { return e.Unwrap().Error() }

// Unwrap returns [ErrSandboxFull].
func (e *SandboxFullError) Unwrap() error { return ErrSandboxFull }

// Usage is what an account has used of its quotas.
type Usage struct {
	Inboxes           int   `json:"inboxes"`
	Messages          int   `json:"messages"`
	ReceivedThisMonth int   `json:"received_this_month"`
	StorageBytes      int64 `json:"storage_bytes"`
}

// UsageOf returns an account's usage.
func UsageOf(tx *store.Tx, accountID string) Usage {
	u := usageOf(tx, accountID)
	return Usage{Inboxes: u.Inboxes, Messages: u.Messages, ReceivedThisMonth: u.Received, StorageBytes: u.Bytes}
}

func dayKey(t clock.Stamp) store.Key { return store.K(t.Time().Format(time.DateOnly)) }

// ReceivedOn returns how many mails the whole server received on the UTC day of t.
func ReceivedOn(tx *store.Tx, t clock.Stamp) int {
	n, _ := days.Get(tx, dayKey(t))
	return n
}
