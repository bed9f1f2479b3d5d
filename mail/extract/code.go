package extract

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// A token's score adds up its shape, its tie to a phrase, that phrase's grade
// and its layout.
const (
	listedScore   = 4   // worth showing as a candidate
	acceptedScore = 6   // sure enough to be the code
	clearLead     = 0.9 // over the next, or nobody can tell which is meant
)

// A guess is a value that may be the code, with its best evidence.
type guess struct {
	written, value string
	score          float64
	inSubject      bool
}

// guesses ranks what may be the code, best first.
func (r *reading) guesses() []guess {
	var all []guess
	index := map[string]int{}
	for _, s := range []*sheet{r.subject, r.body} {
		w := weigher{reading: r, sheet: s, phrases: s.phrases()}
		if r.body.terse {
			w.numbers = s.unlabelledNumbers()
		}
		for t := range s.tokens() {
			score := w.weigh(t)
			if score <= 0 {
				continue
			}
			i, seen := index[t.value]
			if !seen {
				i, index[t.value] = len(all), len(all)
				all = append(all, guess{value: t.value, inSubject: s == r.subject})
			}
			g := &all[i]
			if g.inSubject && s == r.body { // senders repeat the code in the subject
				score, g.score, g.inSubject = score+0.5, g.score+0.5, false
			}
			if score > g.score {
				g.score, g.written = score, s.written(t)
			}
		}
	}
	all = slices.DeleteFunc(all, func(g guess) bool {
		_, untagged, _ := strings.Cut(g.value, "-") // "G-4821" beside "4821" is one code
		_, twice := index[untagged]
		return twice || g.score < listedScore
	})
	slices.SortStableFunc(all, func(a, b guess) int { return cmp.Compare(b.score, a.score) })
	return all[:min(len(all), maxCandidates)]
}

// written returns a token as the sender wrote it, on one line.
func (s *sheet) written(t token) string {
	raw := strings.Map(func(r rune) rune {
		if unseen(r) || r == '|' {
			return -1
		}
		return r
	}, s.raw[s.shifts.toRaw(t.start):s.shifts.toRaw(t.end)])
	return strings.Join(strings.Fields(raw), " ")
}

// chooseCode returns the best guess if it is good and has no equal.
func chooseCode(ranked []guess) *OTP {
	if len(ranked) == 0 || ranked[0].score < acceptedScore {
		return nil
	}
	best := ranked[0]
	if len(ranked) > 1 && ranked[1].score >= acceptedScore && best.score-ranked[1].score < clearLead {
		return nil
	}
	percent := min(99, 60+10*(best.score-acceptedScore))
	return &OTP{Code: best.written, Value: best.value, Confidence: math.Round(percent) / 100}
}
