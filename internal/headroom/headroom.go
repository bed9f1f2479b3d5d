// Package headroom lets a small heap grow while the process is busy.
//
// Go collects garbage whenever the heap has doubled. Cubby's data is in its
// file and its heap is a few megabytes, so under load it would collect a hundred
// times a second. A higher GOGC would cure that, but multiply a large heap too,
// and keep the memory once the load has gone.
package headroom

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	spare = 32 << 20 // bytes of garbage that a busy process may hold, at least
	usual = 100      // percent, as GOGC has it by default
)

// Keep paces the collector for the rest of the process's life, unless GOGC is set.
var Keep = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		start(time.Second)
	}
})

// A pacer sets the collector's next goal after each collection.
type pacer struct {
	lull time.Duration // collections that are closer together mean that the process is busy
	last time.Time
	idle *time.Timer // gives the spare memory back
}

func start(lull time.Duration) {
	pacer{lull: lull, idle: time.AfterFunc(2*lull, debug.FreeOSMemory)}.await()
}

// await calls collected after the next collection, which is when a new object that nothing holds is freed.
func (p pacer) await() { runtime.AddCleanup(new(*int), pacer.collected, p) }

func (p pacer) collected() {
	percent := usual
	if time.Since(p.last) < p.lull {
		percent = percentFor(live())
	}
	if debug.SetGCPercent(percent); percent > usual {
		p.idle.Reset(2 * p.lull)
	}
	p.last = time.Now()
	p.await()
}

// percentFor returns the GOGC that leaves room for spare bytes beside so many live ones.
func percentFor(live uint64) int {
	const least = 4 << 20 // the collector reckons with no smaller heap
	return max(usual, int(100*spare/max(live, least)))
}

// live returns the bytes of which GOGC is a percentage.
func live() (total uint64) {
	parts := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}, {Name: "/gc/scan/globals:bytes"}}
	metrics.Read(parts)
	for _, part := range parts {
		total += part.Value.Uint64()
	}
	return total
}
