// Package push makes Cubby's requests to URLs that others have chosen. It
// keeps them away from private networks, and signs them.
package push

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"syscall"

	"example.com/cubby/internal/clock"
	"example.com/cubby/internal/plainjson"
	"example.com/cubby/internal/version"
	"example.com/cubby/parley/httpsig"
	"example.com/cubby/store/feed"
)

// maxAnswer is how much of an answer is read.
const maxAnswer = 64 << 10

// A Pusher posts signed requests. Its errors can be shown to whoever set the
// target: they hold neither the URL, which may be a secret, nor anything that
// the receiver said.
type Pusher struct {
	Guard Guard
	Key   Key

	private ed25519.PrivateKey
	client  *http.Client
	clock   *clock.Clock
}

// New returns a pusher whose key is made from 32 secret bytes.
func New(guard Guard, seed []byte, c *clock.Clock) *Pusher {
	private := ed25519.NewKeyFromSeed(seed)
	return &Pusher{Guard: guard, Key: describeKey(private), private: private, client: guard.client(), clock: c}
}

// JSON posts v, and returns the start of a 2xx answer.
func (p *Pusher) JSON(ctx context.Context, to feed.Target, v any) (answer []byte, err error) {
	body, err := plainjson.Marshal(v)
	if err != nil {
		return nil, err
	}
	return p.post(ctx, to, "application/json", body)
}

// Text posts plain text, and wants a 2xx answer.
func (p *Pusher) Text(ctx context.Context, to feed.Target, text string) error {
	_, err := p.post(ctx, to, "text/plain; charset=utf-8", []byte(text))
	return err
}

// Close drops the connections that are kept for later pushes.
func (p *Pusher) Close() { p.client.CloseIdleConnections() }

func (p *Pusher) post(ctx context.Context, to feed.Target, contentType string, body []byte) ([]byte, error) {
	ctx, cancel := p.clock.WithTimeout(ctx, timeout)
	defer cancel()
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, bytes.NewReader(body))
	if err != nil {
		return nil, explain(err)
	}
	// An empty key is not sent. It lets net/http try a fresh connection when the receiver has just closed a kept one.
	r.Header["Idempotency-Key"] = nil
	if to.AuthHeader != "" {
		r.Header.Set(to.AuthHeader, to.AuthValue)
	}
	r.Header.Set("Content-Type", contentType)
	r.Header.Set("User-Agent", "Cubby/"+version.String())
	httpsig.Sign(r, body, p.Key.KeyID, p.private, p.clock.Now())

	res, err := p.client.Do(r)
	if err != nil {
		return nil, explain(errors.Join(err, context.Cause(ctx)))
	}
	defer res.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(res.Body, maxAnswer)) // the status is the verdict
	switch res.StatusCode / 100 {
	case 2:
		return answer, nil
	case 3:
		return nil, fmt.Errorf("the receiver answered HTTP %d, and redirects are not followed", res.StatusCode)
	default:
		return nil, fmt.Errorf("the receiver answered HTTP %d", res.StatusCode)
	}
}

// explain names the kind of a failure. net/http's own text quotes the URL, and
// whatever came back in place of HTTP.
func explain(err error) error {
	switch {
	case errors.Is(err, ErrPrivate):
		return ErrPrivate
	case errors.Is(err, ErrPlainHTTP):
		return ErrPlainHTTP
	case holds[*net.DNSError](err):
		return errors.New("the host's name could not be looked up")
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("timeout: the receiver did not answer within %v", timeout)
	case errors.Is(err, syscall.ECONNREFUSED):
		return errors.New("the connection was refused")
	case holds[*tls.CertificateVerificationError](err):
		return errors.New("the receiver's TLS certificate is expired, untrusted or for another name")
	case errors.Is(err, http.ErrSchemeMismatch):
		return errors.New("the receiver speaks plain HTTP, and the URL says https")
	}
	return errors.New("the connection failed, or the answer was not HTTP")
}

func holds[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
