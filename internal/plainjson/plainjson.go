// Package plainjson writes JSON with <, > and & left as they are, so that links
// stay readable. It is never for use inside a page.
package plainjson

import (
	"bytes"
	"encoding/json"
)

// Line returns v as JSON, and a newline.
func Line(v any) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return b.Bytes(), err
}

// Marshal is [Line] without the newline.
func Marshal(v any) ([]byte, error) {
	line, err := Line(v)
	return bytes.TrimSuffix(line, []byte("\n")), err
}
