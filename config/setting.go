package config

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
)

// A setting is one key, and its field in one Config.
type setting struct {
	key   string
	field reflect.Value
	tag   reflect.StructTag
	dir   string // against which a relative path is read
}

// settings returns c's keys in the order of their declaration.
func (c *Config) settings() []setting { return settingsOf(reflect.ValueOf(c).Elem(), "") }

func settingsOf(table reflect.Value, prefix string) (all []setting) {
	for declared, field := range table.Fields() {
		switch name := declared.Tag.Get("toml"); {
		case name == "-":
		case declared.Anonymous:
			all = append(all, settingsOf(field, prefix)...)
		case field.Kind() == reflect.Struct:
			all = append(all, settingsOf(field, prefix+name+".")...)
		default:
			all = append(all, setting{key: prefix + name, field: field, tag: declared.Tag})
		}
	}
	return all
}

// variable returns the name of the setting in the environment.
func (s setting) variable() string {
	return "CUBBY_" + strings.ToUpper(strings.ReplaceAll(s.key, ".", "_"))
}

// set reads the setting from text, in which a list is comma-separated.
func (s setting) set(text string) error {
	if s.field.Kind() == reflect.Slice {
		return s.setList(strings.FieldsFunc(strings.TrimSpace(text), func(r rune) bool { return r == ',' }))
	}
	return s.read(s.field, text)
}

func (s setting) setList(items []string) error {
	list := reflect.Zero(s.field.Type())
	for _, text := range items {
		item := reflect.New(list.Type().Elem()).Elem()
		if err := s.read(item, text); err != nil {
			return err
		}
		list = reflect.Append(list, item)
	}
	s.field.Set(list)
	return nil
}

// read stores text in v. Its error goes on from the setting's name.
func (s setting) read(v reflect.Value, text string) error {
	err := s.parse(v, strings.TrimSpace(text))
	if err != nil && s.tag.Get("is") != "relay" && !strings.Contains(text, "@") { // never show a password
		return fmt.Errorf("%w, not %q", err, text)
	}
	return err
}

func (s setting) parse(v reflect.Value, text string) error {
	switch p := v.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		if err := p.UnmarshalText([]byte(text)); err != nil {
			return err
		}
		if s.tag.Get("min") != "" && v.IsZero() {
			return errors.New("must be more than zero")
		}
		return nil
	case *string:
		return s.parseString(p, text)
	case *bool:
		return parseBool(p, text)
	case **bool:
		*p = new(bool)
		return parseBool(*p, text)
	default:
		return s.parseCount(v, text)
	}
}

func (s setting) parseString(into *string, text string) (err error) {
	form := s.tag.Get("is")
	switch {
	case text == "" && (s.key == "data" || form == "domain" || form == "listener"):
		return errors.New("must have a value")
	case text == "", form == "":
		*into = text
	case form != "path":
		*into, err = forms[form](text)
	case filepath.IsAbs(text):
		*into = text
	default:
		*into = filepath.Join(s.dir, text)
	}
	return err
}

func parseBool(into *bool, text string) error {
	switch strings.ToLower(text) {
	case "true", "1", "yes", "on":
		*into = true
	case "false", "0", "no", "off":
		*into = false
	default:
		return errors.New("must be true or false")
	}
	return nil
}

func (s setting) parseCount(v reflect.Value, text string) error {
	bound := func(name string, otherwise int) int {
		if n, err := strconv.Atoi(s.tag.Get(name)); err == nil {
			return n
		}
		return otherwise
	}
	least, most := bound("min", 0), bound("max", math.MaxInt32)
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return fmt.Errorf("must be a whole number from %d to %d", least, most)
	}
	v.SetInt(int64(n))
	return nil
}
