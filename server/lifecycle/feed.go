package lifecycle

// Feeds holds the verbs on feeds and their webhooks.
type Feeds struct{ app *App }

func newFeeds(app *App) (*Feeds, error) { return &Feeds{app}, nil }
