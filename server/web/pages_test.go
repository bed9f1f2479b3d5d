package web_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"example.com/cubby/internal/servertest"
)

func TestEveryPageIsGuarded(t *testing.T) {
	w := newWorld(t)
	v := stranger(w.Server)
	for _, page := range w.pages() {
		if page[0] == "home" {
			v = signedIn(w.ada)
		}
		a := v.get(page[1]).status(http.StatusOK).lacks("ZgotmplZ", ` style="`, "<no value>")
		policy := a.Header.Get("Content-Security-Policy")
		if !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", page[0], policy)
		}
		if a.Header.Get("Referrer-Policy") != "strict-origin" || a.Header.Get("Cache-Control") != "no-store" {
			t.Errorf("%s has the headers %v", page[0], a.Header)
		}
	}
}

func TestAnotherPersonsPagesAreNotFound(t *testing.T) {
	w := newWorld(t)
	admin := signedIn(w.AddAdmin("linus")) // not even an admin sees them
	account, message := "/accounts/"+w.scout.OrgID, "/mail/"+w.mailID
	for _, path := range []string{
		account, account + "/inboxes", account + "/refusals", account + "/settings",
		message, message + "/html", message + "/raw", message + "/attachments/att_1",
		"/parleys/release-crew", "/parleys/release-crew/members", "/parleys/release-crew/settings", w.chat, "/bots/scout", "/no/such/page",
	} {
		admin.get(path).status(http.StatusNotFound).shows("There is no such page").lacks("Harbor", "scout", "deploy")
	}
	for path, do := range map[string]string{account + "/settings": "account.delete", message: "mail.delete", "/parleys/release-crew/settings": "parley.delete"} {
		admin.post(path, "do", do).status(http.StatusNotFound)
		admin.post(path, "do", do, "confirmed", "yes").status(http.StatusNotFound)
	}
	admin.get("/mail?q=harbor").status(http.StatusOK).lacks("Confirm your")
	admin.get("/accounts/org_postmaster?inbox=" + w.scout.Inbox.ID).status(http.StatusNotFound)
	w.scout.Get("/v1/messages/" + w.mailID).OK()

	member := signedIn(w.grace)
	member.get(w.chat).status(http.StatusNotFound)
	member.get("/parleys/release-crew").status(http.StatusOK).shows("changelog").lacks("deploy", "smoke tests", "reviewer")
	for _, path := range []string{"/admin", "/admin/people", "/admin/accounts", "/admin/doctor"} {
		member.get(path).status(http.StatusForbidden).lacks("ada@example.com", "scout")
	}
}

func TestEveryFormRefusesOtherOriginsAndLargeBodies(t *testing.T) {
	srv := servertest.Start(t)
	ada := signedIn(srv.AddAdmin("ada"))
	foreign := &visitor{ada.With("Origin", "https://elsewhere.example"), t}
	forms := 0
	for _, route := range srv.Edge.Routes() {
		path, ok := strings.CutPrefix(regexp.MustCompile(`\{\w+\}`).ReplaceAllString(route, "x"), "POST ")
		if !ok || regexp.MustCompile(`^/(v1|oauth|mcp)\b`).MatchString(path) {
			continue
		}
		forms++
		foreign.post(path).status(http.StatusForbidden).shows("another site")
		ada.Prepare = func(r *http.Request, _ []byte) { r.Header.Set("Expect", "100-continue") }
		ada.post(path, "text", strings.Repeat("x", 1<<20)).status(http.StatusRequestEntityTooLarge)
	}
	if forms < 15 {
		t.Errorf("only %d pages have forms", forms)
	}
}

func TestEmptyPagesAdviseWhatWouldWork(t *testing.T) {
	srv := servertest.Start(t)
	ada := srv.AddAdmin("ada")
	v := signedIn(ada)
	pages := []string{"/", "/mail", "/admin/accounts"}
	for _, page := range pages {
		v.get(page).shows("cubby signup --name my-agent --url " + srv.URL)
	}
	v.get("/accounts/org_postmaster").shows("No mail yet").lacks("cubby wait")
	v.get("/mail?folder=sent").shows("No sent mail", "cubby send")

	agent := srv.Signup("atlas")
	v.submit("/admin", "signups.pause")
	v.get("/").shows("No mail yet").lacks("cubby signup")
	ada.Claim(agent)
	v.get("/").shows("cubby wait --code")
	agent.Do("DELETE /v1/account", nil).OK()
	v.get("/admin/accounts").shows("No accounts yet").lacks("cubby signup")
}

func TestAssetsAreSmallAndKept(t *testing.T) {
	v := stranger(servertest.Start(t))
	total := 0
	for _, link := range regexp.MustCompile(`/assets/[^"]+`).FindAllString(string(v.get("/signin").Body), -1) {
		a := v.get(link).status(http.StatusOK)
		if total += len(a.Body); !strings.Contains(a.Header.Get("Cache-Control"), "immutable") {
			t.Errorf("%s is not kept", link)
		}
	}
	if total < 10_000 || total > 100_000 {
		t.Errorf("the assets weigh %d bytes", total)
	}
	tag := v.get("/assets/app.css").status(http.StatusOK).Header.Get("ETag")
	v.With("If-None-Match", tag).Get("/assets/app.css").Want(http.StatusNotModified)
	v.get("/assets/layout.html").status(http.StatusNotFound)
}
