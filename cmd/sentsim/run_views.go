package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

// viewFlags ask for a run's story, its state at some moments, or its messages.
type viewFlags struct {
	explain, trace bool
	at             []time.Duration
	from, until    *time.Duration
	kinds          []string
}

func (f *viewFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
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

func (f *viewFlags) wanted() bool { return f.explain || f.trace || f.at != nil }

func (f *viewFlags) checkFlags() error {
	switch {
	case !f.trace && (f.from != nil || f.until != nil || f.kinds != nil):
		return errors.New("--from, --until and --kind need --trace")
	case f.from != nil && f.until != nil && *f.from > *f.until:
		return errors.New("--from is after --until")
	}
	return nil
}

// check refuses what can be judged only against the scenario.
func (f *viewFlags) check(end time.Duration, nodes []string) error {
	late := func(flag string, at time.Duration) error {
		return fmt.Errorf("%s %s is after the end of the run, at %s; --set duration=... makes it longer",
			flag, scenarios.FormatDuration(at), scenarios.FormatDuration(end))
	}
	switch {
	case f.at != nil && slices.Max(f.at) > end:
		return late("--at", slices.Max(f.at))
	case f.from != nil && *f.from > end:
		return late("--from", *f.from)
	case nodes != nil && f.explain && f.at == nil && !f.trace:
		return errors.New("--explain tells of all nodes; --node needs --format log, --at or --trace")
	}
	return nil
}

// simulate makes the one run that serves every view. It prints the trace as the run goes, and then the states.
func (f *viewFlags) simulate(cmd *cobra.Command, plan *scenarios.Plan, nodes []string, options sim.Options) (*record.History, error) {
	out, end := cmd.OutOrStdout(), plan.Scenario.Duration
	filter := reports.TraceFilter{From: *cmp.Or(f.from, new(time.Duration)), Until: min(*cmp.Or(f.until, &end), end), Nodes: nodes, Kinds: f.kinds}
	trace, signsUntil := reports.NewTrace(out, plan, filter), record.Never
	var world *sim.World
	var states strings.Builder
	type pause struct {
		at time.Duration
		do func()
	}
	var pauses []pause
	if f.trace {
		options.Trace, signsUntil = func(m record.Message) { trace.Add(m, world) }, filter.From // then the trace shows how far it is
		pauses = []pause{{filter.From - 1, func() { world.SetTracing(true) }}, {filter.Until, func() { world.SetTracing(false) }}}
	}
	for _, at := range f.at {
		pauses = append(pauses, pause{at, func() {
			shown := slices.DeleteFunc(world.State(), func(n record.NodeState) bool { return nodes != nil && !slices.Contains(nodes, n.Name) })
			states.WriteString(reports.Snapshot{At: at, Nodes: shown, Directory: world.Directory()}.String())
		}})
	}
	slices.SortStableFunc(pauses, func(a, b pause) int { return cmp.Compare(a.at, b.at) })
	options.Context = withSignsOfLife(cmd, signsUntil)
	world = sim.New(plan, plan.Seed, options)
	world.SetTracing(false)
	for _, pause := range pauses {
		world.RunUntil(pause.at)
		pause.do()
	}
	world.RunUntil(end)
	if f.trace {
		if err := trace.End(world); err != nil {
			return nil, err
		}
	}
	_, err := io.WriteString(out, states.String())
	return world.History(), err
}
