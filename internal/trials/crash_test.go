package trials_test

import (
	"flag"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	crashes = flag.Int("crashes", 5, "kill the server this many times")
	seed    = flag.Uint64("seed", 1, "chooses what the users do, and when the server is killed")
)

func TestCrashesLoseNothing(t *testing.T) {
	t.Parallel()
	w := newWorkload(serve(t, unlimited...), *seed)
	var all []activity
	var steps int64
	for range *crashes {
		mix := w.mix()
		steps += w.killAmid(mix, 1+w.random.Int64N(200))
		if w.random.IntN(4) == 0 { // and again, while it starts
			w.spawn()
			time.Sleep(time.Duration(w.random.Int64N(int64(30 * time.Millisecond))))
			w.kill()
		}
		if w.random.IntN(2) == 0 {
			w.cubby("admin", "check") // of the file as it was left
		}
		w.start()
		for _, a := range mix {
			a.verify()
		}
		w.cubby("admin", "check")
		all = append(all, mix...)
	}
	for _, a := range all {
		a.verify() // no later crash has undone it
	}
	t.Logf("%d crashes amid %d steps", *crashes, steps)
}

// killAmid kills the server shortly after the activities have taken so many
// steps. Counting steps makes a slow machine do as much as a fast one.
func (w *workload) killAmid(mix []activity, steps int64) (taken int64) {
	var (
		users  sync.WaitGroup
		count  atomic.Int64
		killed atomic.Bool
		due    = make(chan struct{})
		enough = sync.OnceFunc(func() { close(due) })
	)
	for _, a := range mix {
		users.Go(func() {
			defer enough()
			err := a.step()
			for ; err == nil; err = a.step() {
				if count.Add(1) == steps {
					enough()
				}
			}
			if answered(err) || !killed.Load() {
				w.t.Errorf("%T: %v", a, err)
			}
		})
	}
	<-due
	time.Sleep(time.Duration(w.random.Int64N(int64(5 * time.Millisecond))))
	killed.Store(true)
	w.kill()
	users.Wait()
	return count.Load()
}
