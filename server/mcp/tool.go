package mcp

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/cubby/account"
	"example.com/cubby/internal/refusal"
	"example.com/cubby/server/edge"
)

// A call is one use of a tool.
type call struct {
	ctx   context.Context
	by    account.Caller
	scope string
}

// A tool is what a client is told of it, and what it does. It declares no
// output schema: that would cost a model's context more than it tells.
type tool struct {
	*sdk.Tool
	group group
	run   func(c call, arguments []byte) (json.RawMessage, error)
}

// An effect is what a tool does to the world, as its annotations tell.
type effect int

const (
	reads      effect = iota
	marks             // adds or changes something of the caller's own, and repeating it changes no more
	takes             // the same, but each call has an effect
	writesOut         // reaches others, each time
	asks              // reaches others, once
	supervises        // decides something for others, perhaps for good
)

func (e effect) annotations() *sdk.ToolAnnotations {
	return &sdk.ToolAnnotations{
		ReadOnlyHint:    e == reads,
		IdempotentHint:  e != takes && e != writesOut,
		DestructiveHint: new(e == supervises),
		// Also reading: it brings in what anyone may have written.
		OpenWorldHint: new(true),
	}
}

// none is the input of a tool that takes none.
type none struct{}

// define declares a tool. In is a struct of its arguments; if it embeds
// [piece], the rest of a cut result can be asked for.
func define[In, Out any](name string, does effect, description string, handle func(call, In) (Out, error)) tool {
	schema := inputSchema(reflect.TypeFor[In]())
	title := strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], "_", " ")
	return tool{
		Tool: &sdk.Tool{Name: name, Title: title, Description: description, InputSchema: schema, Annotations: does.annotations()},
		run: func(c call, arguments []byte) (json.RawMessage, error) {
			var in In
			if err := decode(arguments, schema.Required, &in); err != nil {
				return nil, err
			}
			out, err := handle(c, in)
			if err != nil {
				return nil, err
			}
			if p, ok := any(in).(interface{ cut(any) ([]byte, error) }); ok {
				return p.cut(out)
			}
			return abridge(out)
		},
	}
}

// inputSchema is t's schema in the plain form that every model's API accepts.
func inputSchema(t reflect.Type) *jsonschema.Schema {
	schema, err := edge.Schema(t)
	if err != nil {
		panic(err) // the types are fixed, and tests list every tool
	}
	simplify(schema)
	return schema
}

// simplify leaves each value one type, and gives each object its properties, even if there are none.
func simplify(s *jsonschema.Schema) {
	if types := slices.DeleteFunc(s.Types, func(t string) bool { return t == "null" }); len(types) == 1 {
		s.Type, s.Types = types[0], nil
	}
	if s.Type == "object" && s.Properties == nil {
		s.Properties = map[string]*jsonschema.Schema{}
	}
	for _, property := range s.Properties {
		simplify(property)
	}
	if s.Items != nil {
		simplify(s.Items)
	}
}

// decode reads a call's arguments into the struct at in. A null counts as left
// out, since some models must send every argument.
func decode(arguments []byte, required []string, in any) error {
	given := map[string]json.RawMessage{}
	if len(arguments) > 0 && json.Unmarshal(arguments, &given) != nil {
		return refusal.Invalid("The arguments are not a JSON object.")
	}
	maps.DeleteFunc(given, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	if len(given) > 0 {
		arguments, _ = json.Marshal(given) // it has just been read
		if err := edge.DecodeJSON(arguments, in, true); err != nil {
			return err
		}
	}
	for _, name := range required {
		if given[name] == nil {
			return refusal.Invalid("%q is missing.", name).Fixing("This tool needs: %s.", strings.Join(required, ", "))
		}
	}
	return nil
}
