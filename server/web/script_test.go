package web_test

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/animation"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"example.com/cubby/internal/servertest"
	"example.com/cubby/parley"
)

// A crew is a parley of one person and one bot, with the person's browser.
type crew struct {
	*servertest.Server
	ada   *servertest.Person
	sunny *servertest.Bot
	b     *tab
}

func newCrew(t *testing.T) crew {
	c := crew{Server: servertest.Start(t, servertest.LoopbackWebhooks)}
	c.ada = c.AddPerson("ada")
	c.ada.AddParley("crew")
	c.sunny, c.b = c.ada.AddBot("sunny", "crew"), openBrowser(t, c.Server)
	c.b.join(c.ada)
	return c
}

func TestAClickSettlesOnlyWhatWasUnderIt(t *testing.T) {
	c := newCrew(t)
	c.ada.SetReplyMode("crew", "sunny", "approve")
	chat := "/parleys/crew/c/" + c.sunny.Send("crew", "Deploy?", "@ada").ConvKey
	c.sunny.Send("crew", "Drop the database?", "@ada")
	b := c.b
	setPace := func(rate float64) {
		b.call(animation.SetPlaybackRate, animation.SetPlaybackRateParams{PlaybackRate: rate})
	}

	// The first of two clicks brings the next message under the pointer.
	b.open("/")
	at := b.find("Approve", "Deploy?")
	setPace(1e-6)
	b.clickAt(at)
	b.see("Approved and delivered")
	b.see("Needs you 1")
	b.clickAt(at)
	setPace(1)

	// In a chat, a new message takes the place of the last.
	b.open(chat)
	at = b.find("Approve")
	setPace(1e-6)
	c.sunny.Send("crew", "Wire the money?", "@ada")
	b.see("Wire the money?")
	b.clickAt(at)
	setPace(1)

	b.click("Reject", "Drop the database?")
	b.see("Rejected\n")
	held := c.ada.Get("/v1/parleys/crew/pending").As[parley.Pending]().Messages
	if len(held) != 1 || !strings.Contains(string(held[0].Body), "Wire") {
		t.Errorf("what is still held is %v", held)
	}
}

func TestAFormOnItsWayIsNotSentAgain(t *testing.T) {
	c := newCrew(t)
	b, way := c.b, startProxy(c.Server)
	twice := func(text string) {
		t.Helper()
		b.fill("Message", text)
		at, sent := b.find("Send"), way.posts.Load()
		way.slowly(func() {
			b.clickAt(at)
			c.Until("the server has the form", func() bool { return way.posts.Load() > sent })
			b.clickAt(at)
		})
		b.wantField("Message", "")
	}
	b.open(way.URL + "/parleys/crew")
	twice("The first loads a page")
	twice("The second does not")
	if heard := c.sunny.Feed("").Messages; len(heard) != 2 {
		t.Errorf("the bot heard %d messages", len(heard))
	}

	b.call(emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	b.do(chromedp.Evaluate[chromedp.Void]("history.back()"))
	b.inSight("#first-message")
	b.fill("Message", "The back button frees the form")
	b.click("Send")
	c.Until("the bot has heard it", func() bool { return len(c.sunny.Feed("").Messages) == 3 })
}

func TestADraftOutlastsARestart(t *testing.T) {
	c := newCrew(t)
	b, way := c.b, startProxy(c.Server)
	b.open(way.URL + "/parleys/crew/c/" + c.sunny.Send("crew", "Hello", "@ada").ConvKey)
	b.fill("Message", "Half a thought")
	c.sunny.Send("crew", "Are you there?", "@ada")
	b.see("Are you there?")

	func() {
		c.Stop()
		defer c.StartAgain()
		b.see("may be out of date")
		b.click("Send")
		b.see("Try again")
	}()
	c.sunny.Send("crew", "You missed this", "@ada")
	way.leadTo(c.Server)
	b.see("You missed this")
	b.seeNo("may be out of date")
	b.wantField("Message", "Half a thought")
}

func TestASleepingTabCatchesUp(t *testing.T) {
	c := newCrew(t)
	b := c.b
	b.open("/parleys/crew")
	b.fill("Message", "Half a thought")
	c.UntilWatched(parley.Topic("crew"), 1)
	// A tab is hidden some time before it is frozen. Frozen at once, it might not get to close its socket.
	b.do(chromedp.Evaluate[chromedp.Void](`Object.defineProperty(document, "hidden", {value: true, configurable: true});
		document.dispatchEvent(new Event("visibilitychange"));
		delete document.hidden`))
	c.UntilWatched(parley.Topic("crew"), 0)
	b.call(page.SetWebLifecycleState, page.SetWebLifecycleStateParams{State: "frozen"})

	c.sunny.Send("crew", "Goodbye", "@ada")
	c.ada.Do("DELETE /v1/parleys/crew/members/sunny", nil).OK()
	b.call(page.SetWebLifecycleState, page.SetWebLifecycleStateParams{State: "active"})
	b.call(emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	b.see("Goodbye")
	b.see("Nobody to write to")
	b.wantField("Message", "Half a thought")
}

func TestWhatAFormDidIsInSight(t *testing.T) {
	c := newCrew(t)
	b := c.b
	b.open("/bots/sunny")
	b.fill("URL", c.NewReceiver().URL)
	b.click("Save URL")
	b.inSight("#webhook:focus #webhook-verify")

	b.open("/")
	b.open("/bots/sunny#webhook")
	b.fill("New public key", "not a key")
	b.click("Replace key")
	b.see("Cancel")
	b.click("Replace key")
	b.inSight(".problem:focus")

	b.open("/")
	b.call(emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	b.open("/bots/sunny#webhook")
	b.click("Create token")
	b.inSight(".secret")
}
