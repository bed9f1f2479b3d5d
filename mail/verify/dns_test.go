package verify

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"example.com/cubby/internal/dnstest"
)

func TestAnswersAreCachedBrieflyAndFailuresNever(t *testing.T) {
	dns := startDNS(t)
	var elapsed atomic.Int64
	v := New(dns.Addr, func() time.Time { return time.Unix(0, elapsed.Load()) })
	in := mail{from: bank, mailFrom: bank, ip: bankIP}.input(t)

	dns.Fail("bank.example")
	expect(t, v, in, "temperror none temperror unauthenticated temporary")
	dns.Restore("bank.example")
	expect(t, v, in, "pass none pass aligned_pass")

	dns.Remove("bank.example")
	expect(t, v, in, "pass none pass aligned_pass")
	elapsed.Add(int64(answerLifetime))
	expect(t, v, in, "none none fail unauthenticated")

	dns.Add(`bank.example TXT "v=spf1 +all"`)
	expect(t, v, in, "none none fail unauthenticated")
	elapsed.Add(int64(absenceLifetime))
	expect(t, v, in, "pass none pass aligned_pass")
}

func TestLargeAnswersAreNotKept(t *testing.T) {
	dns := dnstest.Start(t, dnstest.TXT("large.example", strings.Repeat("x", maxCachedSize)))
	r := newCachingResolver(Resolver(dns.Addr), time.Now)
	for range 2 {
		before := dns.Queries("large.example")
		records, err := r.LookupTXT(t.Context(), "large.example")
		if err != nil || len(records) != 1 || dns.Queries("large.example") == before {
			t.Errorf("got %d records, %v; want one, from the server", len(records), err)
		}
	}
}

func TestOneLookupServesAllAndSurvivesALostPacket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var queries atomic.Int32
		c := newCache(func(ctx context.Context, _ string) ([]string, error) {
			if queries.Add(1) == 1 {
				<-ctx.Done()
				return nil, errors.New("timeout")
			}
			return []string{"record"}, nil
		}, func(s string) int { return len(s) }, time.Now)

		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := c.get(impatient, "a.example."); err == nil || isNotFound(err) {
			t.Errorf("the first to ask got %v, want a temporary failure", err)
		}
		var running sync.WaitGroup
		for range 20 {
			running.Go(func() {
				if records, err := c.get(t.Context(), "a.example."); err != nil || len(records) != 1 {
					t.Errorf("got %v, %v", records, err)
				}
			})
		}
		running.Wait()
		if n := queries.Load(); n != 2 {
			t.Errorf("%d queries, want 2", n)
		}
	})
}
