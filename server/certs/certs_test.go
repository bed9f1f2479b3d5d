package certs_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"net/smtp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/cubby/config"
	"example.com/cubby/internal/dnstest"
	"example.com/cubby/internal/need"
	"example.com/cubby/internal/servertest"
	"example.com/cubby/server/certs"
)

var anyCertificate = &tls.Config{InsecureSkipVerify: true} // it sends no name, as many mail servers do not

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writePair writes a new certificate and its key into dir.
func writePair(t *testing.T, dir, name string) config.TLS {
	t.Helper()
	cert, err := certs.SelfSign(name, time.Now().AddDate(0, 3, 0))
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(cert.PrivateKey)
	must(t, err)
	files := config.TLS{CertFile: filepath.Join(dir, "cert.pem"), KeyFile: filepath.Join(dir, "key.pem")}
	must(t, os.WriteFile(files.CertFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Certificate[0]}), 0o600))
	must(t, os.WriteFile(files.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	return files
}

// overSMTP sends the postmaster a mail after STARTTLS, and returns the server's certificate.
func overSMTP(t *testing.T, srv *servertest.Server) *x509.Certificate {
	t.Helper()
	c, err := smtp.Dial(srv.Ready.SMTP)
	must(t, err)
	defer c.Close()
	must(t, c.StartTLS(anyCertificate))
	must(t, c.Mail("ada@example.org"))
	must(t, c.Rcpt("postmaster@"+srv.Ready.Domain))
	body, err := c.Data()
	must(t, err)
	_, err = body.Write([]byte("Subject: hello\r\n\r\nhello\r\n"))
	must(t, err)
	must(t, body.Close())
	state, _ := c.TLSConnectionState()
	return state.PeerCertificates[0]
}

func overHTTPS(t *testing.T, srv *servertest.Server) *x509.Certificate {
	t.Helper()
	client := http.Client{Transport: &http.Transport{TLSClientConfig: anyCertificate.Clone(), ForceAttemptHTTP2: true, DisableKeepAlives: true}}
	res, err := client.Get(srv.URL + "/healthz")
	must(t, err)
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK || res.ProtoMajor != 2 {
		t.Fatalf("got %s over %s", res.Status, res.Proto)
	}
	return res.TLS.PeerCertificates[0]
}

func TestFilesServeBothListenersAndReload(t *testing.T) {
	dir := t.TempDir()
	files := writePair(t, dir, "first.test")
	srv := servertest.Start(t, func(c *config.Config) { c.TLS = files })
	want := func(name string) {
		t.Helper()
		if web, mail := overHTTPS(t, srv).DNSNames[0], overSMTP(t, srv).DNSNames[0]; web != name || mail != name {
			t.Fatalf("got %s and %s, want %s", web, mail, name)
		}
	}
	want("first.test")
	must(t, os.WriteFile(files.CertFile, []byte("half a renewal"), 0o600))
	want("first.test")
	writePair(t, dir, "second.test")
	want("second.test")
}

func TestUnusableFilesStopTheStart(t *testing.T) {
	cfg := config.Default()
	cfg.TLS = writePair(t, t.TempDir(), "a.test")
	cfg.TLS.KeyFile = writePair(t, t.TempDir(), "b.test").KeyFile
	if _, err := certs.New(&cfg, nil); err == nil || !strings.Contains(err.Error(), "tls.key_file") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAPublicListenerOffersASelfSignedCertificate(t *testing.T) {
	for _, row := range []struct {
		listen          string
		throwaway, want bool
	}{{":25", false, true}, {"192.0.2.1:25", false, true}, {"127.0.0.1:25", false, false}, {"localhost:25", false, false}, {":25", true, false}} {
		cfg := config.Default()
		cfg.SMTP.Listen, cfg.Throwaway = row.listen, row.throwaway
		k, err := certs.New(&cfg, nil)
		must(t, err)
		if offer := k.STARTTLS(); (offer != nil) != row.want || k.HTTPS() != nil {
			t.Errorf("%+v: got %v", row, offer)
		}
	}
}

func TestMailDoesNotWaitForTheAuthority(t *testing.T) {
	release := make(chan struct{})
	silent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		<-release
		http.NotFound(w, r)
	}))
	defer silent.Close()
	defer close(release)
	srv := servertest.Start(t, func(c *config.Config) { c.TLS = config.TLS{ACME: true, ACMEDirectory: silent.URL} })
	if cert := overSMTP(t, srv); cert.Issuer.CommonName != "cubby.test" {
		t.Errorf("issued by %s", cert.Issuer)
	}
}

func freeAddress(t *testing.T) *net.TCPAddr {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer l.Close()
	return l.Addr().(*net.TCPAddr)
}

// startPebble runs an ACME authority that will test cubby.test at tlsPort on loopback.
func startPebble(t *testing.T, tlsPort int) (directory string, stop func()) {
	t.Helper()
	program, dir, listen := need.Program(t, "pebble"), t.TempDir(), freeAddress(t).String()
	own := writePair(t, dir, "localhost")
	settings, err := json.Marshal(map[string]any{"pebble": map[string]any{
		"listenAddress": listen, "certificate": own.CertFile, "privateKey": own.KeyFile, "tlsPort": tlsPort, "httpPort": tlsPort,
	}})
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "pebble.json"), settings, 0o600))
	pebble := exec.Command(program, "-config", filepath.Join(dir, "pebble.json"), "-dnsserver", dnstest.Start(t, "cubby.test A 127.0.0.1").Addr)
	pebble.Env = append(os.Environ(), "PEBBLE_VA_NOSLEEP=1", "PEBBLE_WFE_NONCEREJECT=0")
	must(t, pebble.Start())
	stop = func() { _, _ = pebble.Process.Kill(), pebble.Wait() }
	t.Cleanup(stop)

	usual := http.DefaultClient.Transport // which autocert uses, and which does not know pebble's certificate
	http.DefaultClient.Transport = &http.Transport{TLSClientConfig: anyCertificate.Clone()}
	t.Cleanup(func() { http.DefaultClient.Transport = usual })
	for range 2000 {
		if conn, err := net.Dial("tcp", listen); err == nil {
			must(t, conn.Close())
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return "https://" + listen + "/dir", stop
}

func TestACMEIssuesAndTheFileKeeps(t *testing.T) {
	web := freeAddress(t)
	directory, stopPebble := startPebble(t, web.Port)
	srv := servertest.Start(t, func(c *config.Config) {
		c.HTTP.Listen, c.TLS = web.String(), config.TLS{ACME: true, ACMEDirectory: directory}
	})
	issued := func() *x509.Certificate {
		t.Helper()
		srv.Until("the certificate is there", func() bool {
			if strings.Contains(srv.Log(), "no certificate") {
				t.Fatal(srv.Log())
			}
			time.Sleep(50 * time.Millisecond)
			return strings.Contains(overHTTPS(t, srv).Issuer.CommonName, "Pebble")
		})
		return overSMTP(t, srv)
	}
	first := issued()
	if first.VerifyHostname("cubby.test") != nil || !first.Equal(overHTTPS(t, srv)) {
		t.Fatalf("STARTTLS has a certificate for %v from %s", first.DNSNames, first.Issuer)
	}
	stopPebble()
	srv.Restart()
	if !issued().Equal(first) {
		t.Error("the certificate did not outlast a restart")
	}
}
