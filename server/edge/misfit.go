package edge

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"reflect"
	"strconv"
	"strings"

	"example.com/cubby/internal/refusal"
)

// explain words why valid JSON does not fit its Go type. name is what the caller calls data, if it is not a whole body.
func explain(err error, name string, data []byte) error {
	misfit, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	name = pathOf(name, misfit.JSONPointer)
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return unknown("field", name, misfit.GoType)
	case misfit.Err != nil && !errors.Is(err, strconv.ErrSyntax) && !errors.Is(err, strconv.ErrRange):
		return refusal.Invalid("%q is not valid: %v.", name, misfit.Err)
	}
	return refusal.Invalid("%q has %s where %s belongs.", name, excerpt(data[misfit.ByteOffset:]), noun(misfit.GoType))
}

// pathOf spells a pointer as callers do: attachments[0].filename.
func pathOf(name string, pointer jsontext.Pointer) string {
	for token := range pointer.Tokens() {
		if _, err := strconv.Atoi(token); err == nil && name != "" {
			name += "[" + token + "]"
		} else {
			name += "." + token
		}
	}
	return strings.TrimPrefix(name, ".")
}

// excerpt returns the value with which data begins, if it is short.
func excerpt(data []byte) string {
	value, err := jsontext.NewDecoder(bytes.NewBuffer(data), asSent).ReadValue()
	if err != nil || len(value) > 40 {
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

func unknown(what, name string, in reflect.Type) error {
	var known []string
	for name := range fields(in) {
		known = append(known, name)
	}
	err := refusal.Invalid("%.100q is not a %s of this request.", name, what)
	if known == nil {
		return err.Fixing("Leave it out.")
	}
	return err.Fixing("Use only: %s.", strings.Join(known, ", "))
}
