package edge_test

import (
	"encoding/json"
	"net/url"
	"testing"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/mail"
	"example.com/cubby/server/edge"
)

type request struct {
	mail.Filter
	Limit *int            `json:"limit"`
	Files []mail.File     `json:"files"`
	Body  json.RawMessage `json:"body"`
}

func TestARefusalNamesTheValueAtFault(t *testing.T) {
	for body, want := range map[string]string{
		`{"limit": "5"}`:                        `"limit" has "5" where a whole number belongs.`,
		`{"limit": 1.5}`:                        `"limit" has 1.5 where a whole number belongs.`,
		`{"limit": 99999999999999999999}`:       `"limit" has 99999999999999999999 where a whole number belongs.`,
		`{"from": 5}`:                           `"from" has 5 where a string belongs.`,
		`{"from": null}`:                        `"from" is not valid: it is empty; leave it out, or give it a value.`,
		`{"files": {}}`:                         `"files" has {} where a list belongs.`,
		`{"files": [{}, {"filename": [true]}]}`: `"files[1].filename" has [true] where a string belongs.`,
		`{"files": [{"name": "a"}]}`:            `"files[0].name" is not a field of this request.`,
		`{"Limit": 5}`:                          `"Limit" is not a field of this request.`,
	} {
		if got := refusal.From(edge.DecodeJSON([]byte(body), new(request), true)); got.Code != "invalid_request" || got.Message != want {
			t.Errorf("%s: got %s: %s", body, got.Code, got.Message)
		}
	}
	err := edge.DecodeQuery(url.Values{"unread": {"maybe"}}, new(request), true)
	if got := refusal.From(err).Message; got != `"unread" has "maybe" where true or false belongs.` {
		t.Error(got)
	}
}

func TestBadSyntaxComesBeforeABadValue(t *testing.T) {
	for _, body := range []string{`{"limit": "5", }`, `{"limit": "5"} x`, `{"other": 1`, `[]`, ``} {
		if got := refusal.From(edge.DecodeJSON([]byte(body), new(request), true)); got.Code != "invalid_json" {
			t.Errorf("%s: got %s: %s", body, got.Code, got.Message)
		}
	}
}

func TestAMessageBodyIsKeptAsSent(t *testing.T) {
	const body = `{"n": 12345678901234567890.0, "n": "\ud800"}`
	var req request
	if err := edge.DecodeJSON([]byte(`{"other": 1, "body": `+body+`}`), &req, false); err != nil || string(req.Body) != body {
		t.Errorf("got %s, %v", req.Body, err)
	}
}
