package admin

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"example.com/cubby/config"
	"example.com/cubby/server/doctor"
	"example.com/cubby/store"
)

// Checked is the outcome of a check.
type Checked struct {
	OK     bool     `json:"ok"`
	Faults []string `json:"faults"`
}

func checked(faults error) Checked {
	if faults == nil {
		return Checked{true, []string{}}
	}
	return Checked{false, strings.Split(faults.Error(), "\n")}
}

var (
	check    = verb("check", func(c call, _ None) (Checked, error) { return checked(c.Check()), nil })
	diagnose = verb("doctor", func(c call, _ None) ([]doctor.Finding, error) { return c.Diagnose(c.ctx), nil })
)

// Check reports where pages, indexes and counters disagree. A backup is
// compared with its checksum instead, because opening it would change it.
func Check(ctx context.Context, cfg config.Config, progress store.Progress) (Checked, error) {
	if err := mustExist(cfg.Data); err != nil {
		return Checked{}, err
	}
	conn, err := Dial(cfg.Data)
	if conn == nil && err == nil {
		var sealed bool
		if sealed, err = store.Verify(ctx, cfg.Data, progress); sealed && err == nil || errors.Is(err, store.ErrDamaged) {
			return checked(err), nil
		} else if err == nil {
			conn, err = Connect(cfg)
		}
	}
	if err != nil {
		return Checked{}, err
	}
	progress("Checking records", 0, 0)
	outcome, err := check.Do(ctx, conn, None{})
	return outcome, errors.Join(err, conn.Close())
}

// Compacted is the size of the data file around a compaction, in bytes.
type Compacted struct {
	Before int64 `json:"bytes_before"`
	After  int64 `json:"bytes_after"`
}

// Compact rewrites a data file on which no server is running.
func Compact(ctx context.Context, data string, progress store.Progress) (Compacted, error) {
	before, err := os.Stat(data)
	if err != nil {
		return Compacted{}, cmp.Or(mustExist(data), err)
	}
	if err := store.Compact(ctx, data, progress); err != nil {
		return Compacted{}, err
	}
	after, err := os.Stat(data)
	if err != nil {
		return Compacted{}, err
	}
	return Compacted{before.Size(), after.Size()}, nil
}

// Diagnose has the running server examine itself, or without one, examines cfg.
func Diagnose(ctx context.Context, cfg config.Config) ([]doctor.Finding, error) {
	conn, err := Dial(cfg.Data)
	switch {
	case err != nil:
		return nil, err
	case conn != nil:
		return diagnose.Do(ctx, conn, None{})
	}
	return doctor.Examine(ctx, doctor.Stopped(cfg)), nil
}
