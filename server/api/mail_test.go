package api_test

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	st "example.com/cubby/internal/servertest"
	"example.com/cubby/mail"
)

func tag(address, tag string) string { return strings.Replace(address, "@", "+"+tag+"@", 1) }

// subjects joins the subjects of a list, which tests choose to be one word or begin with one.
func subjects(list []mail.Summary) string {
	var words []string
	for _, m := range list {
		words = append(words, strings.Fields(*m.Subject)[0])
	}
	return strings.Join(words, " ")
}

const withAttachment = "From: =?utf-8?q?Zo=C3=AB?= <zoe@example.org>\r\nSubject: report\r\nCc: cc@example.net\r\n" +
	"Message-ID: <r@example.org>\r\nDate: Tue, 1 Dec 2026 10:00:00 +0100\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n" +
	"--b\r\nContent-Type: text/html\r\n\r\n<p>See the <b>figures</b>.</p>\r\n" +
	"--b\r\nContent-Type: text/html; name=\"../quarterly.html\"\r\nContent-Disposition: attachment\r\nContent-Transfer-Encoding: base64\r\n\r\nPHNjcmlwdD4=\r\n--b--\r\n"

func TestReadingAMail(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	srv.Deliver(withAttachment, agent.Address)
	listed := agent.Mails("")[0]
	path := "/v1/messages/" + listed.ID
	if !listed.Unread || *listed.FromName != "Zoë" || listed.AttachmentCount != 1 || listed.Snippet != "See the figures." || listed.Trust != "untrusted" {
		t.Errorf("summary: %+v", listed)
	}

	m := agent.Get(path).As[mail.Message]()
	sum := sha256.Sum256([]byte("<script>"))
	if m.Unread || m.ReturnedBefore || m.HTML != nil || m.Headers != nil || m.Cc[0] != "cc@example.net" || *m.MessageID != "r@example.org" ||
		m.Date.String() != "2026-12-01T09:00:00.000Z" || m.Attachments[0].SHA256 != hex.EncodeToString(sum[:]) {
		t.Errorf("first read: %+v", m)
	}
	m = agent.Get(path + "?include=html,headers").As[mail.Message]()
	if !m.ReturnedBefore || !strings.Contains(*m.HTML, "<b>") || m.Headers[0].Name != "From" {
		t.Errorf("second read: %+v", m)
	}

	file := agent.Get(path + "/attachments/" + m.Attachments[0].ID).OK()
	if string(file.Body) != "<script>" || file.Header.Get("Content-Disposition") != "attachment; filename=quarterly.html" ||
		file.Header.Get("X-Content-Type-Options") != "nosniff" {
		t.Errorf("attachment: %q %v", file.Body, file.Header)
	}
	agent.Get(path+"/attachments/att_2").Refused(404, "not_found")
	agent.Get(path+"?include=text").Refused(400, "invalid_request")

	agent.Do("PATCH "+path, st.JSON{}).Refused(400, "invalid_request")
	agent.Do("PATCH "+path, st.JSON{"unread": true}).OK()
	if len(agent.Mails("?unread=true")) != 1 {
		t.Error("it is not unread again")
	}
	agent.Do("DELETE "+path, nil).OK()
	agent.Get(path).Refused(404, "not_found")
}

