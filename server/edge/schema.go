package edge

import (
	"encoding/json"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"example.com/cubby/internal/clock"
)

// Schema returns the JSON Schema of t as it is sent. Fields are described by
// their jsonschema tags, and required unless they are omitted when empty.
func Schema(t reflect.Type) (*jsonschema.Schema, error) {
	return jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[clock.Stamp]():     {Types: []string{"string", "null"}, Format: "date-time"},
		reflect.TypeFor[json.RawMessage](): {Description: "Any JSON value."},
		reflect.TypeFor[[]byte]():          {Type: "string", ContentEncoding: "base64"},
	}})
}
