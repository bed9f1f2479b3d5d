package main

import (
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// work readies one client. do is its operation, given a number that no other call gets.
type work func(client int) (do func(n int), done func())

// each is the work of clients that need no setting up.
func each(do func(n int)) work {
	return func(int) (func(int), func()) { return do, func() {} }
}

// drive has clients work for as long as more says, and returns operations a second.
func drive(w work, clients int, more func(n int, elapsed time.Duration) bool) float64 {
	var issued, finished atomic.Int64
	var failure atomic.Pointer[any]
	ops := make([]func(int), clients)
	for i := range ops {
		do, done := w(i)
		defer done()
		ops[i] = do
	}
	var wg sync.WaitGroup
	began := time.Now()
	for _, do := range ops {
		wg.Go(func() {
			defer func() {
				if p := recover(); p != nil {
					failure.Store(&p)
				}
			}()
			for n := int(issued.Add(1)); more(n, time.Since(began)); n = int(issued.Add(1)) {
				do(n)
				finished.Add(1)
			}
		})
	}
	wg.Wait()
	if p := failure.Load(); p != nil {
		panic(*p) // here, where the servers get stopped
	}
	return float64(finished.Load()) / time.Since(began).Seconds()
}

// rate returns how many operations a second clients do in one turn.
func (l *lab) rate(w work, clients int) float64 {
	return drive(w, clients, func(_ int, elapsed time.Duration) bool { return elapsed < l.turn })
}

// repeat does count operations, as fast as clients can.
func repeat(w work, clients, count int) {
	drive(w, clients, func(n int, _ time.Duration) bool { return n <= count })
}

// A contender is a name and one turn of its work, which gives a figure.
type contender struct {
	name string
	turn func() float64
}

// race gives the contenders turns, in rotating order, and returns each one's
// median. The machine's speed drifts, so only figures of one race compare.
func (l *lab) race(contenders ...contender) []figure {
	turns := make([][]float64, len(contenders))
	for round := range l.rounds {
		for i := range contenders {
			i = (i + round) % len(contenders)
			syscall.Sync() // nobody pays for what another left unwritten
			turns[i] = append(turns[i], contenders[i].turn())
		}
	}
	figures := make([]figure, len(contenders))
	for i, c := range contenders {
		figures[i] = figure{c.name, quantile(turns[i], 0.5)}
	}
	return figures
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)))]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// timed returns how many milliseconds do took.
func timed(do func()) float64 {
	began := time.Now()
	do()
	return milliseconds(time.Since(began))
}

// typical returns the median milliseconds of do, over at least 3 calls and a fifth of a second.
func typical(do func()) float64 {
	var times []float64
	for began := time.Now(); len(times) < 3 || time.Since(began) < time.Second/5; {
		times = append(times, timed(do))
	}
	return quantile(times, 0.5)
}

// asking is a contender whose figure is the typical time of a request.
func asking(name string, c caller, request, body string) contender {
	return contender{name, func() float64 { return typical(func() { c.do(request, body) }) }}
}
