package account

import (
	"cmp"
	"slices"
	"time"

	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/random"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

// How long the tokens of a grant last.
const (
	AccessLife  = time.Hour
	RefreshLife = 30 * clock.Day

	// refreshGrace is how long an OAuth refresh token outlives its use, for a
	// client that lost the answer or asked twice at once.
	refreshGrace = time.Minute
)

const (
	// maxGrants is per bot, for minted and OAuth grants each: a bot that mints
	// at every start must not push out what its owner connected.
	maxGrants = 20
	// maxPerGrant bounds the tokens of each kind that refreshing leaves alive.
	maxPerGrant = 5
)

// Why a refresh token is refused.
var (
	ErrDeadRefresh = refusal.Unauthorized.Saying("The refresh token is unknown, used, expired or revoked, or its bot was disabled, deleted or given a new key.").
			Fixing("Get new tokens: sign POST /v1/mcp/token, or authorize the client again.")
	errReusedRefresh = refusal.Unauthorized.Saying("The refresh token was used before. It may have been stolen, so its grant is now revoked.").
				Fixing("Authorize the client again.")
)

// A Grant is a chain of access and refresh tokens for one bot. It lasts as long
// as one of its refresh tokens does, so whatever revokes those ends it.
type Grant struct {
	ID         string
	Bot        string
	Client     string // the OAuth client's id; empty if the bot minted it with its key
	ClientName string
	Supervisor string // the person whose owner scope it has, if any
	Created    clock.Stamp
	Renewed    clock.Stamp
}

// A Pair is the newest tokens of a grant.
type Pair struct {
	Grant           Grant
	Access, Refresh string
}

var grants = store.NewExpiring[Grant]("account.grants") // id

// Minted reports whether the bot got the grant with its own key.
func (g Grant) Minted() bool { return g.Client == "" }

// Scope returns what the grant allows, as OAuth writes it.
func (g Grant) Scope() string {
	if g.Supervisor != "" {
		return "bot owner"
	}
	return "bot"
}

// All refresh tokens of a grant begin alike, and the grant's id is the hash of
// that stem. So an old one is recognised without keeping a row for each.
const stemLength = len("bpr_") + 16

func stemOf(refresh string) string { return refresh[:min(len(refresh), stemLength)] }

// FindGrant returns the grant that a token's [Credential.Grant] names.
func FindGrant(tx *store.Tx, id string) (Grant, bool) { return grants.Get(tx, store.K(id)) }

// Grants returns a bot's live grants, the one longest unused first.
func Grants(tx *store.Tx, bot string) (live []Grant) {
	for _, c := range Credentials(tx, bot, RefreshToken) {
		if g, ok := FindGrant(tx, c.Grant); ok && !slices.Contains(live, g) {
			live = append(live, g)
		}
	}
	slices.SortFunc(live, func(a, b Grant) int { return cmp.Compare(a.Renewed, b.Renewed) })
	return live
}

// OpenGrant starts g, and returns its first tokens.
func OpenGrant(tx *store.Tx, g Grant) Pair {
	alike := slices.DeleteFunc(Grants(tx, g.Bot), func(other Grant) bool { return other.Minted() != g.Minted() })
	for _, oldest := range alike[:max(0, len(alike)+1-maxGrants)] {
		oldest.Revoke(tx)
	}
	stem := stemOf(prefixes[RefreshToken] + random.Token())
	g.ID, g.Created = store.Hash(stem), tx.Now()
	return g.issue(tx, stem)
}

// Refresh spends a refresh token that was given to client, or minted if that
// is empty. An OAuth token that was spent before revokes its grant, which the caller must commit.
func Refresh(tx *store.Tx, client, secret string) (Pair, error) {
	g, ok := FindGrant(tx, store.Hash(stemOf(secret)))
	if !ok || g.Client != client {
		return Pair{}, ErrDeadRefresh
	}
	siblings := g.tokens(tx, RefreshToken)
	used, ok := Lookup(tx, secret, RefreshToken)
	switch graceEnds := tx.Now().Add(refreshGrace); {
	case !ok && (g.Minted() || len(siblings) == 0):
		return Pair{}, ErrDeadRefresh
	case !ok:
		g.Revoke(tx)
		return Pair{Grant: g}, errReusedRefresh
	case g.Minted():
		Revoke(tx, used)
	case used.Expires > graceEnds:
		// A retry shortens nothing, since the client may keep either answer.
		for _, c := range siblings {
			c.Expires = min(c.Expires, graceEnds)
			c.save(tx)
		}
	}
	return g.issue(tx, stemOf(secret)), nil
}

func (g Grant) issue(tx *store.Tx, stem string) Pair {
	for _, kind := range []Kind{AccessToken, RefreshToken} {
		earlier := g.tokens(tx, kind)
		for _, oldest := range earlier[:max(0, len(earlier)+1-maxPerGrant)] {
			Revoke(tx, oldest)
		}
	}
	g.Renewed = tx.Now()
	ends := g.Renewed.Add(RefreshLife)
	grants.Put(tx, store.K(g.ID), g, ends)
	keepClient(tx, g.Client)
	pair := Pair{Grant: g, Refresh: stem + random.Token()}
	Adopt(tx, Credential{Kind: RefreshToken, Subject: g.Bot, Grant: g.ID, Expires: ends}, pair.Refresh)
	pair.Access = Issue(tx, Credential{Kind: AccessToken, Subject: g.Bot, Grant: g.ID, Expires: g.Renewed.Add(AccessLife)})
	return pair
}

// Revoke ends the grant and all its tokens.
func (g Grant) Revoke(tx *store.Tx) {
	for _, c := range g.tokens(tx, AccessToken, RefreshToken) {
		Revoke(tx, c)
	}
	grants.Delete(tx, store.K(g.ID))
}

// tokens returns the grant's live tokens of the kinds given, oldest first.
func (g Grant) tokens(tx *store.Tx, kinds ...Kind) []Credential {
	return slices.DeleteFunc(Credentials(tx, g.Bot, kinds...), func(c Credential) bool { return c.Grant != g.ID })
}
