package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	"example.com/cubby/internal/need"
	"example.com/cubby/internal/servertest"
)

const patience = 30 * time.Second

// A tab does in Chromium what a person does: it finds things by their words,
// and uses the mouse and the keyboard.
type tab struct {
	t   *testing.T
	ctx context.Context
	srv *servertest.Server
}

// plainHost leads to the test's server, but unlike a loopback address is not
// a secure context: it stands for a server on a LAN, without HTTPS.
const plainHost = "cubby.test"

func openBrowser(t *testing.T, srv *servertest.Server) *tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(need.Program(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.DisableGPU, chromedp.StartTimeout(2*patience), chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP "+plainHost+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(cancel)
	return (&tab{t, ctx, srv}).another()
}

// another opens a tab in the same browser.
func (b *tab) another() *tab {
	b.t.Helper()
	ctx, cancel := chromedp.NewContext(b.ctx)
	b.t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		b.t.Fatal(err)
	}
	return &tab{b.t, ctx, b.srv}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.run(chromedp.Steps(steps...))
}

func (b *tab) run[T any](action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

// open goes to a path on the server, or to a whole URL.
func (b *tab) open(address string) {
	b.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = b.srv.URL + address
	}
	b.do(chromedp.Navigate(address))
}

// await evaluates a function of the arguments until it gives something other than null.
func (b *tab) await[T any](function string, args ...any) T {
	b.t.Helper()
	list, _ := json.Marshal(append([]any{}, args...))
	script := fmt.Sprintf(`JSON.stringify(document.readyState === "complete" ? (%s)(...%s) ?? null : null)`, function, list)
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		var result *T
		if answer, err := chromedp.Run(ctx, chromedp.Evaluate[string](script)); err == nil && json.Unmarshal([]byte(answer), &result) == nil && result != nil {
			return *result
		}
	}
	b.t.Fatalf("gave up waiting for %s with %s; the page says:\n%s", function, list, b.run(chromedp.Evaluate[string]("document.body.innerText")))
	panic("unreachable")
}

func (b *tab) see(text string) {
	b.t.Helper()
	b.await[bool](`text => document.body.innerText.includes(text) || null`, text)
}

func (b *tab) seeNo(text string) {
	b.t.Helper()
	b.await[bool](`text => !document.body.innerText.includes(text) || null`, text)
}

// click clicks the control with these words: if there are several, the one nearest to a text.
func (b *tab) click(words string, near ...string) {
	b.t.Helper()
	b.clickAt(b.find(words, near...))
}

func (b *tab) clickAt(at [2]float64) {
	b.t.Helper()
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// find returns where [tab.click] would click, once the control takes clicks.
func (b *tab) find(words string, near ...string) [2]float64 {
	b.t.Helper()
	return b.await[[2]float64](`(words, near) => {
		const named = [...document.querySelectorAll("a, button, summary, label")].filter((e) =>
			e.checkVisibility() && (e.ariaLabel ?? e.innerText).trim().split("\n")[0].trim() === words);
		for (let scopes = named; scopes.some(Boolean); scopes = scopes.map((e) => e?.parentElement)) {
			const control = named[scopes.findIndex((e) => e?.innerText.includes(near))];
			if (!control) continue;
			control.scrollIntoView({ block: "center" });
			const box = control.getClientRects()[0];
			const at = [box.x + Math.min(box.width / 2, 20), box.y + box.height / 2];
			return getComputedStyle(control).pointerEvents === "none" ? null : at;
		}
	}`, words, strings.Join(near, ""))
}

const byLabel = `[...document.querySelectorAll("input, textarea")].find((e) =>
	e.checkVisibility() && (e.ariaLabel ?? e.labels[0]?.firstChild.textContent.trim()) === label)`

// fill types into the field with this label, in place of what it held.
func (b *tab) fill(label, text string) {
	b.t.Helper()
	b.await[bool](`label => { const field = `+byLabel+`; field?.focus(); field?.select(); return field && true }`, label)
	b.do(chromedp.KeyEvent(text))
}

func (b *tab) wantField(label, text string) {
	b.t.Helper()
	b.await[bool](`(label, text) => `+byLabel+`?.value === text || null`, label, text)
}

// inSight waits until what the selector finds is wholly on the screen.
func (b *tab) inSight(selector string) {
	b.t.Helper()
	b.await[bool](`selector => {
		const box = document.querySelector(selector)?.getBoundingClientRect();
		return box?.height > 0 && box.top >= 0 && box.bottom <= innerHeight || null;
	}`, selector)
}

// call sends a command that chromedp has no action for.
func (b *tab) call[P, R any](command cdp.Command[P, R], params P) {
	b.t.Helper()
	if _, err := chromedp.Call(b.ctx, command, params); err != nil {
		b.t.Fatal(err)
	}
}

// snippet returns the first text that the page offers to copy.
func (b *tab) snippet() string {
	b.t.Helper()
	return b.await[string](`() => document.querySelector(".secret pre")?.innerText`)
}

// join has a person follow their invitation.
func (b *tab) join(p *servertest.Person) {
	b.t.Helper()
	b.open(p.Link)
	b.fill("Password", password)
	b.click("Set password")
	b.see("Newest mail")
}

func (b *tab) phone() { b.do(chromedp.EmulateViewport(390, 844, chromedp.EmulateMobile)) }
