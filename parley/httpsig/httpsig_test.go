package httpsig

import (
	"bufio"
	"crypto/ed25519"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/dunglas/httpsfv"
)

var (
	private = ed25519.NewKeyFromSeed([]byte("a seed of exactly thirty-two b.."))
	public  = private.Public().(PublicKey)
	now     = time.Unix(1760562000, 0)
	body    = []byte(`{"text":"hello"}`)
	b64     = base64.StdEncoding.EncodeToString
)

const (
	required = `"@method" "@path" "content-digest"`
	params   = `;created=1760562000;nonce="n";keyid="bot"`
)

// received returns a request as a server would see it.
func received(t testing.TB, head string) *http.Request {
	t.Helper()
	r, err := http.ReadRequest(bufio.NewReader(strings.NewReader(head + "\n\n")))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func signed(t testing.TB) *http.Request {
	r := received(t, "POST /v1/send?a=1 HTTP/1.1\nHost: cubby.example")
	Sign(r, body, "bot", private, now)
	return r
}

// signByHand signs a base that is written out, with extra lines after the required three.
func signByHand(r *http.Request, label, input, extra string) {
	base := "\"@method\": POST\n\"@path\": /v1/send\n\"content-digest\": " + r.Header.Get("Content-Digest") + "\n" +
		extra + `"@signature-params": ` + input
	r.Header.Set("Signature-Input", label+"="+input)
	r.Header.Set("Signature", label+"=:"+b64(ed25519.Sign(private, []byte(base)))+":")
}

func check(r *http.Request, body []byte, now time.Time) error {
	s, err := Parse(r)
	if err != nil {
		return err
	}
	return s.Verify(r, body, public, now)
}

// refusal asserts that err is from that step and mentions the text.
func refusal(t *testing.T, err error, step Step, text string) *Error {
	t.Helper()
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Step != step || !strings.Contains(e.Error(), text) {
		t.Fatalf("got %v; want the %s check to fail with %q", err, step, text)
	}
	return e
}

// The example is outside the profile, so it enters after the profile's checks.
func TestRFC9421ExampleB26(t *testing.T) {
	r := received(t, `POST /foo?param=Value&Pet=dog HTTP/1.1
Host: example.com
Date: Tue, 20 Apr 2021 02:07:55 GMT
Content-Type: application/json
Content-Length: 18`)
	list, err := httpsfv.UnmarshalList([]string{
		`("date" "@method" "@path" "@authority" "content-type" "content-length");created=1618884473;keyid="test-key-ed25519"`,
		`:wqcAqbmYJ2ji2glfAMaRy4gruYYnx2nEFN2HN6jrnDnQCK1u02Gb04v9EDgwUPiu4A0w6vuQv5lIp5WPpBKRCw==:`,
	})
	if err != nil {
		t.Fatal(err)
	}
	key, err := ParsePublicKey("JrQLj5P_89iXES9-vFgrIy29clF9CC_oPPsw3c5D0bs")
	if err != nil {
		t.Fatal(err)
	}
	s := Signature{input: list[0].(httpsfv.InnerList), value: list[1].(httpsfv.Item).Value.([]byte)}
	if err := s.checkValue(r, key); err != nil {
		t.Error(err)
	}
	r.Host = "example.org"
	_ = refusal(t, s.checkValue(r, key), StepSignature, "does not match")
}

func TestOverTheWire(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if err := check(r, body, now); err != nil {
			t.Errorf("%s: %v", r.RequestURI, err)
		}
	}))
	defer server.Close()
	for _, path := range []string{"", "/", "/v1/inbox?after=5", "/a%40b+c/@nic", "/zoë b", "//x/../y?"} {
		r, err := http.NewRequest(http.MethodPost, server.URL+path, strings.NewReader(string(body)))
		if err != nil {
			t.Fatal(err)
		}
		Sign(r, body, "bot", private, now)
		response, err := server.Client().Do(r)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
	}
}

