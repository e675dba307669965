// Package cli is ranklab's command line: flags in, text out, and a file for each
// subcommand. A program with methods of its own registers them and calls [Main].
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	_ "ranklab/algos/all" // the tour and reproduce name the built-in methods
	"ranklab/internal/memory"
)

// stopGrace is how long Ctrl-C waits for a step that cannot be interrupted,
// such as a method's own loop. Files are written atomically, so leaving is safe.
const stopGrace = 3 * time.Second

// Main runs the command that os.Args names, or the app if it names none, and
// exits. It offers the built-in methods and any that algos.Register was given.
// Under ulimit -v it first starts the program again, with a leaner C library.
func Main() {
	memory.SpareAddressSpace()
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
