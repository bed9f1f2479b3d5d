package web_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "a `folder` for pictures of every page: wide and narrow, light and dark")

// faults lists what keeps a page from being used on a phone or with a screen reader.
const faults = `() => [
	document.documentElement.scrollWidth > 390 && "it scrolls sideways",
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

// inspect checks the open page at a phone's width, and takes its pictures if they are wanted.
func (b *tab) inspect(name string) {
	b.t.Helper()
	for _, fault := range await[[]string](b, faults) {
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
		call(b, emulation.SetEmulatedMedia, media)
		if err := os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), run(b, chromedp.FullScreenshot(100)), 0o644); err != nil {
			b.t.Fatal(err)
		}
	}
}
