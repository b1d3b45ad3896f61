package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/internal/queue"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/explore"
)

var fuzzKind = queue.Kind[explore.FuzzJob, explore.FuzzOutcome]{
	Name: "fuzz",
	Prepare: func(job explore.FuzzJob) (func(context.Context) explore.Worker[explore.FuzzOutcome], error) {
		fuzzer, err := explore.NewFuzzer(job)
		return func(ctx context.Context) explore.Worker[explore.FuzzOutcome] { return fuzzer.WithContext(ctx).Case }, err
	},
}

const defaultFuzzCases = 2000

type fuzzFlags struct {
	scenarioFlags
	job      explore.FuzzJob
	cases    explore.Seeds
	limit    time.Duration
	maximize string
	output   string
	force    bool
	format   string
	where    spreadFlags
}

func newFuzzCommand() *cobra.Command {
	var f fuzzFlags
	cmd := &cobra.Command{
		Use:   "fuzz [SCENARIO]",
		Short: "Search for faults that break a cluster, and shrink what is found",
		Long: `Draw schedules of faults, run each, heal the cluster and wait for it to converge. The first case
that breaks an invariant or an expectation is shrunk and saved as a scenario file.

With a scenario, every case has its cluster and settings, and is held to its upper limits, such as
no-dual-master or lost-writes. Its steps and duration are not used. Without one, clusters are drawn too.`,
		Example: `  sentsim fuzz --time 1m
  sentsim fuzz my.yaml --set expect.no-dual-master=true
  sentsim fuzz my.yaml --maximize lost-writes --faults partition,pause`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			return oneScenario(cmd, args)
		},
		RunE: f.run,
	}
	f.add(cmd)
	f.addSeed(cmd)
	flags := cmd.Flags()
	flags.Lookup("seed").Usage += "; each seed gives other cases"
	flags.Func("cases", fmt.Sprintf("run the cases `N|A..B`: 1 to N, or A to B (default %d, or no limit with --time)", defaultFuzzCases), f.setCases)
	flags.Func("time", "stop searching after `TIME`, such as 30s", func(value string) (err error) {
		if f.limit, err = scenarios.ParseDuration(value); err == nil && f.limit <= 0 {
			err = errors.New("must be above 0")
		}
		return err
	})
	flags.Func("faults", "try only these `KINDS` of fault, with commas between, or all: "+commaList(explore.FaultKinds), f.addFaults)
	flags.IntVar(&f.job.MaxSteps, "steps", explore.DefaultMaxSteps, "draw up to `N` faults for a case")
	addChoice(cmd, &f.maximize, "maximize", "search for the worst case of a `MEASURE` instead: "+commaList(explore.Goals()), explore.Goals()...)
	flags.StringVar(&f.job.Trap, "trap", "", "count the trap of this `NAME` as a failure, so that it is shrunk and saved")
	flags.StringVarP(&f.output, "output", "o", "", "write the scenario of the finding to `FILE` (default: a new one, named for it)")
	addForce(cmd, &f.force)
	addFormat(cmd, &f.format, "text", "json")
	f.where.add(cmd)
	cmd.MarkFlagsMutuallyExclusive("maximize", "trap")
	return cmd
}

func (f *fuzzFlags) setCases(value string) (err error) {
	if f.cases, err = explore.ParseSeeds(value); err != nil {
		return errors.New(strings.ReplaceAll(err.Error(), "seed", "case"))
	}
	if f.cases.First == 0 {
		return errors.New("cases are numbered from 1")
	}
	return nil
}

func (f *fuzzFlags) addFaults(list string) error {
	for word := range strings.SplitSeq(strings.ToLower(list), ",") {
		switch kind := scenarios.Action(strings.TrimSpace(word)); kind {
		case "all":
			f.job.Faults = append(f.job.Faults, explore.FaultKinds...)
		case scenarios.Action(audit.Freeze):
			f.job.Faults = append(f.job.Faults, scenarios.Pause)
		default:
			f.job.Faults = append(f.job.Faults, kind)
		}
	}
	return nil
}

