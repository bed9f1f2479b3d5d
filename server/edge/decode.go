package edge

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"example.com/cubby/internal/refusal"
)

// DecodeJSON reads a JSON object into the struct at v. When strict, it refuses
// a field that the struct lacks.
func DecodeJSON(body []byte, v any, strict bool) error {
	body = trim(body)
	if len(body) == 0 || body[0] != '{' {
		return refusal.InvalidJSON
	}
	if !strict && json.Unmarshal(body, v) == nil {
		return nil
	}
	// Field by field, so that a refusal can name the one at fault.
	var given map[string]json.RawMessage
	if err := json.Unmarshal(body, &given); err != nil {
		return refusal.InvalidJSON.Saying("The body is not valid JSON: %v.", err)
	}
	for name, field := range fields(v) {
		if value, ok := given[name]; ok {
			if err := setField(name, field, value); err != nil {
				return err
			}
			delete(given, name)
		}
	}
	if strict && len(given) > 0 {
		return unknown("field", slices.Min(slices.Collect(maps.Keys(given))), v)
	}
	return nil
}

// HasNull reports whether a JSON object has this field as null, which decodes as if it were left out.
func HasNull(body []byte, field string) bool {
	var given map[string]json.RawMessage
	return json.Unmarshal(trim(body), &given) == nil && string(given[field]) == "null"
}

// trim drops what editors on Windows, and shells, put around JSON.
func trim(body []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))) }

// DecodeQuery reads a URL's parameters into the struct at v, by its JSON
// names. When strict, it refuses one that is unknown, repeated or empty.
func DecodeQuery(query url.Values, v any, strict bool) error {
	var known []string
	for name, field := range fields(v) {
		known = append(known, name)
		values := query[name]
		switch {
		case strict && len(values) > 1:
			return refusal.Invalid("%q is given twice.", name)
		case strict && len(values) == 1 && values[0] == "":
			return refusal.Invalid("%q is empty.", name).Fixing("Give it a value, or leave it out.")
		case len(values) == 0 || values[0] == "":
			continue
		}
		if err := setField(name, field, asJSON(values[0], field.Type())); err != nil {
			return err
		}
	}
	for name := range query {
		if strict && !slices.Contains(known, name) {
			return unknown("parameter", name, v)
		}
	}
	return nil
}

// asJSON returns a parameter's text as the JSON value that a field of type t expects.
func asJSON(text string, t reflect.Type) []byte {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	var value any = text
	if b, err := strconv.ParseBool(text); err == nil && t.Kind() == reflect.Bool {
		value = b
	} else if n, err := strconv.ParseInt(text, 10, 64); err == nil && t.Kind() != reflect.String {
		value = n
	}
	data, _ := json.Marshal(value) // none of the three can fail
	return data
}

func setField(name string, field reflect.Value, value []byte) error {
	err := json.Unmarshal(value, field.Addr().Interface())
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return refusal.Invalid("%q has %s where %s belongs.", strings.TrimSuffix(name+"."+mismatch.Field, "."), excerpt(value), noun(mismatch.Type))
	} else if err != nil {
		return refusal.Invalid("%q is not valid: %v.", name, err)
	}
	return nil
}

func excerpt(value []byte) string {
	if len(value) > 40 {
		return "something else"
	}
	return string(value)
}

func noun(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	default:
		return "a whole number"
	}
}

func unknown(what, name string, v any) error {
	var known []string
	for name := range fields(v) {
		known = append(known, name)
	}
	err := refusal.Invalid("%.100q is not a %s of this request.", name, what)
	if known == nil {
		return err.Fixing("Leave it out.")
	}
	return err.Fixing("Use only: %s.", strings.Join(known, ", "))
}

// fields yields the fields of the struct at v, embedded ones too, by their JSON names.
func fields(v any) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		s := reflect.ValueOf(v).Elem()
		for _, f := range reflect.VisibleFields(s.Type()) {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			if name != "" && name != "-" && !yield(name, s.FieldByIndex(f.Index)) {
				return
			}
		}
	}
}
