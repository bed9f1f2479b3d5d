package store

import (
	"errors"
	"fmt"
)

// maxFaults keeps the report on a badly damaged file readable.
const maxFaults = 100

// Faults collects what a consistency check finds.
type Faults struct{ found []error }

// Unless notes a fault if ok is false.
func (f *Faults) Unless(ok bool, format string, args ...any) {
	if !ok && len(f.found) < maxFaults {
		f.found = append(f.found, fmt.Errorf(format, args...))
	}
}

// Err returns the faults, one to a line, or nil if there are none.
func (f *Faults) Err() error { return errors.Join(f.found...) }
