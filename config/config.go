// Package config declares every setting of a Cubby server, once, and reads
// them from a file and the environment. config.example.toml explains each.
//
// A field's tags are its whole declaration: "toml" gives its key, and so its
// environment variable; "is" names the form of its text; "min" and "max" bound
// it. For counts and sizes, 0 means no limit.
package config

import (
	"net/netip"
	"strings"
	"time"
)

// Config is the settings of one server.
type Config struct {
	Domain    string `toml:"domain" is:"domain"`
	PublicURL string `toml:"public_url" is:"origin"` // no trailing slash; the server fills it in once it listens
	Data      string `toml:"data" is:"path"`
	MinFreeMB MB     `toml:"min_free_mb"`

	HTTP    HTTP    `toml:"http"`
	SMTP    SMTP    `toml:"smtp"`
	TLS     TLS     `toml:"tls"`
	Signup  Signup  `toml:"signup"`
	Sandbox Sandbox `toml:"sandbox"`
	Claimed Plan    `toml:"claimed"`
	Mail    Mail    `toml:"mail"`
	Relay   Relay   `toml:"relay"`
	Parley  Parley  `toml:"parley"`
	Webhook Webhook `toml:"webhook"`
	Pages   Pages   `toml:"pages"`

	// These two come from the command line or the environment, never a file.
	Throwaway bool   `toml:"-"`
	APIKey    string `toml:"-"` // the throwaway account's key, if preset
}

// HTTP is the settings of the HTTP listener.
type HTTP struct {
	Listen            string   `toml:"listen" is:"listener"`
	AllowedHosts      []string `toml:"allowed_hosts" is:"host"`
	TrustedProxies    Networks `toml:"trusted_proxies"`
	RequestsPerSecond int      `toml:"requests_per_second"`
	MetricsToken      string   `toml:"metrics_token"`
}

// SMTP is the settings of the SMTP listener.
type SMTP struct {
	Listen                   string `toml:"listen" is:"listener"`
	MaxMessageMB             MB     `toml:"max_message_mb" max:"2000"`
	MaxConnections           int    `toml:"max_connections"`
	MaxConnectionsPerNetwork int    `toml:"max_connections_per_network"`
}

// TLS says where the certificate for HTTPS and STARTTLS comes from.
type TLS struct {
	ACME          bool   `toml:"acme"`
	ACMEDirectory string `toml:"acme_directory" is:"url"`
	CertFile      string `toml:"cert_file" is:"path"`
	KeyFile       string `toml:"key_file" is:"path"`
}

// Signup says who may create an account or a bot without an invite.
type Signup struct {
	Enabled       bool     `toml:"enabled"`
	Difficulty    int      `toml:"difficulty" min:"8" max:"28"`
	PerMinute     int      `toml:"per_minute"`
	PerDay        int      `toml:"per_day"`
	AllowNetworks Networks `toml:"allow_networks"`
	ReservedNames []string `toml:"reserved_names"`
}

// Plan is the quotas of one account.
type Plan struct {
	Inboxes         int `toml:"inboxes" json:"inboxes"`
	InboxesPerDay   int `toml:"inboxes_per_day" json:"inboxes_per_day"`
	ReceivePerMonth int `toml:"receive_per_month" json:"receive_per_month"`
	StorageMB       MB  `toml:"storage_mb" json:"storage_mb"`
}

// Sandbox is the terms for accounts that nobody has claimed.
type Sandbox struct {
	Plan
	Period         Duration `toml:"period" min:"1"`
	PurgeAfter     Duration `toml:"purge_after"`
	TotalStorageMB MB       `toml:"total_storage_mb"`
}

// Mail is the settings for receiving and keeping mail.
type Mail struct {
	VerifySenders   *bool    `toml:"verify_senders"` // see [Config.VerifiesSenders]
	Resolver        string   `toml:"resolver" is:"resolver"`
	WaitsPerAccount int      `toml:"waits_per_account"`
	Retention       Duration `toml:"retention"`
}

