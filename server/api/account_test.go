package api_test

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	st "example.com/cubby/internal/servertest"
	"example.com/cubby/mail"
	"example.com/cubby/server/lifecycle"
)

func TestInboxQuotas(t *testing.T) {
	srv := st.Start(t)
	now := clock.At(srv.Clock.Now())
	srv.Clock.Advance(now.Tomorrow().Sub(now))
	agent := srv.Signup("atlas")
	agent.Do("POST /v1/inboxes", nil).Refused(403, "inbox_limit")
	id := agent.Inbox.ID
	for range 2 {
		agent.Do("DELETE /v1/inboxes/"+id, nil).OK()
		agent.Do("POST /v1/inboxes", st.JSON{"name": "Postmaster"}).Refused(400, "name_reserved")
		inbox := agent.Do("POST /v1/inboxes", st.JSON{"name": "Shop", "display_name": "Atlas"}).Want(201).As[mail.Inbox]()
		if id = inbox.ID; !strings.HasPrefix(inbox.Address, "shop-") || *inbox.DisplayName != "Atlas" {
			t.Errorf("inbox: %+v", inbox)
		}
	}
	agent.Do("DELETE /v1/inboxes/"+id, nil).OK()
	agent.Do("POST /v1/inboxes", nil).Refused(429, "inbox_create_limit")
	srv.Clock.Advance(clock.Day)
	agent.Do("POST /v1/inboxes", nil).Want(201)
}

func TestAnUnclaimedAccountExpiresAndIsPurged(t *testing.T) {
	srv := st.Start(t)
	lost, saved := srv.Signup("lost"), srv.Signup("saved")
	srv.Deliver(codeMail("a@shop.example", "111111"), lost.Address, saved.Address)
	srv.Clock.Advance(36 * clock.Day)
	srv.Housekeep()
	lost.Do("POST /v1/inboxes", nil).Refused(403, "org_not_active")
	if info := lost.Get("/v1/account").As[lifecycle.AccountInfo](); info.Status != "expired" || len(lost.Mails("")) != 1 {
		t.Errorf("expired: %+v", info)
	}

	ada, old := srv.AddPerson("ada"), path.Base(saved.ClaimURL)
	saved.ClaimURL = saved.Do("POST /v1/account/claim-link", nil).As[map[string]string]()["claim_url"]
	ada.Do("POST /v1/claim", st.JSON{"token": old}).Refused(404, "not_found")
	saved.Do("POST /v1/claim", st.JSON{"token": path.Base(saved.ClaimURL)}).Refused(403, "forbidden")
	ada.Claim(saved)
	srv.AddPerson("bob").Do("POST /v1/claim", st.JSON{"token": path.Base(saved.ClaimURL)}).Refused(404, "not_found")
	saved.Do("POST /v1/account/claim-link", nil).Refused(409, "conflict")

	srv.Clock.Advance(clock.Day)
	srv.Housekeep()
	lost.Get("/v1/account").Refused(401, "unauthorized")
	info := saved.Get("/v1/account").As[lifecycle.AccountInfo]()
	if info.Status != "claimed" || info.ExpiresAt != 0 || info.Limits.Inboxes != 3 || info.Limits.ReceivePerMonth != 5000 || saved.Newest().Text == "" {
		t.Errorf("claimed: %+v", info)
	}
}

