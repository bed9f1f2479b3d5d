package oauth_test

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/cubby/internal/need"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of the consent page")

func openBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(need.Program(t, "chromium", "chromium-browser", "google-chrome")))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	return ctx
}

func TestOfficialClientsConnectThroughABrowser(t *testing.T) {
	dir, browser := need.NodeModules(t), openBrowser(t)
	for _, library := range []string{"client", "sdk"} {
		t.Run(library, func(t *testing.T) {
			s := newScene(t)
			s.ada.AddParley("lab")
			node := exec.CommandContext(browser, "node", "mcp-oauth.mjs", library, s.URL+"/mcp")
			node.Dir, node.Stderr = dir, t.Output()
			in, _ := node.StdinPipe() // these fail only when they are asked for twice
			out, _ := node.StdoutPipe()
			if err := node.Start(); err != nil {
				t.Fatal(err)
			}
			defer func() { _, _ = node.Process.Kill(), node.Wait() }()
			says := bufio.NewScanner(out)
			hear := func() string {
				if !says.Scan() {
					t.Fatal("the client has ended")
				}
				return says.Text()
			}

			consent(browser, t, hear())
			if got := hear(); got != "atlas has 15 tools" {
				t.Errorf("the client says %q", got)
			}
			s.Clock.Advance(2 * time.Hour)
			fmt.Fprintln(in)
			if got := hear(); got != "atlas after a refresh" {
				t.Errorf("the client says %q", got)
			}
		})
	}
}

// consent signs in, ticks the owner scope and allows, as a person would.
func consent(browser context.Context, t *testing.T, authorizeURL string) {
	do := func(steps ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		if err := chromedp.Do(browser, steps...); err != nil {
			t.Fatal(err)
		}
	}
	do(chromedp.Navigate(authorizeURL),
		chromedp.SendKeys(chromedp.CSS("[name=email]"), "ada@example.com"),
		chromedp.SendKeys(chromedp.CSS("[name=password]"), password+"\r"),
		chromedp.WaitVisible(chromedp.CSS("[name=owner]")))
	if *screenshots != "" {
		for _, width := range []int64{360, 1100} {
			do(chromedp.EmulateViewport(width, 860))
			picture, err := chromedp.Run(browser, chromedp.CaptureScreenshot())
			if err != nil || os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("consent-%d.png", width)), picture, 0o600) != nil {
				t.Errorf("no picture at %d pixels: %v", width, err)
			}
		}
	}
	do(chromedp.Click(chromedp.CSS("[name=owner]")), chromedp.Click(chromedp.CSS("[value=allow]")))
}
