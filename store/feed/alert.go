package feed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"example.com/cubby/store"
)

const (
	// gatherTime is how long the first alert of a burst waits for the rest.
	gatherTime = time.Second

	// A person gets pushBurst pushes in quick succession, and then one every pushEvery.
	pushBurst = 10
	pushEvery = 30 * time.Second

	// maxAlerts is how many different lines are kept. Further ones are only counted.
	maxAlerts = 5
)

// An Alert is a line for a person, and how many times it has come up.
type Alert struct {
	_     struct{} `cbor:",toarray"`
	Line  string   // empty for all that did not fit
	Path  string   // of the page that shows it
	Count int
}

// Notify queues one line of text, with the path of a page, for the
// notification URL of person ("@handle"). Without such a URL it does nothing.
func Notify(tx *store.Tx, person, line, path string) {
	h, ok := FindHook(tx, person)
	if !ok {
		return
	}
	if len(h.Alerts) == 0 {
		h.NotBefore = max(h.NotBefore, tx.Now().Add(gatherTime))
	}
	if h.alert(line) < 0 && len(h.Alerts) >= maxAlerts {
		line, path = "", ""
	}
	if i := h.alert(line); i < 0 {
		h.Alerts = append(h.Alerts, Alert{Line: line, Path: path, Count: 1})
	} else if h.Alerts[i].Count++; h.Alerts[i].Path != path {
		h.Alerts[i].Path = ""
	}
	SaveHook(tx, person, h)
}

// Told takes alerts that were pushed off the queue, which may have grown
// since, and sets the time of the next push.
func (h *Hook) Told(tx *store.Tx, pushed []Alert) {
	for _, a := range pushed {
		if i := h.alert(a.Line); i >= 0 {
			h.Alerts[i].Count -= a.Count
		}
	}
	h.Alerts = slices.DeleteFunc(h.Alerts, func(a Alert) bool { return a.Count <= 0 })
	h.Paced = max(h.Paced, tx.Now()).Add(pushEvery)
	h.NotBefore = max(tx.Now().Add(gatherTime), h.Paced.Add(-(pushBurst-1)*pushEvery))
}

// Merge makes one line of alerts, and returns the path of a page that leads to them all.
func Merge(alerts []Alert) (line, path string) {
	var parts []string
	for i, a := range alerts {
		switch {
		case a.Line == "":
			parts = append(parts, fmt.Sprintf("%d more", a.Count))
		case a.Count > 1:
			parts = append(parts, fmt.Sprintf("%s (%d times)", strings.TrimSuffix(a.Line, "."), a.Count))
		default:
			parts = append(parts, strings.TrimSuffix(a.Line, "."))
		}
		if i == 0 {
			path = a.Path
		} else if a.Path != path {
			path = ""
		}
	}
	words := strings.FieldsFunc(strings.Join(parts, "; "), func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	return strings.Join(words, " "), cmp.Or(path, "/")
}

func (h *Hook) alert(line string) int {
	return slices.IndexFunc(h.Alerts, func(a Alert) bool { return a.Line == line })
}
