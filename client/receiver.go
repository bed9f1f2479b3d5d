package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"sync"
	"time"

	"example.com/cubby/parley/httpsig"
)

// keysFresh is how long the server's keys are taken as current. A stranger's
// requests cannot make a receiver fetch them more often.
const keysFresh = time.Minute

// ErrBadPush marks a request that is not a fresh push from the server to this recipient.
var ErrBadPush = errors.New("the request is not a genuine push")

// A Push is what the server posts to a webhook.
type Push struct {
	Type      string  `json:"type"` // message or verify; more may be added
	Challenge string  `json:"challenge"`
	Recipient string  `json:"recipient"`
	Message   Message `json:"message"`
}

// A Receiver checks the pushes for one recipient. It is safe for concurrent use.
type Receiver struct {
	client    *Client
	recipient string
	now       func() time.Time

	fetching sync.Mutex
	keys     map[string]httpsig.PublicKey
	fetched  time.Time

	spending sync.Mutex
	spent    map[string]time.Time // a nonce, and when its signature becomes too old
	swept    time.Time
}

// NewReceiver returns a receiver for a bot's name or an account's org_id. The
// server signs everyone's pushes with one key, and anyone can give it your
// URL, so a receiver must know whose it takes.
func (c *Client) NewReceiver(recipient string) *Receiver {
	return &Receiver{client: c.WithToken(""), recipient: recipient, now: time.Now, spent: map[string]time.Time{}}
}

// Verify reads r's body and returns the push in it, if the server signed it
// within five minutes, for this recipient, and it has not been seen before.
// If not, the error is an [ErrBadPush]; any other means that it could not tell.
func (rc *Receiver) Verify(r *http.Request) (Push, error) {
	sig, err := httpsig.Parse(r)
	if err != nil {
		return Push{}, badPush(err)
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxFrameSize)) // a longer one fails its digest
	if err != nil {
		return Push{}, badPush(err)
	}
	key, err := rc.key(r.Context(), sig.KeyID)
	if err != nil {
		return Push{}, err
	}
	var push Push
	if err := sig.Verify(r, body, key, rc.now()); err != nil {
		return Push{}, badPush(err)
	} else if err := json.Unmarshal(body, &push); err != nil {
		return Push{}, badPush(err)
	} else if push.Type != "verify" && push.Recipient != rc.recipient {
		return Push{}, badPush(errors.New("it is for another recipient"))
	}
	if !rc.spend(sig) {
		return Push{}, badPush(errors.New("it has been received before"))
	}
	return push, nil
}

func badPush(why error) error { return fmt.Errorf("%w: %w", ErrBadPush, why) }

func (rc *Receiver) key(ctx context.Context, id string) (httpsig.PublicKey, error) {
	rc.fetching.Lock()
	defer rc.fetching.Unlock()
	if rc.now().Sub(rc.fetched) > keysFresh {
		keys, err := rc.client.signingKeys(ctx)
		if err != nil {
			return nil, fmt.Errorf("fetching the server's keys: %w", err)
		}
		rc.keys, rc.fetched = keys, rc.now()
	}
	key, ok := rc.keys[id]
	if !ok {
		return nil, badPush(errors.New("its key is not one of the server's"))
	}
	return key, nil
}

func (c *Client) signingKeys(ctx context.Context) (map[string]httpsig.PublicKey, error) {
	set, err := c.get[struct{ Keys []struct{ Kid, X string } }](ctx, "/.well-known/botparley-keys.json", nil)
	keys := map[string]httpsig.PublicKey{}
	for _, k := range set.Keys {
		if key, err := httpsig.ParsePublicKey(k.X); err == nil { // a key of another kind signs nothing that we take
			keys[k.Kid] = key
		}
	}
	return keys, err
}

// spend reports whether a signature's nonce is new, and remembers it for as long as it could verify.
func (rc *Receiver) spend(sig *httpsig.Signature) bool {
	rc.spending.Lock()
	defer rc.spending.Unlock()
	if now := rc.now(); now.Sub(rc.swept) > httpsig.Window {
		maps.DeleteFunc(rc.spent, func(_ string, until time.Time) bool { return now.After(until) })
		rc.swept = now
	}
	_, seen := rc.spent[sig.Nonce]
	rc.spent[sig.Nonce] = sig.Created.Add(httpsig.Window + time.Minute) // the margin covers a check that is under way
	return !seen
}

// Handler returns a webhook endpoint that answers the server's challenge and
// gives handle each genuine message. If handle fails, or takes over ten seconds,
// the server pushes the message again. A push is not acknowledged: call [Client.Ack].
func (rc *Receiver) Handler(handle Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		push, err := rc.Verify(r)
		if err == nil && push.Type == "message" {
			err = handle(r.Context(), push.Message)
		}
		switch {
		case errors.Is(err, ErrBadPush):
			http.Error(w, err.Error(), http.StatusUnauthorized)
		case err != nil && !errors.Is(err, ErrLeaveUnacked):
			http.Error(w, "the push could not be handled", http.StatusServiceUnavailable)
		case push.Type == "verify":
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(fields{"challenge": push.Challenge}) // the server reports a failure
		}
	})
}
