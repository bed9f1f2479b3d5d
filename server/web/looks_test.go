package web_test

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/cubby/config"
	"example.com/cubby/internal/servertest"
)

var screenshots = flag.String("screenshots", "", "a `folder` for pictures of every page: wide and narrow, light and dark")

// faults lists what keeps a page from being used on a phone or with a screen reader.
const faults = `() => [
	document.documentElement.scrollWidth > 390 && "it scrolls sideways",
	...[...document.querySelectorAll("a, button, h2, .badge")].filter((e) => e.checkVisibility() && !e.matches(".clip *")).map((e) => {
		const { width, right } = e.getBoundingClientRect();
		return (!width || right > 390) && "cut off: " + e.textContent;
	}),
	document.querySelectorAll("h1").length !== 1 && "it has not one h1",
	...[...document.querySelectorAll("input:not([type=hidden], [hidden]), select, textarea")].map((e) => !e.labels.length && !e.ariaLabel && "no label: " + e.name),
	...[...document.querySelectorAll("a, button")].map((e) => !e.textContent.trim() && !e.ariaLabel && "no name: " + e.outerHTML),
	...[...document.querySelectorAll("[id]")].map((e) => e.getAttribute("id")).map((id, i, ids) => ids.indexOf(id) !== i && "a repeated id: " + id),
].filter(Boolean)`

func TestEveryPageSuitsAPhoneAndAScreenReader(t *testing.T) {
	w := newWorld(t)
	b := openBrowser(t, w.Server)
	b.phone()
	for _, page := range w.pages() {
		if page[0] == "home" {
			b.join(w.ada)
		}
		b.open(page[1])
		b.inspect(page[0])
	}
	for _, state := range [][4]string{
		{"secret", "/", "Add an agent", "Run this"},
		{"confirm", "/bots/scout", "Delete bot", "Cancel"},
		{"unfolded", "/parleys/release-crew/members", "Access", "Permissions"},
		{"refused", "/parleys/release-crew", "Send", "Choose whom"},
		{"not-found", "/nowhere", "", "Not found"},
	} {
		b.open(state[1])
		if state[2] == "Send" {
			b.fill("Message", "Is anyone there?")
		}
		if state[2] != "" {
			b.click(state[2])
		}
		b.see(state[3])
		b.inspect(state[0])
	}

	b.join(w.AddPerson("newcomer"))
	for _, path := range []string{"/", "/mail", "/parleys", "/bots"} {
		b.open(path)
		b.inspect("empty" + strings.ReplaceAll(path, "/", "-"))
	}
}

func TestPagesSuitLongNamesAndLongLists(t *testing.T) {
	long := func(start string) string { return (start + "-warehouseinventoryreconciliationworker")[:40] }
	srv := servertest.Start(t, func(cfg *config.Config) { cfg.Signup.PerMinute, cfg.Signup.PerDay = 0, 0 })
	ada, grace, crew := srv.AddAdmin(long("ada")), srv.AddPerson(long("grace")), long("crew")
	ada.AddParley(crew)
	var agent *servertest.Agent
	for n := range 26 {
		agent = ada.Claim(srv.Signup(long(fmt.Sprint("agent", n))))
		ada.AddParley(long(fmt.Sprint("parley", n)))
	}
	agent.Do("POST /v1/inboxes", servertest.JSON{"name": long("second")}).Want(http.StatusCreated)
	srv.Deliver(htmlLetter(long("Sender")+" <"+long("no-reply")+"@harbor.example>", strings.Repeat("Subject", 20), signInMail, strings.Repeat("file", 30)), agent.Address)
	var bots []string
	for n := range 6 {
		bots = append(bots, ada.AddBot(long(fmt.Sprint("bot", n)), crew).Name)
		ada.SetReplyMode(crew, bots[n], "approve")
	}
	var chat string
	for set := 1; set < 1<<len(bots); set++ { // one conversation with each set of them
		var to []string
		for n, bot := range bots {
			if set>>n&1 == 1 {
				to = append(to, bot)
			}
		}
		chat = "/parleys/" + crew + "/c/" + ada.Send(crew, strings.Repeat("x", 200), to...).ConvKey
	}
	grace.AddBot(long("guest")).Do("POST /v1/parleys/"+crew+"/join", servertest.JSON{"reason": strings.Repeat("x", 200)}).OK()

	v := signedIn(ada)
	for _, list := range []struct {
		address, row string
		want         int
	}{{"/parleys/" + crew, `id="ck_`, 63}, {"/admin/accounts", `value="limits.save"`, 26}, {"/profile", "<code>account.claim</code>", 26}} {
		if n := strings.Count(v.everyPage(list.address), list.row); n != list.want {
			t.Errorf("%s lists %d, want %d", list.address, n, list.want)
		}
	}

	b := openBrowser(t, srv)
	b.open("/")
	b.fill("Email or handle", ada.Handle)
	b.fill("Password", password+kb.Enter)
	b.inSight(".me")
	b.phone()
	for name, address := range map[string]string{
		"home": "/", "account": "/accounts/" + agent.OrgID, "message": "/mail/" + agent.Mails("")[0].ID, "bot": "/bots/" + bots[0],
		"chat": chat, "members": "/parleys/" + crew + "/members", "all-accounts": "/admin/accounts",
	} {
		b.open(address)
		b.inspect("long-" + name)
	}
	b.open("/admin/people")
	b.click("More")
	b.inspect("long-people")
	b.open("/parleys/" + crew)
	b.inspect("long-parley")
	b.click("New conversation")
	b.inSight("#first-message h2")
}

// inspect checks the open page at a phone's width, and takes its pictures if they are wanted.
func (b *tab) inspect(name string) {
	b.t.Helper()
	for _, fault := range b.await[[]string](faults) {
		b.t.Errorf("%s: %s", name, fault)
	}
	if *screenshots != "" {
		b.photograph(name + "-phone")
		b.do(chromedp.EmulateViewport(1280, 900))
		b.photograph(name + "-wide")
		b.phone()
	}
}

func (b *tab) photograph(name string) {
	for _, scheme := range []string{"light", "dark"} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
		b.call(emulation.SetEmulatedMedia, media)
		if err := os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), b.run(chromedp.FullScreenshot(100)), 0o644); err != nil {
			b.t.Fatal(err)
		}
	}
}
