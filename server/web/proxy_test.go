package web_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"

	"example.com/cubby/internal/servertest"
)

// A proxy is a slow and unsteady way to the server, whose address outlasts a restart.
type proxy struct {
	*httptest.Server
	target atomic.Pointer[url.URL]
	posts  atomic.Int32 // forms that the server has answered
	slow   sync.Mutex
}

func startProxy(srv *servertest.Server) *proxy {
	p := new(proxy)
	p.leadTo(srv)
	p.Server = httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(p.target.Load())
			r.Out.Host = r.In.Host
		},
		ModifyResponse: func(res *http.Response) error {
			if res.Request.Method == http.MethodPost {
				p.posts.Add(1)
				p.slow.Lock()
				defer p.slow.Unlock()
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	srv.T.Cleanup(p.Close)
	return p
}

func (p *proxy) leadTo(srv *servertest.Server) {
	target, err := url.Parse(srv.URL)
	if err != nil {
		srv.T.Fatal(err)
	}
	p.target.Store(target)
}

// slowly keeps the answers to forms from the browser until meanwhile returns.
func (p *proxy) slowly(meanwhile func()) {
	p.slow.Lock()
	defer p.slow.Unlock()
	meanwhile()
}
