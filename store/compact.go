package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"go.etcd.io/bbolt"
)

const (
	compactBatch = 4 << 20 // bytes in one commit, which are in memory until it
	rowCost      = 128     // what a row takes there besides its key and value
)

// Compact replaces the file at path, which must not be in use, with one that
// has its records on full pages, and none of the free pages in which deleted
// content lingers.
func Compact(ctx context.Context, path string, progress Progress) error {
	r, err := beginReplacement(path)
	if err != nil {
		return err
	}
	defer r.end()
	if r.old == nil {
		_, err := Verify(ctx, path, progress) // for its account of why
		return cmp.Or(err, fmt.Errorf("%s %w", path, ErrDamaged))
	}
	err = contain(func() error {
		if err := foldJournal(r.old); err != nil {
			return err
		}
		return r.old.View(func(from *bbolt.Tx) error { return repack(ctx, r.next, from, progress) })
	})
	if err == nil {
		_, err = Verify(ctx, r.next, progress)
	}
	if err != nil {
		return fmt.Errorf("compacting %s: %w; nothing was lost", path, firstLine(err))
	}
	return r.commit("")
}

// foldJournal does what a clean stop would have, or what was deleted just before a crash would be copied.
func foldJournal(bolt *bbolt.DB) error {
	var l *layer
	err := bolt.View(func(btx *bbolt.Tx) (err error) {
		l, err = replay(btx)
		return err
	})
	if err != nil || l.tables == nil {
		return err
	}
	return bolt.Update(func(btx *bbolt.Tx) error { return foldLayer(btx, l) })
}

// repacker is [bbolt.Compact], but can be stopped, tells its progress, and
// counts the memory that small rows take.
type repacker struct {
	ctx               context.Context
	progress          Progress
	to                *bbolt.Tx
	done, total, sent int64
}

func repack(ctx context.Context, path string, from *bbolt.Tx, progress Progress) (err error) {
	// The file is synced once, when it is put in place.
	bolt, err := bbolt.Open(path, 0o600, &bbolt.Options{NoSync: true, NoGrowSync: true, InitialMmapSize: mmapSize()})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, bolt.Close()) }()
	root := from.Cursor().Bucket()
	p := &repacker{ctx: ctx, progress: progress, total: weigh(root)}
	if p.to, err = bolt.Begin(true); err != nil {
		return err
	}
	defer func() { _ = p.to.Rollback() }() // fails only after Commit
	if err := p.copyBucket(root, nil); err != nil {
		return err
	}
	tx := &Tx{bolt: p.to, layer: new(layer)}
	markClean(tx)
	if err := foldLayer(p.to, tx.layer); err != nil {
		return err
	}
	return p.to.Commit()
}

func weight(key, value []byte) int64 { return int64(len(key) + len(value) + rowCost) }

func weigh(b *bbolt.Bucket) (total int64) {
	c := b.Cursor()
	for key, value := c.First(); key != nil; key, value = c.Next() {
		if total += weight(key, value); value == nil {
			total += weigh(b.Bucket(key))
		}
	}
	return total
}

func (p *repacker) copyBucket(from *bbolt.Bucket, path [][]byte) error {
	return from.ForEach(func(key, value []byte) error {
		if err := p.commitIfFull(); err != nil {
			return err
		}
		p.done += weight(key, value)
		to := p.to.Cursor().Bucket()
		for _, name := range path {
			to = to.Bucket(name)
			to.FillPercent = 1
		}
		if value != nil {
			return to.Put(key, value)
		}
		if _, err := to.CreateBucket(key); err != nil {
			return err
		}
		return p.copyBucket(from.Bucket(key), append(path, key))
	})
}

func (p *repacker) commitIfFull() error {
	if p.done-p.sent < compactBatch {
		return nil
	}
	bolt := p.to.DB()
	if err := errors.Join(p.to.Commit(), p.ctx.Err()); err != nil {
		return err
	}
	next, err := bolt.Begin(true)
	if err != nil {
		return err
	}
	p.to, p.sent = next, p.done
	p.progress("Compacting", p.done, p.total)
	return nil
}
