// Cubby is a self-hosted mailroom for AI agents. Run "cubby --help" for its commands.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"example.com/cubby/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
