package parley

import (
	"slices"
	"time"

	"example.com/cubby/internal/clock"
)

// Up to exactUpTo, a tally remembers each event's own time. Under a higher
// limit it cuts the window into slots, and counts an event at the time of the
// last in its slot. So it stays small, and never lets too many through.
const (
	exactUpTo = 100
	slots     = 60
)

// A tally counts events in a sliding window, oldest first.
type tally []mark

type mark struct {
	_  struct{} `cbor:",toarray"`
	At clock.Stamp
	N  int
}

// take counts an event at now, unless the window already holds limit of them.
// Then it returns how long it is until there is room.
func (t *tally) take(now clock.Stamp, limit int, window time.Duration) (wait time.Duration) {
	marks, total := *t, 0
	for len(marks) > 0 && marks[0].At.Add(window) <= now {
		marks = marks[1:]
	}
	for _, m := range slices.Backward(marks) {
		if total += m.N; total >= limit {
			return m.At.Add(window).Sub(now)
		}
	}
	slot := clock.Stamp(window.Milliseconds() / slots)
	if last := len(marks) - 1; limit > exactUpTo && last >= 0 && marks[last].At/slot == now/slot {
		marks[last] = mark{At: now, N: marks[last].N + 1}
	} else {
		marks = append(marks, mark{At: now, N: 1})
	}
	*t = marks
	return 0
}
