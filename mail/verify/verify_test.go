package verify

import (
	"bytes"
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-msgauth/dkim"

	"example.com/cubby/internal/dnstest"
)

var (
	bankIP   = netip.MustParseAddr("192.0.2.1")
	otherIP  = netip.MustParseAddr("198.51.100.1")
	key      = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	b64      = base64.StdEncoding.EncodeToString
	keyValue = "v=DKIM1; k=ed25519; p=" + b64(key.Public().(ed25519.PublicKey))
)

// startDNS publishes domains that send from bankIP, and other.example, which sends from otherIP. All sign with key.
func startDNS(t testing.TB) *dnstest.Server {
	dns := dnstest.Start(t,
		`_dmarc.bank.example TXT "v=DMARC1; p=reject"`,
		`_dmarc.strict.example TXT "v=DMARC1; p=reject; adkim=s; aspf=s"`,
		`_dmarc.xn--bcher-kva.example TXT "v=DMARC1; p=none"`,
		`_dmarc.bank.co.uk TXT "v=DMARC1; p=reject"`,
		`other.example TXT "v=spf1 ip4:198.51.100.1 -all"`,
		`other.co.uk TXT "v=spf1 ip4:198.51.100.1 -all"`,
		dnstest.TXT("s._domainkey.other.example", keyValue),
	)
	for _, domain := range []string{"bank.example", "strict.example", "plain.example", "xn--bcher-kva.example"} {
		for _, name := range []string{domain, "mail." + domain} {
			dns.Add(name+` TXT "v=spf1 ip4:192.0.2.1 -all"`, dnstest.TXT("s._domainkey."+name, keyValue))
		}
	}
	return dns
}

func message(from string) string {
	return "From: " + from + "\r\nSubject: Your code\r\n\r\nIt is 482913.\r\n"
}

func signWith(t testing.TB, signer crypto.Signer, domain, raw string) string {
	t.Helper()
	var signed bytes.Buffer
	options := &dkim.SignOptions{Domain: domain, Selector: "s", Signer: signer, HeaderKeys: []string{"From", "Subject"}}
	if err := dkim.Sign(&signed, strings.NewReader(raw), options); err != nil {
		t.Fatal(err)
	}
	return signed.String()
}

// mail describes an Input briefly.
type mail struct {
	from, mailFrom, helo string
	ip                   netip.Addr
	signers              []string
	edit                 func(raw string) string // after signing
}

func (m mail) input(t testing.TB) Input {
	raw := message(m.from)
	for _, domain := range m.signers {
		raw = signWith(t, key, domain, raw)
	}
	if m.edit != nil {
		raw = m.edit(raw)
	}
	if !m.ip.IsValid() {
		m.ip = otherIP
	}
	return Input{Raw: []byte(raw), IP: m.ip, Helo: m.helo, MailFrom: m.mailFrom, From: strings.Fields(strings.ReplaceAll(m.from, ",", " "))}
}

func by(domains ...string) []string { return domains }

func prepend(text string) func(string) string { return func(raw string) string { return text + raw } }

func suffix(text string) func(string) string { return func(raw string) string { return raw + text } }

func replace(from, to string) func(string) string { return strings.NewReplacer(from, to).Replace }

// words gives a result as "spf dkim dmarc trust", and "temporary" if it is.
func words(r Result) string {
	s := strings.Join([]string{r.SPF, r.DKIM, r.DMARC, r.Trust}, " ")
	if r.Temporary {
		s += " temporary"
	}
	return s
}

