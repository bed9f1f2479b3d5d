package cubbytest_test

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"

	"example.com/cubby/client"
	"example.com/cubby/server/cubbytest"
)

func TestParallelTestsEachGetTheirOwnCode(t *testing.T) {
	shared := cubbytest.Start(t)
	var tests sync.WaitGroup
	for i := range 30 {
		tests.Go(func() {
			t.Run(strconv.Itoa(i), func(t *testing.T) {
				box, code := shared.For(t), strconv.Itoa(481000+i)
				to := box.NewAddress()
				if i%2 == 0 {
					to = fmt.Sprintf("qa+%d@example.com", i)
				}
				box.Send("app@example.org", to, "Sign in", "Your verification code is "+code+".")
				if got := box.Code(to); got != code {
					t.Errorf("got %s, want %s", got, code)
				}
			})
		})
	}
	tests.Wait()
}

func TestMailComesInOrder(t *testing.T) {
	box := cubbytest.Start(t)
	const link = "https://example.org/reset?token=abcdef123456"
	box.Send("app@example.org", "ada@example.com", "Grüße", "Schön, dass du da bist.")
	box.Send("app@example.org", "ada@example.com", "Receipt", "Thank you.")
	box.Send("app@example.org", "ada@example.com", "Reset your password", "Reset your password here: "+link)
	if got := box.Link("ada@example.com"); got != link {
		t.Errorf("got the link %q", got)
	}
	first, second := box.Mail("ada@example.com"), box.Mail("ada@example.com")
	if first.Subject != "Grüße" || !strings.HasPrefix(first.Text, "Schön") || second.Subject != "Receipt" {
		t.Errorf("got %+v, then %+v", first, second)
	}
}

func TestBotsTalk(t *testing.T) {
	box := cubbytest.Start(t)
	atlas, sunny := box.Bot("atlas", "launch"), box.Bot("sunny", "launch")
	if _, err := atlas.SendText(t.Context(), "launch", "hello", "sunny", "@tester"); err != nil {
		t.Fatal(err)
	}
	if page, err := sunny.Feed(t.Context(), client.Poll{}); err != nil || page.Messages[0].Text() != "hello" {
		t.Errorf("got %+v, %v", page, err)
	}
}

// A failure records what a test would die of.
type failure struct {
	testing.TB
	text string
}

func (f *failure) Fatalf(format string, args ...any) { f.text = fmt.Sprintf(format, args...) }

func TestTimeoutSaysWhatCameInstead(t *testing.T) {
	failed := &failure{TB: t}
	box := cubbytest.Start(t).For(failed)
	box.Timeout = 0
	box.Send("app@example.org", "ada@example.com", "Welcome", "Glad to have you.")
	if box.Code("ada@example.com"); !strings.Contains(failed.text, `"Welcome": it has no code`) {
		t.Errorf("the test failed with %q", failed.text)
	}
}

func TestBringsNoTestLibraries(t *testing.T) {
	deps, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"servertest", "kin-openapi", "chromedp", "rapid", "testscript", "miekg"} {
		if strings.Contains(string(deps), name) {
			t.Errorf("cubbytest depends on %s", name)
		}
	}
}
