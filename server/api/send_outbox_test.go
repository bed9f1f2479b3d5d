package api_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	"example.com/cubby/mail"
	"example.com/cubby/server"
	"example.com/cubby/store"
)

// byMailbox turns away busy@ for now and gone@ for good.
func byMailbox(_, address string) *smtp.SMTPError {
	return map[string]*smtp.SMTPError{
		"busy@example.org": {Code: 451, Message: "Try later"},
		"gone@example.org": {Code: 550, Message: "No such user"},
	}[address]
}

func wantDelivery(t *testing.T, d mail.Delivery, state, reason string) {
	t.Helper()
	var got string
	if d.LastError != nil {
		got = *d.LastError
	}
	if d.State != state || !strings.Contains(got, reason) || (reason == "") != (d.LastError == nil) || (state == "queued") != (d.NextAttempt != 0) {
		t.Errorf("got %+v (%s), want %s (%s)", d, got, state, reason)
	}
}

func TestUnreachableRelayIsRetriedAtOnceAfterARestart(t *testing.T) {
	s := startSender(t, account.SendAny)
	s.relay.Stop()
	var ids []string
	for range 20 {
		ids = append(ids, queued(s.write("ada@example.org")).ID)
	}
	for attempts := 1; attempts <= 4; attempts++ { // until the next is far off
		s.Server.Clock.Advance(time.Duration(attempts-1) * time.Minute)
		for _, id := range ids {
			wantDelivery(t, s.Attempted(id, attempts), "queued", "connection to the relay failed")
		}
	}
	s.relay.Resume()
	s.Server.Restart()
	for _, id := range ids {
		wantDelivery(t, s.Attempted(id, 5), "sent", "")
	}
	// A machine that stalls for a second opens one more.
	if len(s.relay.Mails()) != 20 || s.relay.Connections() > 4 {
		t.Errorf("%d mails over %d connections", len(s.relay.Mails()), s.relay.Connections())
	}
}

func TestRetriesBackOffAndEndAfterTwoDays(t *testing.T) {
	s := startSender(t, account.SendAny)
	s.relay.Answer(byMailbox)
	sent := queued(s.write("busy@example.org"))
	d := s.Attempted(sent.ID, 1)
	for wantDelivery(t, d, "queued", "451"); d.State == "queued"; d = s.Attempted(sent.ID, d.Attempts+1) {
		s.Server.Clock.Advance(d.NextAttempt.Time().Sub(s.Server.Clock.Now()))
	}
	wantDelivery(t, d, "failed", "two days. The relay answered: 451 4.0.0 Try later")
	if took := s.Server.Clock.Now().Sub(sent.QueuedAt.Time()); d.Attempts != 57 || took.Truncate(time.Hour) != 2*clock.Day {
		t.Errorf("%d attempts in %v", d.Attempts, took)
	}
}

func TestEachRecipientGetsItOnce(t *testing.T) {
	s := startSender(t, account.SendAny)
	s.relay.Answer(byMailbox)
	wantDelivery(t, s.Attempted(queued(s.write("gone@example.org")).ID, 1), "failed", "550 5.0.0 No such user")

	id := queued(s.write("gone@example.org", "busy@example.org", "ada@example.org")).ID
	wantDelivery(t, s.Attempted(id, 1), "queued", "busy@example.org: The relay answered: 451")
	s.relay.Answer(nil)
	s.Server.Restart()
	d := s.Attempted(id, 2)
	wantDelivery(t, d, "failed", "gone@example.org: The relay answered: 550")
	if d.Recipients[0].State != "failed" || d.Recipients[1] != (mail.Recipient{Address: "busy@example.org", State: "sent"}) || d.Recipients[2].State != "sent" {
		t.Errorf("got %+v", d.Recipients)
	}
	s.wantRelayed(t, "ada@example.org", "busy@example.org")
}

// wantRelayed wants one mail for each address, in this order, and no other.
func (s sender) wantRelayed(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, m := range s.relay.Mails() {
		got = append(got, strings.Join(m.To, ","))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the relay got mail for %q, want %q", got, want)
	}
}

func TestHangingMailDelaysNeitherOthersNorAStop(t *testing.T) {
	s := startSender(t, account.SendAny)
	hanging := make(chan struct{})
	s.relay.Answer(func(_, address string) *smtp.SMTPError {
		if address == "slow@example.org" {
			close(hanging)
			<-t.Context().Done()
		}
		return nil
	})
	slow := queued(s.write("slow@example.org")).ID
	<-hanging
	wantDelivery(t, s.Attempted(queued(s.write("ada@example.org")).ID, 1), "sent", "")
	s.relay.Answer(nil)
	s.Server.Restart()
	wantDelivery(t, s.Attempted(slow, 2), "sent", "")
	s.wantRelayed(t, "ada@example.org", "slow@example.org")
}

