package parley

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"example.com/cubby/internal/refusal"
	"example.com/cubby/store"
)

const (
	defaultPage = 50
	maxPage     = 100
)

// Page asks for part of a list. The zero value is the first 50.
type Page struct {
	Limit  int    `json:"limit,omitempty" jsonschema:"100 at most; more counts as 100."`
	Cursor string `json:"cursor,omitempty" jsonschema:"The next_cursor of the page before."`
}

func (p *Page) check() error {
	if p.Limit < 0 {
		return refusal.Invalid(`"limit" must be 1 to %d.`, maxPage)
	}
	if p.Cursor != "" && (len(p.Cursor) != len(store.Num(0)) || strings.Trim(p.Cursor, "0123456789abcdef") != "") {
		return refusal.Invalid(`"cursor" is not one that this list gave out.`).Fixing("Send next_cursor back unchanged, or leave it out.")
	}
	p.Limit = min(cmp.Or(p.Limit, defaultPage), maxPage)
	return nil
}

// before returns the position that a page of a falling list stays below.
func (p *Page) before() int64 {
	position, err := strconv.ParseInt(p.Cursor, 16, 64)
	if err != nil {
		return math.MaxInt64
	}
	return position
}

// Paging says whether a list goes on.
type Paging struct {
	HasMore    bool    `json:"has_more"`
	NextCursor *string `json:"next_cursor" jsonschema:"Send it as cursor for the next page."`
}

func continuesAfter(position int64) Paging { return Paging{true, new(store.Num(position))} }
