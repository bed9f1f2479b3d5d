// Package relay hands mail to the operator's SMTP submission server. No error
// that it returns holds the password, even if the server repeats it.
package relay

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/emersion/go-smtp"

	"example.com/cubby/internal/clip"
)

const (
	sendTime  = 10 * time.Minute // for one mail in all
	idleTime  = 5 * time.Second  // how long a connection waits for the next mail
	maxReason = 500
)

// A Failure is why a recipient has not got a mail.
type Failure struct {
	Reason    string
	Permanent bool // trying again would not help
	Unusable  bool // the fault is the relay's or its settings', whatever the mail
}

// A Relay is a submission server. It is safe for concurrent use.
type Relay struct {
	host, port     string
	implicitTLS    bool
	user, password string
	helo           string

	mu     sync.Mutex
	idle   *session // kept for the next mail
	expiry *time.Timer
}

// New returns the relay at an smtp:// or smtps:// URL, which it will greet as helo.
func New(rawURL, helo string) (*Relay, error) {
	u, err := url.Parse(rawURL)
	if err != nil || u.Scheme != "smtp" && u.Scheme != "smtps" || u.Hostname() == "" || strings.Trim(u.Path+u.RawQuery+u.Fragment, "/") != "" {
		// Parse's own error would quote the password.
		return nil, errors.New("relay.url must be smtp://user:password@host:587 or smtps://…, with any punctuation in the password percent-encoded")
	}
	r := &Relay{host: u.Hostname(), port: cmp.Or(u.Port(), "587"), implicitTLS: u.Scheme == "smtps", user: u.User.Username(), helo: helo}
	if r.implicitTLS {
		r.port = cmp.Or(u.Port(), "465")
	}
	r.password, _ = u.User.Password()
	return r, nil
}

// Send submits raw, and returns a result for each recipient: nil if the relay took the mail for it.
func (r *Relay) Send(ctx context.Context, from string, to []string, raw []byte) []*Failure {
	ctx, cancel := context.WithTimeout(ctx, sendTime)
	defer cancel()
	failures := make([]*Failure, len(to))
	for i, err := range r.submit(ctx, envelope{from, to, raw}) {
		if err != nil {
			failures[i] = r.explain(ctx, err)
		}
	}
	return failures
}

func (r *Relay) submit(ctx context.Context, e envelope) []error {
	if s := r.keep(nil); s != nil {
		// The relay may have hung up since, or take only so many mails on one connection.
		if errs, begun := r.use(ctx, s, e); begun {
			return errs
		}
	}
	s, err := r.connect(ctx)
	if err != nil {
		return fill(make([]error, len(e.to)), unusable{err})
	}
	errs, _ := r.use(ctx, s, e)
	return errs
}

// use sends one mail over s, and then keeps or ends s.
func (r *Relay) use(ctx context.Context, s *session, e envelope) (errs []error, begun bool) {
	stop := context.AfterFunc(ctx, s.abort)
	errs = make([]error, len(e.to))
	err := s.begin(e)
	if begun = err == nil; begun {
		err = s.finish(e, errs)
	}
	if stop() && err == nil {
		s = r.keep(s)
	}
	s.quit()
	return fill(errs, err), begun
}

// fill gives err to the recipients that have no error of their own.
func fill(errs []error, err error) []error {
	for i := range errs {
		if errs[i] == nil {
			errs[i] = err
		}
	}
	return errs
}

// keep makes s, which may be nil, the idle session, and returns the one that was.
func (r *Relay) keep(s *session) (old *session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if old, r.idle = r.idle, s; old != nil {
		r.expiry.Stop()
	}
	if s != nil {
		r.expiry = time.AfterFunc(idleTime, r.HangUp)
	}
	return old
}

// HangUp ends the connection that waits for another mail, if there is one.
func (r *Relay) HangUp() { r.keep(nil).quit() }

// unusable is an error from before the relay heard of any mail.
type unusable struct{ error }

func (u unusable) Unwrap() error { return u.error }

func (r *Relay) explain(ctx context.Context, err error) *Failure {
	var f Failure
	_, f.Unusable = errors.AsType[unusable](err)
	switch answer, ok := errors.AsType[*smtp.SMTPError](err); {
	case ok:
		// 530 to 538 ask for TLS or a login (RFC 4954, section 6), at whichever command.
		f.Unusable = f.Unusable || answer.Code/10 == 53
		f.Reason, f.Permanent = "The relay answered: "+quote(answer), answer.Code/100 == 5 && !f.Unusable
	case errors.Is(err, errNoUTF8):
		f.Reason, f.Permanent = "The relay takes no address with letters outside ASCII.", true
	case ctx.Err() != nil:
		f.Reason, f.Unusable = "The attempt was cut short: "+context.Cause(ctx).Error(), false
	default:
		f.Reason = "The connection to the relay failed: " + err.Error()
	}
	f.Reason = strings.Join(strings.Fields(r.redact(f.Reason)), " ")
	f.Reason = clip.Bytes(f.Reason, maxReason)
	return &f
}

func quote(answer *smtp.SMTPError) string {
	if c := answer.EnhancedCode; c[0] > 0 {
		return fmt.Sprintf("%d %d.%d.%d %s", answer.Code, c[0], c[1], c[2], answer.Message)
	}
	return fmt.Sprintf("%d %s", answer.Code, answer.Message)
}

// redact removes the password, as it is and as each mechanism sends it.
func (r *Relay) redact(text string) string {
	if r.password == "" {
		return text
	}
	const hidden = "[password]"
	encode := func(s string) string { return base64.RawStdEncoding.EncodeToString([]byte(s)) }
	return strings.NewReplacer(encode("\x00"+r.user+"\x00"+r.password), hidden, encode(r.password), hidden, r.password, hidden).Replace(text)
}

func (r *Relay) address() string { return net.JoinHostPort(r.host, r.port) }
