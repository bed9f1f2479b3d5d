package admin

import (
	"cmp"
	"strings"

	"example.com/cubby/config"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store"
)

// served is the settings that the verbs need, as the last server had them.
// With it, a command that is given only the data file still prints the right
// links and makes the right addresses.
type served struct {
	Domain    string
	PublicURL string
	Sandbox   config.Sandbox
	Claimed   config.Plan
}

var (
	memory    = store.NewTable[served]("admin.served")
	memoryKey = store.K("last")
)

// Remember notes a starting server's settings in its file.
func Remember(app *lifecycle.App) error {
	now := served{app.Config.Domain, app.Config.PublicURL, app.Config.Sandbox, app.Config.Claimed}
	return app.DB.Update(func(tx *store.Tx) error {
		if last, _ := memory.Get(tx, memoryKey); last != now {
			memory.Put(tx, memoryKey, now)
		}
		return nil
	})
}

// recall takes from the last server each setting that the command was not given.
func recall(app *lifecycle.App) error {
	return app.DB.View(func(tx *store.Tx) error {
		cfg, unset := app.Config, config.Default()
		if last, ok := memory.Get(tx, memoryKey); ok {
			fill(&cfg.Domain, unset.Domain, last.Domain)
			fill(&cfg.Sandbox, unset.Sandbox, last.Sandbox)
			fill(&cfg.Claimed, unset.Claimed, last.Claimed)
			if cfg.HTTP.Listen == unset.HTTP.Listen || strings.HasSuffix(cfg.HTTP.Listen, ":0") {
				fill(&cfg.PublicURL, unset.PublicURL, last.PublicURL)
			}
		}
		cfg.PublicURL = cmp.Or(cfg.PublicURL, cfg.URLAt(cfg.HTTP.Listen))
		return nil
	})
}

func fill[T comparable](setting *T, unset, last T) {
	if *setting == unset {
		*setting = last
	}
}