func (f *fuzzFlags) run(cmd *cobra.Command, args []string) error {
	report, err := f.prepare(args)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	if err := f.search(ctx, cmd, report); err != nil && ctx.Err() == nil {
		return err
	}
	var unsaved error
	if number := cmp.Or(report.Tally.Failed, report.Tally.Worst); number != 0 {
		if report.Finding, err = minimize(ctx, cmd, report.Fuzzer, number); err == nil {
			report.Saved, unsaved = f.save(report.Finding)
		} else if ctx.Err() == nil {
			return err
		}
	}
	report.Partial = ctx.Err() != nil
	write := report.WriteText
	if f.format == "json" {
		write = report.WriteJSON
	}
	if err := cmp.Or(write(cmd.OutOrStdout()), unsaved); err != nil {
		return err
	}
	if report.Finding != nil && report.Finding.Bug != nil {
		return report.Finding.Bug
	}
	return cmp.Or(finding(report.Tally.Failed == 0), ctx.Err())
}

func minimize(ctx context.Context, cmd *cobra.Command, fuzzer *explore.Fuzzer, number uint64) (*explore.FuzzFinding, error) {
	grace, cancel := withGrace(ctx)
	defer cancel()
	defer time.AfterFunc(quietTime, func() {
		notify(cmd, fmt.Sprintf("the search is over; shrinking case %d, which Ctrl-C cuts short", number))
	}).Stop()
	return fuzzer.WithContext(grace).Minimize(ctx, number)
}

func (f *fuzzFlags) prepare(args []string) (report *reports.Fuzz, err error) {
	report = &reports.Fuzz{}
	f.job.Seed, f.job.Maximize = *cmp.Or(f.seed, new(uint64(1))), explore.Goal(f.maximize)
	switch {
	case f.job.MaxSteps < 1:
		return nil, errors.New("--steps must be at least 1")
	case len(args) == 1:
		var plan *scenarios.Plan
		if plan, report.Source, err = f.load(args[0]); err != nil {
			return nil, err
		}
		f.job.Scenario, f.job.Seed = string(plan.Scenario.Marshal(nil)), plan.Seed
	case len(f.sets) > 0:
		return nil, errors.New("--set changes a scenario: name a file or a built-in")
	}
	if report.Fuzzer, err = explore.NewFuzzer(f.job); err != nil {
		return nil, err
	}
	return report, checkOutput(f.output, f.force, args...)
}

var errSearchOver = errors.New("the search is over")

func (f *fuzzFlags) search(ctx context.Context, cmd *cobra.Command, report *reports.Fuzz) error {
	cases := cmp.Or(f.cases, explore.FirstSeeds(defaultFuzzCases))
	total := int64(cases.Count())
	if f.limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, f.limit, errSearchOver)
		defer cancel()
		if f.cases.Last == 0 {
			cases, total = explore.FirstSeeds(math.MaxInt64), -1
		}
	}
	bar := newProgress(cmd, total, "cases")
	defer bar.clear()
	err := spread(ctx, cmd, &f.where, fuzzKind, f.job, cases, func(number uint64, outcome explore.FuzzOutcome) error {
		bar.add(1)
		if report.Tally.Add(number, outcome); outcome.Failed != "" {
			return errSearchOver
		}
		return nil
	})
	if !errors.Is(err, errSearchOver) {
		return err
	}
	if report.Tally.Cases == 0 {
		return errors.New("not one case ended in time: give a longer --time")
	}
	return nil
}

// save writes the finding to --output, or else to the first of NAME.yaml, NAME-2.yaml... that is
// free or already holds it.
func (f *fuzzFlags) save(found *explore.FuzzFinding) (string, error) {
	path := f.output
	for n := 1; path == ""; n++ {
		name := found.Scenario.Name + ".yaml"
		if n > 1 {
			name = fmt.Sprintf("%s-%d.yaml", found.Scenario.Name, n)
		}
		if info, err := os.Lstat(name); err != nil {
			path = name
		} else if info.Mode().IsRegular() && info.Size() == int64(len(found.Text)) {
			if text, _ := os.ReadFile(name); bytes.Equal(text, found.Text) {
				return name, nil
			}
		}
	}
	err := writeOutput(path, f.force && f.output != "", func(w io.Writer) error {
		_, err := w.Write(found.Text)
		return err
	})
	if err != nil {
		return "", err
	}
	return path, nil
}
