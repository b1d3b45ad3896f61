package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/record"
)

// explainFlags ask for a run's story, its state at some moments, or its messages.
type explainFlags struct {
	explain, trace bool
	at             []time.Duration
	from, until    *time.Duration
	kinds          []string
}

func (f *explainFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.explain, "explain", false, "tell the run in sentences: each wait, vote and choice, and the setting behind it")
	flags.Func("at", "show every node's state and view at `TIME`, such as 12.5s (repeatable)", momentFlag(func(at time.Duration) { f.at = append(f.at, at) }))
	flags.BoolVar(&f.trace, "trace", false, "show each message as it arrives; narrow it with --node, --from, --until and --kind")
	flags.Func("from", "begin the trace at `TIME`", momentFlag(func(at time.Duration) { f.from = &at }))
	flags.Func("until", "end the trace at `TIME`", momentFlag(func(at time.Duration) { f.until = &at }))
	flags.StringSliceVar(&f.kinds, "kind", nil, "trace only these `KINDS` of message, as its third column names them")
}

func momentFlag(set func(time.Duration)) func(string) error {
	return func(value string) error {
		at, err := scenarios.ParseDuration(value)
		if err == nil && at < 0 {
			err = errors.New("a run begins at 0")
		}
		set(at)
		return err
	}
}

func (f *explainFlags) wanted() bool { return f.explain || f.trace || f.at != nil }

func (f *explainFlags) checkFlags() error {
	switch {
	case !f.trace && (f.from != nil || f.until != nil || f.kinds != nil):
		return errors.New("--from, --until and --kind need --trace")
	case f.from != nil && f.until != nil && *f.from > *f.until:
		return errors.New("--from is after --until")
	}
	return nil
}

// check refuses what can be judged only against the scenario.
func (f *explainFlags) check(run *finishedRun) error {
	end := run.result.Duration
	late := func(flag string, at time.Duration) error {
		return fmt.Errorf("%s %s is after the end of the run, at %s; --set duration=... makes it longer",
			flag, scenarios.FormatDuration(at), scenarios.FormatDuration(end))
	}
	switch {
	case f.at != nil && slices.Max(f.at) > end:
		return late("--at", slices.Max(f.at))
	case f.from != nil && *f.from > end:
		return late("--from", *f.from)
	case run.nodes != nil && f.at == nil && !f.trace:
		return errors.New("--explain tells of all nodes; --node needs --format log, --at or --trace")
	}
	return nil
}

func (f *explainFlags) print(out io.Writer, run *finishedRun) error {
	if err := f.check(run); err != nil {
		return err
	}
	if f.trace {
		end := run.result.Duration
		filter := diagnose.TraceFilter{From: *cmp.Or(f.from, new(time.Duration)), Until: min(*cmp.Or(f.until, &end), end), Nodes: run.nodes, Kinds: f.kinds}
		if err := diagnose.Trace(out, run.plan, run.result.Result, filter); err != nil {
			return err
		}
	}
	if f.at != nil {
		if err := printStates(out, run, f.at); err != nil {
			return err
		}
	}
	ending := ""
	if f.explain {
		ending = diagnose.Explain(run.result).String()
	}
	// An exit status of 1 must never go unexplained.
	if f.explain || !run.result.Passed() {
		ending += "\n" + reports.Verdict(run.result.Result, run.plan.Scenario.Expect, run.source.Replay(run.plan.Seed))
	}
	_, err := io.WriteString(out, ending)
	return err
}

func printStates(out io.Writer, run *finishedRun, moments []time.Duration) error {
	world := sim.New(run.plan, run.plan.Seed, sim.Options{})
	for _, at := range slices.Sorted(slices.Values(moments)) {
		world.RunUntil(at)
		states := slices.DeleteFunc(world.State(), func(n record.NodeState) bool {
			return run.nodes != nil && !slices.Contains(run.nodes, n.Name)
		})
		if _, err := fmt.Fprint(out, diagnose.Snapshot{At: at, Nodes: states, Directory: world.Directory()}); err != nil {
			return err
		}
	}
	return nil
}
