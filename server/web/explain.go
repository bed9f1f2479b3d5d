package web

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/cubby/server/edge"
)

var (
	// forPrograms matches a fix that only a caller of the API could follow.
	forPrograms = regexp.MustCompile(`/v1/|/openapi\.json|[_{]|\b(credential|suggestion|challenge|your human)\b`)

	quotedField = regexp.MustCompile(`"[a-z_]+"`)
)

// explain returns what a person is told of a refusal, which is worded for the API.
func (r *request) explain(p *edge.Problem) string {
	told := strings.TrimSuffix(p.Message, ".") + "."
	switch {
	case p.Suggestion != "":
		told += fmt.Sprintf(" Try %q.", p.Suggestion)
	case p.Fix != "" && !forPrograms.MatchString(p.Fix):
		told += " " + p.Fix
	}
	told = quotedField.ReplaceAllStringFunc(told, func(quoted string) string {
		if name := strings.Trim(quoted, `"`); r.form.Has(name) && !r.typed(name) {
			return "the " + strings.ReplaceAll(name, "_", " ") + " field"
		}
		return quoted
	})
	if first, _, _ := strings.Cut(told, " "); r.typed(first) { // a name keeps its case
		return told
	}
	return title(told)
}

// typed reports whether a field of the form holds just this word.
func (r *request) typed(word string) bool {
	for _, values := range r.form {
		if slices.Contains(values, word) {
			return true
		}
	}
	return false
}
