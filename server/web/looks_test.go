package web_test

import (
	"flag"
	"os"
	"path/filepath"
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
	for _, page := range w.pages() {
		if page[0] == "home" {
			b.join(w.ada)
		}
		b.phone()
		b.open(page[1])
		for _, fault := range await[[]string](b, faults) {
			t.Errorf("%s: %s", page[0], fault)
		}
		if *screenshots != "" {
			b.photograph(page[0] + "-phone")
			b.do(chromedp.EmulateViewport(1280, 860))
			b.photograph(page[0] + "-wide")
		}
	}
}

func (b *tab) photograph(name string) {
	for _, scheme := range []string{"light", "dark"} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
		if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media); err != nil {
			b.t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), run(b, chromedp.FullScreenshot(100)), 0o644); err != nil {
			b.t.Fatal(err)
		}
	}
}
