package lifecycle

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"example.com/cubby/account"
	"example.com/cubby/internal/random"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/parley"
	"example.com/cubby/server/push"
	"example.com/cubby/store"
	"example.com/cubby/store/feed"
)

// The ways in which a receiver can pass verification.
const (
	VerifyEcho   = "echo"
	VerifyAny2xx = "any_2xx"
)

var errNotVerified = refusal.Declare(http.StatusBadRequest, "webhook_not_verified",
	"The receiver did not pass verification.",
	`Have it answer {"type":"verify","challenge":"…"} with 2xx and {"challenge":"<the same value>"}, then verify again. `+
		`If it cannot echo, verify with {"mode":"any_2xx"}.`)

// WebhookInfo is a webhook or a notification URL as its owner sees it.
type WebhookInfo struct {
	URL       string     `json:"url"`
	State     feed.State `json:"state" jsonschema:"pending, active or unhealthy."`
	LastError *string    `json:"last_error" jsonschema:"Why the last attempt failed, if it did."`
	Failures  int        `json:"failures" jsonschema:"How many pushes in a row have failed."`
	Auth      *AuthHint  `json:"auth"`
}

// An AuthHint stands for an [Auth], whose value is never shown again.
type AuthHint struct {
	Header    string `json:"header"`
	ValueHint string `json:"value_hint"`
}

// Auth is a header that every push carries.
type Auth struct {
	Header string `json:"header"`
	Value  string `json:"value"`
}

// WebhookRequest sets where pushes go.
type WebhookRequest struct {
	URL  string `json:"url" jsonschema:"A public https URL."`
	Auth *Auth  `json:"auth,omitempty" jsonschema:"A header for every push. Left out, the present one stays while the URL's origin does; null removes it."`

	// KeepAuth says that a nil Auth was left out, rather than null.
	KeepAuth bool `json:"-"`
}

// WebhookOf describes subject's hook, whoever asks. [feed.HookTopic] is woken when it changes.
func WebhookOf(tx *store.Tx, subject string) (WebhookInfo, bool) {
	hook, ok := feed.FindHook(tx, subject)
	return describeHook(hook), ok
}

func describeHook(hook feed.Hook) WebhookInfo {
	info := WebhookInfo{URL: hook.Target.URL, State: hook.State, Failures: hook.Failures}
	if hook.LastError != "" {
		info.LastError = &hook.LastError
	}
	if hook.Target.AuthHeader != "" {
		info.Auth = &AuthHint{hook.Target.AuthHeader, push.Hint(hook.Target.AuthValue)}
	}
	return info
}

// SigningKeys returns the keys that verify pushes.
func (f *Feeds) SigningKeys() []push.Key { return []push.Key{f.pusher.Key} }

// Webhook describes a hook.
func (f *Feeds) Webhook(by account.Caller, whose Whose) (WebhookInfo, error) {
	hook, err := f.readHook(by, whose)
	return describeHook(hook), err
}

func (f *Feeds) readHook(by account.Caller, whose Whose) (feed.Hook, error) {
	return f.app.DB.Read(func(tx *store.Tx) (feed.Hook, error) {
		h, err := whose(tx, by)
		if err != nil {
			return feed.Hook{}, err
		}
		return h.hook(tx)
	})
}

// changeHook runs change on a hook's holder, and notes the action.
func (f *Feeds) changeHook(by account.Caller, whose Whose, action string, change func(*store.Tx, holder) error) (WebhookInfo, error) {
	return f.app.DB.Write(func(tx *store.Tx) (WebhookInfo, error) {
		h, err := whose(tx, by)
		if err != nil {
			return WebhookInfo{}, err
		}
		h.audit(tx, by, action)
		err = change(tx, h)
		info, _ := WebhookOf(tx, h.subject)
		return info, err
	})
}

