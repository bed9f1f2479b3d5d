// Package plainjson writes JSON with <, > and & left as they are, so that links
// stay readable. It is never for use inside a page.
package plainjson

import (
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
)

// The types that we write are also read by libraries that follow the first version's rules for tags.
var options = json.JoinOptions(jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false))

// Marshal returns v as JSON.
func Marshal(v any) ([]byte, error) { return json.Marshal(v, options) }

// Line is [Marshal] with a newline after it.
func Line(v any) ([]byte, error) {
	data, err := Marshal(v)
	return append(data, '\n'), err
}
