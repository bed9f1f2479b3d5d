package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/mail"
	"example.com/cubby/store"
)

// shortLived are the credentials that may have been spent or signed out since
// a backup, and whose holders can get another.
var shortLived = []account.Kind{
	account.Session, account.AccessToken, account.RefreshToken,
	account.PasswordLink, account.SetupLink, account.ClaimLink, account.Invite, account.LoginLink,
}

// Restored is the outcome of a restore.
type Restored struct {
	Data     string   `json:"data"`
	Replaced string   `json:"replaced,omitempty"` // where the earlier file is kept
	Notices  []string `json:"notices"`
}

// Restore replaces cfg's data file, on which no server may be running, with a backup.
func Restore(ctx context.Context, cfg config.Config, backup string, progress store.Progress) (done Restored, err error) {
	done = Restored{Data: cfg.Data, Notices: []string{
		"Sign-ins, short-lived tokens, invites and one-time links have ended, and mail that was waiting to go out will not be sent.",
		"Keys, tokens and passwords that were replaced or revoked since the backup work again: replace them again.",
	}}
	done.Replaced, err = store.Restore(ctx, done.Data, backup, progress, func(path string, sealed bool) error {
		progress("Checking records", 0, 0)
		cfg.Data = path
		app, err := Open(&cfg, store.Options{NoSync: true}, slog.New(slog.DiscardHandler))
		if err != nil {
			return errors.New(strings.ReplaceAll(err.Error(), path, backup))
		}
		switch faults := app.Check(); {
		case faults != nil && !sealed:
			return errors.Join(fmt.Errorf("%s %w: %w", backup, store.ErrDamaged, faults), app.Close())
		case faults != nil: // a true copy of a faulty file may be all that is left
			done.Notices = append(done.Notices, `The file had faults when it was backed up: see "cubby admin check".`)
		}
		if !sealed {
			done.Notices = append(done.Notices, `The file is not as "cubby admin backup" wrote it, so it had no checksum to compare.`)
		}
		return errors.Join(app.DB.Update(forgetTheMoment), app.Close())
	})
	return done, err
}

// forgetTheMoment ends what was under way when a backup was taken.
func forgetTheMoment(tx *store.Tx) error {
	account.RevokeEveryones(tx, shortLived...)
	mail.AbandonOutbox(tx)
	return nil
}
