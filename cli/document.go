package cli

import (
	"encoding/json"

	"example.com/cubby/client"
	"example.com/cubby/internal/plainjson"
)

// A document is a JSON object whose values stay as the server wrote them, so
// that --json gives a script what the API would, and a few fields more.
type document map[string]json.RawMessage

// connect returns a client whose answers [env.answer] repeats.
func (e *env) connect(url, key string) *client.Client {
	return client.New(url, key).WithObserver(func(body []byte) { e.heard.Store(&body) })
}

// answer returns the server's answer to the call that has just succeeded.
func (e *env) answer() document {
	d := document{}
	_ = json.Unmarshal(*e.heard.Load(), &d) // the client has read the same bytes
	return d
}

// with sets a field.
func (d document) with(name string, value any) document {
	d[name], _ = plainjson.Marshal(value) // ours are strings and lists
	return d
}

// without removes fields.
func (d document) without(names ...string) document {
	for _, name := range names {
		delete(d, name)
	}
	return d
}

// list returns the items of a field that is a list.
func (d document) list(name string) (items []json.RawMessage) {
	_ = json.Unmarshal(d[name], &items) // the client has read the same bytes
	return items
}
