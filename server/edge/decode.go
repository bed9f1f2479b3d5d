package edge

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"iter"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"example.com/cubby/internal/refusal"
)

// asSent lets through what JSON's grammar allows. A message's body is kept as it came, and judged by its own rules.
var asSent = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// DecodeJSON reads a JSON object into the struct at v. When strict, it refuses
// a field that the struct lacks.
func DecodeJSON(body []byte, v any, strict bool) error {
	body = trim(body)
	if len(body) == 0 || body[0] != '{' {
		return refusal.InvalidJSON
	}
	err := json.Unmarshal(body, v, asSent, json.RejectUnknownMembers(strict))
	if err == nil {
		return nil
	}
	// A fault of syntax comes first, even if it stands later.
	if err := json.Unmarshal(body, new(jsontext.Value), asSent); err != nil {
		return refusal.InvalidJSON.Saying("The body is not valid JSON: %s.", strings.TrimPrefix(err.Error(), "jsontext: "))
	}
	return explain(err, "", body)
}

// HasNull reports whether a JSON object has this field as null, which decodes as if it were left out.
func HasNull(body []byte, field string) bool {
	var given map[string]jsontext.Value
	return json.Unmarshal(trim(body), &given, asSent) == nil && given[field].Kind() == jsontext.KindNull
}

// trim drops what editors on Windows, and shells, put around JSON.
func trim(body []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))) }

// DecodeQuery reads a URL's parameters into the struct at v, by its JSON
// names. When strict, it refuses one that is unknown, repeated or empty.
func DecodeQuery(query url.Values, v any, strict bool) error {
	target := reflect.ValueOf(v).Elem()
	var known []string
	for name, field := range fields(target.Type()) {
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
		value := asJSON(values[0], field.Type)
		if err := json.Unmarshal(value, target.FieldByIndex(field.Index).Addr().Interface()); err != nil {
			return explain(err, name, value)
		}
	}
	for name := range query {
		if strict && !slices.Contains(known, name) {
			return unknown("parameter", name, target.Type())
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
	data, _ := json.Marshal(value, asSent) // none of the three can fail
	return data
}

// fields yields the fields of a struct, embedded ones too, by their JSON names.
func fields(t reflect.Type) iter.Seq2[string, reflect.StructField] {
	return func(yield func(string, reflect.StructField) bool) {
		for _, f := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			if name != "" && name != "-" && !yield(name, f) {
				return
			}
		}
	}
}