func TestParseGivesTheClaims(t *testing.T) {
	first, err1 := Parse(signed(t))
	second, err2 := Parse(signed(t))
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	if first.KeyID != "bot" || !first.Created.Equal(now) || first.Nonce == second.Nonce {
		t.Errorf("got %+v and %+v", first, second)
	}
	if _, err := Parse(received(t, "GET / HTTP/1.1")); !errors.Is(err, ErrUnsigned) {
		t.Errorf("got %v, want %v", err, ErrUnsigned)
	}
}

func TestOtherSpellings(t *testing.T) {
	r := signed(t)
	signByHand(r, "my-label", "("+required+`);keyid="bot";tag="x";nonce="a\"b";expires=1760562001;created=1760562000`, "")
	r.Header["Signature-Input"] = []string{`proxy=("@authority");created=1`, strings.Replace(r.Header.Get("Signature-Input"), ";tag", "; tag", 1)}
	r.Header.Add("Signature", "proxy=:AAAA:")
	if err := check(r, body, now); err != nil {
		t.Error(err)
	}
	_ = refusal(t, check(r, body, now.Add(2*time.Second)), StepClock, "expired")
}

func TestParametersSignedAsWritten(t *testing.T) {
	r := signed(t)
	spaced := strings.ReplaceAll(strings.TrimPrefix(r.Header.Get("Signature-Input"), "sig1="), ";", "; ")
	signByHand(r, "sig1", spaced, "")
	if err := check(r, body, now); err != nil {
		t.Error(err)
	}
	r.Header.Set("Signature-Input", "sig1="+spaced+`; nonce="other"`)
	_ = refusal(t, check(r, body, now), StepSignature, "does not match")
}

func TestOtherComponents(t *testing.T) {
	const target = "/v1/send?q=a+b%0a~*&fa%C3%A7ade=&twice=1&twice=2"
	request := func(component, extra string) *http.Request {
		r := received(t, "POST "+target+" HTTP/1.1\nHost: Cubby.example:80\nX-List:  a \nX-List: b\nX-Dict: a=1,   b=(x   y);z, c\nX-Empty:")
		r.Header.Set("Content-Digest", contentDigest(body))
		signByHand(r, "sig", "("+required+" "+component+")"+params, extra)
		return r
	}
	for component, value := range map[string]string{
		`"@authority"`:                      "cubby.example",
		`"@scheme"`:                         "http",
		`"@query"`:                          strings.TrimPrefix(target, "/v1/send"),
		`"@request-target"`:                 target,
		`"@target-uri"`:                     "http://cubby.example" + target,
		`"@query-param";name="q"`:           "a%20b%0A%7E*",
		`"@query-param";name="fa%C3%A7ade"`: "",
		`"host"`:                            "Cubby.example:80",
		`"x-empty"`:                         "",
		`"x-list"`:                          "a, b",
		`"x-list";bs`:                       ":YQ==:, :Yg==:",
		`"x-list";sf`:                       "a, b",
		`"x-dict";sf`:                       "a=1, b=(x y);z, c",
		`"x-dict";key="b"`:                  "(x y);z",
		`"x-dict";key="c"`:                  "?1",
	} {
		if err := check(request(component, component+": "+value+"\n"), body, now); err != nil {
			t.Errorf("%s: %v", component, err)
		}
	}
	for component, text := range map[string]string{
		`"@method"`:                   "twice",
		`"@status"`:                   "no such component",
		`"@signature-params"`:         "no such component",
		`"@query";req`:                "no such component",
		`"@query-param";name="twice"`: "exactly one",
		`"x-absent"`:                  "no such header",
		`"X-List"`:                    "lower case",
		`date`:                        "in quotes",
		`"x-list";tr`:                 "parameters",
		`"x-dict";key="d"`:            "no member",
	} {
		t.Run(component, func(t *testing.T) { _ = refusal(t, check(request(component, ""), body, now), StepHeaders, text) })
	}
}

