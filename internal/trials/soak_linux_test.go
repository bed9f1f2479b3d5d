package trials_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/cubby/client"
)

var soak = flag.Duration("soak", 0, "work the server for this long, and fail if its memory or goroutines grow")

// anonymousMB returns the memory that the process holds, without the data file's pages.
func (p *process) anonymousMB() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	return p.figure(status, "RssAnon:") * 1024 / 1e6
}

func (p *process) goroutines() float64 {
	r, _ := http.NewRequest(http.MethodGet, p.URL+"/metrics", nil)
	r.Header.Set("Authorization", "Bearer metrics")
	res, err := http.DefaultClient.Do(r)
	check(p.t, err)
	defer res.Body.Close()
	page, err := io.ReadAll(res.Body)
	check(p.t, err)
	return p.figure(page, "go_goroutines ")
}

// figure returns the number on the line that begins with name.
func (p *process) figure(text []byte, name string) float64 {
	_, rest, _ := strings.Cut(string(text), "\n"+name)
	line, _, _ := strings.Cut(rest, "\n")
	n, err := strconv.ParseFloat(strings.Trim(line, " \tkB"), 64)
	if err != nil {
		p.t.Errorf("%s %v", name, err)
	}
	return n
}

// TestSoak compares the last quarter of the time with the second. Without
// -soak it makes one pass, so that it keeps working.
func TestSoak(t *testing.T) {
	t.Parallel()
	// With GOGC set, no spare garbage comes and goes to hide a slow leak.
	w := newWorkload(serve(t, append(unlimited, "CUBBY_HTTP_METRICS_TOKEN=metrics", "GOGC=100")...), *seed)
	var memory, goroutines []float64
	for end := time.Now().Add(*soak); len(memory) == 0 || time.Now().Before(end); {
		w.comeAndGo()
		memory, goroutines = append(memory, w.anonymousMB()), append(goroutines, w.goroutines())
	}
	w.cubby("admin", "check")
	t.Logf("after each of %d passes\nanonymous MB: %.1f\ngoroutines: %v", len(memory), memory, goroutines)
	if n := len(memory); n >= 8 {
		growth := func(s []float64) float64 { return slices.Min(s[n*3/4:]) - slices.Min(s[n/4:n/2]) }
		if growth(memory) > 3 || growth(goroutines) > 3 {
			t.Errorf("memory grew by %.1f MB, and goroutines by %.0f", growth(memory), growth(goroutines))
		}
	}
}

// comeAndGo has new users work at an even pace, beside a stream and a wait
// that are then abandoned, and delete what they made.
func (w *workload) comeAndGo() {
	mix, watcher := w.mix(), w.signup()
	ctx, abandon := context.WithCancel(w.t.Context())
	defer abandon()
	c := w.as(watcher.APIKey)
	go func() { _ = c.Listen(ctx, client.Listener{}) }() // nothing comes for it to handle
	go func() { _, _ = c.WaitForMail(ctx, client.Wait{}, time.Minute) }()
	for range 20 {
		for _, a := range mix {
			check(w.t, a.step())
		}
		time.Sleep(min(*soak, 200*time.Millisecond))
	}
	abandon()
	for _, a := range mix {
		a.verify()
		a.leave()
	}
	check(w.t, c.DeleteAccount(w.t.Context()))
}
