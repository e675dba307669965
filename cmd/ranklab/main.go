// Command ranklab is a terminal lab for image-retrieval experiments.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"ranklab/internal/memory"
	"syscall"
	"time"

	_ "ranklab/algos/all"
)

// stopGrace is how long Ctrl-C waits for a step that cannot be interrupted,
// such as a factorisation. Files are written atomically, so leaving is safe.
const stopGrace = 3 * time.Second

func main() {
	if os.Getenv("GOGC") == "" {
		memory.BoundGarbage()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop()
		time.Sleep(stopGrace)
		fmt.Fprintln(os.Stderr, "\nranklab: stopped")
		os.Exit(exitFailure)
	})
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
