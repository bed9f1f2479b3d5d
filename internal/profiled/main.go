// Profiled is Cubby under the CPU profiler, for the benchmark's -profile flag.
// Each run leaves a profile in the folder that holds the binary.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/pprof"
	"syscall"

	"example.com/cubby/cli"
)

func main() {
	file, err := os.CreateTemp(filepath.Dir(os.Args[0]), "*.pprof")
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		log.Fatal(err)
	}
	ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	code := cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	pprof.StopCPUProfile()
	os.Exit(code)
}
