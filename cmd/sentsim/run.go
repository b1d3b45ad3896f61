package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/resultjson"
)

type finishedRun struct {
	plan   *scenarios.Plan
	source reports.Source
	nodes  []string        // those that --node names
	result *record.History // with a journal, unless it is for JSON
}

type runCommand struct {
	scenario scenarioFlags
	format   string
	nodes    []string
	page     pageFlags
	views    explainFlags
}

func newRunCommand() *cobra.Command {
	var c runCommand
	cmd := &cobra.Command{
		Use:        "run FILE|BUILTIN",
		SuggestFor: []string{"simulate", "explain", "replay"},
		Short:      "Run a scenario once",
		Long: `Run a scenario once, and print its key moments, where the failover's time went, what became of the
writes, and whether the expectations and invariants held.`,
		Example: `  sentsim run split-brain
  sentsim run my.yaml --seed 7 --set sentinel.quorum=3
  sentsim run vote-split --explain
  sentsim run crash --format log --node s1`,
		Args: oneScenario,
		RunE: c.run,
	}
	c.scenario.add(cmd)
	c.scenario.addSeed(cmd)
	addFormat(cmd, &c.format, "text", "json", "log")
	cmd.Flags().StringSliceVar(&c.nodes, "node", nil, "show only these `NAMES` (of nodes, hosts or zones) in a log, state or trace")
	c.page.add(cmd)
	c.views.add(cmd)
	return cmd
}

func (c *runCommand) run(cmd *cobra.Command, args []string) error {
	err := c.checkFlags()
	if err != nil {
		return err
	}
	run := &finishedRun{}
	if run.plan, run.source, err = c.scenario.load(args[0]); err != nil {
		return err
	}
	if run.nodes, err = c.chosenNodes(run.plan); err != nil {
		return err
	}
	if err := c.page.check(args[0]); err != nil {
		return err
	}
	passed, err := explore.Guard(run.plan.Seed, func() (bool, error) {
		world := sim.New(run.plan, run.plan.Seed, sim.Options{Journal: c.format != "json"})
		finishAloud(world, run.plan.Scenario.Duration, patience, func(news string) { notify(cmd, news) })
		run.result = world.History()
		changed := c.scenario.seed != nil || len(c.scenario.sets) > 0
		if notice := reports.ReplayNotice(run.plan.Scenario.Replay, run.result.Result, changed); notice != "" {
			defer notify(cmd, notice) // last, where it is seen
		}
		if err := c.print(cmd.OutOrStdout(), run); err != nil {
			return false, err
		}
		return run.result.Passed(), c.page.writeRun(cmd, run)
	})
	return cmp.Or(err, finding(passed))
}

func (c *runCommand) checkFlags() error {
	switch views, err := &c.views, c.views.checkFlags(); {
	case err != nil:
		return err
	case views.wanted() && c.format != "text":
		return errors.New("--explain, --at and --trace print text, and do not go with --format " + c.format)
	case !views.wanted() && c.format != "log" && len(c.nodes) > 0:
		return errors.New("--node needs --format log, --at or --trace")
	}
	return nil
}

// chosenNodes looks up the names given to --node.
func (c *runCommand) chosenNodes(plan *scenarios.Plan) ([]string, error) {
	var names, chosen []string
	for _, node := range plan.Nodes {
		names = append(names, node.Name)
	}
	for _, name := range c.nodes {
		members, known := plan.Members[name]
		switch {
		case !known && scenarios.Closest(name, names) != "":
			return nil, fmt.Errorf("--node: the scenario has no node %q; did you mean %q?", name, scenarios.Closest(name, names))
		case !known:
			return nil, fmt.Errorf("--node: the scenario has no node %q; it has %s", name, text.List(names, 12))
		case c.format == "log" && len(members) == 1 && plan.Nodes[members[0]].Client != nil:
			return nil, fmt.Errorf("--node: %s is a client, and keeps no Redis log; --trace shows its messages", name)
		}
		for _, i := range members {
			if !slices.Contains(chosen, names[i]) {
				chosen = append(chosen, names[i])
			}
		}
	}
	return chosen, nil
}

func (c *runCommand) print(out io.Writer, run *finishedRun) error {
	replay := run.source.Replay(run.plan.Seed)
	switch {
	case c.format == "json":
		origin := resultjson.Origin{ScenarioDigest: reports.Fingerprint(run.plan.Scenario), Replay: replay}
		return resultjson.Write(out, run.result.Result, resultjson.Options{Origin: origin, Needless: explore.CountNeedless(run.result.Result), Events: true})
	case c.format == "log":
		return reports.WriteLog(out, run.result, run.nodes)
	case c.views.wanted():
		return c.views.print(out, run)
	}
	report := reports.Run{History: run.result, Replay: replay}
	if blocker := diagnose.Explain(run.result).Blocker; blocker != nil {
		report.Blocker = blocker.Text
	}
	return report.WriteText(out)
}
