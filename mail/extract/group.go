package extract

import "strings"

// spacedToken reads a code written in groups, "482 913", or one character to a
// cell. Uneven groups are a telephone number or an amount: they have no shape.
func spacedToken(text string, start, end int) (token, bool) {
	size := end - start
	if size > 5 || runEnd(text, start, groupByte) != end {
		return token{}, false
	}
	groups, end := groupsFrom(text, start, end)
	even := evenGroups(groups)
	if len(groups) == 1 || size == 1 && even && len(groups) < 4 || len(groups) == 2 && !even && min(size, len(groups[1])) <= 2 {
		return token{}, false // "4821 10 minutes" is two numbers
	}
	t := token{start: start, end: end, value: strings.Join(groups, "")}
	switch {
	case !even || size > 4 || len(t.value) > 12:
		return t, t.numeric() || len(groups) > 2
	case t.numeric():
		t.shape = digitShape(t.value, groups)
	case size == 1:
		t.shape = max(shapeRandom, letterShape(t.value))
	case size > 2 && (strings.ContainsAny(groups[0], "0123456789") || !wordlike(groups[0])):
		t.shape = shapeRandom
	default:
		return token{}, false // "CODE 4821"
	}
	return t, true
}

func groupByte(b byte) bool { return digit(b) || capital(b) }

// groupsFrom returns the groups that begin with text[start:end], and where they end.
func groupsFrom(text string, start, end int) ([]string, int) {
	groups := []string{text[start:end]}
	size, numeric := end-start, runEnd(text, start, digit) == end
	separator := separatorAt(text, end, size == 1)
	for separator != "" && strings.HasPrefix(text[end:], separator) {
		next := end + len(separator)
		last := runEnd(text, next, groupByte)
		word := small(byteAt(text, last)) || last == next+1 && inWord(runeAt(text, last))
		// A cell holds nothing else, so "5 minutes" on the next line is not one more digit.
		sentence := separator != " " && size == 1 && byteAt(text, last) == ' ' && inWord(runeAt(text, last+1)) && separator[0] != ' '
		uneven := last-next != size && (!numeric || runEnd(text, next, digit) != last || separator != " ")
		if last == next || word || sentence || uneven {
			break
		}
		groups, end = append(groups, text[next:last]), last
		if size == 1 && len(groups) > 2 { // the two halves may stand further apart
			if wider := separatorAt(text, end, true); !strings.Contains(wider, "\n") && wider != "" {
				separator = wider
			}
		}
	}
	return groups, end
}

// separatorAt returns what parts the group that ends at i from the next.
// Single characters may each have a cell or a line.
func separatorAt(text string, i int, single bool) string {
	rest := text[i:min(len(text), i+5)]
	if single {
		return rest[:runEnd(rest, 0, func(b byte) bool { return strings.IndexByte(" \t\n|-", b) >= 0 })]
	}
	for _, separator := range []string{" - ", "\t-\t", "  ", " ", "\t"} {
		if strings.HasPrefix(rest, separator) {
			return separator
		}
	}
	return ""
}

func evenGroups(groups []string) bool {
	for _, group := range groups {
		if len(group) != len(groups[0]) {
			return false
		}
	}
	return true
}
