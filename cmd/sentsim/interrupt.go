package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/sim/record"
)

// interruptible gives a context that the first Ctrl-C or SIGTERM cancels. A second ends the process.
// A command that then returns the context's error exits with status 130. Once the context is
// cancelled, as before this call, Ctrl-C ends the process at once. Long runs under it give signs of life.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(withSignsOfLife(cmd, record.Never))
	signalled, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(signalled, func() {
		stop()
		cancel()
	})
	return ctx, cancel
}

// withGrace gives a context that ends half a second after ctx, for work that saves what an interrupted command has found.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second/2, cancel) })
	return later, cancel
}