func TestOwnersAndReadersLookWithoutTouching(t *testing.T) {
	srv := st.Start(t)
	ada, bob := srv.AddPerson("ada"), srv.AddPerson("bob")
	agent := ada.Claim(srv.Signup("atlas"))
	srv.Deliver(codeMail("a@shop.example", "111111"), agent.Address)
	mailPath := "/v1/messages/" + agent.Mails("")[0].ID

	agent.Do("PATCH /v1/account", st.JSON{"readers": []string{"bob"}}).Refused(403, "forbidden")
	ada.Do("PATCH /v1/account", st.JSON{"readers": []string{"nobody"}}).Refused(400, "invalid_request")
	bob.Get(mailPath).Refused(404, "not_found")
	ada.Do("PATCH /v1/account", st.JSON{"readers": []string{"@bob"}}).OK()
	for _, p := range []*st.Person{ada, bob} {
		p.Get(mailPath).OK()
		wantOutcome(t, waitNow(p.Client, "require=otp"), "111111")
	}
	bob.Do("DELETE "+mailPath, nil).Refused(403, "forbidden")
	wantOutcome(t, waitNow(agent.Client, "require=otp&unread=true"), "111111")

	second := ada.Claim(srv.Signup("second"))
	ada.Get("/v1/messages").Refused(400, "invalid_request")
	agent.Get("/v1/messages?account="+second.OrgID).Refused(404, "not_found")
	ada.Do("POST /v1/account/key?account="+second.OrgID, nil).OK()
	second.Get("/v1/account").Refused(401, "unauthorized")

	agent.Do("DELETE /v1/account", nil).OK()
	ada.Get(mailPath).Refused(404, "not_found")
}

func TestAnInboxMustBeOfTheAccountThatIsNamed(t *testing.T) {
	srv := st.Start(t, st.Throwaway)
	owner, catchAll, agent := srv.Bearer(srv.Ready.HumanToken), srv.Bearer(srv.Ready.APIKey), srv.Signup("atlas")
	(&st.Person{Client: owner}).Claim(agent)
	agents := "?account=" + agent.OrgID
	for _, res := range []*st.Response{agent.Get("/v1/inboxes/new@example.org/wait"), owner.Get("/v1/inboxes/new@example.org" + agents)} {
		if p := res.Refused(404, "not_found"); !strings.Contains(p.Fix, "throwaway") {
			t.Errorf("the fix is %q", p.Fix)
		}
	}
	if made := catchAll.Get("/v1/inboxes").OK().Body; bytes.Contains(made, []byte("new@")) {
		t.Errorf("a refused request made an inbox: %s", made)
	}

	owner.Get("/v1/inboxes/new@example.org").OK()
	owner.Get("/v1/inboxes/" + agent.Address + agents).OK()
	srv.Deliver(codeMail("a@shop.example", "111111"), "new@example.org")
	owner.Do("POST /v1/messages/delete"+agents, st.JSON{"inbox": "new@example.org"}).Refused(404, "not_found")
	wantOutcome(t, waitNow(catchAll, ""), "111111")
}

func TestADisplayNameIsOneLineOrNull(t *testing.T) {
	agent := st.Start(t).Signup("atlas")
	agent.Do("PATCH /v1/inboxes/"+agent.Address, st.JSON{"display_name": "a\r\nBcc: b@example.org"}).Refused(400, "invalid_request")
	for _, step := range [][2]string{
		{`{"display_name": "Atlas"}`, `"Atlas"`}, {`{"block": []}`, `"Atlas"`}, {`{"display_name": null}`, "null"},
	} {
		if got := agent.Do("PATCH /v1/inboxes/"+agent.Address, step[0]).OK().Body; !bytes.Contains(got, []byte(`"display_name":`+step[1])) {
			t.Errorf("%s gave %s", step[0], got)
		}
	}
}

func TestIdempotencyKey(t *testing.T) {
	srv := st.Start(t)
	agent := srv.AddPerson("ada").Claim(srv.Signup("atlas"))
	c := agent.With("Idempotency-Key", "one")
	c.Do("POST /v1/inboxes", st.JSON{"name": "admin"}).Refused(400, "name_reserved") // which uses no key up

	answers := make([][]byte, 8)
	var wg sync.WaitGroup
	for i := range answers {
		wg.Go(func() { answers[i] = c.Do("POST /v1/inboxes", st.JSON{"name": "shop"}).Want(201).Body })
	}
	wg.Wait()
	srv.Restart()
	for _, answer := range append(answers, c.Do("POST /v1/inboxes", st.JSON{"name": "shop"}).Want(201).Body) {
		if !bytes.Equal(answer, answers[0]) {
			t.Errorf("answers differ:\n%s%s", answer, answers[0])
		}
	}
	c.Do("POST /v1/inboxes", st.JSON{"name": "other"}).Refused(409, "idempotency_conflict")
	srv.Clock.Advance(clock.Day)
	c.Do("POST /v1/inboxes", st.JSON{"name": "other"}).Want(201)

	c.Token = c.Do("POST /v1/account/key", nil).As[map[string]string]()["api_key"]
	if again := c.Do("POST /v1/account/key", nil).As[map[string]string]()["api_key"]; again == c.Token {
		t.Error("a secret was kept for the idempotency key")
	}
}