func TestPathIsSignedAsSent(t *testing.T) {
	for _, sent := range []string{"/a%2fb", "/zoë", "/{x}|%41"} {
		if got := path(received(t, "GET "+sent+"?x HTTP/1.1")); got != sent {
			t.Errorf("got %q, want %q", got, sent)
		}
	}
}

func TestOutsideTheProfile(t *testing.T) {
	for input, text := range map[string]string{
		`("@path" "content-digest")` + params:                                 `cover "@method"`,
		`("@method" "content-digest")` + params:                               `cover "@path"`,
		`("@method" "@path" "content-digest";key="md5")` + params:             `cover "content-digest"`,
		"(" + required + `);nonce="n";keyid="bot"`:                            "created",
		"(" + required + `);created=1760562000;keyid="bot"`:                   "nonce",
		"(" + required + `);created=1760562000;nonce="n"`:                     "keyid",
		"(" + required + ")" + params + ";created=1760562000.5":               "whole Unix seconds",
		"(" + required + ")" + params + `;expires="soon"`:                     "expires",
		"(" + required + ")" + params + `;alg="hmac-sha256"`:                  "alg",
		"(" + required + ")" + params + `;alg=:AAAA:`:                         "alg",
		"(" + required + ")" + params + `;nonce="` + filler(129) + `"`:        "1 to 128",
		"(" + required + ")" + params + `;tag="` + filler(9000) + `"`:         "longer than",
		"(" + required + strings.Repeat(` "a"`, maxComponents) + ")" + params: "more than",
		"(" + required: "malformed",
		`"@method"`:    "parentheses",
	} {
		t.Run(text, func(t *testing.T) {
			r := signed(t)
			signByHand(r, "sig", input, "")
			_ = refusal(t, check(r, body, now), StepHeaders, text)
		})
	}
}

func filler(n int) string { return strings.Repeat("x", n) }

func TestTampering(t *testing.T) {
	for name, tt := range map[string]struct {
		edit func(r *http.Request)
		step Step
		text string
	}{
		"method":        {func(r *http.Request) { r.Method = http.MethodPut }, StepSignature, "does not match"},
		"path":          {func(r *http.Request) { r.RequestURI = "/v1/send/" }, StepSignature, "does not match"},
		"no digest":     {func(r *http.Request) { r.Header.Del("Content-Digest") }, StepDigest, "missing"},
		"no signature":  {func(r *http.Request) { r.Header.Del("Signature") }, StepHeaders, "Signature header is missing"},
		"no input":      {func(r *http.Request) { r.Header.Del("Signature-Input") }, StepHeaders, "Signature-Input header is missing"},
		"another label": {func(r *http.Request) { r.Header.Set("Signature", "x"+r.Header.Get("Signature")) }, StepHeaders, "sig1=:"},
		"new nonce": {func(r *http.Request) {
			r.Header.Set("Signature-Input", strings.Replace(r.Header.Get("Signature-Input"), `nonce="`, `nonce="x`, 1))
		}, StepSignature, "does not match"},
	} {
		t.Run(name, func(t *testing.T) {
			r := signed(t)
			tt.edit(r)
			_ = refusal(t, check(r, body, now), tt.step, tt.text)
		})
	}
}

func TestDigests(t *testing.T) {
	sum := sha512.Sum512(body)
	right256, right512 := contentDigest(body), "sha-512=:"+b64(sum[:])+":"
	for digest, text := range map[string]string{
		right512:                      "",
		right512 + ", " + right256:    "",
		"md5=:AAAA:, " + right256:     "",
		"md5=:AAAA:":                  "neither",
		contentDigest(nil):            right256,
		right256 + ", sha-512=:AAAA:": right512,
		strings.Trim(right256, ":"):   "malformed",
		`sha-256="` + b64(body) + `"`: "does not match",
	} {
		r := signed(t)
		r.Header.Set("Content-Digest", digest)
		signByHand(r, "sig", "("+required+")"+params, "")
		if err := check(r, body, now); text != "" {
			_ = refusal(t, err, StepDigest, text)
		} else if err != nil {
			t.Errorf("%s: %v", digest, err)
		}
	}
}

