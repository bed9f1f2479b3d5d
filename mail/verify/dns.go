package verify

import (
	"context"
	"errors"
	"net"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
)

// The standard resolver does not tell a record's own lifetime, so answers are kept for a fixed, short one.
const (
	answerLifetime  = time.Minute
	absenceLifetime = 10 * time.Second // someone who has just published a record is about to try again
	cacheEntries    = 1024             // of each kind of record
	maxCachedSize   = 8 << 10          // bytes in one answer
)

// Resolver returns a resolver that asks the DNS server at addr (host:port), or the system's if addr is empty.
func Resolver(addr string) *net.Resolver {
	// Without StrictErrors, a failed A lookup beside a good AAAA one would look like a host with no IPv4 address.
	r := &net.Resolver{StrictErrors: true}
	if addr != "" {
		r.PreferGo = true
		r.Dial = func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, addr)
		}
	}
	return r
}

// cachingResolver holds one cache for each kind of record that the checks ask for.
type cachingResolver struct {
	texts     *cache[string]
	names     *cache[string]
	servers   *cache[*net.MX]
	addresses *cache[net.IPAddr]
}

func newCachingResolver(r *net.Resolver, now func() time.Time) *cachingResolver {
	length := func(s string) int { return len(s) }
	return &cachingResolver{
		texts:     newCache(r.LookupTXT, length, now),
		names:     newCache(r.LookupAddr, length, now),
		servers:   newCache(r.LookupMX, func(mx *net.MX) int { return len(mx.Host) }, now),
		addresses: newCache(r.LookupIPAddr, func(a net.IPAddr) int { return len(a.IP) }, now),
	}
}

// LookupTXT returns a name's TXT records.
func (r *cachingResolver) LookupTXT(ctx context.Context, name string) ([]string, error) {
	return r.texts.get(ctx, absolute(name))
}

// absolute keeps the system's search domains out of a lookup.
func absolute(name string) string {
	return strings.ToLower(strings.TrimSuffix(name, ".")) + "."
}

// cache remembers records and their absence, but no failure, and makes one query for all who ask at once.
type cache[Record any] struct {
	lookup  func(ctx context.Context, name string) ([]Record, error)
	size    func(Record) int
	now     func() time.Time
	answers *lru.Cache[string, answer[Record]]
	flights singleflight.Group
}

type answer[Record any] struct {
	records []Record
	err     error
	expires time.Time
}

func newCache[Record any](lookup func(context.Context, string) ([]Record, error), size func(Record) int, now func() time.Time) *cache[Record] {
	answers, _ := lru.New[string, answer[Record]](cacheEntries) // fails only for a size below one
	return &cache[Record]{lookup: lookup, size: size, now: now, answers: answers}
}

// get returns records that the caller must not change. Its error is a *net.DNSError that is either "not found" or
// temporary: both libraries would take any other, such as a refused query, for the domain's own fault.
func (c *cache[Record]) get(ctx context.Context, name string) ([]Record, error) {
	const maxName = 254
	if len(name) > maxName {
		return nil, &net.DNSError{Err: "name too long", IsNotFound: true}
	}
	if a, ok := c.answers.Get(name); ok && c.now().Before(a.expires) {
		return a.records, a.err
	}
	select {
	case flight := <-c.flights.DoChan(name, func() (any, error) { return c.fetch(name), nil }):
		a := flight.Val.(answer[Record])
		return a.records, a.err
	case <-ctx.Done():
		return nil, temporary(name, ctx.Err())
	}
}

// fetch runs on its own time, since it may serve others after the first to ask has left. It tries twice, because the
// standard resolver would wait for a lost packet until the check is over.
func (c *cache[Record]) fetch(name string) answer[Record] {
	const attempts = 2
	var err error
	for range attempts {
		ctx, cancel := context.WithTimeout(context.Background(), dnsTime/attempts)
		var records []Record
		records, err = c.lookup(ctx, name)
		cancel()
		switch {
		case len(records) > 0: // beside an error, these are the well-formed ones
			return c.keep(name, answer[Record]{records: records, expires: c.now().Add(answerLifetime)})
		case err == nil || isNotFound(err):
			return c.keep(name, answer[Record]{err: err, expires: c.now().Add(absenceLifetime)})
		}
	}
	return answer[Record]{err: temporary(name, err)}
}

func (c *cache[Record]) keep(name string, a answer[Record]) answer[Record] {
	const recordOverhead = 32
	size := 0
	for _, record := range a.records {
		size += recordOverhead + c.size(record)
	}
	if size <= maxCachedSize {
		c.answers.Add(name, a)
	}
	return a
}

func temporary(name string, cause error) error {
	return &net.DNSError{Err: cause.Error(), Name: name, IsTemporary: true}
}

func isNotFound(err error) bool {
	dnsErr, ok := errors.AsType[*net.DNSError](err)
	return ok && dnsErr.IsNotFound
}
