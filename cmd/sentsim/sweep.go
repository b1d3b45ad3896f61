package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record/resultjson"
)

type sweepCommand struct {
	scenario scenarioFlags
	where    spreadFlags
	seeds    explore.Seeds
	vary     []string
	format   string
	events   bool
	page     pageFlags
}

func newSweepCommand() *cobra.Command {
	var c sweepCommand
	cmd := &cobra.Command{
		Use:   "sweep SCENARIO",
		Short: "Run a scenario on many seeds, and tell how often and how bad at worst",
		Long: `Run a scenario on many seeds, on all cores. The output does not depend on how many there are.
Ctrl-C prints what is done so far.

The formats text, json and summary-csv give the statistics; jsonl and csv give a line for each run.`,
		Example: `  sentsim sweep vote-split --seeds 10000
  sentsim sweep power-off --vary sentinel.down-after-milliseconds=2000,5000,10000
  sentsim sweep my.yaml --seeds 1..50000 --format jsonl > part1.jsonl`,
		Args: oneScenario,
		RunE: c.run,
	}
	c.scenario.add(cmd)
	addSeeds(cmd, &c.seeds, 1000)
	cmd.Flags().StringArrayVar(&c.vary, "vary", nil, "try each value of a setting on the same seeds, as `PATH=A,B,C` (repeatable)")
	addFormat(cmd, &c.format, "text", "json", "jsonl", "csv", "summary-csv")
	cmd.Flags().BoolVar(&c.events, "events", false, "with --format jsonl, add each run's steps and events")
	c.page.add(cmd)
	c.where.add(cmd)
	return cmd
}

func (c *sweepCommand) run(cmd *cobra.Command, args []string) error {
	if c.events && c.format != "jsonl" {
		return errors.New("--events needs --format jsonl")
	}
	job, report, err := c.plan(args[0])
	if err != nil {
		return err
	}
	if err := c.page.check(args[0]); err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	runErr := c.gather(ctx, cmd, job, report)
	if runErr != nil && !errors.Is(runErr, context.Canceled) {
		return runErr
	}
	if err := writeStatistics(cmd.OutOrStdout(), report, c.format); err != nil {
		return err
	}
	if err := c.page.writeSweep(cmd, job, report); err != nil {
		return err
	}
	if done, asked := report.Runs(); runErr != nil {
		notify(cmd, fmt.Sprintf("the output is partial: %s of %s", text.Number(done), text.Count(asked, "run")))
		return runErr
	}
	return finding(report.Passed())
}

// plan reads and checks every combination, and makes a report with no runs in it yet.
func (c *sweepCommand) plan(name string) (sweepJob, *reports.Sweep, error) {
	job := sweepJob{Sweep: explore.Sweep{Seeds: c.seeds}, Lines: c.format == "jsonl", Events: c.events}
	scenario, source, err := c.scenario.read(name)
	if err != nil {
		return job, nil, err
	}
	axes := make([]explore.Axis, len(c.vary))
	for i, vary := range c.vary {
		if axes[i], err = explore.ParseAxis(vary); err != nil {
			return job, nil, fmt.Errorf("--vary: %w", err)
		}
	}
	variants, err := explore.Vary(scenario, axes)
	if err != nil {
		return job, nil, err
	}
	if c.seeds.Count() > math.MaxInt64/uint64(len(variants)) {
		return job, nil, errors.New("that is too many runs to count: give fewer --seeds")
	}
	report := &reports.Sweep{Scenario: variants[0].Plan.Scenario.Name, Model: sim.ModelVersion, Seeds: c.seeds}
	fingerprint := reports.Fingerprint(scenario)
	for _, variant := range variants {
		row := reports.NewRow(source, axes, variant)
		report.Rows = append(report.Rows, row)
		job.Plans = append(job.Plans, variant.Plan)
		origin := resultjson.Origin{ScenarioDigest: fingerprint, Vary: row.Vary, Replay: row.Command}
		if len(axes) > 0 {
			origin.Combinations = len(variants)
		}
		job.Origins = append(job.Origins, origin)
	}
	return job, report, nil
}

// gather adds each run to the report, and prints it if the format has a line for each.
func (c *sweepCommand) gather(ctx context.Context, cmd *cobra.Command, job sweepJob, report *reports.Sweep) error {
	var bar progress
	if streams := c.format == "jsonl" || c.format == "csv"; !streams || !isTerminal(cmd.OutOrStdout()) {
		bar = newProgress(cmd, int64(job.Runs().Count()), "runs")
	}
	defer bar.clear()
	out := bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)
	records := csv.NewWriter(out)
	err := spread(ctx, cmd, &c.where, sweepKind, job, job.Runs(), func(n uint64, run sweptRun) error {
		plan, _ := job.Locate(n)
		report.Rows[plan].Summary.Add(&run.Sample)
		bar.add(1)
		if c.format != "csv" {
			_, err := out.Write(run.Line)
			return err
		}
		if n == 0 {
			if err := records.Write(report.RunsHeader()); err != nil {
				return err
			}
		}
		return records.Write(report.RunRecord(report.Rows[plan], &run.Sample))
	})
	records.Flush()
	return cmp.Or(records.Error(), out.Flush(), err)
}

// writeStatistics prints the report, unless the format is one with a line for each run.
func writeStatistics(w io.Writer, report *reports.Sweep, format string) error {
	switch format {
	case "text":
		return report.WriteText(w)
	case "json":
		return report.WriteJSON(w)
	case "summary-csv":
		return report.WriteCSV(w)
	}
	return nil
}