func TestClock(t *testing.T) {
	r := signed(t)
	for _, offset := range []time.Duration{Window, -Window} {
		if err := check(r, body, now.Add(offset)); err != nil {
			t.Errorf("%v: %v", offset, err)
		}
		beyond := now.Add(offset + offset/1e6)
		if e := refusal(t, check(r, body, beyond), StepClock, beyond.UTC().Format(time.RFC3339)); !e.ServerTime.Equal(beyond) {
			t.Errorf("server time = %v, want %v", e.ServerTime, beyond)
		}
	}
	for _, created := range []string{"1760562000000", "999999999999999", "-999999999999999"} {
		signByHand(r, "sig", "("+required+")"+params+";created="+created, "")
		_ = refusal(t, check(r, body, now), StepClock, "in Unix seconds")
	}
}

func TestMismatchShowsTheBaseButNoSecret(t *testing.T) {
	r := signed(t)
	r.Header.Set("X-Proxy-Secret", "hunter2")
	input := "(" + required + ` "x-proxy-secret")` + params
	signByHand(r, "sig", input, "")
	want := `"@method": POST
"@path": /v1/send
"content-digest": ` + contentDigest(body) + `
"x-proxy-secret": <withheld>
"@signature-params": ` + input
	if got := refusal(t, check(r, body, now), StepSignature, `"bot"`).Base; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestUnusableKeysVerifyNothing(t *testing.T) {
	identity := append([]byte{1}, make([]byte, 31)...)
	r := signed(t)
	r.Header.Set("Signature", "sig1=:"+b64(append(identity, make([]byte, 32)...))+":")
	s, err := Parse(r)
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range []PublicKey{nil, public[:31], identity} {
		_ = refusal(t, s.Verify(r, body, key, now), StepSignature, "does not match")
	}
}

// Whatever the headers say, only the signed request verifies, and every refusal is one of ours.
func FuzzHeaders(f *testing.F) {
	seed := signed(f)
	signByHand(seed, "sig", "("+required+")"+params, "")
	value, digest := seed.Header.Get("Signature"), contentDigest(body)
	f.Add(seed.Header.Get("Signature-Input"), value, digest, "")
	f.Add("sig=("+required+` "x";sf "x";key="a" "x";bs "@query-param";name="a")`+params+`;d=@1;e=%"%c3%a9"`, value, digest, "a=(1.5 ?0);b=@2")
	f.Fuzz(func(t *testing.T, input, value, digest, other string) {
		r := seed.Clone(t.Context())
		r.Header = http.Header{"Signature-Input": {input}, "Signature": {value}, "Content-Digest": {digest}, "X": {other}}
		s, err := Parse(r)
		if err == nil {
			err = s.Verify(r, body, public, now)
		}
		if err == nil && (s.KeyID != "bot" || s.Nonce != "n" || !s.Created.Equal(now)) {
			t.Errorf("%+v verifies", s)
		}
		if _, ours := errors.AsType[*Error](err); err != nil && !ours {
			t.Errorf("got a %T", err)
		}
	})
}

func BenchmarkParseAndVerify(b *testing.B) {
	r := signed(b)
	for b.Loop() {
		if err := check(r, body, now); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkEd25519(b *testing.B) {
	signature := ed25519.Sign(private, body)
	for name, verify := range map[string]func(PublicKey, []byte, []byte) bool{"cached": verifyEd25519, "standard": ed25519.Verify} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				verify(public, body, signature)
			}
		})
	}
}
