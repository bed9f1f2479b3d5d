package cli

import (
	"cmp"
	"fmt"
	"strings"
)

// replacing is the flag of the commands that save credentials.
type replacing struct {
	Replace bool `aliases:"force" help:"Go on even if the profile has such credentials for this server. They move to a profile of their own."`
}

// An enrolment adds credentials for a server to a profile.
type enrolment struct {
	replacing
	account, bot bool                      // which of them it brings
	obtain       func() (keyholder, error) // called once it is sure that they can be kept
}

// enrol carries out an enrolment, and makes the server the profile's own.
func (e *env) enrol(id *identity, en enrolment) (err error) {
	id.profile, err = editProfile(e.ctx, id.profile.name, func(p *profile) error {
		if old := p.Servers[id.URL].only(en.account && !p.Servers[id.URL].isDemo(), en.bot); !old.empty() && !en.Replace {
			return withFix(fmt.Errorf("profile %q already has %s on %s", p.name, old, id.URL),
				"For a second agent, add --profile NAME. To start afresh, add --replace.")
		}
		fresh, err := en.obtain()
		if err != nil {
			return err
		}
		if p.Server != "" && p.Server != id.URL {
			e.note("Profile %q now calls %s. To call %s with it, add --url.", p.name, id.URL, p.Server)
		}
		p.Server = id.URL
		return e.keep(p, id.URL, fresh)
	})
	if err == nil && en.account && id.keyFromEnv {
		e.note("CUBBY_API_KEY is set: commands use that, and not the saved key, until you unset it.")
	}
	return err
}

// keep puts fresh credentials into p. A key cannot be had again, so those that
// they displace move to a profile of their own.
func (e *env) keep(p *profile, server string, fresh keyholder) error {
	has := p.Servers[server]
	p.Servers[server] = keyholder{cmp.Or(fresh.Account, has.Account), cmp.Or(fresh.Bot, has.Bot)}
	old := has.only(fresh.Account != nil, fresh.Bot != nil)
	if old.empty() {
		return nil
	}
	aside := profile{Server: server, Servers: map[string]keyholder{server: old}}
	if err := aside.saveBeside(*p); err != nil {
		return fmt.Errorf("setting %s aside: %w", old, err)
	}
	e.note("Moved %s from profile %q to profile %q.", old, p.name, aside.name)
	return nil
}

func (k keyholder) empty() bool  { return k == keyholder{} }
func (k keyholder) isDemo() bool { return k.Account != nil && k.Account.Demo }

func (k keyholder) only(account, bot bool) keyholder {
	if !account {
		k.Account = nil
	}
	if !bot {
		k.Bot = nil
	}
	return k
}

// String names the credentials without giving them away.
func (k keyholder) String() string {
	var parts []string
	if k.Account != nil {
		parts = append(parts, "the key of "+cmp.Or(k.Account.Address, "an account"))
	}
	if k.Bot != nil {
		parts = append(parts, "the bot "+k.Bot.Name)
	}
	return strings.Join(parts, " and ")
}
