package servertest

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"

	"example.com/cubby/server/edge"
)

var transport = &http.Transport{MaxIdleConnsPerHost: 100}

// JSON is a request body that is written in place.
type JSON map[string]any

// A Client makes requests as one caller. It reports failures without ending
// the test's goroutine, so it may be used from any.
type Client struct {
	Server *Server
	Token  string
	Header http.Header

	// Prepare, if set, may change each request just before it is sent, to sign it for example.
	Prepare func(r *http.Request, body []byte)
}

// Anonymous returns a client with no credential.
func (s *Server) Anonymous() *Client { return s.Bearer("") }

// Bearer returns a client with a key or token.
func (s *Server) Bearer(token string) *Client {
	return &Client{Server: s, Token: token, Header: http.Header{}}
}

// With returns a client like c that also sends a header.
func (c Client) With(name, value string) *Client {
	c.Header = c.Header.Clone()
	c.Header.Set(name, value)
	return &c
}

// Get is [Client.Do] for a GET.
func (c *Client) Get(path string) *Response {
	c.Server.T.Helper()
	return c.Do("GET "+path, nil)
}

// Do makes a request such as "POST /v1/inboxes". A body that is a string is
// sent as it is; any other but nil is sent as JSON.
func (c *Client) Do(request string, body any) *Response {
	t := c.Server.T
	t.Helper()
	res := &Response{server: c.Server, request: request}
	var data []byte
	if text, ok := body.(string); ok {
		data = []byte(text)
	} else if body != nil {
		data, _ = json.Marshal(body)
	}
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequest(method, c.Server.URL+path, bytes.NewReader(data))
	if err != nil {
		t.Errorf("%s: %v", request, err)
		return res
	}
	maps.Copy(r.Header, c.Header)
	if host := r.Header.Get("Host"); host != "" {
		r.Host = host
	}
	if c.Token != "" {
		r.Header.Set("Authorization", "Bearer "+c.Token)
	}
	if c.Prepare != nil {
		c.Prepare(r, data)
	}
	answer, err := transport.RoundTrip(r)
	if err == nil {
		defer answer.Body.Close()
		res.Status, res.Header = answer.StatusCode, answer.Header
		res.Body, err = io.ReadAll(answer.Body)
	}
	if err == nil {
		err = c.Server.validate(r, res)
	}
	if err != nil {
		t.Errorf("%s: %v\n%.500s", request, err, res.Body)
	}
	return res
}

// A Response is an answer, read whole.
type Response struct {
	Status int
	Header http.Header
	Body   []byte

	server  *Server
	request string
}

// Want fails the test unless the answer has this status.
func (r *Response) Want(status int) *Response {
	r.server.T.Helper()
	if r.Status != status {
		r.server.T.Errorf("%s: status %d, want %d\n%.1000s", r.request, r.Status, status, r.Body)
	}
	return r
}

// OK is Want(200).
func (r *Response) OK() *Response {
	r.server.T.Helper()
	return r.Want(http.StatusOK)
}

// Refused fails the test unless the answer is this refusal, which it returns.
func (r *Response) Refused(status int, code string) edge.Problem {
	r.server.T.Helper()
	var p edge.Problem
	if err := json.Unmarshal(r.Body, &p); err != nil || r.Status != status || p.Code != code || p.Message == "" || p.Fix == "" {
		r.server.T.Errorf("%s: status %d, want %d %s\n%.1000s", r.request, r.Status, status, code, r.Body)
	}
	return p
}

// As decodes a successful answer.
func (r *Response) As[T any]() (value T) {
	r.server.T.Helper()
	if err := json.Unmarshal(r.Body, &value); err != nil || r.Status/100 != 2 {
		r.server.T.Errorf("%s: status %d, %v\n%.1000s", r.request, r.Status, err, r.Body)
	}
	return value
}
