package lifecycle

import (
	"path/filepath"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
	"example.com/cubby/mail"
	"example.com/cubby/store"
)

// Troubles returns the calling person's [UnhealthyWebhooks].
func (app *App) Troubles(by account.Caller) ([]Trouble, error) {
	return app.DB.Read(func(tx *store.Tx) ([]Trouble, error) {
		_, err := by.Person(tx)
		return UnhealthyWebhooks(tx, by.Subject), err
	})
}

// RightOver returns how far the caller may go with an account that they can read.
func (app *App) RightOver(by account.Caller, id string) (account.Right, error) {
	return app.DB.Read(func(tx *store.Tx) (account.Right, error) {
		a, err := account.Open(tx, by, id, account.Read)
		return a.RightOf(tx, by), err
	})
}

// LimitsOnceClaimed returns what the account that token is for could do if the calling person claimed it.
func (app *App) LimitsOnceClaimed(by account.Caller, token string) (Limits, error) {
	return app.DB.Read(func(tx *store.Tx) (Limits, error) {
		a, err := account.Claimable(tx, by, token)
		a.Owner, a.Expires = by.Subject, 0
		return app.limits(a), err
	})
}

// A Dashboard is the state of the whole server.
type Dashboard struct {
	Days          []DayTraffic // today last
	FileBytes     int64
	FreeBytes     int64 // on its disk; zero if that cannot be told
	LowDisk       bool
	SignupsPaused bool
}

// DayTraffic is what the server carried on one day in UTC.
type DayTraffic struct {
	Day             clock.Stamp
	Mails, Messages int
}

// Dashboard describes the server and its last so many days to an admin.
func (app *App) Dashboard(by account.Caller, days int) (Dashboard, error) {
	counts, err := app.Parleys.MessagesPerDay(by, days)
	if err != nil {
		return Dashboard{}, err
	}
	d := Dashboard{LowDisk: app.DB.LowDisk()}
	d.FreeBytes, _ = store.FreeSpace(filepath.Dir(app.DB.Path())) // the doctor says why, if it fails
	err = app.DB.View(func(tx *store.Tx) error {
		d.FileBytes, d.SignupsPaused = tx.Size(), account.SignupsPaused(tx)
		for _, c := range counts {
			d.Days = append(d.Days, DayTraffic{c.Day, mail.ReceivedOn(tx, c.Day), int(c.Messages)})
		}
		return nil
	})
	return d, err
}

// An Invitee is a person, who may have yet to accept their invitation.
type Invitee struct {
	account.Person
	Accepted bool
}

// Invitees returns everyone, for an admin.
func (app *App) Invitees(by account.Caller) ([]Invitee, error) {
	return app.DB.Read(func(tx *store.Tx) (all []Invitee, _ error) {
		for _, p := range account.People(tx) {
			all = append(all, Invitee{p, p.HasPassword(tx)})
		}
		return all, by.CheckAdmin(tx)
	})
}
