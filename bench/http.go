package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
)

// A caller makes HTTP requests to one server with one credential.
type caller struct {
	url     string
	key     string
	prepare func(r *http.Request, body []byte)
}

func bearer(url, key string) caller {
	return caller{url, key, func(r *http.Request, _ []byte) { r.Header.Set("Authorization", "Bearer "+key) }}
}

// request builds a request such as "POST /v1/inboxes".
func (c caller) request(request, body string) *http.Request {
	method, path, _ := strings.Cut(request, " ")
	r := must(http.NewRequest(method, c.url+path, strings.NewReader(body)))
	if body != "" {
		r.Header.Set("Content-Type", "application/json")
	}
	if c.prepare != nil {
		c.prepare(r, []byte(body))
	}
	return r
}

// do makes a request that must succeed, and returns the answer's body.
func (c caller) do(request, body string) []byte {
	res, answer := roundTrip(c.request(request, body))
	if res.StatusCode/100 != 2 {
		panic(fmt.Sprintf("%s: %s: %s", request, res.Status, answer))
	}
	return answer
}

// A link is a kept-alive connection. The load shares its cores with the servers,
// and http.Transport's goroutines would cost more than some of them do.
type link struct {
	*bufio.ReadWriter
}

var idle = struct {
	sync.Mutex
	links map[string][]link
}{links: map[string][]link{}}

func takeLink(host string) (l link, reused bool) {
	idle.Lock()
	defer idle.Unlock()
	if n := len(idle.links[host]); n > 0 {
		l, idle.links[host] = idle.links[host][n-1], idle.links[host][:n-1]
		return l, true
	}
	conn := must(net.Dial("tcp", host))
	return link{bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))}, false
}

// reply is what is left of a response once its body has been read.
type reply struct {
	Status     string
	StatusCode int
	Header     http.Header
}

func roundTrip(r *http.Request) (reply, []byte) {
	l, reused := takeLink(r.URL.Host)
	_, _ = r.Write(l), l.Flush() // a failure shows in the answer
	res, err := http.ReadResponse(l.Reader, r)
	if err != nil && reused { // the server closed it while it was idle
		r.Body = must(r.GetBody())
		return roundTrip(r)
	}
	check(err)
	defer res.Body.Close()
	body := must(io.ReadAll(res.Body))
	if !res.Close {
		idle.Lock()
		defer idle.Unlock()
		idle.links[r.URL.Host] = append(idle.links[r.URL.Host], l)
	}
	return reply{res.Status, res.StatusCode, res.Header}, body
}
