package lifecycle

import (
	"example.com/cubby/account"
	"example.com/cubby/store"
)

// Welcome is what someone needs to begin using an instance that has just started.
type Welcome struct {
	SetupURL string `json:"-"` // creates the first person, while there is none

	// A throwaway instance starts with an account and its owner.
	APIKey     string `json:"api_key,omitempty"`
	HumanToken string `json:"human_token,omitempty"`
	LoginURL   string `json:"login_url,omitempty"`
}

// Prepare makes what an instance must have before it serves.
func (app *App) Prepare() (w Welcome, err error) {
	if app.Config.Throwaway {
		return app.DB.Write(app.seedThrowaway)
	}
	err = app.DB.Update(func(tx *store.Tx) error {
		app.Mail.OpenPostmaster(tx)
		return nil
	})
	if err == nil {
		w.SetupURL, err = app.Accounts.SetupLink()
	}
	return w, err
}

func (app *App) seedThrowaway(tx *store.Tx) (Welcome, error) {
	tester, err := account.CreatePerson(tx, account.Person{Handle: "tester", Email: "tester@cubby.test", Admin: true})
	if err != nil {
		return Welcome{}, err
	}
	a := account.Create(tx, account.Account{AgentName: "throwaway", Owner: tester.Subject()})
	app.Mail.CatchAll(a.ID)

	w := Welcome{
		APIKey:     app.Config.APIKey,
		HumanToken: account.Issue(tx, account.Credential{Kind: account.PersonToken, Subject: tester.Subject(), Label: "throwaway"}),
		LoginURL:   app.Config.PublicURL + "/login/" + account.Issue(tx, account.Credential{Kind: account.LoginLink, Subject: tester.Subject()}),
	}
	if key := (account.Credential{Kind: account.APIKey, Subject: a.ID}); w.APIKey == "" {
		w.APIKey = account.Issue(tx, key)
	} else {
		account.Adopt(tx, key, w.APIKey)
	}
	return w, nil
}
