package store

import "sync"

// hub knows who watches which topic.
type hub struct {
	mu       sync.Mutex
	watchers map[string]map[chan struct{}]bool
}

// Watch returns a channel that receives after any commit that woke one of the
// topics. A wake-up carries nothing and several may merge, so the watcher
// reads the store again. Watch before reading, or a commit could slip between.
func (db *DB) Watch(topics ...string) (wake <-chan struct{}, stop func()) {
	h, ch := &db.hub, make(chan struct{}, 1)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.watchers == nil {
		h.watchers = make(map[string]map[chan struct{}]bool)
	}
	for _, topic := range topics {
		if h.watchers[topic] == nil {
			h.watchers[topic] = make(map[chan struct{}]bool)
		}
		h.watchers[topic][ch] = true
	}
	return ch, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, topic := range topics {
			delete(h.watchers[topic], ch)
			if len(h.watchers[topic]) == 0 {
				delete(h.watchers, topic)
			}
		}
	}
}

// Watchers returns how many watch topic now.
func (db *DB) Watchers(topic string) int {
	db.hub.mu.Lock()
	defer db.hub.mu.Unlock()
	return len(db.hub.watchers[topic])
}

func (h *hub) wake(topics []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, topic := range topics {
		for ch := range h.watchers[topic] {
			select {
			case ch <- struct{}{}:
			default:
			}
		}
	}
}
