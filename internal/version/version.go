// Package version tells which release of Cubby this is.
package version

import "runtime/debug"

// release is set by the linker in a release build.
var release string

// String returns the release, the module's version after "go install", or "dev".
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}
