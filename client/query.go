package client

import (
	"net/url"
	"strconv"
	"time"
)

// A query is a URL's parameters. Its methods leave out zero values, which the
// server would refuse, and work on nil.
type query url.Values

func (q query) text(name, value string) query {
	if value == "" {
		return q
	}
	if q == nil {
		q = query{}
	}
	q[name] = []string{value}
	return q
}

func (q query) number(name string, n int64) query {
	if n == 0 {
		return q
	}
	return q.text(name, strconv.FormatInt(n, 10))
}

func (q query) flag(name string, value *bool) query {
	if value == nil {
		return q
	}
	return q.text(name, strconv.FormatBool(*value))
}

func (q query) time(name string, t time.Time) query {
	if t.IsZero() {
		return q
	}
	return q.text(name, t.UTC().Format(time.RFC3339Nano))
}

// A Page asks for part of a list. Its zero value is the first part.
type Page struct {
	Limit  int    // up to 100; 0 leaves it to the server
	Cursor string // the NextCursor of the part before
}

func (q query) page(p Page) query { return q.number("limit", int64(p.Limit)).text("cursor", p.Cursor) }

// Paging says whether a list goes on.
type Paging struct {
	HasMore    bool   `json:"has_more"`
	NextCursor string `json:"next_cursor,omitempty"`
}
