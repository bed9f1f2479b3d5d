package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"

	"example.com/cubby/internal/plainjson"
	"example.com/cubby/internal/refusal"
)

// maxResult is the greatest [width] of a result. It leaves room under the
// promised 30,000 characters for a client that adds spaces.
const maxResult = 27_000

// width returns the size of JSON in bytes, once an encoder has escaped what is
// special in HTML and JavaScript, as the SDK's does.
func width(data []byte) int {
	count := func(s string) int { return bytes.Count(data, []byte(s)) }
	return len(data) + 5*(count("<")+count(">")+count("&")) + 3*(count("\u2028")+count("\u2029"))
}

// cutMark is what a cut result has besides its own fields.
type cutMark struct {
	Truncated  bool   `json:"truncated,omitempty"`
	NextOffset int    `json:"next_offset,omitempty"`
	Hint       string `json:"hint,omitempty"`
}

func continuesAt(offset int) cutMark {
	return cutMark{true, offset, fmt.Sprintf("For the rest, call again with the same arguments and offset %d.", offset)}
}

// piece is embedded in the arguments of a tool whose result can be long, and
// is the same when it is asked for again.
type piece struct {
	Offset int `json:"offset,omitempty" jsonschema:"To go on with a truncated result: its next_offset."`
}

// A paged result has a list, "messages", and a cursor by which to go on after the first n of them.
type paged interface{ cursorAfter(n int) any }

// A newestLast result's "messages" are given from the end: the first piece has the newest.
type newestLast interface{ newestLast() }

// cut returns the piece of result that begins at the offset.
func (p piece) cut(result any) ([]byte, error) {
	data, err := plainjson.Marshal(result)
	if err != nil || p.Offset == 0 && width(data) <= maxResult {
		return data, err
	}
	root := layOut(data, maxShell, 0)
	if err := checkOffset(p.Offset, root.units); err != nil {
		return nil, err
	}
	if _, ok := result.(newestLast); ok {
		root.member("messages").reverse()
	}
	data, end := root.window(p.Offset)
	if end == root.units {
		return data, nil
	}
	// The result's own cursor would lead past what has not been shown yet.
	mark, cursor := continuesAt(end), any(nil)
	if list, ok := result.(paged); ok {
		n, exactly := root.member("messages").wholeWithin(end)
		if cursor = list.cursorAfter(n); exactly {
			mark.Hint = "The list goes on: continue from next_cursor, as for any page."
		}
	}
	root.member("next_cursor").replace(cursor)
	root.member("has_more").replace(true)
	data, _ = root.window(p.Offset)
	return mark.addTo(data), nil
}

// abridge returns the first piece of a result that cannot be asked for again.
func abridge(result any) ([]byte, error) {
	data, err := plainjson.Marshal(result)
	if err != nil || width(data) <= maxResult {
		return data, err
	}
	data, _ = layOut(data, maxShell, 0).window(0)
	return cutMark{Truncated: true}.addTo(data), nil
}

func (mark cutMark) addTo(object []byte) []byte {
	fields, _ := json.Marshal(mark) // strings and numbers cannot fail
	return append(append(object[:len(object)-1], ','), fields[1:]...)
}

// checkOffset refuses an offset at which nothing of this length has a piece.
func checkOffset(offset, length int) error {
	if offset < 0 || offset > 0 && offset >= length {
		return refusal.Invalid(`"offset" is outside the result, which may have changed.`).
			Fixing("Send the next_offset of the piece before, with the same other arguments, or leave it out to start again.")
	}
	return nil
}
