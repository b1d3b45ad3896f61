package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/sentsim/sentsim/internal/queue"
	"github.com/spf13/cobra"
)

func newWorkerCommand() *cobra.Command {
	var server natsFlags
	var workers int
	cmd := &cobra.Command{
		Use:   "worker --nats URL",
		Short: "Do the runs of sweep --nats and fuzz --nats",
		Long: `Do the runs that sweep --nats and fuzz --nats queue on a NATS server, until interrupted. A worker
may join or die at any time. It is sent scenarios, and never reads a file or runs a command for a job.`,
		Example: `  nats-server --jetstream --addr 127.0.0.1 &
  sentsim worker --nats nats://127.0.0.1:4222 &
  sentsim sweep vote-split --seeds 1000000 --nats nats://127.0.0.1:4222`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 || server.URL == "" { // an argument is not repeated: it may be a URL with a password
				return errors.New("worker needs --nats URL, and takes no arguments")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := interruptible(cmd)
			defer stop()
			conn, err := server.connect(ctx, cmd)
			if err != nil {
				return err
			}
			defer conn.Close()
			// Containers may share both host name and process id.
			host, _ := os.Hostname()
			name := fmt.Sprintf("%s/%d/%.4s", host, os.Getpid(), rand.Text())
			return conn.Serve(ctx, name, cmp.Or(workers, runtime.GOMAXPROCS(0)), []queue.AnyKind{sweepKind, fuzzKind})
		},
	}
	server.add(cmd, "take work from this NATS `URL`")
	addWorkers(cmd, &workers)
	return cmd
}
