package relay_test

import (
	"net"
	"strings"
	"testing"

	"github.com/emersion/go-smtp"

	"example.com/cubby/internal/servertest"
	"example.com/cubby/mail/relay"
)

const letter = "Subject: Hello\r\n\r\n.a line that begins with a dot\r\n"

func open(t *testing.T, url string) *relay.Relay {
	t.Helper()
	r, err := relay.New(url, "cubby.test")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.HangUp)
	return r
}

func send(t *testing.T, r *relay.Relay) *relay.Failure {
	return r.Send(t.Context(), "bot@cubby.test", []string{"ada@example.org"}, []byte(letter))[0]
}

func TestWaysToConnect(t *testing.T) {
	for name, options := range map[string]servertest.RelayOptions{
		"STARTTLS": {}, "smtps": {ImplicitTLS: true}, "LOGIN": {Mechanism: "LOGIN"}, "plain on loopback": {NoTLS: true},
	} {
		t.Run(name, func(t *testing.T) {
			server := servertest.StartRelay(t, options)
			r := open(t, server.URL)
			for range 3 {
				if f := send(t, r); f != nil {
					t.Fatal(f)
				}
			}
			if got := server.Mails()[2]; got.Raw != letter || got.TLS == options.NoTLS || got.Helo != "cubby.test" || server.Connections() != 1 {
				t.Errorf("got %+v over %d connections", got, server.Connections())
			}
		})
	}
}

func TestRemoteRelayMustProveItself(t *testing.T) {
	for _, c := range []struct {
		options servertest.RelayOptions
		want    string
	}{
		{servertest.RelayOptions{NoTLS: true}, "does not offer STARTTLS"},
		{servertest.RelayOptions{}, "failed to verify certificate"},
		{servertest.RelayOptions{ImplicitTLS: true}, "failed to verify certificate"},
	} {
		server := servertest.StartRelay(t, c.options)
		conn, err := net.Dial("tcp", server.Addr)
		if err != nil {
			t.Fatal(err)
		}
		if err := open(t, server.URL).SecureAsRemote(conn); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.options, err, c.want)
		}
		_ = conn.Close()
	}
}

func TestConnectionThatWentStaleIsReplaced(t *testing.T) {
	server := servertest.StartRelay(t, servertest.RelayOptions{})
	r := open(t, server.URL)
	first := send(t, r)
	server.Stop()
	server.Resume()
	if second := send(t, r); first != nil || second != nil || len(server.Mails()) != 2 {
		t.Errorf("got %v, %v and %d mails", first, second, len(server.Mails()))
	}
}

func TestWhoseFaultAnAnswerIs(t *testing.T) {
	server := servertest.StartRelay(t, servertest.RelayOptions{})
	r := open(t, server.URL)
	for _, at := range []string{"MAIL", "RCPT", "DATA"} {
		for code, want := range map[int]relay.Failure{
			451: {Reason: "The relay answered: 451 4.0.0 No"},
			530: {Reason: "The relay answered: 530 5.0.0 No", Unusable: true},
			554: {Reason: "The relay answered: 554 5.0.0 No", Permanent: true},
		} {
			server.Answer(func(command, _ string) *smtp.SMTPError {
				if command == at {
					return &smtp.SMTPError{Code: code, Message: "No"}
				}
				return nil
			})
			if got := send(t, r); got == nil || *got != want {
				t.Errorf("%d at %s: got %+v, want %+v", code, at, got, want)
			}
		}
	}
}

func TestAddressOutsideASCIINeedsSMTPUTF8(t *testing.T) {
	for _, offered := range []bool{true, false} {
		server := servertest.StartRelay(t, servertest.RelayOptions{NoUTF8: !offered})
		f := open(t, server.URL).Send(t.Context(), "bot@cubby.test", []string{"zoë@example.org"}, []byte("To: zoë@example.org\r\n"+letter))[0]
		if offered != (f == nil) || f != nil && !f.Permanent {
			t.Errorf("offered %v: got %+v", offered, f)
		}
	}
}

func TestBadURLIsNotQuoted(t *testing.T) {
	for _, url := range []string{"smtp://u:hunter2%zz@host", "smtp://u:hunter2/x@host", "smtp://u:12/hunter2@host", "http://u:hunter2@host", "u:hunter2@host:587"} {
		if _, err := relay.New(url, "cubby.test"); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", url, err)
		}
	}
}