// Relay is the submission server through which mail is sent.
type Relay struct {
	URL    string `toml:"url" is:"relay"`
	PerDay int    `toml:"per_day"`
}

// Parley is the settings for bots and their messages.
type Parley struct {
	RegistrationsPerDay int      `toml:"registrations_per_day"`
	MaxUnacked          int      `toml:"max_unacked"`
	Retention           Duration `toml:"retention"`
}

// Webhook is the settings for pushes.
type Webhook struct {
	AllowNetworks Networks `toml:"allow_networks"`
	RetryBase     Duration `toml:"retry_base" min:"1"`
}

// Pages names text files that replace the default /terms and /privacy.
type Pages struct {
	TermsFile   string `toml:"terms_file" is:"path"`
	PrivacyFile string `toml:"privacy_file" is:"path"`
}

// Default returns the settings of a server that was given none.
func Default() Config {
	const day = Duration(24 * time.Hour)
	return Config{
		Domain:    "cubby.test",
		Data:      "cubby.db",
		MinFreeMB: 200,
		HTTP:      HTTP{Listen: "127.0.0.1:8025", RequestsPerSecond: 100},
		SMTP:      SMTP{Listen: "127.0.0.1:1025", MaxMessageMB: 25, MaxConnections: 1000, MaxConnectionsPerNetwork: 100},
		Signup:    Signup{Enabled: true, Difficulty: 20, PerMinute: 20, PerDay: 20},
		Sandbox: Sandbox{
			Plan:   Plan{Inboxes: 1, InboxesPerDay: 3, ReceivePerMonth: 1000, StorageMB: 100},
			Period: 7 * day, PurgeAfter: 30 * day, TotalStorageMB: 2000,
		},
		Claimed: Plan{Inboxes: 3, InboxesPerDay: 10, ReceivePerMonth: 5000, StorageMB: 5000},
		Mail:    Mail{WaitsPerAccount: 50},
		Relay:   Relay{PerDay: 50},
		Parley:  Parley{RegistrationsPerDay: 20, MaxUnacked: 10000},
		Webhook: Webhook{RetryBase: Duration(30 * time.Second)},
	}
}

// MakeThrowaway turns c into the settings of a throwaway instance: no quotas,
// no rate limits and nothing sent to the outside. Size limits still hold.
func (c *Config) MakeThrowaway() {
	c.isolate()
	c.MinFreeMB = 0
	c.HTTP.RequestsPerSecond = 0
	c.SMTP.MaxConnections, c.SMTP.MaxConnectionsPerNetwork = 0, 0
	c.Signup.Difficulty, c.Signup.PerMinute, c.Signup.PerDay = 8, 0, 0
	c.Sandbox.Plan, c.Sandbox.TotalStorageMB, c.Claimed = Plan{}, 0, Plan{}
	c.Mail.WaitsPerAccount = 0
	c.Parley.RegistrationsPerDay, c.Parley.MaxUnacked = 0, 0
	c.Webhook.AllowNetworks = Networks{{netip.MustParsePrefix("0.0.0.0/0")}, {netip.MustParsePrefix("::/0")}}
}

// isolate keeps the promises of a throwaway instance that no setting can lift.
func (c *Config) isolate() {
	c.Throwaway = true
	c.TLS, c.Relay, c.Mail.VerifySenders = TLS{}, Relay{}, new(false)
}

// ForTesting reports whether the domain is one to which the internet cannot send mail.
func (c *Config) ForTesting() bool { return c.Throwaway || strings.HasSuffix(c.Domain, ".test") }

// On reports whether there is a certificate, with which the HTTP listener speaks HTTPS.
func (t TLS) On() bool { return t.ACME || t.CertFile != "" }

// VerifiesSenders reports whether SPF, DKIM and DMARC are checked. Unless the
// operator says otherwise they are, except under a domain made for testing.
func (c *Config) VerifiesSenders() bool {
	if c.Mail.VerifySenders != nil {
		return *c.Mail.VerifySenders
	}
	return !c.ForTesting()
}
