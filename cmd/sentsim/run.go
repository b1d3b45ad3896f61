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
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/resultjson"
)

type runCommand struct {
	scenario scenarioFlags
	format   string
	nodes    []string
	files    historyFlags
	views    viewFlags
}

func newRunCommand() *cobra.Command {
	var c runCommand
	cmd := &cobra.Command{
		Use:        "run SCENARIO",
		SuggestFor: []string{"simulate", "replay"},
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
	c.addFlags(cmd, "a log, state or trace")
	c.views.add(cmd)
	return cmd
}

// addFlags adds those that serve has too.
func (c *runCommand) addFlags(cmd *cobra.Command, limitedByNode string) {
	c.scenario.add(cmd)
	c.scenario.addSeed(cmd)
	addFormat(cmd, &c.format, "text", "json", "log")
	cmd.Flags().StringSliceVar(&c.nodes, "node", nil, "show only these `NAMES` (of nodes, hosts or zones) in "+limitedByNode)
	cmd.Flags().BoolVar(&c.views.explain, "explain", false, "tell the run in sentences: each wait, vote and choice, and the setting behind it")
	c.files.add(cmd)
}

func (c *runCommand) run(cmd *cobra.Command, args []string) error {
	if err := c.checkFlags(); err != nil {
		return err
	}
	plan, source, err := c.scenario.load(args[0])
	if err != nil {
		return err
	}
	nodes, err := chosenNodes(plan, c.nodes, c.format)
	if err := cmp.Or(err, c.views.check(plan.Scenario.Duration, nodes), c.files.check(args[0])); err != nil {
		return err
	}
	passed, err := explore.Guard(plan.Seed, func() (bool, error) {
		h, err := c.views.simulate(cmd, plan, nodes, sim.Options{Journal: c.format != "json", Playback: c.files.wanted()})
		if err != nil {
			return false, err
		}
		h.Replay = source.Replay(plan.Seed)
		changed := c.scenario.seed != nil || len(c.scenario.sets) > 0
		if notice := reports.ReplayNotice(plan.Scenario.Replay, h.Result, changed); notice != "" {
			defer notify(cmd, notice) // last, where it is seen
		}
		return c.report(cmd, h, nodes)
	})
	return cmp.Or(err, finding(passed))
}

// report prints a finished run, and writes the files that were asked for.
func (c *runCommand) report(cmd *cobra.Command, h *record.History, nodes []string) (passed bool, err error) {
	if err := c.print(cmd.OutOrStdout(), h, nodes); err != nil {
		return false, err
	}
	return h.Passed(), c.files.write(cmd, h)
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
func chosenNodes(plan *scenarios.Plan, given []string, format string) ([]string, error) {
	var names, chosen []string
	for _, node := range plan.Nodes {
		names = append(names, node.Name)
	}
	for _, name := range given {
		members, known := plan.Members[name]
		switch {
		case !known && scenarios.Closest(name, names) != "":
			return nil, fmt.Errorf("--node: the scenario has no node %q; did you mean %q?", name, scenarios.Closest(name, names))
		case !known:
			return nil, fmt.Errorf("--node: the scenario has no node %q; it has %s", name, text.List(names, 12))
		case format == "log" && len(members) == 1 && plan.Nodes[members[0]].Client != nil:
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

func (c *runCommand) print(out io.Writer, h *record.History, nodes []string) (err error) {
	switch {
	case c.format == "json":
		origin := resultjson.Origin{ScenarioDigest: reports.Fingerprint(h.Plan.Scenario), Replay: h.Replay}
		return resultjson.Write(out, h.Result, resultjson.Options{Origin: origin, Events: true})
	case c.format == "log":
		return reports.WriteLog(out, h, nodes)
	case c.views.explain:
		return reports.WriteStory(out, h)
	case !c.views.wanted():
		return reports.WriteSummary(out, h)
	case !h.Passed(): // an exit status of 1 must never go unexplained
		_, err = io.WriteString(out, "\n"+reports.Verdict(h.Result, h.Replay))
	}
	return err
}
