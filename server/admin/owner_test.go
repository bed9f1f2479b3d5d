//go:build unix

package admin_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"example.com/cubby/server/admin"
	"example.com/cubby/server/lifecycle"
)

func TestAReplacedFileKeepsItsOwner(t *testing.T) {
	srv, o := start(t)
	backup := o.do[admin.Backup]("backup", filepath.Join(t.TempDir(), "backup.db")).File
	srv.Stop()
	defer srv.StartAgain()
	owner := os.Geteuid()
	if owner == 0 {
		owner = 4321
		must(t, os.Chown(o.data, owner, owner))
	}
	o.do[admin.Compacted]("compact")
	o.do[lifecycle.Restored]("restore", backup)
	info, err := os.Stat(o.data)
	must(t, err)
	if got := int(info.Sys().(*syscall.Stat_t).Uid); got != owner {
		t.Errorf("it belongs to %d, not %d", got, owner)
	}
}
