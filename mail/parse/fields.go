package parse

import (
	"net/mail"
	"strings"
	"time"
)

// messageIDs returns the identifiers in a field, without their brackets. Old
// mailers put prose around them, and careless ones leave the brackets out.
func messageIDs(value string) []string {
	var ids []string
	if !strings.Contains(value, "<") {
		words := strings.Fields(value)
		for _, word := range words {
			if len(words) == 1 || strings.Contains(word, "@") {
				ids = append(ids, strings.Trim(word, ",>"))
			}
		}
		return ids
	}
	for piece := range strings.SplitSeq(value[strings.IndexByte(value, '<')+1:], "<") {
		id, _, _ := strings.Cut(piece, ">")
		if id = strings.ReplaceAll(id, " ", ""); id != "" { // folding may have split it
			ids = append(ids, id)
		}
	}
	return ids
}

// zoneOffsets are the names of RFC 5322 §4.3, which package time reads as UTC
// unless they belong to the server's own zone.
var zoneOffsets = map[string]string{
	"UT": "+0000", "UTC": "+0000", "GMT": "+0000", "Z": "+0000",
	"EST": "-0500", "EDT": "-0400", "CST": "-0600", "CDT": "-0500",
	"MST": "-0700", "MDT": "-0600", "PST": "-0800", "PDT": "-0700",
}

// otherDateLayouts are what programs write in place of RFC 5322's, without the weekday.
var otherDateLayouts = []string{
	time.RFC3339, "2 Jan 2006 15:4:5 -0700", "2 Jan 2006 15:4:5 -07:00", "2 Jan 2006 15:4:5", "2 January 2006 15:4:5 -0700",
	"Jan 2 15:4:5 2006", "Jan 2 15:4:5 -0700 2006", "Jan 2 2006 15:4:5 -0700", "2006-01-02 15:04:05 -0700", time.DateTime,
	"2 Jan 2006 3:4:5 PM -0700", "2 Jan 2006 3:4:5 PM", "January 2 2006 3:4 PM",
}

// parseDate returns the zero time for a date that it cannot read, or that
// RFC 3339 could not write.
func parseDate(value string) time.Time {
	const longestDate = 100
	value, _, _ = strings.Cut(value[:min(len(value), longestDate)], "(")
	words := strings.Fields(strings.ReplaceAll(value, ",", " "))
	if len(words) == 0 {
		return time.Time{}
	}
	if _, err := time.Parse("Jan", words[0]); err != nil && words[0][0] > '9' {
		words = words[1:] // the weekday, in any language
	}
	for i, word := range words {
		if offset, ok := zoneOffsets[strings.ToUpper(word)]; ok {
			words[i] = offset
		}
	}
	value = strings.Join(words, " ")
	date, err := mail.ParseDate(value)
	for i := 0; err != nil && i < len(otherDateLayouts); i++ {
		date, err = time.Parse(otherDateLayouts[i], value)
	}
	if year := date.UTC().Year(); err != nil || year < 1 || year > 9999 {
		return time.Time{}
	}
	return date.UTC()
}