func TestEveryMistakeGetsAProblem(t *testing.T) {
	srv := st.Start(t, func(c *config.Config) { c.HTTP.AllowedHosts = []string{"mail.example.org"} })
	agent := srv.Signup("atlas")
	agent.Get("/v1/nothing").Refused(404, "not_found")
	for _, request := range []string{"GET /v1/inboxes/", "GET /v1/inboxes//wait?timeout=0", "GET /v1/inboxes//messages", "POST /v1/inboxes//messages"} {
		agent.Do(request, nil).Refused(404, "not_found")
	}
	agent.Get("/v1/inboxes/a%2Fwait").Refused(400, "invalid_request")
	for path, want := range map[string]string{"/v1/inbox/nothing": "application/json", "/v1/inboxes/a/nothing": "application/problem+json"} {
		if got := agent.Get(path).Want(404).Header.Get("Content-Type"); got != want {
			t.Errorf("%s is refused as %s", path, got)
		}
	}
	agent.Do("PUT /v1/account", nil).Refused(405, "method_not_allowed")
	agent.Do("POST /v1/inboxes", `{"name": `).Refused(400, "invalid_json")
	agent.Do("POST /v1/inboxes", `{"name": "`+strings.Repeat("x", 1<<20)+`"}`).Refused(413, "payload_too_large")
	srv.Anonymous().Get("/v1/account").Refused(401, "unauthorized")
	srv.Bearer(path.Base(agent.ClaimURL)).Get("/v1/account").Refused(401, "unauthorized")

	for _, host := range []string{"localhost:1", "cubby", "[::1]:80", "CUBBY.test.", "mail.example.org:443"} {
		agent.With("Host", host).Get("/v1/account").OK()
	}
	if p := agent.With("Host", "rebind.example").Get("/v1/account").Refused(421, "host_not_allowed"); !strings.Contains(p.Message, "http.allowed_hosts") {
		t.Error(p.Message)
	}
}

func TestUnclaimedCallersShareTheirNetworksRate(t *testing.T) {
	srv := st.Start(t, func(c *config.Config) { c.HTTP.RequestsPerSecond = 1 })
	one, two, claimed := srv.Signup("one"), srv.Signup("two"), srv.AddPerson("ada").Claim(srv.Signup("three"))
	one.Get("/v1/account").OK()
	one.Get("/v1/account").OK()
	srv.Clock.Advance(-time.Hour) // so that no real time refills the bucket
	two.Get("/v1/account").Refused(429, "rate_limited")
	claimed.Get("/v1/account").OK()
	srv.Clock.Advance(2 * time.Hour)
	two.Get("/v1/account").OK()
}

func TestAClientThatSendsBeforeItReadsHearsItsRefusal(t *testing.T) {
	srv := st.Start(t)
	conn, err := net.Dial("tcp", strings.TrimPrefix(srv.URL, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	const size = 16 << 20 // more than the sockets hold
	_, err = fmt.Fprintf(conn, "POST /v1/signup HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", size, strings.Repeat(" ", size))
	if status, _ := bufio.NewReader(conn).ReadString('\n'); err != nil || !strings.Contains(status, "413") {
		t.Errorf("sending: %v; answer: %q", err, status)
	}
}
