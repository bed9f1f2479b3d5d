//go:build unix

package store

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner gives f to the owner of model, so that a server can still open what root has replaced.
func copyOwner(f *os.File, model fs.FileInfo) error {
	if os.Geteuid() != 0 {
		return nil // nobody else can give a file away
	}
	owner := model.Sys().(*syscall.Stat_t)
	return f.Chown(int(owner.Uid), int(owner.Gid))
}
