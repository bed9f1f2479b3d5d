package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
)

// Sources are where settings come from, besides the defaults.
type Sources struct {
	File      string              // none, if empty
	Getenv    func(string) string // a variable that is empty counts as unset
	Flags     map[string]Flag     // by key
	Throwaway bool
	APIKey    string
}

// A Flag is a setting from the command line. It counts as absent if Value is empty.
type Flag struct{ Name, Value string }

// Load returns the settings: flags beat the environment, which beats the file,
// which beats the defaults. An error is one line that names the value at fault.
//
// Throwaway changes the defaults, so a limit that is set on purpose still holds.
func Load(from Sources) (Config, error) {
	c := Default()
	throwaway, err := from.throwaway()
	if err != nil {
		return c, err
	}
	if throwaway {
		c.MakeThrowaway()
		c.APIKey = strings.TrimSpace(cmp.Or(from.APIKey, from.Getenv("CUBBY_API_KEY")))
	}
	if from.File != "" {
		if err := c.readFile(from.File); err != nil {
			return c, err
		}
	}
	for _, s := range c.settings() {
		given := from.Flags[s.key]
		if given.Value == "" {
			given = Flag{s.variable(), from.Getenv(s.variable())}
		}
		if given.Value == "" {
			continue
		}
		if err := s.set(given.Value); err != nil {
			return c, fmt.Errorf("%s (%s) %w", given.Name, s.key, err)
		}
	}
	if throwaway {
		c.isolate()
	}
	return c, c.TLS.check()
}

// ErrUsage marks flags that do not go together.
var ErrUsage = errors.New("wrong usage")

func (from Sources) throwaway() (on bool, err error) {
	on = from.Throwaway
	if text := strings.TrimSpace(from.Getenv("CUBBY_THROWAWAY")); text != "" && !on {
		if err := parseBool(&on, text); err != nil {
			return false, fmt.Errorf("CUBBY_THROWAWAY %w, not %q", err, text)
		}
	}
	switch {
	case on && from.Flags["data"].Value != "":
		return false, fmt.Errorf("%w: a throwaway instance keeps no data, so leave out --data or --throwaway", ErrUsage)
	case !on && from.APIKey != "":
		return false, fmt.Errorf(`%w: --api-key needs --throwaway; otherwise make a key with "cubby admin account create"`, ErrUsage)
	}
	return on, nil
}

func (t TLS) check() error {
	switch {
	case (t.CertFile == "") != (t.KeyFile == ""):
		return errors.New("tls.cert_file and tls.key_file go together: set both or neither")
	case t.ACME && t.CertFile != "":
		return errors.New("tls.acme and tls.cert_file both name a certificate: keep one of them")
	}
	return nil
}

// Check reports a page whose file cannot be read.
func (p Pages) Check() error {
	for key, path := range map[string]string{"pages.terms_file": p.TermsFile, "pages.privacy_file": p.PrivacyFile} {
		if path == "" {
			continue
		}
		if _, err := os.ReadFile(path); err != nil {
			return fmt.Errorf("%s must be a file that this user may read: %w", key, err)
		}
	}
	return nil
}
