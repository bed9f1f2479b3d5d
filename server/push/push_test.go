package push_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	"example.com/cubby/server/push"
	"example.com/cubby/store/feed"
)

func allowing(prefix string) push.Guard {
	return push.Guard{Allowed: config.Networks{{Prefix: netip.MustParsePrefix(prefix)}}}
}

func TestCheckAddr(t *testing.T) {
	lan := allowing("10.1.0.0/16")
	for want, addrs := range map[[2]error]string{
		{nil, push.ErrPlainHTTP}: "93.184.215.14 ::ffff:93.184.215.14 2606:4700::1",
		{nil, nil}:               "10.1.2.3 ::ffff:10.1.2.3",
		{push.ErrPrivate, push.ErrPrivate}: "127.0.0.1 0.0.0.0 10.2.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255 " +
			":: ::1 ::ffff:127.0.0.1 fe80::1%eth0 fd00::1 64:ff9b::7f00:1 2002:7f00:1::1",
	} {
		for text := range strings.FieldsSeq(addrs) {
			addr := netip.MustParseAddr(text)
			if got := [2]error{lan.CheckAddr("https", addr), lan.CheckAddr("http", addr)}; got != want {
				t.Errorf("%s over https and http: %v, want %v", addr, got, want)
			}
		}
	}
}

func TestCheckURL(t *testing.T) {
	for _, c := range []struct {
		guard      push.Guard
		urls, says string
	}{
		{push.Guard{}, "https://example.com HTTPS://Example.com.:8443/a?b=c https://93.184.215.14/ https://1password.example", ""},
		{push.Guard{}, "https://127.0.0.1 https://[::1]:8443 https://10.0.0.1. https://LOCALHOST./ https://a.localhost https://nas https://db.internal", "private"},
		{push.Guard{}, "http://example.com http://93.184.215.14", "https"},
		{push.Guard{}, "example.com/hook ftp://example.com file:///etc/hosts https:// https://:443 https://example.com/\x00", "form"},
		{push.Guard{}, "https://2130706433 https://127.1 https://0x7f000001 https://0177.0.0.1", "usual form"},
		{push.Guard{}, "https://ada:secret@example.com", "auth"},
		{push.Guard{}, "https://example.com:0 https://example.com:65536", "port"},
		{push.Guard{}, "https://example.com/" + strings.Repeat("x", 2048), "longer"},
		{allowing("127.0.0.0/8"), "http://127.0.0.1:8080 http://localhost http://nas", ""},
		{allowing("10.0.0.0/8"), "http://localhost https://192.168.0.1", "private"},
	} {
		for url := range strings.FieldsSeq(c.urls) {
			if err := c.guard.CheckURL(url); (err == nil) != (c.says == "") || err != nil && !strings.Contains(err.Error(), c.says) {
				t.Errorf("%.50q: got %v, want %q", url, err, c.says)
			}
		}
	}
}

func TestPublicClientStaysOffLoopback(t *testing.T) {
	own := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("reached") }))
	defer own.Close()
	res, err := push.PublicClient().Get(own.URL)
	if err == nil {
		res.Body.Close()
	}
	if !errors.Is(err, push.ErrPrivate) {
		t.Errorf("got %v", err)
	}
}

func TestFailuresNameTheCauseAndNoSecret(t *testing.T) {
	serve := func(start func(http.Handler) *httptest.Server, h http.HandlerFunc) string {
		s := start(h)
		t.Cleanup(s.Close)
		return s.URL
	}
	refuse := func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "secret", http.StatusTeapot) }
	plain := serve(httptest.NewServer, refuse)
	pusher := push.New(allowing("127.0.0.1/32"), make([]byte, 32), new(clock.Clock))
	for says, url := range map[string]string{
		"HTTP 418":    plain,
		"plain HTTP":  strings.Replace(plain, "http:", "https:", 1),
		"certificate": serve(httptest.NewTLSServer, refuse),
		"redirects":   serve(httptest.NewServer, http.RedirectHandler(plain, http.StatusTemporaryRedirect).ServeHTTP),
		"not HTTP": serve(httptest.NewServer, func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			defer conn.Close()
			_, _ = conn.Write([]byte("secret banner\r\n"))
		}),
	} {
		err := pusher.Text(t.Context(), feed.Target{URL: url + "/secret"}, "hello")
		if err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestCheckAuth(t *testing.T) {
	for header := range strings.FieldsSeq("Signature signature-input Content-Type content-x Host USER-AGENT Transfer-Encoding X:Y Schlüssel") {
		if push.CheckAuth(header, "v") == nil {
			t.Errorf("the header %s passed", header)
		}
	}
	for _, value := range []string{"", "a\r\nHost: b", strings.Repeat("x", 4097)} {
		if push.CheckAuth("Authorization", value) == nil {
			t.Errorf("the value %.20q passed", value)
		}
	}
	if err := push.CheckAuth("X-Host-Key", "v"); err != nil {
		t.Error(err)
	}
}

func TestHint(t *testing.T) {
	for value, want := range map[string]string{
		"Bearer 0123456789abcd": "Bearer ••••abcd",
		"Bearer abcd":           "Bearer ••••",
		"correct horse":         "••••orse",
		"schlüsselgrün":         "••••grün",
	} {
		if got := push.Hint(value); got != want {
			t.Errorf("%q: got %q, want %q", value, got, want)
		}
	}
}

func TestSameOrigin(t *testing.T) {
	for other, want := range map[string]bool{
		"https://EXAMPLE.com:443/b": true, "https://example.com:8443/a": false, "http://example.com/a": false, "https://a.example.com/a": false, "": false,
	} {
		if push.SameOrigin("https://example.com/a", other) != want {
			t.Errorf("%s: want %v", other, want)
		}
	}
}
