package store

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"example.com/cubby/internal/refusal"
)

// One commit takes what is waiting, up to these limits. There is no timer:
// the next batch gathers while this one is being synced.
const (
	maxBatchJobs  = 512
	maxBatchBytes = 4 << 20
)

// deferPatience is how long a deferred write waits for a commit to join.
const deferPatience = 100 * time.Millisecond

var errClosed = fmt.Errorf("%w: the data file is closed", refusal.StorageUnavailable)

// Update runs fn once, in the writer, and returns when its changes are on
// disk. If fn fails or panics they are undone, and others' in the same commit
// are not. All writes wait for fn, so it must not parse, hash passwords, use
// the network or start another transaction.
func (db *DB) Update(fn func(*Tx) error) error {
	return db.queue.push(fn).Wait()
}

// Defer queues fn without asking for a commit. It is committed with or before
// any later Update, and within a moment if there is none.
func (db *DB) Defer(fn func(*Tx) error) *Pending {
	p := db.queue.push(fn)
	db.queue.kickSoon()
	return p
}

// Pending is a queued write.
type Pending struct {
	queue *queue
	fn    func(*Tx) error
	err   error
	done  chan struct{}
}

// Wait returns the write's outcome, once it is on disk.
func (p *Pending) Wait() error {
	select {
	case <-p.done:
	default:
		p.queue.kick()
		<-p.done
	}
	return p.err
}

// Failure returns the write's error if it has failed by now. It does not wait, and p may be nil.
func (p *Pending) Failure() error {
	if p != nil {
		select {
		case <-p.done:
			return p.err
		default:
		}
	}
	return nil
}

// queue holds the writes that wait for the writer, in order of arrival.
type queue struct {
	mu      sync.Mutex
	waiting []*Pending
	closed  bool
	armed   bool // a timer is going to kick

	kicked  chan struct{}
	stopped chan struct{}
}

func (q *queue) push(fn func(*Tx) error) *Pending {
	p := &Pending{queue: q, fn: fn, done: make(chan struct{})}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		p.err = errClosed
		close(p.done)
	} else {
		q.waiting = append(q.waiting, p)
	}
	return p
}

func (q *queue) kick() {
	select {
	case q.kicked <- struct{}{}:
	default:
	}
}

func (q *queue) kickSoon() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.armed {
		return
	}
	q.armed = true
	time.AfterFunc(deferPatience, func() {
		q.mu.Lock()
		q.armed = false
		q.mu.Unlock()
		q.kick()
	})
}

func (q *queue) take() (jobs []*Pending, closed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	jobs, q.waiting = q.waiting, nil
	return jobs, q.closed
}

// close waits for the writer to finish, and reports whether it was the first call.
func (q *queue) close() bool {
	q.mu.Lock()
	first := !q.closed
	q.closed = true
	q.mu.Unlock()
	q.kick()
	<-q.stopped
	return first
}

func (db *DB) startWriter() {
	q := &db.queue
	q.kicked, q.stopped = make(chan struct{}, 1), make(chan struct{})
	go func() {
		defer close(q.stopped)
		for range q.kicked {
			jobs, closed := q.take()
			for len(jobs) > 0 {
				jobs = jobs[db.commit(jobs):]
			}
			if closed {
				return
			}
		}
	}()
}

// commit runs the first n jobs in one transaction, and answers them.
func (db *DB) commit(jobs []*Pending) (n int) {
	n = min(len(jobs), maxBatchJobs)
	topics, err := db.transact(func(tx *Tx) {
		const usualWrites = 10
		tx.writes, tx.undo = make([]write, 0, usualWrites*n), make([]func() error, 0, usualWrites*n)
		for i, job := range jobs[:n] {
			if job.err = tx.Try(job.fn); tx.written >= maxBatchBytes {
				n = i + 1
				break
			}
		}
	})
	if err != nil {
		db.failing.Store(true)
		err = errors.Join(refusal.StorageUnavailable, fmt.Errorf("committing: %w", err))
	}
	db.hub.wake(topics)
	for _, job := range jobs[:n] {
		if err != nil {
			job.err = err // even a refusal may rest on a write that is now lost
		}
		job.fn = nil
		close(job.done)
	}
	return n
}

// transact runs fn and puts its writes on disk. It returns the topics to wake.
func (db *DB) transact(fn func(*Tx)) (topics []string, err error) {
	err = contain(func() error {
		btx, err := db.bolt.Begin(true)
		if err != nil {
			return err
		}
		defer btx.Rollback() //nolint:errcheck // fails only after Commit
		last := db.layerAt(btx.ID() - 1)
		if last == nil {
			return errSwapped
		}
		tx := &Tx{bolt: btx, layer: last.next(btx.ID()), began: db.Clock.Now()}
		if fn(tx); len(tx.writes) > 0 || tx.fold && last.weight > 0 { // refusals and reads need no sync
			next, err := db.save(tx)
			if err != nil {
				return err
			}
			// Readers pick their layer by the commit that they see, which may be either from now on.
			db.layers.Store(&[2]*layer{last, next})
			if err := btx.Commit(); err != nil {
				return err
			}
			db.layers.Store(&[2]*layer{next, next})
			db.failing.Store(false)
			if next.weight == 0 {
				db.triedAt = 0
			}
		}
		topics = tx.topics
		return nil
	})
	return topics, err
}