func TestFilters(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	srv.Deliver(st.Letter("Ada@Example.com", "one ÉTÉ", "The quick brown fox."), agent.Address)
	srv.Deliver(st.Letter("no/reply@mail.example.com", "two", "Ο ΔΡΟΜΟΣ 東京タワー"), tag(agent.Address, "shop"))
	srv.Clock.Advance(time.Hour)
	since := srv.Clock.Now().In(time.FixedZone("", 3600)).Add(-time.Minute).Format(time.RFC3339)
	srv.Deliver(st.Letter("eve@notexample.com", "three", "quick"), agent.Address)
	srv.Deliver(st.Letter("eve@vİctim.com", "four", ""), agent.Address)
	srv.Deliver(withAttachment, agent.Address)
	agent.Newest()

	for query, want := range map[string]string{
		"from=ada@EXAMPLE.com": "one", "from=example.com": "two one", "from=*@example.com": "one", "from=no*@*.example.com": "two",
		"from=@example.com": "two one", "from=*reply*": "two", "from=vİctim.com": "four", "from=a@[192.0.2.1]": "", "from=a+b@example.com": "",
		"from=victim.com": "", "to=" + agent.Address: "report four three one", "to=" + tag(agent.Address, "SHOP"): "two",
		"subject=été": "one", "since=" + since: "report four three", "unread=false": "report",
		"q=QUICK": "three one", "q=fox+quick": "one", "q=fox+slow": "", "q=δρομος": "two", "q=タワ": "two", "q=ox": "one",
		"q=quarterly+figures+zoë": "report", "q=cc@example.net": "report", "q=%2Bshop": "two", "q=quick&from=example.com": "one",
	} {
		if got := subjects(agent.Mails("?" + query)); got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
	for _, query := range []string{
		"form=a@b.c", "from=", "from=a&from=b", "to=nobody", "since=yesterday", "unread=maybe", "q=+", "q=%zz",
		"limit=0", "limit=101", "limit=ten", "cursor=x", "account=", "account=a&account=b",
		"from=@", "from=ada@", "from=a@b@c", "from=a.example,b.example", "from=Ada+Lovelace", "from=https://example.com", "from=.com",
	} {
		agent.Get("/v1/messages?"+query).Refused(400, "invalid_request")
	}
}

func TestPagingGivesEachMailOnce(t *testing.T) {
	srv := st.Start(t)
	agent := srv.Signup("atlas")
	var want, got []string
	for i := range 24 {
		if i == 10 {
			srv.Clock.Advance(-time.Hour) // the order is that of arrival, whatever the clock does
		}
		srv.Deliver(st.Letter("ada@example.org", fmt.Sprint(i), ""), agent.Address)
		want = slices.Insert(want, 0, fmt.Sprint(i))
	}
	if page := agent.Get("/v1/messages").As[mail.Page](); len(page.Messages) != 20 || !page.HasMore {
		t.Errorf("the first page has %d", len(page.Messages))
	}
	for query, pages := "", 1; ; pages++ {
		page := agent.Get("/v1/inboxes/" + agent.Inbox.ID + "/messages?limit=8" + query).As[mail.Page]()
		got = append(got, subjects(page.Messages))
		if !page.HasMore {
			if pages != 3 || page.NextCursor != nil || strings.Join(got, " ") != strings.Join(want, " ") {
				t.Errorf("pages: %q", got)
			}
			return
		}
		query = "&cursor=" + url.QueryEscape(*page.NextCursor)
	}
}

func TestDeletingManyNeedsToBeToldWhich(t *testing.T) {
	srv := st.Start(t)
	agent, other := srv.Signup("atlas"), srv.Signup("bea")
	for i := range 5 {
		var to []string
		for j := range 99 {
			to = append(to, tag(agent.Address, fmt.Sprint(j)))
		}
		srv.Deliver(st.Letter("ada@example.org", fmt.Sprint("n", i), ""), append(to, other.Address)...)
	}
	for _, body := range []any{"", st.JSON{}, st.JSON{"all": false}, st.JSON{"all": true, "form": "x"},
		st.JSON{"sent": false}, st.JSON{"sent": true, "all": false}, st.JSON{"inbox": agent.Address, "unread": nil},
		"\ufeff" + `{"all": true, "unread": null}`,
		st.JSON{"inbox": agent.Address, "from": ""}, st.JSON{"inbox": agent.Address, "from": nil}, st.JSON{"inbox": "", "all": true}} {
		agent.Do("POST /v1/messages/delete", body).Refused(400, "invalid_request")
	}
	agent.Do("POST /v1/messages/delete?subject=n1", st.JSON{"all": true}).Refused(400, "invalid_request")
	agent.Do("POST /v1/messages/delete", st.JSON{"inbox": other.Address}).Refused(404, "not_found")
	agent.Do("DELETE /v1/inboxes/"+tag(agent.Address, "1"), nil).Refused(400, "invalid_request")

	for _, step := range []struct {
		body st.JSON
		want int
	}{{st.JSON{"inbox": tag(agent.Address, "1")}, 5}, {st.JSON{"subject": "n1"}, 98}, {st.JSON{"all": true}, 392}} {
		if got := agent.Do("POST /v1/messages/delete", step.body).As[struct{ Deleted int }]().Deleted; got != step.want {
			t.Errorf("%v deleted %d, want %d", step.body, got, step.want)
		}
	}
	if len(other.Mails("")) != 5 || other.Newest().Subject == nil {
		t.Error("another account's copies went too")
	}
}

func TestThreads(t *testing.T) {
	srv := st.Start(t)
	agent, other := srv.Signup("atlas"), srv.Signup("bea")
	send := func(subject string, headers ...string) mail.Summary {
		srv.Deliver(st.Letter("ada@example.org", subject, "", append(headers, "Message-ID: <"+subject+"@x>")...), agent.Address, other.Address)
		return agent.Mails("")[0]
	}
	first := send("early", "In-Reply-To: <root@x>") // before its parent
	send("root")
	send("unrelated")
	send("chained", "In-Reply-To: <early@x>")
	last := send("far", "References: <root@x> <lost@x>")

	list := func() string {
		var all []mail.Summary
		for _, m := range agent.Get("/v1/threads/" + last.ThreadID).As[mail.Thread]().Messages {
			all = append(all, m.Summary)
		}
		return subjects(all)
	}
	if got := list(); got != "early root chained far" {
		t.Errorf("thread: %s", got)
	}
	other.Get("/v1/threads/"+last.ThreadID).Refused(404, "not_found")
	agent.Get("/v1/threads/"+agent.Inbox.ID).Refused(404, "not_found")
	agent.Do("DELETE /v1/messages/"+first.ID, nil).OK()
	if got := list(); got != "root chained far" {
		t.Errorf("without its first mail: %s", got)
	}
	send("late", "In-Reply-To: <early@x>")
	if got := list(); got != "root chained far late" {
		t.Errorf("with an answer to the deleted mail: %s", got)
	}
}

func TestRetentionKeepsWhatIsUnacked(t *testing.T) {
	srv := st.Start(t, func(c *config.Config) { c.Mail.Retention = config.Duration(2 * clock.Day) })
	agent := srv.Signup("atlas")
	srv.Deliver(st.Letter("ada@example.org", "old", ""), agent.Address)
	agent.Do("PATCH /v1/account", st.JSON{"mail_events": true}).OK()
	srv.Deliver(st.Letter("ada@example.org", "unacked", ""), agent.Address)
	agent.Do("PATCH /v1/account", st.JSON{"mail_events": false}).OK()
	srv.Clock.Advance(clock.Day)
	srv.Deliver(st.Letter("ada@example.org", "new", ""), agent.Address)
	srv.Clock.Advance(clock.Day)
	srv.Housekeep()
	if got := subjects(agent.Mails("")); got != "new unacked" {
		t.Errorf("left: %s", got)
	}
}