func expect(t *testing.T, v *Verifier, in Input, want string) {
	t.Helper()
	if got := words(v.Check(t.Context(), in)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

const (
	bank   = "a@bank.example"
	other  = "a@other.example"
	forged = "pass none fail unauthenticated"
)

func TestCheck(t *testing.T) {
	v := New(startDNS(t).Addr, time.Now)
	for name, tt := range map[string]struct {
		mail mail
		want string
	}{
		"aligned SPF":             {mail{from: bank, mailFrom: bank, ip: bankIP}, "pass none pass aligned_pass"},
		"IPv4 on an IPv6 socket":  {mail{from: bank, mailFrom: bank, ip: netip.MustParseAddr("::ffff:192.0.2.1")}, "pass none pass aligned_pass"},
		"forwarded, signed":       {mail{from: bank, mailFrom: bank, signers: by("bank.example")}, "fail pass pass aligned_pass"},
		"null sender":             {mail{from: bank, helo: "mail.bank.example", ip: bankIP}, "pass none pass aligned_pass"},
		"null sender, literal":    {mail{from: bank, helo: "[192.0.2.1]", ip: bankIP}, "none none fail unauthenticated"},
		"HELO beside a sender":    {mail{from: bank, helo: "bank.example", mailFrom: other, ip: bankIP}, "fail none fail unauthenticated"},
		"letter case":             {mail{from: "a@BANK.example", mailFrom: "a@Bank.Example", ip: bankIP}, "pass none pass aligned_pass"},
		"IDN":                     {mail{from: "a@Bücher.example", mailFrom: "a@bücher.example", ip: bankIP, signers: by("bücher.example")}, "pass pass pass aligned_pass"},
		"IDN signed in ASCII":     {mail{from: "a@bücher.example", signers: by("xn--bcher-kva.example")}, "none pass pass aligned_pass"},
		"relaxed SPF":             {mail{from: bank, mailFrom: "a@mail.bank.example", ip: bankIP}, "pass none pass aligned_pass"},
		"relaxed DKIM":            {mail{from: "a@news.bank.example", signers: by("mail.bank.example")}, "none pass pass aligned_pass"},
		"strict SPF":              {mail{from: "a@strict.example", mailFrom: "a@mail.strict.example", ip: bankIP}, forged},
		"strict DKIM":             {mail{from: "a@strict.example", signers: by("mail.strict.example")}, "none pass fail dkim_pass"},
		"strict and exact":        {mail{from: "a@strict.example", signers: by("strict.example")}, "none pass pass aligned_pass"},
		"no record, aligned":      {mail{from: "a@plain.example", mailFrom: "a@mail.plain.example", ip: bankIP}, "pass none none aligned_pass"},
		"no record, not aligned":  {mail{from: "a@plain.example", mailFrom: other}, "pass none none unauthenticated"},
		"another domain signed":   {mail{from: "a@plain.example", signers: by("other.example")}, "none pass none dkim_pass"},
		"one good signature":      {mail{from: bank, signers: by("bank.example", "keyless.example")}, "none pass pass aligned_pass"},
		"very many signatures":    {mail{from: bank, signers: append(slices.Repeat(by("other.example"), 20), "bank.example")}, "none pass pass aligned_pass"},
		"bare LF":                 {mail{from: bank, signers: by("bank.example"), edit: replace("\r\n", "\n")}, "none pass pass aligned_pass"},
		"no From":                 {mail{mailFrom: other}, "pass none none unauthenticated"},
		"no domains at all":       {mail{from: "root", mailFrom: "root"}, "none none none unauthenticated"},
		"forged":                  {mail{from: bank, mailFrom: other}, forged},
		"forged envelope too":     {mail{from: bank, mailFrom: bank}, "fail none fail unauthenticated"},
		"forged under p=none":     {mail{from: "a@bücher.example", mailFrom: other}, forged},
		"forged subdomain":        {mail{from: "a@x.y.bank.example", mailFrom: other}, forged},
		"forged, final dot":       {mail{from: "a@bank.example.", mailFrom: other}, forged},
		"forged, empty label":     {mail{from: "a@x..bank.example", mailFrom: other}, forged},
		"forged, bad label":       {mail{from: "a@xn--_!\xff.BANK.example", mailFrom: other}, forged},
		"forged, endless name":    {mail{from: "a@" + strings.Repeat("é", 5000) + ".bank.example", mailFrom: other}, forged},
		"forged, wide letters":    {mail{from: "a@ｂank。example", mailFrom: other}, forged},
		"same public suffix":      {mail{from: "a@bank.co.uk", mailFrom: "a@other.co.uk"}, forged},
		"@ in the local part":     {mail{from: bank, mailFrom: `"a@other.example"@bank.example`}, "fail none fail unauthenticated"},
		"endless local part":      {mail{from: bank, mailFrom: strings.Repeat("a", 5000) + other}, "permerror none fail unauthenticated"},
		"reported results":        {mail{from: bank, mailFrom: other, edit: prepend("Authentication-Results: mx; dmarc=pass\r\n")}, forged},
		"body changed":            {mail{from: bank, signers: by("bank.example"), edit: replace("482913", "111111")}, "none fail fail unauthenticated"},
		"subject put on top":      {mail{from: bank, signers: by("bank.example"), edit: prepend("Subject: 111111\r\n")}, "none fail fail unauthenticated"},
		"malformed From on top":   {mail{from: bank, signers: by("bank.example"), edit: prepend("FROM : b@bank.example\r\n")}, "none fail fail unauthenticated"},
		"type put on top":         {mail{from: bank, signers: by("bank.example"), edit: prepend(strings.Repeat("Content-Type: text/html\r\n", 2))}, "none fail fail unauthenticated"},
		"key not published":       {mail{from: bank, signers: by("x.bank.example")}, "none permerror fail unauthenticated"},
		"two authors":             {mail{from: other + "," + bank, mailFrom: other, signers: by("other.example")}, "pass pass fail unauthenticated"},
		"two authors, one domain": {mail{from: bank + ",b@bank.example", mailFrom: bank, ip: bankIP}, forged},
		"two authors, no record":  {mail{from: other + ",a@plain.example", mailFrom: other}, "pass none none unauthenticated"},
		"victim in a crowd":       {mail{from: strings.Repeat(other+",", 50) + bank, mailFrom: other}, forged},
		"endless blank lines":     {mail{from: bank, signers: by("bank.example"), edit: suffix(strings.Repeat("\r\n\n", 1<<15))}, "none permerror fail unauthenticated"},
		"endless signed names": {
			mail{from: bank, edit: prepend(strings.Repeat("A: b\r\n", 2000) + "DKIM-Signature: h=" + strings.Repeat("x:\r\n ", 2000) + "from\r\n")},
			"none permerror fail unauthenticated",
		},
	} {
		t.Run(name, func(t *testing.T) { expect(t, v, tt.mail.input(t), tt.want) })
	}
}

func TestDNSFailures(t *testing.T) {
	t.Parallel()
	var running sync.WaitGroup // the cases only wait, so all can run at once
	defer running.Wait()
	for name, tt := range map[string]struct {
		broken string
		mail   mail
		want   string
	}{
		"all of it":            {".", mail{from: bank, mailFrom: bank, signers: by("bank.example")}, "temperror temperror temperror unauthenticated temporary"},
		"the sender's key":     {"_domainkey.bank.example", mail{from: bank, signers: by("bank.example")}, "none temperror temperror unauthenticated temporary"},
		"the sender's SPF":     {"mail.bank.example", mail{from: bank, mailFrom: "a@mail.bank.example"}, "temperror none temperror unauthenticated temporary"},
		"SPF, beside DKIM":     {"mail.bank.example", mail{from: bank, mailFrom: "a@mail.bank.example", signers: by("bank.example")}, "temperror pass pass aligned_pass"},
		"SPF without a policy": {"mail.plain.example", mail{from: "a@plain.example", mailFrom: "a@mail.plain.example"}, "temperror none none unauthenticated temporary"},
		"policy, exact match":  {"_dmarc.bank.example", mail{from: bank, mailFrom: bank, ip: bankIP}, "pass none temperror aligned_pass"},
		"policy, loose match":  {"_dmarc.bank.example", mail{from: bank, signers: by("mail.bank.example")}, "none pass temperror dkim_pass temporary"},
		"policy, no match":     {"_dmarc.bank.example", mail{from: bank, mailFrom: other}, "pass none temperror unauthenticated"},
		"a bystander's key":    {"other.example", mail{from: bank, signers: by("bank.example", "other.example")}, "none pass pass aligned_pass"},
		"the forger's own":     {"other.example", mail{from: bank, mailFrom: other, signers: by("other.example")}, "temperror temperror fail unauthenticated"},
		"the forger as author": {"other.example", mail{from: other + "," + bank}, "none none fail unauthenticated"},
		"a dead subdomain":     {"dead.bank.example", mail{from: "a@dead.bank.example", mailFrom: other}, forged},
	} {
		for fault, breakName := range map[string]func(*dnstest.Server, string){"SERVFAIL": (*dnstest.Server).Fail, "silent": (*dnstest.Server).Silence} {
			dns := startDNS(t)
			breakName(dns, tt.broken)
			in := tt.mail.input(t)
			running.Go(func() {
				if got := words(New(dns.Addr, time.Now).Check(t.Context(), in)); got != tt.want {
					t.Errorf("%s, %s:\ngot  %s\nwant %s", name, fault, got, tt.want)
				}
			})
		}
	}
}

func TestSPFMechanisms(t *testing.T) {
	t.Parallel()
	dns := dnstest.Start(t,
		`_dmarc.shop.example TXT "v=DMARC1; p=reject"`,
		`shop.example TXT "v=spf1 ptr a:web.shop.example mx include:relay.example ~all"`,
		`shop.example MX 10 mx.shop.example`,
		`mx.shop.example A 192.0.2.1`,
		`web.shop.example CNAME host.example`,
		`host.example AAAA 2001:db8::1`,
		`relay.example TXT "v=spf1 ip4:203.0.113.0/24 -all"`,
		`2.2.0.192.in-addr.arpa PTR out.shop.example`,
		`out.shop.example A 192.0.2.2`,
		`1.100.51.198.in-addr.arpa PTR a.slow.example`,
		`1.100.51.198.in-addr.arpa PTR b.slow.example`,
	)
	dns.Silence("slow.example")
	for ip, want := range map[string]string{
		"192.0.2.1":    "pass none pass aligned_pass",
		"192.0.2.2":    "pass none pass aligned_pass",
		"2001:db8::1":  "pass none pass aligned_pass",
		"203.0.113.9":  "pass none pass aligned_pass",
		"198.51.100.1": "softfail none fail unauthenticated", // though its own names stall
	} {
		t.Run(ip, func(t *testing.T) {
			m := mail{from: "a@shop.example", mailFrom: "a@shop.example", ip: netip.MustParseAddr(ip)}
			expect(t, New(dns.Addr, time.Now), m.input(t), want)
		})
	}
}

func TestRSAKeyBehindAnAlias(t *testing.T) {
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	der, err := x509.MarshalPKIXPublicKey(&private.PublicKey)
	if err != nil {
		t.Fatal(err)
	}
	dns := dnstest.Start(t, "s._domainkey.bank.example CNAME key.relay.example",
		dnstest.TXT("key.relay.example", "v=DKIM1; n="+strings.Repeat("x", 300)+"; p="+b64(der)))
	raw := signWith(t, private, "bank.example", message(bank))
	expect(t, New(dns.Addr, time.Now), Input{Raw: []byte(raw), From: []string{bank}}, "none pass none aligned_pass")
}

func TestTextSlippedIntoTheHeader(t *testing.T) {
	v := New(startDNS(t).Addr, time.Now)
	for _, line := range []string{"Your code is 111111.", "111111", "Your code: 111111", "--:\r\nCode: 111111", "\r\r\nCode: 111111"} {
		m := mail{from: bank, signers: by("bank.example"), edit: replace("\r\n\r\n", "\r\n"+line+"\r\n\r\n")}
		expect(t, v, m.input(t), "none permerror fail unauthenticated")
	}
	m := mail{from: bank, signers: by("bank.example"), edit: prepend("\ufeffSubject: 111111\r\n")}
	expect(t, v, m.input(t), "none permerror fail unauthenticated")
}

func TestKeyBesideOtherRecords(t *testing.T) {
	const name = "s._domainkey.bank.example"
	dns := dnstest.Start(t, dnstest.TXT(name, "v=spf1 exp=why.example -all"), dnstest.TXT(name, keyValue), dnstest.TXT(name, keyValue+";"))
	expect(t, New(dns.Addr, time.Now), mail{from: bank, signers: by("bank.example")}.input(t), "none pass none aligned_pass")
}

func TestMailWithoutBody(t *testing.T) {
	raw := strings.TrimSuffix(signWith(t, key, "bank.example", "From: "+bank+"\r\n\r\n"), "\r\n")
	expect(t, New(startDNS(t).Addr, time.Now), Input{Raw: []byte(raw), From: []string{bank}}, "none pass pass aligned_pass")
}

func TestTextAfterTheSignedLength(t *testing.T) {
	const from, body = "From: " + bank + "\r\n", "Hello\r\n"
	bodyHash := sha256.Sum256([]byte(body))
	sign := func(tag string) string {
		field := fmt.Sprintf("DKIM-Signature: v=1; a=ed25519-sha256; d=bank.example; s=s; h=From; %sbh=%s; b=", tag, b64(bodyHash[:]))
		hash := sha256.Sum256([]byte(from + field))
		return field + b64(ed25519.Sign(key, hash[:])) + "\r\n" + from + "\r\n" + body
	}
	v := New(startDNS(t).Addr, time.Now)
	expect(t, v, Input{Raw: []byte(sign("")), From: []string{bank}}, "none pass pass aligned_pass")
	expect(t, v, Input{Raw: []byte(sign("l=7; ") + "Your code is 111111.\r\n"), From: []string{bank}}, "none fail fail unauthenticated")
}

func TestParsePolicy(t *testing.T) {
	for record, want := range map[string]policy{
		"v=DMARC1; p=reject":                      {published: true},
		"v = DMARC1 ; p=Reject; ADKIM = S;":       {published: true, strictDKIM: true},
		"v=DMARC1;p=none;fo=x;pct=;oops;aspf=s":   {published: true, strictSPF: true},
		"v=spf1 -all":                             {},
		"site-verification=1; v=DMARC1; p=reject": {},
		"": {},
	} {
		if got := parsePolicy(record); got != want {
			t.Errorf("%q: got %+v, want %+v", record, got, want)
		}
	}
}

// Nothing that a stranger writes earns the bank's trust or escapes its policy, short of the bank's own signature.
func FuzzForgery(f *testing.F) {
	v := New(startDNS(f).Addr, time.Now)
	f.Add([]byte(message(bank)), "other.example", other, "news")
	f.Add([]byte(signWith(f, key, "other.example", message(bank))), "[::1]", "", "bücher.")
	f.Add([]byte("0"), "0", "0", "::1%x")
	f.Fuzz(func(t *testing.T, raw []byte, helo, mailFrom, subdomain string) {
		r := v.Check(t.Context(), Input{Raw: raw, IP: otherIP, Helo: helo, MailFrom: mailFrom, From: []string{"a@" + subdomain + ".bank.example"}})
		if r.Trust == AlignedPass || r.DMARC != Fail {
			t.Errorf("got %s", words(r))
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	v := New(startDNS(b).Addr, time.Now)
	raw := message(bank) + strings.Repeat("Some words of an ordinary mail.\r\n", 120)
	for name, raw := range map[string]string{"unsigned": raw, "signed": signWith(b, key, "bank.example", raw)} {
		b.Run(name, func(b *testing.B) {
			in := Input{Raw: []byte(raw), IP: bankIP, MailFrom: bank, From: []string{bank}}
			for b.Loop() {
				v.Check(b.Context(), in)
			}
		})
	}
}
