package client_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"example.com/cubby/account"
	"example.com/cubby/client"
	"example.com/cubby/internal/clock"
	"example.com/cubby/mail"
	"example.com/cubby/parley"
	"example.com/cubby/server/lifecycle"
)

// The client cannot import the server's types, so this holds its own to them.
func TestTypesMirrorTheServers(t *testing.T) {
	for _, pair := range [][2]any{
		{client.Account{}, lifecycle.AccountInfo{}},
		{client.AccountChange{}, account.Settings{}},
		{client.SignedUp{}, lifecycle.SignedUp{}},
		{client.Inbox{}, mail.Inbox{}},
		{client.NewInbox{}, mail.NewInbox{}},
		{client.InboxChange{}, mail.InboxSettings{}},
		{client.MailList{}, mail.Page{}},
		{client.Thread{}, mail.Thread{}},
		{client.WaitResult{}, mail.WaitResult{}},
		{client.Letter{}, mail.SendRequest{}},
		{client.Queued{}, mail.Queued{}},
		{client.Bot{}, parley.BotDetails{}},
		{client.BotChange{}, parley.BotChange{}},
		{client.AccountLink{}, lifecycle.LinkRequest{}},
		{client.Invite{}, lifecycle.Invite{}},
		{client.SetUp{}, lifecycle.SetUp{}},
		{client.Me{}, lifecycle.Me{}},
		{client.PersonChange{}, account.Profile{}},
		{client.EventList{}, account.AuditPage{}},
		{client.MCPTokens{}, lifecycle.Tokens{}},
		{client.BotToken{}, lifecycle.BotToken{}},
		{client.Roster{}, parley.Roster{}},
		{client.JoinStatus{}, parley.JoinStatus{}},
		{client.SettingsChange{}, parley.SettingsChange{}},
		{client.Access{}, parley.Access{}},
		{client.Pending{}, parley.Pending{}},
		{client.Draft{}, parley.Draft{}},
		{client.Receipt{}, parley.Receipt{}},
		{client.ConversationList{}, parley.Conversations{}},
		{client.History{}, parley.History{}},
		{client.Webhook{}, lifecycle.WebhookInfo{}},
		{client.WebhookAuth{}, lifecycle.Auth{}},
	} {
		ours, theirs := shapeOf(reflect.TypeOf(pair[0])), shapeOf(reflect.TypeOf(pair[1]))
		if !reflect.DeepEqual(ours, theirs) {
			t.Errorf("%T differs from %T:\n%v\n%v", pair[0], pair[1], ours, theirs)
		}
	}
}

// shapeOf describes the JSON of a type, apart from what may be null or left out.
func shapeOf(t reflect.Type) any {
	switch t {
	case reflect.TypeFor[time.Time](), reflect.TypeFor[clock.Stamp]():
		return "time"
	case reflect.TypeFor[json.RawMessage](), reflect.TypeFor[any]():
		return "any"
	case reflect.TypeFor[[]byte]():
		return "string"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return shapeOf(t.Elem())
	case reflect.Slice:
		return []any{shapeOf(t.Elem())}
	case reflect.Struct:
		shape := map[string]any{}
		for _, f := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); !f.Anonymous && f.IsExported() && name != "-" {
				shape[name] = shapeOf(f.Type)
			}
		}
		return shape
	}
	return strings.TrimSuffix(t.Kind().String(), "64")
}
