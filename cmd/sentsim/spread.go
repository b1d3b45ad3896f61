package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/internal/queue"
	"github.com/sentsim/sentsim/sim/explore"
)

// kinds are the jobs that a worker can do. Each adds itself from its command's file.
var kinds []queue.AnyKind

// spreadFlags say where the cases of a job are run.
type spreadFlags struct {
	workers int
}

func (f *spreadFlags) add(cmd *cobra.Command) {
	addWorkers(cmd, &f.workers)
}

// spread runs the cases of a job and hands their outcomes to emit in order, as explore.InOrder does.
func spread[Job, Outcome any](ctx context.Context, _ *cobra.Command, where *spreadFlags, kind queue.Kind[Job, Outcome],
	job Job, cases explore.Seeds, emit func(n uint64, outcome Outcome) error,
) error {
	newWorker, err := kind.Prepare(job)
	if err != nil {
		return err
	}
	return explore.InOrder(ctx, cases, where.workers, func() explore.Worker[Outcome] { return newWorker(ctx) }, emit)
}
