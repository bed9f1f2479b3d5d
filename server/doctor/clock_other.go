//go:build !linux

package doctor

func clockSet() (synchronized, known bool) { return false, false }
