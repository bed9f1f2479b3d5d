package parse

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// params are the parameters of a Content-Type or Content-Disposition, with
// lower-case names and unquoted values.
type params []param

type param struct{ name, value string }

// splitParams splits a field into its lower-case first word and its
// parameters. It forgives missing semicolons, missing quotes and repeats, for
// any of which mime.ParseMediaType gives up the whole field.
func splitParams(field string) (string, params) {
	field = strings.TrimLeft(field, ` "'`)
	end := strings.IndexAny(field, "; \t(,=\"'")
	switch {
	case end < 0:
		end = len(field)
	case field[end] == '=':
		end = 0
	}
	var ps params
	for rest := field[end:]; ; {
		name, after, ok := strings.Cut(rest, "=")
		if !ok {
			return strings.ToLower(field[:end]), ps
		}
		name = strings.TrimSpace(name)
		p := param{name: strings.ToLower(name[strings.LastIndexAny(name, "; \t),")+1:])}
		p.value, rest = paramValue(p.name, strings.TrimLeft(after, " \t"))
		ps = append(ps, p)
	}
}

// paramValue cuts one value from the start of s.
func paramValue(name, s string) (value, rest string) {
	if strings.HasPrefix(s, `"`) {
		return quotedParam(s[1:])
	}
	// A file name may hold spaces that its sender forgot to quote.
	stops := "; \t"
	if strings.Contains(name, "name") {
		stops = ";"
	}
	end := strings.IndexAny(s, stops)
	if end < 0 {
		end = len(s)
	}
	value = strings.TrimRight(s[:end], " \t\"")
	// A comment may follow (RFC 2045 §5.1), as in "a.pdf (scanned)" but not "a (1)".
	if file, _, ok := strings.Cut(value, " ("); ok && strings.HasSuffix(value, ")") && strings.Contains(file, ".") {
		value = file
	}
	return value, s[end:]
}

// quotedParam reads up to the closing quote. A backslash escapes only a quote
// or another backslash, since Windows paths arrive unescaped.
func quotedParam(s string) (value, rest string) {
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == '\\' && i+1 < len(s) && (s[i+1] == '"' || s[i+1] == '\\'):
			i++
		case s[i] == '"':
			return b.String(), s[i+1:]
		}
		b.WriteByte(s[i])
	}
	return b.String(), ""
}

// get returns the bytes of a parameter's first value.
func (ps params) get(name string) string {
	value, _ := ps.lookup(name)
	return value
}

// text returns a parameter as one line of UTF-8. Encoded words are forbidden
// there (RFC 2047 §5), yet most mailers use them.
func (ps params) text(name string) string {
	value, charset := ps.lookup(name)
	if charset != "" {
		value, _ = decodeCharset([]byte(value), charset)
	}
	return strings.TrimSpace(decodeWords(toUTF8(value, ps.get("charset"))))
}

// lookup prefers the extended form of RFC 2231, in which a value may come in
// numbered sections, percent-encoded, and name its charset.
func (ps params) lookup(name string) (value, charset string) {
	type section struct {
		number  int
		value   string
		encoded bool
	}
	var sections []section
	for _, p := range ps {
		switch suffix, ok := strings.CutPrefix(p.name, name); {
		case ok && suffix == "":
			value = cmp.Or(value, p.value)
		case ok && suffix[0] == '*':
			number, _ := strconv.Atoi(strings.Trim(suffix, "*"))
			sections = append(sections, section{number, p.value, strings.HasSuffix(suffix, "*")})
		}
	}
	slices.SortStableFunc(sections, func(a, b section) int { return cmp.Compare(a.number, b.number) })
	var joined []byte
	for i, s := range slices.CompactFunc(sections, func(a, b section) bool { return a.number == b.number }) {
		if !s.encoded {
			joined = append(joined, s.value...)
			continue
		}
		if fields := strings.SplitN(s.value, "'", 3); i == 0 && len(fields) == 3 {
			charset, s.value = fields[0], fields[2]
		}
		joined = appendUnescaped(joined, []byte(s.value), '%')
	}
	if len(joined) == 0 {
		return value, ""
	}
	return string(joined), charset
}
