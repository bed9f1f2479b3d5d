// Package refusal is how Cubby says no: a value with a stable code, a message
// and a fix. Any other error is our own failure, to be logged and not shown.
//
// Each package declares the refusals of its own rules. Together they form the
// catalogue from which the error pages and the API description are built.
package refusal

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Error is a refusal. Its methods return changed copies, which [errors.Is]
// still matches with the declared value.
type Error struct {
	Status  int    // for HTTP
	Code    string // what programs match on
	Message string // what happened
	Fix     string // what to do next

	IDs        []string // the things at fault
	Suggestion string   // a value that would be accepted
	RetryAfter int      // in seconds
}

var catalogue = map[string]*Error{}

// Declare adds a refusal to the catalogue. It is for package variables.
func Declare(status int, code, message, fix string) *Error {
	if catalogue[code] != nil {
		panic("refusal: " + code + " is declared twice")
	}
	catalogue[code] = &Error{Status: status, Code: code, Message: message, Fix: fix}
	return catalogue[code]
}

// Catalogue returns every declared refusal, ordered by code.
func Catalogue() []*Error {
	return slices.SortedFunc(maps.Values(catalogue), func(a, b *Error) int { return strings.Compare(a.Code, b.Code) })
}

// Lookup returns the refusal declared under code, or nil.
func Lookup(code string) *Error { return catalogue[code] }

// From returns what a caller may be told about err.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return Internal
}

// Ours reports whether err holds a failure of the server's, which the entrance should log.
func Ours(err error) bool {
	e := From(err)
	return e == Internal || e == StorageUnavailable
}

func (e *Error) Error() string { return e.Message }

// Is reports whether target is a refusal with the same code.
func (e *Error) Is(target error) bool {
	t, ok := target.(*Error)
	return ok && t.Code == e.Code
}

// Saying gives the refusal a more exact message.
func (e Error) Saying(format string, args ...any) *Error {
	e.Message = fmt.Sprintf(format, args...)
	return &e
}

// Fixing gives the refusal a more exact fix.
func (e Error) Fixing(format string, args ...any) *Error {
	e.Fix = fmt.Sprintf(format, args...)
	return &e
}

// About names the things at fault.
func (e Error) About(ids ...string) *Error {
	e.IDs = ids
	return &e
}

// Suggesting offers a value that would be accepted.
func (e Error) Suggesting(value string) *Error {
	e.Suggestion = value
	return &e
}

// After says when to try again, rounded up to a whole second.
func (e Error) After(d time.Duration) *Error {
	e.RetryAfter = max(1, int((d+time.Second-1)/time.Second))
	return &e
}
