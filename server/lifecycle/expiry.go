package lifecycle

import (
	"context"
	"errors"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/mail"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

// DeleteAccount deletes the caller's account and all its mail, and returns its id.
func (app *App) DeleteAccount(ctx context.Context, by account.Caller) (string, error) {
	return app.deleteAccount(ctx, by, func(tx *store.Tx) (account.Account, error) {
		return account.Current(tx, by, account.Manage)
	})
}

// DeleteAnyAccount is [App.DeleteAccount] for an admin.
func (app *App) DeleteAnyAccount(ctx context.Context, by account.Caller, id string) error {
	_, err := app.deleteAccount(ctx, by, func(tx *store.Tx) (account.Account, error) {
		if id == account.PostmasterID {
			return account.Account{}, refusal.Forbidden.Saying("Every mail domain must have a postmaster.").Fixing("Delete its mail instead.")
		}
		return account.Administered(tx, by, id)
	})
	return err
}

// deleteAccount ends the account that pick returns at once, and then removes
// its mail in steps. Housekeeping finishes what a crash or a failure interrupts.
func (app *App) deleteAccount(ctx context.Context, by account.Caller, pick func(*store.Tx) (account.Account, error)) (string, error) {
	id, err := app.DB.Write(func(tx *store.Tx) (string, error) {
		a, err := pick(tx)
		if err != nil {
			return "", err
		}
		account.Remove(tx, a.ID)
		mail.Discard(tx, a.ID)
		feed.Forget(tx, a.ID)
		account.Audit(tx, by, account.Event{Action: "account.delete", Target: a.ID}, a.Owner)
		return a.ID, nil
	})
	if err != nil {
		return "", err
	}
	_ = app.Mail.EmptyTrash(ctx, id) // the account is gone either way
	return id, nil
}

// purgeExpired deletes the unclaimed accounts whose time after expiry is up.
func (app *App) purgeExpired(ctx context.Context) error {
	after := app.Config.Sandbox.PurgeAfter.Std()
	for after != 0 && ctx.Err() == nil {
		_, err := app.deleteAccount(ctx, account.Operator, func(tx *store.Tx) (account.Account, error) {
			for a := range account.ExpiredBy(tx, tx.Now().Add(-after)) {
				return a, nil
			}
			return account.Account{}, refusal.NotFound
		})
		if errors.Is(err, refusal.NotFound) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Mailroom is the mail service as SMTP uses it: when unclaimed accounts have
// filled their storage, it makes room by deleting those that have expired.
type Mailroom struct {
	*mail.Service
	app *App
}

// Mailroom returns the app's mailroom.
func (app *App) Mailroom() Mailroom { return Mailroom{app.Mail, app} }

// Accept is [mail.Service.Accept], after making room if there is none.
func (m Mailroom) Accept(in *mail.Arrival, address string) error {
	for {
		err := m.Service.Accept(in, address)
		if full, ok := errors.AsType[*mail.SandboxFullError](err); !ok || !m.app.evict(full.Network) {
			return err
		}
	}
}

// evict deletes the longest expired account that has mail, among those that
// signed up from network, or all if it is empty. It reports whether there was one.
func (app *App) evict(network string) bool {
	id, _ := app.DB.Read(func(tx *store.Tx) (string, error) {
		for a := range account.ExpiredBy(tx, tx.Now()) {
			if (network == "" || a.Network == network) && mail.UsageOf(tx, a.ID).StorageBytes > 0 {
				return a.ID, nil
			}
		}
		return "", nil
	})
	_, err := app.deleteAccount(context.Background(), account.Operator, func(tx *store.Tx) (account.Account, error) {
		a, ok := account.Find(tx, id)
		if !ok || a.Claimed() { // it may have been claimed just now
			return a, refusal.NotFound
		}
		return a, nil
	})
	return err == nil
}