// SetWebhook sets where a hook pushes to. A webhook with a new URL is pending
// until it is verified; a notification URL works at once.
func (f *Feeds) SetWebhook(by account.Caller, whose Whose, req WebhookRequest) (WebhookInfo, error) {
	target, badTarget := f.checkTarget(req)
	return f.changeHook(by, whose, "webhook.set", func(tx *store.Tx, h holder) error {
		if h.owner == "" {
			return refusal.Forbidden.Saying("Only a claimed bot or account can have a webhook.").
				Fixing("Ask your human to claim you. Until then, poll /v1/inbox or open /v1/stream.")
		}
		if badTarget != nil {
			return badTarget
		}
		hook, _ := feed.FindHook(tx, h.subject)
		old := hook.Target
		if req.Auth == nil && req.KeepAuth && push.SameOrigin(old.URL, target.URL) {
			target.AuthHeader, target.AuthValue = old.AuthHeader, old.AuthValue
		}
		switch {
		case h.isPerson():
			hook = feed.Hook{State: feed.Active, Alerts: hook.Alerts}
		case target.URL != old.URL:
			hook = feed.Hook{State: feed.Pending}
		case target != old:
			hook.NotBefore = 0 // the new secret may be all that was missing
		}
		hook.Target = target
		h.save(tx, hook)
		return nil
	})
}

func (f *Feeds) checkTarget(req WebhookRequest) (feed.Target, error) {
	target := feed.Target{URL: strings.TrimSpace(req.URL)}
	if target.URL == "" {
		return target, refusal.Invalid(`"url" is missing.`)
	}
	if err := f.pusher.Guard.CheckURL(target.URL); err != nil {
		return target, refusal.Invalid("The URL is refused: %v.", err).
			Fixing("Give a public https URL. An agent that has none can open /v1/stream or poll /v1/inbox.")
	}
	if req.Auth != nil {
		target.AuthHeader, target.AuthValue = strings.TrimSpace(req.Auth.Header), strings.TrimSpace(req.Auth.Value)
		if err := push.CheckAuth(target.AuthHeader, target.AuthValue); err != nil {
			return target, refusal.Invalid("The auth header is refused: %v.", err).
				Fixing(`Send "auth": {"header": "Authorization", "value": "Bearer <secret>"}, or a header of your own such as X-Webhook-Key.`)
		}
	}
	return target, nil
}

// DeleteWebhook removes a hook, if there is one. The feed stays as it is.
func (f *Feeds) DeleteWebhook(by account.Caller, whose Whose) error {
	_, err := f.changeHook(by, whose, "webhook.delete", func(tx *store.Tx, h holder) error {
		feed.Forget(tx, h.subject)
		tx.Wake(parley.PersonTopic(h.owner))
		return nil
	})
	return err
}

// VerifyWebhook sends the receiver a challenge. If it passes, the webhook is
// active and pushes go on from where they stopped; if not, its state stays.
func (f *Feeds) VerifyWebhook(ctx context.Context, by account.Caller, whose Whose, mode string) (WebhookInfo, error) {
	if mode != "" && mode != VerifyEcho && mode != VerifyAny2xx {
		return WebhookInfo{}, refusal.Invalid(`"mode" must be %s or %s.`, VerifyEcho, VerifyAny2xx)
	}
	tried, err := f.readHook(by, whose)
	if err != nil {
		return WebhookInfo{}, err
	}
	failure := f.challenge(ctx, tried.Target, mode)
	if err := ctx.Err(); err != nil {
		return WebhookInfo{}, err
	}
	info, err := f.changeHook(by, whose, "webhook.verify", func(tx *store.Tx, h holder) error {
		hook, _ := feed.FindHook(tx, h.subject)
		switch {
		case hook.Target != tried.Target:
			return refusal.Conflict.Saying("The webhook was changed while it was being verified.").Fixing("Verify it again.")
		case failure != nil:
			hook.LastError = failure.Error()
		default:
			hook.Recover()
		}
		h.save(tx, hook)
		return nil
	})
	if err == nil && failure != nil {
		return WebhookInfo{}, errNotVerified.Saying("The webhook was not verified: %v.", failure)
	}
	return info, err
}

func (f *Feeds) challenge(ctx context.Context, to feed.Target, mode string) error {
	type challenge struct {
		Type      string `json:"type"`
		Challenge string `json:"challenge"`
	}
	sent := challenge{"verify", "chal_" + random.Token()}
	answer, err := f.pusher.JSON(ctx, to, sent)
	if err != nil || mode == VerifyAny2xx {
		return err
	}
	var echo challenge
	if json.Unmarshal(answer, &echo) != nil || echo.Challenge != sent.Challenge {
		return errors.New("the receiver answered 2xx, but did not echo the challenge")
	}
	return nil
}
