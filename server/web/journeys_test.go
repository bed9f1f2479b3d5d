package web_test

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/cubby/internal/servertest"
	"example.com/cubby/mail"
	"example.com/cubby/parley"
	"example.com/cubby/server/lifecycle"
)

func TestFirstAdminInvitesAColleague(t *testing.T) {
	srv := servertest.Start(t)
	b := openBrowser(t, srv)
	b.open(srv.Ready.SetupURL)
	b.fill("Name", "Ada")
	b.fill("Handle", "admin")
	b.fill("Email", "ada@example.com")
	b.fill("Password", password)
	b.click("Create admin")
	b.see(`The handle "admin" is reserved.`)
	b.wantField("Email", "ada@example.com")
	b.fill("Handle", "ada")
	b.fill("Password", password+kb.Enter)
	b.see("Nothing needs you")

	b.click("Admin")
	b.click("People")
	b.fill("Handle", "grace")
	b.fill("Email", "grace@example.com")
	b.click("Invite")
	link := b.snippet()
	b.click("Sign out")
	b.see("Email or handle")

	b.open(link)
	b.fill("Password", password)
	b.click("Set password")
	b.click("Sign out")
	b.fill("Email or handle", "grace@example.com")
	b.fill("Password", "not the password")
	b.click("Sign in")
	b.see("do not match")
	b.wantField("Email or handle", "grace@example.com")
	b.fill("Password", password)
	b.click("Sign in")
	b.see("Nothing needs you")
	b.seeNo("Admin")

	for _, spent := range []string{link, srv.Ready.SetupURL} {
		b.open(spent)
		b.see("This link has been used")
	}
}

func TestClaimingAnAccountRaisesItsLimits(t *testing.T) {
	srv := servertest.Start(t)
	signedIn(srv.AddPerson("ada"))
	agent := srv.Signup("atlas")

	b := openBrowser(t, srv)
	b.open(agent.ClaimURL)
	b.fill("Email or handle", "ada")
	b.fill("Password", password)
	b.click("Sign in")
	b.see(agent.Address)
	b.click("Claim")
	b.see("no longer expires")
	b.see("of 5,000")
	if a := agent.Get("/v1/account").As[lifecycle.AccountInfo](); a.Owner != "@ada" || a.Limits.Plan != srv.Config.Claimed {
		t.Errorf("the account is %+v", a)
	}
}

// Over plain HTTP a browser has no clipboard API and sends no Sec-Fetch-Site.
func TestMailArrivesAndItsCodeIsCopied(t *testing.T) {
	for name, host := range map[string]string{"loopback": "127.0.0.1", "plain HTTP": plainHost} {
		t.Run(name, func(t *testing.T) {
			srv := servertest.Start(t)
			ada := srv.AddPerson("ada")
			agent := ada.Claim(srv.Signup("atlas"))
			ada.Link = strings.Replace(ada.Link, "127.0.0.1", host, 1)

			b := openBrowser(t, srv)
			b.join(ada)
			b.click("Mail")
			b.fill("Search mail", "half typed")
			srv.UntilWatched(mail.Topic(agent.OrgID), 1)
			srv.Deliver(htmlLetter("Harbor <accounts@harbor.example>", "Confirm your address", signInMail, "a.js"), agent.Address)
			b.see("Confirm your address")
			b.do(chromedp.KeyEvent(" on"))
			b.wantField("Search mail", "half typed on")

			b.click("Confirm your address")
			b.click("Copy", "482913")
			b.see("Copied")
			srv.Until("the inline image is drawn", func() bool { return b.paints(logoColor) })
			b.click("Text")
			b.see("Your verification code is")
			b.click("Mail")
			b.paste("Search mail")
			b.wantField("Search mail", "482913")
			if !agent.Mails("")[0].Unread {
				t.Error("looking at the mail marked it read for the agent")
			}
		})
	}
}

// paints reports whether the screen has a pixel of this colour.
func (b *tab) paints(c color.RGBA) bool {
	img, err := png.Decode(bytes.NewReader(b.run(chromedp.CaptureScreenshot())))
	if err != nil {
		b.t.Fatal(err)
	}
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if color.RGBAModel.Convert(img.At(x, y)) == c {
				return true
			}
		}
	}
	return false
}

func (b *tab) paste(label string) {
	b.fill(label, "")
	b.call(input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Commands: []string{"paste"}})
}

