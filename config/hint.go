package config

import (
	"fmt"
	"strings"
)

// hint says what an unknown key may have been meant to be.
func (f *file) hint(key string) string {
	key = strings.ToLower(key)
	if key == "throwaway" {
		return "use --throwaway or CUBBY_THROWAWAY=true"
	}
	best, least := "", 4
	for _, s := range f.settings {
		d := distance(key, s.key)
		if lastPart(key) == lastPart(s.key) { // the right name under the wrong table
			d = min(d, 3)
		}
		if d < least {
			best, least = s.key, d
		}
	}
	switch {
	case best == "":
		return "config.example.toml lists the keys"
	case strings.Contains(key, ".") && !strings.Contains(best, "."):
		return fmt.Sprintf("did you mean %q, which goes above the first [table]?", best)
	}
	return fmt.Sprintf("did you mean %q?", best)
}

func lastPart(key string) string { return key[strings.LastIndex(key, ".")+1:] }

// distance returns how many bytes must be added, dropped or changed to turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
