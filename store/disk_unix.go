//go:build unix

package store

import "golang.org/x/sys/unix"

// FreeSpace returns how many bytes may still be written in dir.
func FreeSpace(dir string) (int64, error) {
	var fs unix.Statfs_t
	err := unix.Statfs(dir, &fs)
	return int64(fs.Bavail) * int64(fs.Bsize), err //nolint:unconvert // the types differ by system
}