func TestSupervisingABotFromAPhone(t *testing.T) {
	srv := servertest.Start(t)
	ada, bot := srv.AddPerson("ada"), srv.NewBot("sunny")
	b := openBrowser(t, srv)
	b.phone()
	b.join(ada)
	b.click("Parleys")
	b.fill("Name of a new parley", "crew")
	b.click("Create parley")
	b.see("Nobody to write to yet")

	b.click("Home")
	b.see("Nothing needs you")
	b.see(bot.Register(ada.Email).As[parley.BotInfo]().Fingerprint)
	b.click("Claim")
	b.see("can now ask to join")
	bot.Do("POST /v1/parleys/crew/join", servertest.JSON{"reason": "I can help"}).OK()
	b.click("Approve", "I can help")
	b.see("Nothing needs you")

	b.open("/parleys/crew")
	b.fill("Message", "Hello, Sunny")
	b.click("Send")
	b.see("You\n")
	b.fill("Message", "What is")
	bot.Send("crew", "Hello, Ada", "@ada")
	b.see("Hello, Ada")
	b.do(chromedp.KeyEvent(" new?")) // the draft and the focus have outlasted the update
	b.click("Send")
	b.wantField("Message", "")
	if heard := string(bot.Get("/v1/inbox").Body); !strings.Contains(heard, "Hello, Sunny") || !strings.Contains(heard, "What is new?") {
		t.Errorf("the bot heard %s", heard)
	}

	b.click("Back to crew")
	b.click("Members")
	b.click("Approve", "Replies")
	b.see("wait for an owner")
	key := bot.Send("crew", "May I deploy?", "@ada").ConvKey
	bot.Send("crew", "May I drop the database?", "@ada")
	b.click("Home")
	b.see("Needs you")
	b.click("Approve", "May I deploy?")
	b.see("Approved and delivered")
	b.open("/parleys/crew/c/" + key)
	b.fill("Message", "No")
	b.click("Reject", "drop the database")
	b.see("The bot has been told")
	b.wantField("Message", "No")

	var got []string
	for _, m := range bot.Get("/v1/parleys/crew/conversations/" + key).As[parley.History]().Messages[3:] {
		got = append(got, fmt.Sprintf("%s %s", m.Body, m.Status))
	}
	if want := `[{"text":"May I drop the database?"} rejected {"text":"May I deploy?"} delivered]`; fmt.Sprint(got) != want {
		t.Errorf("the history ends with %v", got)
	}
}

func TestMarkupStaysTextAndFetchesNothing(t *testing.T) {
	var fetched atomic.Int32
	remote := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { fetched.Add(1) }))
	defer remote.Close()
	markup := func(where string) string { return fmt.Sprintf(`<img src=%s id=x>%s</title>`, remote.URL, where) }

	srv := servertest.Start(t)
	ada := srv.AddPerson("ada")
	agent := ada.Claim(srv.Signup("atlas"))
	ada.AddParley("crew")
	b := openBrowser(t, srv)
	b.join(ada)
	literal := func(where ...string) {
		t.Helper()
		for _, w := range where {
			b.see(markup(w))
		}
		b.await[bool](`() => !document.getElementById("x") || null`)
	}

	// These reach the open page live, and the next as it loads.
	srv.Deliver(servertest.Letter(`"`+markup("name")+`" <eve@example.org>`, markup("subject"), markup("body")), agent.Address)
	ada.AddBot("moony").Do("POST /v1/parleys/crew/join", servertest.JSON{"reason": markup("reason")}).OK()
	key := ada.AddBot("sunny", "crew").Send("crew", markup("message"), "@ada").ConvKey
	literal("name", "subject", "reason", "message")
	b.open("/parleys/crew/c/" + key)
	literal("message")
	for _, view := range []string{"text", "headers", "source"} {
		b.open("/mail/" + agent.Mails("")[0].ID + "?view=" + view)
		literal("name", "subject")
	}
	literal("body")

	srv.Deliver(htmlLetter("eve@example.org", "Pictures", strings.ReplaceAll(`<link rel=stylesheet href=URL/a><meta http-equiv=refresh content="0;URL/b">
<style>@import "URL/c"; p{background:url(URL/d)} h1{background:image-set("URL/e" 1x)} @font-face{font-family:f;src:u\72l(URL/f)}</style>
<body background=URL/g><h1 style="font-family:f">Look</h1><p><img src=URL/h srcset="URL/i 2x"><script>fetch("URL/j")</script><iframe src=URL/k></iframe>
<video poster=URL/l></video><svg><image href="URL/m"/></svg><img src="cid:logo@example.com" onload="fetch('URL/n')">`, "URL", remote.URL), markup("file")), agent.Address)
	page := "/mail/" + agent.Mails("")[0].ID
	b.open(page)
	literal("file")
	b.open(page + "/html")
	b.await[bool](`() => origin === "null" && [...document.images].some((i) => i.naturalWidth === 44) || null`)
	if n := fetched.Load(); n != 0 {
		t.Errorf("the browser made %d requests for a stranger", n)
	}
}

func TestAnotherSitesFormIsRefused(t *testing.T) {
	srv := servertest.Start(t)
	ada := srv.AddPerson("ada")
	// Another port is the same site, so the browser does send the cookie.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><form method=post action="%s/parleys"><input type=hidden name=name value=planted><button>Go</button></form>`, srv.URL)
	}))
	defer other.Close()

	b := openBrowser(t, srv)
	b.join(ada)
	b.open(other.URL)
	b.click("Go")
	b.see("came from a page of another site")
	b.open("/parleys/planted")
	b.see("There is no such page")
}

func TestManyTabsStayLiveUntilSignOut(t *testing.T) {
	srv := servertest.Start(t)
	ada := srv.AddPerson("ada")
	agent := ada.Claim(srv.Signup("atlas"))
	first := openBrowser(t, srv)
	first.join(ada)
	tabs := []*tab{first}
	for range 7 { // more than a browser's connections to one host
		b := first.another()
		b.open("/mail")
		tabs = append(tabs, b)
	}
	for _, b := range tabs {
		b.call(emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	}
	srv.UntilWatched(mail.Topic(agent.OrgID), len(tabs))
	srv.Deliver(servertest.Letter("eve@example.org", "For every tab", "Hello."), agent.Address)
	for _, b := range tabs {
		b.see("For every tab")
	}
	tabs[7].click("Sign out")
	for _, b := range tabs {
		b.see("Email or handle")
	}
}
