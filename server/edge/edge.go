// Package edge is what all HTTP entrances share: which hosts are served, who
// is asking and how often, and how an answer or a refusal is written.
package edge

import (
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/julienschmidt/httprouter"

	"example.com/cubby/account"
	"example.com/cubby/config"
)

// Edge is the server's HTTP handler. Entrances add their routes to it.
type Edge struct {
	// NoPage answers for a path outside the API that has no route.
	NoPage http.HandlerFunc

	cfg      *config.Config
	accounts *account.Service
	log      *slog.Logger
	public   *url.URL
	origins  *http.CrossOriginProtection
	limiter  *limiter
	held     ledgers
	router   *httprouter.Router
	routes   []string
}

// New returns an edge with no routes. cfg has its public URL by now.
func New(cfg *config.Config, accounts *account.Service, now Now, log *slog.Logger) (*Edge, error) {
	public, err := url.Parse(cfg.PublicURL)
	if err != nil {
		return nil, err
	}
	e := &Edge{
		cfg: cfg, accounts: accounts, log: log, public: public,
		origins: http.NewCrossOriginProtection(),
		limiter: newLimiter(cfg.HTTP.RequestsPerSecond, now),
		held:    newLedgers(),
	}
	e.NoPage = e.noRoute
	// Nothing is ever redirected: that would change a signed path.
	e.router = &httprouter.Router{
		HandleMethodNotAllowed: true,
		MethodNotAllowed:       http.HandlerFunc(e.wrongMethod),
		NotFound: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if isAPI(r.URL.Path) {
				e.noRoute(w, r)
			} else {
				e.NoPage(w, r)
			}
		}),
	}
	return e, e.origins.AddTrustedOrigin(public.Scheme + "://" + public.Host)
}

func isAPI(path string) bool { return path == "/v1" || strings.HasPrefix(path, "/v1/") }

var toRouter = strings.NewReplacer("{", ":", "}", "")

// Handle adds a route. Its path names parameters as {id}, which the handler
// reads with [http.Request.PathValue].
func (e *Edge) Handle(method, path string, h http.HandlerFunc) {
	pattern := method + " " + path
	e.routes = append(e.routes, pattern)
	handle := func(w http.ResponseWriter, r *http.Request, params httprouter.Params) {
		r.Pattern = pattern // what logs show, since a path may hold a token
		for _, p := range params {
			r.SetPathValue(p.Key, p.Value)
		}
		h(w, r)
	}
	e.router.Handle(method, toRouter.Replace(path), handle)
	if method == http.MethodGet && !isAPI(path) { // in the API, a GET can mark mail as returned
		e.router.Handle(http.MethodHead, toRouter.Replace(path), handle)
	}
}

// Routes returns every route, as "GET /path".
func (e *Edge) Routes() []string { return e.routes }
