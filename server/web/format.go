package web

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"html/template"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"example.com/cubby/account"
	"example.com/cubby/config"
	"example.com/cubby/internal/clock"
	"example.com/cubby/mail"
	"example.com/cubby/parley"
)

var funcs = template.FuncMap{
	"asset":       assetURL,
	"avatar":      avatar,
	"browser":     browserName,
	"contains":    slices.Contains[[]string],
	"said":        said,
	"may":         func(m parley.Member, p parley.Permission) bool { return slices.Contains(m.Permissions, p) },
	"portrait":    func(name string) template.HTML { return initial(name, "") },
	"text":        text,
	"title":       title,
	"tone":        func(word any) string { return tones[fmt.Sprint(word)] },
	"lower":       strings.ToLower,
	"limit":       limit,
	"count":       count,
	"current":     current,
	"first":       first,
	"icon":        icon,
	"join":        func(list []string) string { return strings.Join(list, ", ") },
	"lines":       func(list []string) string { return strings.Join(list, "\n") },
	"minPassword": func() int { return account.MinPassword },
	"number":      number,
	"sender":      sender,
	"subject":     subject,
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

// avatar draws a member of a parley: a person round, a bot square.
func avatar(address string) template.HTML {
	if account.TypeOf(address) == account.TypePerson {
		return initial(address, "")
	}
	return initial(address, " square")
}

// initial draws a name's first letter, in a colour that is always the same for that name.
func initial(name, class string) template.HTML {
	const hues = 6
	letter := '?'
	for _, c := range name {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			letter = unicode.ToUpper(c)
			break
		}
	}
	return template.HTML(fmt.Sprintf(`<span class="avatar hue-%d%s" aria-hidden="true">%c</span>`, crc32.ChecksumIEEE([]byte(name))%hues, class, letter))
}

// tones gives the colour of each word for a state. Any other is grey.
var tones = map[string]string{
	"active": "good", "claimed": "good", "ok": "good", "pass": "good", "sent": "good",
	"held": "warn", "medium": "warn", "pending": "warn", "queued": "warn", "sandbox": "warn", "softfail": "warn", "warning": "warn",
	"disabled": "bad", "expired": "bad", "fail": "bad", "failed": "bad", "high": "bad", "suspended": "bad", "unhealthy": "bad",
}

// title capitalises our own words.
func title(words any) string {
	s := fmt.Sprint(words)
	_, n := utf8.DecodeRuneInString(s)
	return strings.ToUpper(s[:n]) + s[n:]
}

// sender names whom a mail is from.
func sender(m mail.Summary) string { return cmp.Or(text(m.FromName), text(m.From), "(no sender)") }

func subject(m mail.Summary) string { return cmp.Or(text(m.Subject), "(no subject)") }

// text returns what s points to, if it is more than white space.
func text(s *string) string {
	if s == nil {
		return ""
	}
	return strings.TrimSpace(*s)
}

// excerpt returns the beginning of s, up to limit bytes, and whether there was more.
func excerpt(s string, limit int) (string, bool) {
	return strings.ToValidUTF8(s[:min(len(s), limit)], "\uFFFD"), len(s) > limit
}

// browserName says which browser a User-Agent stands for, well enough to tell one's own apart.
func browserName(userAgent string) string {
	// Each names its elders too, so the order matters.
	named := func(signs ...string) string {
		for pair := range slices.Chunk(signs, 2) {
			if strings.Contains(userAgent, pair[0]) {
				return pair[1]
			}
		}
		return ""
	}
	browser := named("Edg", "Edge", "OPR/", "Opera", "Firefox/", "Firefox", "FxiOS/", "Firefox", "Chrome/", "Chrome", "CriOS/", "Chrome", "Safari/", "Safari")
	system := named("Android", "Android", "iPhone", "iPhone", "iPad", "iPad", "CrOS", "ChromeOS", "Windows", "Windows", "Mac OS", "macOS", "Linux", "Linux")
	if browser == "" || system == "" {
		return cmp.Or(userAgent, "Unknown browser")
	}
	return browser + " on " + system
}

// limit writes a quota, where 0 is none.
func limit(n any) string {
	if reflect.ValueOf(n).IsZero() {
		return "No limit"
	}
	if mb, ok := n.(config.MB); ok {
		return number(mb) + "\u00a0MB"
	}
	return number(n)
}
