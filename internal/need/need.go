// Package need lets a test depend on something other than Go. Without it the
// test is skipped, except in CI, where nothing may be skipped.
package need

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Program returns the path of the first of names that is installed.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, strings.Join(names, " or "))
	return ""
}

// Shared returns a path in the folder of reference material beside the checkout.
func Shared(t testing.TB, path string) string {
	t.Helper()
	return File(t, filepath.Join("..", "shared", path))
}

// NodeModules returns the folder in which "npm ci" has installed the Node
// clients that tests use. A script run from inside it can import them.
func NodeModules(t testing.TB) string {
	t.Helper()
	Program(t, "node")
	return filepath.Dir(File(t, "testdata/clients/node_modules"))
}

// File returns the absolute form of a path given from the module's root.
func File(t testing.TB, path string) string {
	t.Helper()
	full := filepath.Join(Root(t), path)
	if _, err := os.Stat(full); err != nil {
		Missing(t, path)
	}
	return full
}

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("the test does not run inside the module")
	return ""
}

// Missing ends a test that cannot run without what.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI must provide %s", what)
	}
	t.Skipf("needs %s", what)
}
