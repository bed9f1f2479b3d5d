package store

import (
	"io/fs"
	"os"
)

// copyOwner has nothing to do where a file inherits its folder's permissions.
func copyOwner(*os.File, fs.FileInfo) error { return nil }
