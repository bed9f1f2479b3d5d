package headroom

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestOnlyASmallHeapGetsMoreRoom(t *testing.T) {
	for live, want := range map[uint64]int{0: 800, 8 << 20: 400, 32 << 20: 100, 1 << 30: 100} {
		if got := percentFor(live); got != want {
			t.Errorf("with %d bytes live, GOGC is %d, want %d", live, got, want)
		}
	}
}

func TestRoomComesWithLoadAndGoesAfterIt(t *testing.T) {
	until := func(what string, meanwhile func(), done func(percent uint64) bool) {
		gogc := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for giveUp := time.Now().Add(20 * time.Second); time.Now().Before(giveUp); meanwhile() {
			if metrics.Read(gogc); done(gogc[0].Value.Uint64()) {
				return
			}
		}
		t.Fatal("gave up waiting until", what)
	}
	start(50 * time.Millisecond) // the collector keeps real time
	until("there is room", runtime.GC, func(percent uint64) bool { return percent > usual })
	until("it is given back", func() { time.Sleep(time.Millisecond) }, func(percent uint64) bool { return percent == usual })
}