func TestOperatorsMistakeFailsNoMailAndShowsNoPassword(t *testing.T) {
	s := startSender(t, account.SendReply)
	s.relay.Stop()
	id := queued(s.tellHuman()).ID
	attempts := s.Attempted(id, 1).Attempts
	s.relay.Resume()
	for url, reason := range map[string]string{
		"smtp://cubby:hunter%402@" + s.relay.Addr: "535 5.0.0 Wrong login: [password]",
		"smtp://" + s.relay.Addr:                  "530",
		"smtps://cubby:hunter@" + s.relay.Addr:    "tls",
		"smtp://cubby:hunter%zz@" + s.relay.Addr:  "percent-encoded",
		"":                                        "does not send mail",
	} {
		s.Server.Config.Relay.URL = url
		s.Server.Restart()
		attempts++
		wantDelivery(t, s.Attempted(id, attempts), "queued", reason)
		if shown := s.Server.Log() + string(s.Get("/v1/messages/"+id).Body) + string(s.Get("/llms.txt").Body); strings.Contains(shown, "hunter") {
			t.Errorf("the password shows in %s", shown)
		}
	}
	if log := s.Server.Log(); !strings.Contains(log, "535") || strings.Contains(log, "s3cr") {
		t.Errorf("the log is:\n%s", log)
	}
	s.relay.Use(&s.Server.Config)
	s.Server.Restart()
	wantDelivery(t, s.Attempted(id, attempts+1), "sent", "")
}

func TestQueuedMailIsCancelled(t *testing.T) {
	for name, cancel := range map[string]func(s sender, id string) error{
		"with the mail":    func(s sender, id string) error { s.Do("DELETE /v1/messages/"+id, nil).OK(); return nil },
		"with its inbox":   func(s sender, _ string) error { s.Do("DELETE /v1/inboxes/"+s.Address, nil).OK(); return nil },
		"with its account": func(s sender, _ string) error { s.Do("DELETE /v1/account", nil).OK(); return nil },
		"by a narrower scope": func(s sender, _ string) error {
			s.setScope(account.SendReply)
			return nil
		},
		"by suspension": func(s sender, _ string) error { return s.Server.App.Accounts.Suspend(account.Operator, s.OrgID, true) },
		"by a restore": func(s sender, _ string) error {
			return s.Server.App.DB.Update(func(tx *store.Tx) error { mail.AbandonOutbox(tx); return nil })
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := startSender(t, account.SendAny)
			s.relay.Answer(byMailbox)
			id := queued(s.write("busy@example.org")).ID
			s.Attempted(id, 1)
			if err := cancel(s, id); err != nil {
				t.Fatal(err)
			}
			s.relay.Answer(nil)
			s.Server.Clock.Advance(time.Hour)
			later := sender{Agent: s.owner.Claim(s.Server.Signup("later"))}
			later.Attempted(queued(later.tellHuman()).ID, 1)
			s.wantRelayed(t, s.owner.Email)
			if strings.HasPrefix(name, "by") && s.Attempted(id, 1).State != "failed" {
				t.Errorf("got %+v", s.Attempted(id, 1))
			}
		})
	}
}

// BenchmarkQueue times a 4 KB mail from request to 202, synced to disk, while the outbox sends the earlier ones.
func BenchmarkQueue(b *testing.B) {
	s := startSender(b, account.SendAny, func(cfg *config.Config) { cfg.Relay.PerDay = 0 })
	if err := s.Server.Close(); err != nil {
		b.Fatal(err)
	}
	synced, err := server.Start(s.Server.Config, server.Options{})
	if err != nil {
		b.Fatal(err)
	}
	s.Server.Server, s.Server.URL = synced, synced.Ready.URL
	req := mail.SendRequest{To: []string{"ada@example.org"}, Subject: "Hello", Text: strings.Repeat("Some words for a mail of ordinary size.\n", 100)}
	var took []time.Duration
	for b.Loop() {
		start := time.Now()
		s.post(req).Want(202)
		took = append(took, time.Since(start))
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "ms-median")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "ms-p99")
	b.ReportMetric(float64(s.relay.Connections()), "connections")
}
