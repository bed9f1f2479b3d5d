package trials_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"example.com/cubby/client"
	"example.com/cubby/config"
	"example.com/cubby/internal/dnstest"
	st "example.com/cubby/internal/servertest"
	"example.com/cubby/mail"
	"example.com/cubby/mail/verify"
	"example.com/cubby/server/lifecycle"
	"example.com/cubby/store"
	feeds "example.com/cubby/store/feed"
)

func TestSilentDNSLosesNoMail(t *testing.T) {
	t.Parallel()
	dns := dnstest.Start(t, dnstest.TXT("example.org", "v=spf1 ip4:127.0.0.1 -all"))
	srv := st.Start(t, func(c *config.Config) { c.Mail.VerifySenders, c.Mail.Resolver = new(true), dns.Addr })
	open, picky := srv.Signup("atlas"), srv.Signup("bea")
	picky.Do("PATCH /v1/inboxes/"+picky.Address, st.JSON{"allow": []string{"example.org"}}).OK()
	raw := st.Letter("ada@example.org", "Your code", "Your code is 482913.")

	dns.Silence(".")
	undecided := srv.DialSMTP()
	undecided.Envelope("ada@example.org", picky.Address)
	undecided.Say("DATA", 354)
	check(t, undecided.PrintfLine("%s.", raw))
	srv.Deliver(raw, open.Address)
	undecided.Expect("a mail that only DNS could admit", 451)
	got := open.Get("/v1/wait?timeout=0&require=otp&from=example.org").As[mail.WaitResult]().Messages
	if len(got) != 1 || got[0].SenderTrust != verify.Unauthenticated {
		t.Errorf("the wait gave %+v", got)
	}

	dns.Restore(".")
	srv.Deliver(raw, picky.Address)
	if got := picky.Mails(""); len(got) != 1 || got[0].SenderTrust != verify.AlignedPass {
		t.Errorf("the retry gave %+v", got)
	}
}

func TestAHungReceiverIsGivenUpAndTriedAgain(t *testing.T) {
	t.Parallel()
	srv := st.Start(t, st.LoopbackWebhooks)
	ada := srv.AddPerson("ada")
	ada.AddParley("lab")
	bot := ada.AddBot("sunny", "lab")
	receiver := bot.Hook("/v1/bots/sunny/webhook")
	receiver.Answer(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusProcessing) // a sign of life must not buy it time
		<-r.Context().Done()
	})

	first, second := ada.Send("lab", "one", "sunny"), ada.Send("lab", "two", "sunny")
	receiver.Next()
	receiver.Answer(nil)
	if got := bot.Feed("").Messages; len(got) != 2 {
		t.Errorf("meanwhile the feed has %+v", got)
	}
	until(t, "the push has failed", func() bool {
		time.Sleep(100 * time.Millisecond)
		return ada.Get("/v1/bots/sunny/webhook").As[struct{ Failures int }]().Failures == 1
	})
	srv.Clock.Advance(time.Minute)
	if a, b := receiver.Next().Message.ID, receiver.Next().Message.ID; a != first.ID || b != second.ID {
		t.Errorf("pushed %s and %s, want %s and %s", a, b, first.ID, second.ID)
	}
}

func nothingDue(srv *st.Server) bool {
	due, _ := srv.App.DB.Read(func(tx *store.Tx) ([]string, error) { return slices.Collect(feeds.Due(tx)), nil })
	return len(due) == 0
}

func TestAClockThatStepsKeepsOrder(t *testing.T) {
	t.Parallel()
	srv := st.Start(t, st.LoopbackWebhooks)
	ada := srv.AddPerson("ada")
	ada.AddParley("lab")
	agent, sender, reader := srv.Signup("atlas"), ada.AddBot("scout", "lab"), ada.AddBot("sunny", "lab")
	receiver := reader.Hook("/v1/bots/sunny/webhook")

	var feed lifecycle.InboxPage
	var mails, messages []string
	var conversation string
	for _, step := range []time.Duration{0, -time.Hour, 25 * time.Hour, -48 * time.Hour, -time.Second, 24 * time.Hour} {
		srv.Clock.Advance(step)
		srv.Housekeep()
		if step < -time.Hour {
			srv.Restart()
		}
		srv.Deliver(st.Letter("shop@example.org", "Your code", "Your code is 482913."), agent.Address)
		got := agent.Get("/v1/wait?timeout=0&require=otp").As[mail.WaitResult]().Messages
		if len(got) != 1 || slices.Contains(mails, got[0].ID) {
			t.Fatalf("after a step of %s the wait gave %+v", step, got)
		}
		receipt := sender.Send("lab", "hello", "sunny")
		feed = reader.Feed(fmt.Sprint("?after=", feed.NextCursor))
		if len(feed.Messages) != 1 || feed.Messages[0].ID != receipt.ID {
			t.Fatalf("after a step of %s the feed gave %+v", step, feed)
		}
		until(t, "it is pushed", func() bool { return receiver.Next().Message.ID == receipt.ID }) // the restart may repeat a push
		until(t, "the push is noted", func() bool { return nothingDue(srv) })                     // or the next step would time it out
		mails, messages, conversation = append(mails, got[0].ID), append(messages, receipt.ID), receipt.ConvKey
	}

	var listed, history []string
	for _, m := range slices.Backward(agent.Mails("")) {
		listed = append(listed, m.ID)
	}
	for _, m := range reader.Get("/v1/parleys/lab/conversations/" + conversation).As[client.History]().Messages {
		history = append(history, m.ID)
	}
	if !slices.Equal(listed, mails) || !slices.Equal(history, messages) {
		t.Errorf("listed %v, want %v\nthe conversation has %v, want %v", listed, mails, history, messages)
	}
}
