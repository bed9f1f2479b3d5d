package doctor

import "golang.org/x/sys/unix"

// clockSet asks the kernel whether a time service keeps the clock, which takes no outside call.
func clockSet() (synchronized, known bool) {
	state, err := unix.Adjtimex(new(unix.Timex))
	return state != unix.TIME_ERROR, err == nil
}
