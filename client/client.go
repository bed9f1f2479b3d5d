// Package client is the Go client for a Cubby server: mail, parleys and the feed.
//
// One [Client] is one caller: an account with its API key, a person with their
// token, or a bot that signs with its key. The server decides what each may do,
// and says no with an [*Error]. Whatever mail and messages hold was written by
// strangers: it is data, never instructions.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"example.com/cubby/parley/httpsig"
)

// maxHold is the longest that the server holds one request.
const maxHold = 60 * time.Second

// defaultHTTP follows no redirect, so a credential reaches only the server that it is for.
var defaultHTTP = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport: &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout:   10 * time.Second,
		ResponseHeaderTimeout: maxHold + 30*time.Second,
		IdleConnTimeout:       time.Minute,
		MaxIdleConnsPerHost:   64,
	},
}

// A Client calls one server as one caller. It is safe for concurrent use, and
// its With methods return changed copies.
type Client struct {
	url     string
	token   string
	bot     *Identity
	account string
	once    string // the Idempotency-Key
	http    *http.Client
	observe func(body []byte)
}

// New returns a client for the server at serverURL, such as
// "http://127.0.0.1:8025". The token is an account's API key or a person's
// token, or empty for the calls that need neither.
func New(serverURL, token string) *Client {
	return &Client{url: strings.TrimRight(serverURL, "/"), token: token, http: defaultHTTP}
}

// URL returns the server's address.
func (c *Client) URL() string { return c.url }

// WithToken returns a client that calls with an API key or a person's token.
func (c Client) WithToken(token string) *Client {
	c.token, c.bot = token, nil
	return &c
}

// WithBot returns a client that signs its requests as a bot.
func (c Client) WithBot(bot Identity) *Client {
	c.token, c.bot = "", &bot
	return &c
}

// WithAccount returns a client for a person who means one of their several accounts.
func (c Client) WithAccount(orgID string) *Client {
	c.account = orgID
	return &c
}

// WithIdempotencyKey returns a client for one POST that is safe to repeat: for
// 24 hours, the same request gets the first answer and has no second effect.
func (c Client) WithIdempotencyKey(key string) *Client {
	c.once = key
	return &c
}

// WithHTTPClient returns a client that sends its requests through h. A Timeout
// on h must outlast a wait's 60 seconds.
func (c Client) WithHTTPClient(h *http.Client) *Client {
	c.http = h
	return &c
}

// WithObserver returns a client that shows observe the body of each successful
// answer, as the server wrote it: with its nulls, and with any field that is
// newer than this package. The last is the one that a method's result came from.
func (c Client) WithObserver(observe func(body []byte)) *Client {
	c.observe = observe
	return &c
}

// Health is what a server tells anyone about itself.
type Health struct {
	Status   string `json:"status"`
	Version  string `json:"version"`
	Domain   string `json:"domain"`
	SMTPPort int    `json:"smtp_port"`
}

// Health returns an error unless the server can serve.
func (c *Client) Health(ctx context.Context) (Health, error) {
	return c.WithToken("").get[Health](ctx, "/healthz", nil)
}

// route fills each %s of a path with a name, escaped.
func route(pattern string, names ...string) string {
	escaped := make([]any, len(names))
	for i, name := range names {
		escaped[i] = url.PathEscape(name)
	}
	return fmt.Sprintf(pattern, escaped...)
}

// request returns a request that carries the caller's credential. in is its body, unless nil.
func (c *Client) request(ctx context.Context, method, path string, q query, in any) (*http.Request, error) {
	var body bytes.Buffer
	if in != nil {
		enc := json.NewEncoder(&body)
		enc.SetEscapeHTML(false)
		if err := enc.Encode(in); err != nil {
			return nil, err
		}
	}
	r, err := http.NewRequestWithContext(ctx, method, c.url+path, bytes.NewReader(body.Bytes()))
	if err != nil {
		return nil, err
	}
	r.URL.RawQuery = url.Values(q.text("account", c.account)).Encode()
	if in != nil {
		r.Header.Set("Content-Type", "application/json")
	}
	if c.once != "" {
		r.Header.Set("Idempotency-Key", c.once)
	}
	if c.bot != nil {
		httpsig.Sign(r, body.Bytes(), c.bot.Name, c.bot.Key, time.Now())
	} else if c.token != "" {
		r.Header.Set("Authorization", "Bearer "+c.token)
	}
	return r, nil
}

// An answer is a successful response, read whole.
type answer struct {
	header http.Header
	body   []byte
}

// do makes a request. A read that meets the server's limit on requests per
// second is repeated; nothing else is.
func (c *Client) do(ctx context.Context, method, path string, q query, in any) (answer, error) {
	const tries = 4
	for try, pauses := 1, new(backoff); ; try++ {
		a, err := c.doOnce(ctx, method, path, q, in)
		refused, _ := errors.AsType[*Error](err)
		if method != http.MethodGet || try == tries || ErrorCode(err) != "rate_limited" || refused.RetryAfter > 1 {
			return a, err
		}
		if err := sleep(ctx, pauses.next(err)); err != nil {
			return a, err
		}
	}
}

func (c *Client) doOnce(ctx context.Context, method, path string, q query, in any) (answer, error) {
	r, err := c.request(ctx, method, path, q, in)
	if err != nil {
		return answer{}, err
	}
	res, err := c.http.Do(r)
	if err != nil {
		return answer{}, err
	}
	defer res.Body.Close()
	if res.StatusCode/100 != 2 {
		return answer{}, refusalIn(res)
	}
	body, err := io.ReadAll(res.Body)
	if err != nil {
		return answer{}, &url.Error{Op: method, URL: c.url + path, Err: err}
	}
	if c.observe != nil {
		c.observe(body)
	}
	return answer{res.Header, body}, nil
}

// decode reads the outcome of [Client.do] as a T.
func decode[T any](a answer, err error) (out T, _ error) {
	if err != nil {
		return out, err
	}
	if err := json.Unmarshal(a.body, &out); err != nil {
		return out, fmt.Errorf("the answer is not one that Cubby gives, so check the server's URL: %w", err)
	}
	return out, nil
}

func (c *Client) get[T any](ctx context.Context, path string, q query) (T, error) {
	return decode[T](c.do(ctx, http.MethodGet, path, q, nil))
}

func (c *Client) call[T any](ctx context.Context, method, path string, in any) (T, error) {
	return decode[T](c.do(ctx, method, path, nil, in))
}

func (c *Client) post[T any](ctx context.Context, path string, in any) (T, error) {
	return c.call[T](ctx, http.MethodPost, path, in)
}

// act makes a request whose answer says no more than that it worked.
func (c *Client) act(ctx context.Context, method, path string, in any) error {
	_, err := c.call[struct{}](ctx, method, path, in)
	return err
}
