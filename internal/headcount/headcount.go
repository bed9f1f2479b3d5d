// Package headcount limits how many of something each holder has open at once.
package headcount

import "sync"

// Count knows how many each holder has open. The zero value is ready to use.
type Count struct {
	mu   sync.Mutex
	open map[string]int
}

// Enter counts one more, unless holder is at the limit; 0 is no limit.
func (c *Count) Enter(holder string, limit int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if limit > 0 && c.open[holder] >= limit {
		return false
	}
	if c.open == nil {
		c.open = map[string]int{}
	}
	c.open[holder]++
	return true
}

// Leave undoes an [Count.Enter] that succeeded.
func (c *Count) Leave(holder string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open[holder]--; c.open[holder] == 0 {
		delete(c.open, holder)
	}
}
