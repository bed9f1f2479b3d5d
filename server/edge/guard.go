package edge

import (
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"example.com/cubby/internal/refusal"
)

// answerTime is how long a request has to be answered: the longest wait, and then some.
const answerTime = 2 * time.Minute

var (
	errWrongHost = refusal.Declare(http.StatusMisdirectedRequest, "host_not_allowed",
		"This server does not answer to that host name.",
		"Use its public URL, or have the operator add the name to http.allowed_hosts.")
	errWrongMethod = refusal.Declare(http.StatusMethodNotAllowed, "method_not_allowed",
		"The path does not take that method.",
		"Use a method from the Allow header.")
)

func (e *Edge) ServeHTTP(plain http.ResponseWriter, r *http.Request) {
	w := e.begin(plain, r)
	defer w.end()
	defer hearOut(w, r)
	defer e.recover(w, r)
	Extend(w, answerTime)
	h := w.Header()
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store")

	if strings.EqualFold(r.Host, e.public.Host) {
		r.URL.Scheme = e.public.Scheme // what the client used, and may have signed, before a proxy ended its TLS
	}

	switch {
	case !e.serves(r.Host):
		e.Refuse(w, r, errWrongHost.Saying("This server does not answer to %q: it is not in http.allowed_hosts.", r.Host))
	case strings.Contains(strings.ToUpper(r.URL.RawPath), "%2F"): // the router would see a real slash
		e.Refuse(w, r, refusal.Invalid("The path holds an escaped slash."))
	default:
		e.router.ServeHTTP(w, r)
	}
}

// hearOut drops what is left of a large body, for a moment after the answer.
// Many clients send before they read, and would get a reset instead of their refusal.
func hearOut(w http.ResponseWriter, r *http.Request) {
	const small = 256 << 10 // net/http does as much itself
	if 0 <= r.ContentLength && r.ContentLength < small {
		return
	}
	if rc := http.NewResponseController(w); rc.Flush() == nil && rc.SetReadDeadline(time.Now().Add(2*time.Second)) == nil {
		_, _ = io.CopyN(io.Discard, r.Body, 64<<20) // however it ends, the answer is out
	}
}

// Extend gives an answer d more to be written in. A stream calls it before each write.
func Extend(w http.ResponseWriter, d time.Duration) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(d)) // fails only where there are no deadlines
}

// serves reports whether host is ours. Any other name could be one that a web
// page has pointed at this machine in order to reach it (DNS rebinding).
func (e *Edge) serves(host string) bool {
	name := strings.TrimSuffix((&url.URL{Host: host}).Hostname(), ".")
	is := func(other string) bool { return strings.EqualFold(name, (&url.URL{Host: other}).Hostname()) }
	if _, err := netip.ParseAddr(name); err == nil || !strings.Contains(name, ".") {
		return true
	}
	return is(e.cfg.Domain) || is(e.public.Host) || slices.ContainsFunc(e.cfg.HTTP.AllowedHosts, is)
}

func (e *Edge) recover(w http.ResponseWriter, r *http.Request) {
	switch p := recover(); p {
	case nil:
	case http.ErrAbortHandler:
		panic(p)
	default:
		e.Refuse(w, r, fmt.Errorf("panic: %v\n%s", p, debug.Stack()))
	}
}

func (e *Edge) noRoute(w http.ResponseWriter, r *http.Request) {
	e.refuseUnrouted(w, r, refusal.NotFound.Saying("No route has this path.").Fixing("%s/openapi.json lists the routes.", e.cfg.PublicURL))
}

func (e *Edge) wrongMethod(w http.ResponseWriter, r *http.Request) {
	e.refuseUnrouted(w, r, errWrongMethod.Fixing("Use one of %s.", w.Header().Get("Allow")))
}

// parleyPaths are the parts of the API whose clients expect refusals as plain JSON.
var parleyPaths = []string{"bots", "parleys", "inbox", "stream", "me"}

func (e *Edge) refuseUnrouted(w http.ResponseWriter, r *http.Request, err error) {
	if part, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/v1/"), "/"); slices.Contains(parleyPaths, part) {
		w.Header().Set("Content-Type", JSON)
	}
	e.Refuse(w, r, err)
}
