package web

import (
	"fmt"
	"hash/crc32"
	"html/template"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"example.com/cubby/account"
	"example.com/cubby/internal/clock"
)

var funcs = template.FuncMap{
	"asset":       assetURL,
	"avatar":      avatar,
	"count":       count,
	"current":     current,
	"first":       first,
	"icon":        icon,
	"join":        func(list []string) string { return strings.Join(list, ", ") },
	"lines":       func(list []string) string { return strings.Join(list, "\n") },
	"minPassword": func() int { return account.MinPassword },
	"number":      number,
	"size":        size,
	"when":        when,
}

func ago(t, now clock.Stamp) string {
	switch d := now.Sub(t); {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return fmt.Sprintf("%d min ago", d/time.Minute)
	case d < clock.Day:
		return fmt.Sprintf("%d h ago", d/time.Hour)
	case d < 7*clock.Day:
		return fmt.Sprintf("%d d ago", d/clock.Day)
	case d < 300*clock.Day:
		return t.Time().Format("2 Jan")
	}
	return t.Time().Format("Jan 2006")
}

// when writes a moment in full. The script turns it into the reader's time.
func when(t clock.Stamp) template.HTML {
	return template.HTML(`<time data-local datetime="` + t.Time().Format(time.RFC3339) + `">` + t.Time().Format("2 Jan 2006, 15:04 UTC") + `</time>`)
}

// number writes a whole number of any type with its thousands set apart.
func number(n any) string {
	digits := fmt.Sprintf("%d", n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// count writes "1 inbox" or "2 inboxes".
func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return number(n) + " " + many
}

// size writes a number of bytes, which may be of any integer type.
func size(bytes any) string {
	n, units := float64(reflect.ValueOf(bytes).Int()), []string{"B", "KB", "MB", "GB", "TB"}
	for ; n >= 1000 && len(units) > 1; units = units[1:] {
		n /= 1024
	}
	return strings.TrimSuffix(strconv.FormatFloat(n, 'f', 1, 64), ".0") + "\u00a0" + units[0]
}

// first returns at most n of a slice's elements.
func first(n int, slice any) any {
	v := reflect.ValueOf(slice)
	return v.Slice(0, min(n, v.Len())).Interface()
}

// avatar draws a name's initial in a colour that is always the same for that
// name. People and senders of mail are round, bots square.
func avatar(name string) template.HTML {
	const hues = 6
	initial, letters, shape := "?", []rune(name), ""
	if i := slices.IndexFunc(letters, func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) }); i >= 0 {
		initial = string(unicode.ToUpper(letters[i]))
	}
	if account.IsSlug(name) {
		shape = " square"
	}
	return template.HTML(fmt.Sprintf(`<span class="avatar hue-%d%s" aria-hidden="true">%s</span>`, crc32.ChecksumIEEE([]byte(name))%hues, shape, initial))
}

// excerpt returns the beginning of text, up to limit bytes, and whether there was more.
func excerpt(text string, limit int) (string, bool) {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "\uFFFD"), len(text) > limit
}
