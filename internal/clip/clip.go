// Package clip shortens text.
package clip

import "strings"

// Bytes returns at most the first limit bytes of s, less any that are not whole UTF-8.
func Bytes(s string, limit int) string { return strings.ToValidUTF8(s[:min(len(s), limit)], "") }
