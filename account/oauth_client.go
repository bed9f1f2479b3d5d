package account

import (
	"crypto/subtle"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/random"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

// Anyone can register a client, so what they can leave in the file is bounded.
const (
	maxRedirects      = 10
	maxRedirectLength = 512
	clientsPerNetwork = 50 // a day
	// recentClients is how many later registrations push out a client that is still unused.
	// To refuse those instead would let a few networks keep everyone's apps out.
	recentClients = 5000

	unusedClientLife = 7 * clock.Day
	usedClientLife   = 3 * RefreshLife // since it last got tokens
)

// An OAuthClient is a program that asks people for grants. Its name is its own claim.
type OAuthClient struct {
	ID        string // ours, or the URL of its metadata document
	Name      string
	Redirects []string
	Secret    string // a hash; empty for a public client
	Used      bool   // it has been given tokens
}

var (
	oauthClients      = store.NewExpiring[OAuthClient]("account.oauth_clients") // id
	oauthRegistration = store.NewCounter("account.oauth_clients.made")          // network
	oauthRecent       = store.NewLog[string]("account.oauth_clients.recent")    // number: id
)

// NewOAuthClient checks what a client says of itself.
func NewOAuthClient(id, name string, redirects []string) (OAuthClient, error) {
	if len(redirects) == 0 || len(redirects) > maxRedirects {
		return OAuthClient{}, refusal.Invalid("redirect_uris must list 1 to %d addresses.", maxRedirects)
	}
	for _, uri := range redirects {
		if why := badRedirect(uri); why != "" {
			return OAuthClient{}, refusal.Invalid("The redirect URI %.100q %s.", uri, why)
		}
	}
	// A person decides by this name, so it must not hide or reorder any text.
	shown := []rune(strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "))
	if len(shown) == 0 {
		shown = []rune("An unnamed app")
	}
	return OAuthClient{ID: id, Name: string(shown[:min(len(shown), maxName)]), Redirects: redirects}, nil
}

// unsafeSchemes are those that a browser handles itself. Any other belongs to an app, such as cursor://.
var unsafeSchemes = []string{"javascript", "vbscript", "data", "file", "blob", "about", "filesystem", "view-source", "ftp", "ws", "wss"}

func badRedirect(uri string) (why string) {
	switch u, err := url.Parse(uri); {
	case len(uri) > maxRedirectLength:
		return "is too long"
	case err != nil || u.Scheme == "" || strings.ContainsFunc(uri, func(r rune) bool { return r <= ' ' || r > '~' || r == '\\' }):
		return "is not an absolute URI"
	case slices.Contains(unsafeSchemes, u.Scheme):
		return "has a scheme that is not allowed"
	case strings.Contains(uri, "#") || u.User != nil:
		return "has a fragment or a user name"
	case u.Scheme == "http" && !IsLoopback(u), u.Scheme == "https" && u.Hostname() == "":
		return "must be https, or http on 127.0.0.1, [::1] or localhost"
	}
	return ""
}

// IsLoopback reports whether a redirect leads to the machine of the person's browser.
func IsLoopback(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && config.IsLoopback(u.Hostname())
}

// Allows reports whether uri is one of the client's redirects. On loopback the
// port may differ, since a native app takes whichever is free (RFC 8252, section 7.3).
func (c OAuthClient) Allows(uri string) bool {
	return badRedirect(uri) == "" && slices.ContainsFunc(c.Redirects, func(own string) bool { return anyPort(own) == anyPort(uri) })
}

func anyPort(uri string) string {
	if u, err := url.Parse(uri); err == nil && IsLoopback(u) && u.Port() != "" {
		return strings.Replace(uri, u.Host, strings.TrimSuffix(u.Host, ":"+u.Port()), 1)
	}
	return uri
}

// Proves reports whether secret is the client's. A public client needs none.
func (c OAuthClient) Proves(secret string) bool {
	return c.Secret == "" || subtle.ConstantTimeCompare([]byte(c.Secret), []byte(store.Hash(secret))) == 1
}

// RegisterOAuthClient stores c under a new id, with a secret if it is to have one.
func (s *Service) RegisterOAuthClient(from Origin, c OAuthClient, confidential bool) (id, secret string, err error) {
	c.ID = "client_" + random.Lower(24)
	if confidential {
		secret = "cbs_" + random.Token()
		c.Secret = store.Hash(secret)
	}
	return c.ID, secret, s.db.Update(func(tx *store.Tx) error {
		now := tx.Now()
		if !s.cfg.Throwaway && !oauthRegistration.Take(tx, store.K(from.Network()), 1, clientsPerNetwork, now.Tomorrow()) {
			return refusal.RateLimited.Saying("Too many clients have registered today from your network.").
				Fixing("Use a client that is registered already, or wait until midnight UTC.").After(now.Tomorrow().Sub(now))
		}
		oauthClients.Put(tx, store.K(c.ID), c, now.Add(unusedClientLife))
		noteRecent(tx, c.ID)
		return nil
	})
}

func noteRecent(tx *store.Tx, id string) {
	n := oauthRecent.Append(tx, "", id)
	if n <= recentClients {
		return
	}
	oldest := store.K(store.Num(n - recentClients))
	pushed, _ := oauthRecent.Get(tx, oldest)
	oauthRecent.Delete(tx, oldest)
	if c, _ := oauthClients.Get(tx, store.K(pushed)); !c.Used {
		oauthClients.Delete(tx, store.K(pushed))
	}
}

// OAuthClient returns a registered client.
func (s *Service) OAuthClient(id string) (OAuthClient, error) {
	return s.db.Read(func(tx *store.Tx) (OAuthClient, error) {
		c, ok := oauthClients.Get(tx, store.K(id))
		if !ok {
			return c, refusal.Unauthorized.Saying("The client_id is unknown, or has expired unused.").
				Fixing("Remove this server from the app and add it again, so that the app registers anew.")
		}
		return c, nil
	})
}

// keepClient lets a client that is in use outlive its grants.
func keepClient(tx *store.Tx, id string) {
	if c, ok := oauthClients.Get(tx, store.K(id)); ok {
		c.Used = true
		oauthClients.Put(tx, store.K(id), c, tx.Now().Add(usedClientLife))
	}
}
