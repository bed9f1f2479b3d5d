package web_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/cubby/internal/need"
	"example.com/cubby/internal/servertest"
)

func TestMailOfSeveralAccountsIsPagedInOrder(t *testing.T) {
	srv := servertest.Start(t)
	ada := srv.AddPerson("ada")
	agents := []*servertest.Agent{ada.Claim(srv.Signup("one")), ada.Claim(srv.Signup("two")), ada.Claim(srv.Signup("idle"))}
	var all, odd []string
	for n := range 120 {
		subject := fmt.Sprintf("No%03d", n)
		srv.Deliver(servertest.Letter("eve@example.org", subject, []string{"Even.", "Odd."}[n%2]), agents[n%7%2].Address)
		if all = append(all, subject); n%2 == 1 {
			odd = append(odd, subject)
		}
	}
	v := signedIn(ada)
	for address, want := range map[string][]string{"/mail": all, "/mail?q=odd": odd} {
		got := regexp.MustCompile(`No\d{3}`).FindAllString(v.everyPage(address), -1)
		if slices.Reverse(got); !slices.Equal(got, want) {
			t.Errorf("%s lists %v", address, got)
		}
	}
	v.get("/mail?q=nowhere").shows("No mail matches")
	older := v.get("/mail").find(`href="([^"]+)" rel="next"`)
	v.get(older+"&q=No119").shows("No older mail matches", `href="/mail">Clear search`)
	v.get("/mail?cursor=nonsense").status(http.StatusBadRequest)
}

func TestSentMailShowsInItsThread(t *testing.T) {
	srv := servertest.Start(t, servertest.StartRelay(t, servertest.RelayOptions{}).Use, servertest.Vouch(t, "example.org"))
	ada := srv.AddPerson("ada")
	agent, v := ada.Claim(srv.Signup("atlas")), signedIn(ada)
	srv.Deliver(servertest.Letter("eve@example.org", "Question", "When?", "Message-ID: <1@example.org>"), agent.Address)
	question := agent.Mails("")[0]
	reply := agent.Do("POST /v1/threads/"+question.ThreadID+"/reply", servertest.JSON{"text": "At noon."}).As[struct{ ID string }]().ID
	agent.Attempted(reply, 1)

	v.get("/mail/"+question.ID).shows("Verified sender", "Thread", "To eve@example.org", ">Sent<", "At noon.")
	v.get("/mail/"+reply).shows("Delivery", ">Sent<").lacks("Unverified")
	v.get("/mail?folder=sent").shows("At noon.").lacks("When?")
}

func TestDownloadsCannotRun(t *testing.T) {
	srv := servertest.Start(t)
	ada := srv.AddPerson("ada")
	agent, v := ada.Claim(srv.Signup("atlas")), signedIn(ada)
	raw := htmlLetter("eve@example.org", "Files", "Here.", "../run.js")
	srv.Deliver(raw, agent.Address)
	page := "/mail/" + agent.Mails("")[0].ID

	h := v.get(page + "/attachments/att_2").shows(`document.title = "ran"`).Header
	if h.Get("Content-Disposition") != "attachment; filename=run.js" || h.Get("Content-Type") != "application/octet-stream" || h.Get("X-Content-Type-Options") != "nosniff" {
		t.Errorf("the headers are %v", h)
	}
	if got := string(v.get(page + "/raw").Body); got != raw {
		t.Errorf("the download is %q", got)
	}
}

func TestRealMailShowsInEveryView(t *testing.T) {
	samples, _ := filepath.Glob(filepath.Join(need.Shared(t, "mail-samples"), "*", "*.eml"))
	if len(samples) == 0 {
		t.Fatal("there are no samples")
	}
	srv := servertest.Start(t)
	ada := srv.AddPerson("ada")
	agent, v := ada.Claim(srv.Signup("atlas")), signedIn(ada)
	for _, name := range samples {
		raw, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		srv.Deliver(string(raw)+"\r\n", agent.Address)
		page := v.get("/").find(`href="(/mail/eml_\w+)"`)
		for _, view := range []string{"?view=text", "?view=headers", "?view=source", "/html"} {
			if a := v.get(page + view); a.Status != http.StatusOK || !utf8.Valid(a.Body) {
				t.Errorf("%s%s: status %d, valid UTF-8 %v", filepath.Base(name), view, a.Status, utf8.Valid(a.Body))
			}
		}
	}
}

func TestFrameKeepsTheLookAndNothingElse(t *testing.T) {
	srv := servertest.Start(t)
	ada := srv.AddPerson("ada")
	agent, v := ada.Claim(srv.Signup("atlas")), signedIn(ada)
	frame := func(body string) answer {
		srv.Deliver(htmlLetter("eve@example.org", "Look", body, "a.js"), agent.Address)
		return v.get("/mail/" + agent.Mails("")[0].ID + "/html").status(http.StatusOK)
	}
	for _, c := range []struct{ body, keeps, drops string }{
		{`<style>td > a{color:red}</style><table bgcolor=#eee><td style="padding:4px">x`, `td > a{color:red}`, ""},
		{`<td style="padding:4px" onclick="go()">x`, `style="padding:4px"`, "onclick"},
		{`<img src="CID:Logo%40example.com" alt=Logo>`, `src="data:image/png;base64,iVBOR`, "cid:"},
		{`<p style="background:url('cid:logo@example.com')">x`, `url("data:image/png;base64,iVBOR`, "cid:"},
		{`<img src="https://remote.example/p.gif" alt="A chart">`, `alt="A chart"`, "remote.example"},
		{`<style>p{background:URL( //remote.example/p.gif )}</style>`, `url("")`, "remote.example"},
		{`<a href="https://harbor.example/?a=1&amp;b=2">Go</a><a href="javascript:go()">No</a>`, `href="https://harbor.example/?a=1&b=2"`, "javascript"},
		{`<a href="/profile" target=_top>Here</a>`, "Here", "/profile"},
		{`<style>p{content:"</p><script>go()</script>"}</style>Text`, "Text", "</script>"},
		{`<form action="https://remote.example"><input type=password>Name</form><script>go()</script>`, "Name", "go()"},
		{`<title>Hidden</title><textarea><b>x</textarea>Fish &amp; chips`, "Fish & chips", "<b>"},
	} {
		if a := frame(c.body).shows(c.keeps); c.drops != "" {
			a.lacks(c.drops)
		}
	}
	if a := frame(strings.Repeat("<img src=cid:logo@example.com>\n", 100_000)); len(a.Body) > 12<<20 {
		t.Errorf("one image, named again and again, made %d bytes", len(a.Body))
	}
}
