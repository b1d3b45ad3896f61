package main

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sentsim/sentsim/internal/queue"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/explore"
)

// natsFlags say how to reach a NATS server.
type natsFlags struct{ queue.Server }

func (f *natsFlags) add(cmd *cobra.Command, usage string) {
	flags := cmd.Flags()
	flags.StringVar(&f.URL, "nats", "", usage+"; log in by NATS_USER and NATS_PASSWORD, or NATS_TOKEN")
	flags.StringVar(&f.CredentialsFile, "nats-creds", "", "log in to NATS with the credentials in `FILE`")
	flags.StringVar(&f.NKeyFile, "nats-nkey", "", "log in to NATS with the NKey seed in `FILE`")
	flags.StringVar(&f.CAFile, "nats-ca", "", "for NATS, trust the certificate authority in `FILE`")
	flags.StringVar(&f.CertFile, "nats-cert", "", "show NATS the TLS certificate in `FILE`")
	flags.StringVar(&f.KeyFile, "nats-key", "", "the `FILE` with the key of --nats-cert")
	flags.BoolVar(&f.TLSFirst, "nats-tls-first", false, "begin with TLS, for a NATS server with handshake_first")
	cmd.MarkFlagsRequiredTogether("nats-cert", "nats-key")
}

func (f *natsFlags) connect(ctx context.Context, cmd *cobra.Command) (*queue.Conn, error) {
	server := f.Server
	server.User, server.Password, server.Token = os.Getenv("NATS_USER"), os.Getenv("NATS_PASSWORD"), os.Getenv("NATS_TOKEN")
	return queue.Connect(ctx, server, sim.ModelVersion, func(message string) { notify(cmd, message) })
}

// spreadFlags say where the cases of a job are run.
type spreadFlags struct {
	workers int
	nats    natsFlags
	maxWait time.Duration
}

func (f *spreadFlags) add(cmd *cobra.Command) {
	addWorkers(cmd, &f.workers)
	f.nats.add(cmd, "hand the runs to the workers at this NATS `URL`")
	f.maxWait = time.Minute
	cmd.Flags().Func("nats-wait", "give up after `TIME` with no server or no worker (default 1m)", lengthFlag(func(d time.Duration) { f.maxWait = d }))
}

// remote reports whether the flags ask for workers elsewhere.
func (f *spreadFlags) remote(cmd *cobra.Command) (bool, error) {
	var anyNATS bool
	cmd.Flags().Visit(func(flag *pflag.Flag) { anyNATS = anyNATS || strings.HasPrefix(flag.Name, "nats") })
	switch {
	case anyNATS && f.nats.URL == "":
		return false, errors.New("--nats needs a URL, such as nats://HOST:4222")
	case anyNATS && f.workers > 0:
		return false, errors.New("with --nats nothing runs here: give --workers to sentsim worker")
	}
	return anyNATS, nil
}

// spread runs the cases of a job and hands their outcomes to emit in order, as explore.InOrder does.
func spread[Job, Outcome any](ctx context.Context, cmd *cobra.Command, where *spreadFlags, kind queue.Kind[Job, Outcome],
	job Job, cases explore.Seeds, emit func(n uint64, outcome Outcome) error,
) error {
	remote, err := where.remote(cmd)
	if err != nil {
		return err
	}
	newWorker, err := kind.Prepare(job)
	if err != nil {
		return err
	}
	if !remote {
		return explore.InOrderWith(ctx, cases, where.workers, newWorker, emit)
	}
	conn, err := where.nats.connect(ctx, cmd)
	if err != nil {
		return err
	}
	defer conn.Close()
	return queue.Run(ctx, conn, kind, job, cases, where.maxWait, emit)
}
