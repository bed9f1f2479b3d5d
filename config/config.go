// Package config declares every setting of a Cubby server, once, and reads
// them from a file and the environment. config.example.toml explains each.
//
// For counts and sizes, 0 means no limit.
package config

import (
	"net/netip"
	"slices"
	"strings"
	"time"
)

// Config is the settings of one server.
type Config struct {
	Domain    string `toml:"domain"`
	PublicURL string `toml:"public_url"` // no trailing slash; the server fills it in once it listens
	Data      string `toml:"data"`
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
	Listen            string   `toml:"listen"`
	AllowedHosts      []string `toml:"allowed_hosts"`
	TrustedProxies    Networks `toml:"trusted_proxies"`
	RequestsPerSecond int      `toml:"requests_per_second"`
	MetricsToken      string   `toml:"metrics_token"`
}

// SMTP is the settings of the SMTP listener.
type SMTP struct {
	Listen                   string `toml:"listen"`
	MaxMessageMB             MB     `toml:"max_message_mb"`
	MaxConnections           int    `toml:"max_connections"`
	MaxConnectionsPerNetwork int    `toml:"max_connections_per_network"`
}

// TLS says where the certificate for HTTPS and STARTTLS comes from.
type TLS struct {
	ACME          bool   `toml:"acme"`
	ACMEDirectory string `toml:"acme_directory"`
	CertFile      string `toml:"cert_file"`
	KeyFile       string `toml:"key_file"`
}

// Signup says who may create an account or a bot without an invite.
type Signup struct {
	Enabled       bool     `toml:"enabled"`
	Difficulty    int      `toml:"difficulty"`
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
	Period         Duration `toml:"period"`
	PurgeAfter     Duration `toml:"purge_after"`
	TotalStorageMB MB       `toml:"total_storage_mb"`
}

// Mail is the settings for receiving and keeping mail.
type Mail struct {
	VerifySenders   *bool    `toml:"verify_senders"` // see [Config.VerifiesSenders]
	Resolver        string   `toml:"resolver"`
	WaitsPerAccount int      `toml:"waits_per_account"`
	Retention       Duration `toml:"retention"`
}

// Relay is the submission server through which mail is sent.
type Relay struct {
	URL    string `toml:"url"`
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
	RetryBase     Duration `toml:"retry_base"`
}

// Pages names text files that replace the default /terms and /privacy.
type Pages struct {
	TermsFile   string `toml:"terms_file"`
	PrivacyFile string `toml:"privacy_file"`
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
	c.Throwaway = true
	c.MinFreeMB = 0
	c.HTTP.RequestsPerSecond = 0
	c.SMTP.MaxConnections, c.SMTP.MaxConnectionsPerNetwork = 0, 0
	c.TLS = TLS{}
	c.Signup.Difficulty, c.Signup.PerMinute, c.Signup.PerDay = 8, 0, 0
	c.Sandbox.Plan, c.Sandbox.TotalStorageMB, c.Claimed = Plan{}, 0, Plan{}
	c.Mail.VerifySenders, c.Mail.WaitsPerAccount = new(false), 0
	c.Relay = Relay{}
	c.Parley.RegistrationsPerDay, c.Parley.MaxUnacked = 0, 0
	c.Webhook.AllowNetworks = Networks{{netip.MustParsePrefix("0.0.0.0/0")}, {netip.MustParsePrefix("::/0")}}
}

// VerifiesSenders reports whether SPF, DKIM and DMARC are checked. Unless the
// operator says otherwise they are, except under a domain made for testing.
func (c *Config) VerifiesSenders() bool {
	if c.Mail.VerifySenders != nil {
		return *c.Mail.VerifySenders
	}
	return !strings.HasSuffix(c.Domain, ".test")
}

// MB is a size in mebibytes.
type MB int

// Bytes returns the size in bytes.
func (m MB) Bytes() int64 { return int64(m) << 20 }

// Duration is a length of time, written as 250ms, 90s, 12h or 7d.
type Duration time.Duration

// Std returns d as the standard library has it.
func (d Duration) Std() time.Duration { return time.Duration(d) }

// Network is a range of addresses, written as 10.0.0.0/8 or as one address.
type Network struct{ netip.Prefix }

// Networks is a list of address ranges.
type Networks []Network

// Contains reports whether addr is in any of the networks.
func (ns Networks) Contains(addr netip.Addr) bool {
	return slices.ContainsFunc(ns, func(n Network) bool { return n.Contains(addr.Unmap().WithZone("")) })
}
