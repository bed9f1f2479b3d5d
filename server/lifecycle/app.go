// Package lifecycle puts Cubby's services together, and holds the few verbs
// that span them: signup, claiming, deletions and expiry. Each composes the
// other packages' functions in one transaction.
package lifecycle

import (
	"context"
	"errors"
	"log/slog"

	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/mail"
	"example.com/cubby/parley"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

// migrations take a data file from each released format to the next.
var migrations []store.Migration

// App is Cubby without its entrances.
type App struct {
	Config   *config.Config
	Log      *slog.Logger
	DB       *store.DB
	Accounts *account.Service
	Mail     *mail.Service
	Parleys  *parley.Service
	Feeds    *Feeds
}

// Open opens cfg's data file and the services on it.
func Open(cfg *config.Config, opts store.Options, log *slog.Logger) (*App, error) {
	opts.NoSync, opts.MinFree, opts.Migrations = opts.NoSync || cfg.Throwaway, cfg.MinFreeMB.Bytes(), migrations
	db, err := store.Open(cfg.Data, opts)
	if err != nil {
		return nil, err
	}
	app := &App{Config: cfg, Log: log, DB: db}
	if err := app.wire(); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return app, nil
}

func (app *App) wire() (err error) {
	if app.Accounts, err = account.New(app.DB, app.Config); err != nil {
		return err
	}
	app.Mail = mail.New(app.DB, app.Config, app.Accounts)
	if app.Parleys, err = parley.New(app.DB, app.Config, app.Accounts); err != nil {
		return err
	}
	app.Feeds, err = newFeeds(app)
	return err
}

// Close finishes the writes under way and releases the file.
func (app *App) Close() error { return app.DB.Close() }

// Housekeep deletes what has had its time, and finishes interrupted deletions.
func (app *App) Housekeep(ctx context.Context) error {
	return errors.Join(
		app.DB.Sweep(ctx),
		app.purgeExpired(ctx),
		app.Mail.EmptyTrash(ctx, ""),
		app.Mail.ApplyRetention(ctx),
		app.Parleys.Housekeep(ctx),
		app.Accounts.TrimAudit(ctx),
	)
}

// Check reports where the file's pages, indexes and counters disagree.
func (app *App) Check() error {
	return errors.Join(app.DB.Check(), app.DB.View(func(tx *store.Tx) error {
		var faults store.Faults
		account.Check(tx, &faults)
		mail.Check(tx, &faults)
		parley.Check(tx, &faults)
		feed.Check(tx, &faults, func(id string) bool {
			_, ok := envelope(tx, id)
			return ok || parley.Exists(tx, id) // as it does while its parley is being deleted
		})
		return faults.Err()
	}))
}

// envelope returns what a feed shows for an id, without its cursor. An item
// whose parley is being deleted has none, and is to be skipped.
func envelope(tx *store.Tx, id string) (feed.Envelope, bool) {
	if e, ok := parley.Envelope(tx, id); ok {
		return e, true
	}
	return mail.Event(tx, id)
}
