package config

import (
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"
)

type environment map[string]string

// load reads text as a file, under an environment.
func load(t testing.TB, text string, env environment, from Sources) (Config, error) {
	t.Helper()
	from.File, from.Getenv = filepath.Join(t.TempDir(), "cubby.toml"), func(name string) string { return env[name] }
	if err := os.WriteFile(from.File, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(from)
}

func mustLoad(t *testing.T, text string, env environment, from Sources) Config {
	t.Helper()
	c, err := load(t, text, env, from)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestExampleHasEveryKeyAtItsDefault(t *testing.T) {
	example, err := os.ReadFile("../config.example.toml")
	if err != nil {
		t.Fatal(err)
	}
	if got := mustLoad(t, string(example), nil, Sources{}); !reflect.DeepEqual(got, Default()) {
		t.Errorf("as it is, the example gives %+v", got)
	}

	opened := regexp.MustCompile(`(?m)^#(\w)`).ReplaceAllString(string(example), "$1")
	meta, err := toml.Decode(opened, new(map[string]any))
	if err != nil {
		t.Fatal(err)
	}
	got, want := mustLoad(t, opened, nil, Sources{}), Default()
	for _, s := range want.settings() {
		if !meta.IsDefined(strings.Split(s.key, ".")...) {
			t.Errorf("the example lacks %s", s.key)
		}
	}
	got.Data, want.Mail.VerifySenders = filepath.Base(got.Data), new(true)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the example's values are\n%+v, not\n%+v", got, want)
	}
}

func TestFlagBeatsEnvironmentBeatsFile(t *testing.T) {
	c := mustLoad(t, "domain = 'file.test'\n[signup]\nper_day = 1\nper_minute = 2\nreserved_names = ['x']",
		environment{"CUBBY_DOMAIN": "env.test", "CUBBY_SIGNUP_PER_DAY": "3", "CUBBY_SIGNUP_PER_MINUTE": "",
			"CUBBY_SIGNUP_RESERVED_NAMES": "a, b,", "CUBBY_SANDBOX_STORAGE_MB": "7", "CUBBY_MAIL_VERIFY_SENDERS": "TRUE"},
		Sources{Flags: map[string]Flag{"domain": {"--domain", "flag.test"}}})
	if c.Domain != "flag.test" || c.Signup.PerDay != 3 || c.Signup.PerMinute != 2 || c.Signup.Difficulty != 20 ||
		!slices.Equal(c.Signup.ReservedNames, []string{"a", "b"}) || c.Sandbox.StorageMB != 7 || !c.VerifiesSenders() {
		t.Errorf("got %+v", c)
	}
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	c := mustLoad(t, strings.ReplaceAll("\ufeff"+`domain = " Bücher.Example. "
public_url = "HTTPS://Agents.Example.com:443/"
data = "state/cubby.db"
sandbox.period = "1d12h"
relay = { per_day = "5" }
[http]
trusted_proxies = "10.1.2.3/8, ::ffff:192.168.0.1"
allowed_hosts = ["Mail.Example.com.:8025", "my_app.internal"]
[mail]
resolver = "::1"
retention = 0
[parley]
retention = "0.5d"
`, "\n", "\r\n"), nil, Sources{})
	for _, row := range [][2]any{
		{c.Domain, "xn--bcher-kva.example"},
		{c.PublicURL, "https://agents.example.com"},
		{filepath.IsAbs(c.Data), true},
		{c.Sandbox.Period.Std(), 36 * time.Hour},
		{c.Parley.Retention.Std(), 12 * time.Hour},
		{c.Relay.PerDay, 5},
		{c.Mail.Resolver, "[::1]:53"},
		{strings.Join(c.HTTP.AllowedHosts, " "), "mail.example.com my_app.internal"},
		{c.HTTP.TrustedProxies.Contains(netip.MustParseAddr("10.9.9.9")), true},
		{c.HTTP.TrustedProxies.Contains(netip.MustParseAddr("192.168.0.1")), true},
		{c.HTTP.TrustedProxies.Contains(netip.MustParseAddr("192.168.0.2")), false},
	} {
		if row[0] != row[1] {
			t.Errorf("got %v, want %v", row[0], row[1])
		}
	}
}

func TestMistakesAreNamedInOneLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n[signup]\nperday = 3":                        `line 3: unknown key "signup.perday": did you mean "signup.per_day"?`,
		"[singup]\nenabled = false":                     `did you mean "signup.enabled"?`,
		"[http]\ndomain = 'a.test'":                     "above the first [table]",
		"Domain = 'a.test'":                             `did you mean "domain"?`,
		"[nonsense]":                                    `unknown key "nonsense"`,
		"throwaway = true":                              "--throwaway",
		"http = '127.0.0.1:80'":                         "http must be a table",
		"[[http]]\nlisten = ':80'":                      "http must be a table",
		"[signup]\ndifficulty = 29":                     `line 2: signup.difficulty must be a whole number from 8 to 28, not "29"`,
		"[signup]\nper_day = -1":                        "signup.per_day must be a whole number",
		"[signup]\nper_day = 1.5":                       "signup.per_day must be a whole number",
		"[signup]\nenabled = 'maybe'":                   "signup.enabled must be true or false",
		"[signup]\nallow_networks = ['10.0.0.0/33']":    `signup.allow_networks must be an IP address`,
		"[signup]\nallow_networks = ['']":               `signup.allow_networks must be an IP address`,
		"[mail]\nretention = 30":                        "mail.retention must be a length of time with its unit",
		"[mail]\nretention = '-1h'":                     "mail.retention must be a length",
		"[mail]\nretention = '.d'":                      "mail.retention must be a length",
		"[mail]\nretention = '999999d'":                 "mail.retention must be a length",
		"[mail]\nretention = 30d":                       "line 2",
		"[webhook]\nretry_base = '0s'":                  "webhook.retry_base must be more than zero",
		"domain = 'https://example.com'":                "domain must be a domain name",
		"domain = '192.0.2.1'":                          "domain must be a domain name",
		"domain = ''":                                   "domain must have a value",
		"domain = ['a.test']":                           "domain must be one value",
		"domain = a.test":                               "at domain",
		"public_url = 'example.com'":                    "public_url must be a URL",
		"public_url = 'https://example.com/cubby'":      "no path",
		"[smtp]\nlisten = 25":                           "smtp.listen must be host:port",
		"[tls]\ncert_file = 'a'":                        "tls.key_file",
		"[tls]\nacme=true\ncert_file='a'\nkey_file='b'": "keep one",
	} {
		if _, err := load(t, text, nil, Sources{}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := load(t, "", environment{"CUBBY_SIGNUP_PER_DAY": "many"}, Sources{}); err == nil || !strings.Contains(err.Error(), "CUBBY_SIGNUP_PER_DAY") {
		t.Errorf("got %v", err)
	}
}

func TestRelayPasswordIsNeverShown(t *testing.T) {
	for _, line := range []string{
		`url = "smtp://user:hunter/two@host:587"`, `url = "http://user:hunter@host"`, `url = "smtp://user:hunter"`,
		`url = smtp://user:hunter@host`, `url = hunter`, `url = "smtp://user:\hunter@host"`, `urll = "smtp://user:hunter@host"`,
		`per_day = "smtp://user:hunter@host"`, `url = ["smtp://user:hunter@host"]`,
	} {
		if _, err := load(t, "[relay]\n"+line, nil, Sources{}); err == nil || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestThrowawayKeepsItsPromisesAndChosenLimits(t *testing.T) {
	c := mustLoad(t, "[tls]\nacme = true\n[relay]\nurl = 'smtp://127.0.0.1:25'\n[mail]\nverify_senders = true\n[smtp]\nmax_message_mb = 1",
		environment{"CUBBY_THROWAWAY": "true", "CUBBY_API_KEY": "k", "CUBBY_CLAIMED_INBOXES": "2"}, Sources{})
	if c.TLS.On() || c.Relay.URL != "" || c.VerifiesSenders() {
		t.Errorf("it would reach the outside: %+v", c)
	}
	if c.APIKey != "k" || c.Signup.Difficulty != 8 || c.Signup.PerDay != 0 || c.SMTP.MaxMessageMB != 1 || c.Claimed != (Plan{Inboxes: 2}) {
		t.Errorf("got %+v", c)
	}
	if c := mustLoad(t, "", environment{"CUBBY_API_KEY": "an agent's"}, Sources{}); c.APIKey != "" {
		t.Error("an ordinary server took the key of an agent's commands")
	}
}

func TestURLAt(t *testing.T) {
	for _, row := range []struct {
		tls          TLS
		listen, want string
	}{
		{TLS{}, ":8025", "http://127.0.0.1:8025"},
		{TLS{}, "[::1]:80", "http://[::1]"},
		{TLS{ACME: true}, "[::]:443", "https://cubby.test"},
		{TLS{CertFile: "c"}, "0.0.0.0:8443", "https://cubby.test:8443"},
		{TLS{CertFile: "c"}, "127.0.0.1:8443", "https://127.0.0.1:8443"},
	} {
		c := Default()
		if c.TLS = row.tls; c.URLAt(row.listen) != row.want {
			t.Errorf("%+v: got %s", row, c.URLAt(row.listen))
		}
	}
}
