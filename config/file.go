package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// file is a parsed TOML file.
type file struct {
	path     string
	meta     toml.MetaData
	settings []setting
}

// readFile applies the file at path to c.
func (c *Config) readFile(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("cannot read the config file: %w", err)
	}
	f := file{path: path, settings: c.settings()}
	var top map[string]toml.Primitive
	if f.meta, err = toml.Decode(string(text), &top); err != nil {
		return f.explain(err)
	}
	for _, key := range f.meta.Keys() {
		if err := f.apply(top, key); err != nil {
			return f.explain(err)
		}
	}
	return nil
}

// apply reads one key. It goes through the decoder, which alone knows the line.
func (f *file) apply(table map[string]toml.Primitive, key toml.Key) error {
	for _, name := range key[:len(key)-1] {
		var inner map[string]toml.Primitive
		if err := f.meta.PrimitiveDecode(table[name], &inner); err != nil {
			return err
		}
		table = inner
	}
	read := unmarshaler(func(value any) error { return f.set(strings.Join(key, "."), value) })
	return f.meta.PrimitiveDecode(table[key[len(key)-1]], &read)
}

type unmarshaler func(value any) error

func (u *unmarshaler) UnmarshalTOML(value any) error { return (*u)(value) }

func (f *file) set(key string, value any) error {
	if i := slices.IndexFunc(f.settings, func(s setting) bool { return s.key == key }); i >= 0 {
		s := f.settings[i]
		s.dir = filepath.Dir(f.path)
		if err := s.setValue(value); err != nil {
			return fmt.Errorf("%s %w", key, err)
		}
		return nil
	}
	table, isTable := value.(map[string]any)
	switch first := slices.IndexFunc(f.settings, func(s setting) bool { return strings.HasPrefix(s.key, key+".") }); {
	case isTable && (first >= 0 || len(table) > 0):
		return nil // its keys come next, and an unknown one says more than an unknown table
	case first >= 0:
		return fmt.Errorf("%s must be a table, [%s], with keys such as %s", key, key, f.settings[first].key)
	}
	return fmt.Errorf("unknown key %q: %s", key, f.hint(key))
}

// setValue reads the setting from a decoded TOML value.
func (s setting) setValue(value any) error {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	var texts []string
	for _, item := range list {
		switch item.(type) {
		case string, bool, int64, float64:
			texts = append(texts, fmt.Sprint(item))
		default:
			return errors.New("must be a string, a number, true or false")
		}
	}
	switch {
	case !isList:
		return s.set(texts[0])
	case s.field.Kind() != reflect.Slice:
		return errors.New("must be one value, not a list")
	}
	return s.setList(texts)
}

func (f *file) explain(err error) error {
	bad, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	if f.meta.Keys() == nil && bad.LastKey != "" { // the syntax is at fault
		if strings.HasSuffix(bad.LastKey, "url") || strings.HasSuffix(bad.LastKey, "token") {
			bad.Message = "not valid TOML" // the parser would quote a piece of a secret
		}
		bad.Message = fmt.Sprintf("at %s: %s (text and durations go in straight quotes)", bad.LastKey, bad.Message)
	}
	return fmt.Errorf("%s, line %d: %s", f.path, bad.Position.Line, bad.Message)
}
