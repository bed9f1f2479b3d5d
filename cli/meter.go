package cli

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// A meter shows the progress of long work on one line of a terminal. It ticks
// by itself, so that a step that cannot be measured still shows life.
type meter struct {
	mu   sync.Mutex
	text string

	stop func() // wipes the line
}

func (e *env) startMeter() *meter {
	m := &meter{text: "Working", stop: func() {}}
	if _, ok := terminalOf(e.err); ok {
		var drawing sync.WaitGroup
		done := make(chan struct{})
		drawing.Go(func() { m.draw(e.err, done) })
		m.stop = func() {
			close(done)
			drawing.Wait()
		}
	}
	return m
}

// set is a [store.Progress].
func (m *meter) set(step string, done, total int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case total > 0:
		m.text = fmt.Sprintf("%s: %d%% of %s", step, min(100, 100*done/total), sizeText(total))
	case done > 0:
		m.text = fmt.Sprintf("%s: %s", step, sizeText(done))
	default:
		m.text = step
	}
}

func (m *meter) draw(w io.Writer, done <-chan struct{}) {
	const width = 60
	for began, ticks := time.Now(), time.Tick(200*time.Millisecond); ; {
		select {
		case <-done:
			fmt.Fprintf(w, "\r%*s\r", width, "")
			return
		case <-ticks:
			m.mu.Lock()
			line := fmt.Sprintf("%s (%s)", m.text, time.Since(began).Round(time.Second))
			m.mu.Unlock()
			fmt.Fprintf(w, "\r%-*s", width, line)
		}
	}
}
