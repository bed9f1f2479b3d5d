package parley

import (
	"cmp"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

// The largest settings.
const (
	MaxLoopLimit     = 1_000_000
	MaxLoopWindowMin = 7 * 24 * 60
	MaxBotRatePerMin = 1_000_000
)

// Settings is the limits that a parley's owners put on its bots.
type Settings struct {
	LoopLimit     int `cbor:"1,keyasint" json:"loop_limit" jsonschema:"Bot messages in a row that one conversation may have within the window. 0 is no limit."`
	LoopWindowMin int `cbor:"2,keyasint" json:"loop_window_min" jsonschema:"That window, in minutes."`
	BotRatePerMin int `cbor:"3,keyasint" json:"bot_rate_per_min" jsonschema:"Messages that each bot may send here in any minute."`
}

var defaultSettings = Settings{LoopLimit: 10, LoopWindowMin: 10, BotRatePerMin: 60}

// SettingsChange is a change to [Settings]. What is absent stays as it is.
type SettingsChange struct {
	LoopLimit     *int `json:"loop_limit,omitempty" jsonschema:"0 (no limit) to 1000000."`
	LoopWindowMin *int `json:"loop_window_min,omitempty" jsonschema:"1 to 10080."`
	BotRatePerMin *int `json:"bot_rate_per_min,omitempty" jsonschema:"1 to 1000000."`
}

// Settings returns a parley's settings to a member.
func (s *Service) Settings(by account.Caller, parley string) (Settings, error) {
	return s.db.Read(func(tx *store.Tx) (Settings, error) {
		p, _, err := enter(tx, by, parley)
		return p.Settings, err
	})
}

// Configure changes a parley's settings. Only an owner may.
func (s *Service) Configure(by account.Caller, parley string, change SettingsChange) (Settings, error) {
	return s.db.Write(func(tx *store.Tx) (Settings, error) {
		p, err := own(tx, by, parley)
		if err != nil {
			return Settings{}, err
		}
		if err := cmp.Or(
			setWithin(&p.Settings.LoopLimit, change.LoopLimit, "loop_limit", 0, MaxLoopLimit),
			setWithin(&p.Settings.LoopWindowMin, change.LoopWindowMin, "loop_window_min", 1, MaxLoopWindowMin),
			setWithin(&p.Settings.BotRatePerMin, change.BotRatePerMin, "bot_rate_per_min", 1, MaxBotRatePerMin),
		); err != nil {
			return Settings{}, err
		}
		p.save(tx)
		p.audit(tx, by, "parley.configure", p.Name)
		return p.Settings, nil
	})
}

func setWithin(setting, value *int, field string, least, most int) error {
	switch {
	case value == nil:
	case *value < least || *value > most:
		return refusal.Invalid("%q must be %d to %d.", field, least, most)
	default:
		*setting = *value
	}
	return nil
}
