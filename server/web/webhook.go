package web

import (
	"cmp"
	"errors"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/server/lifecycle"
)

// webhook describes a hook. If there is none, its URL is empty.
func (s *site) webhook(r *request, whose lifecycle.Whose) (lifecycle.WebhookInfo, error) {
	info, err := s.Feeds.Webhook(r.inAccount(), whose)
	if errors.Is(err, refusal.NotFound) {
		return lifecycle.WebhookInfo{}, nil
	}
	return info, err
}

// webhookActions are the forms of the hook that whose picks.
func (s *site) webhookActions(whose func(*request) lifecycle.Whose) []action {
	set := func(r *request) error {
		req := lifecycle.WebhookRequest{URL: r.field("url"), KeepAuth: !r.form.Has("drop_auth")}
		if value := r.field("auth_value"); value != "" {
			req.Auth = &lifecycle.Auth{Header: cmp.Or(r.field("auth_header"), "Authorization"), Value: value}
		}
		return only(s.Feeds.SetWebhook(r.inAccount(), whose(r), req))
	}
	verify := func(r *request) error {
		return only(s.Feeds.VerifyWebhook(r.Context(), r.inAccount(), whose(r), r.field("mode")))
	}
	remove := func(r *request) error { return s.Feeds.DeleteWebhook(r.inAccount(), whose(r)) }
	return []action{
		{name: "webhook.set", do: set, done: "Saved."},
		{name: "webhook.verify", do: verify, done: "Verified. Pushes are on."},
		{name: "webhook.delete", do: remove, done: "Removed.", confirm: &question{
			"Stop pushing to this URL?", "The URL and its secret are forgotten. No message is lost.", "Remove",
		}},
	}
}
