package main

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/sim/explore"
)

type futuresCommand struct {
	scenario scenarioFlags
	asked    explore.Futures
	at       []time.Duration
	format   string
}

func newFuturesCommand() *cobra.Command {
	c := futuresCommand{asked: explore.Futures{Count: 200, Earlier: 4}}
	cmd := &cobra.Command{
		Use:        "futures SCENARIO",
		SuggestFor: []string{"reseed", "fork", "whatif"},
		Short:      "Tell how else a run could have gone, and when its bad outcome became inevitable",
		Long: `Keep a run's past, and let chance decide the rest anew, many times over. Print when the run's
bad outcome became inevitable, and the spread of outcomes over the futures from one time.

The bad outcome is the first check that the run failed, or else the worst that happened in it.`,
		Example: `  sentsim futures vote-split --outcome split-vote
  sentsim futures my.yaml --seed 7 --at 12.5s
  sentsim futures power-off --set expect.failover-time.max=6.5s`,
		Args: oneScenario,
		RunE: c.run,
	}
	c.scenario.add(cmd)
	c.scenario.addSeed(cmd)
	cmd.Flags().Func("at", "show the spread of the futures from `TIME`, such as 12.5s (default 0)", momentFlag(func(at time.Duration) { c.at = append(c.at, at) }))
	cmd.Flags().Func("runs", "run `N` futures from each time (default 200)", countFlag(&c.asked.Count, explore.MaxFutures))
	var outcomes []string
	for _, mishap := range explore.Mishaps() {
		outcomes = append(outcomes, mishap.Key)
	}
	addChoice(cmd, &c.asked.Mishap, "outcome", "ask about the bad outcome of this `NAME`: "+commaList(outcomes), outcomes...)
	addFormat(cmd, &c.format, "text", "json")
	addWorkers(cmd, &c.asked.Workers)
	return cmd
}

func (c *futuresCommand) run(cmd *cobra.Command, args []string) error {
	plan, source, err := c.scenario.load(args[0])
	if err != nil {
		return err
	}
	if err := (&viewFlags{at: c.at}).check(plan.Scenario.Duration, nil); err != nil {
		return err
	}
	if len(c.at) > 1 {
		return errors.New("futures takes one --at")
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	bar := newProgress(cmd, -1, "runs")
	c.asked.Plan, c.asked.At, c.asked.Watch = plan, cmp.Or(c.at...), func(*explore.Outlook) { bar.add(1) }
	outlook, err := c.asked.Look(ctx)
	if bar.clear(); err != nil {
		return err
	}
	report := reports.Futures{Outlook: outlook, Source: source}
	write := report.WriteText
	if c.format == "json" {
		write = report.WriteJSON
	}
	return cmp.Or(write(cmd.OutOrStdout()), finding(report.Passed()))
}
