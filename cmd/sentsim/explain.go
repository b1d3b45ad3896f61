package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/internal/input/realrun"
	"github.com/sentsim/sentsim/internal/lab/fidelity"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/historyfile"
)

type explainCommand struct {
	scenario     scenarioFlags
	scenarioFile string // of a recording
	run          int
	format       string
	nodes        []string
	files        historyFlags
}

func newExplainCommand() *cobra.Command {
	var c explainCommand
	cmd := &cobra.Command{
		Use:   "explain HISTORY|RECORDING|SCENARIO",
		Short: "Tell what happened in a saved, real or simulated run, and why",
		Long: `Tell a run in sentences: each wait, vote and choice, and the setting behind it. It takes

  a history     that --history saved. Nothing is simulated
  a recording   of real servers: a .jsonl or .jsonl.gz file, or a folder with runs.jsonl and scenario.yaml
  a scenario    file or built-in, which it runs once`,
		Example: `  sentsim run my.yaml --history my.history
  sentsim explain my.history --html my.html
  sentsim explain real.jsonl --scenario my.yaml --run 3
  sentsim explain vote-split --format json`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a history, a recording or a scenario, as in: sentsim explain split-brain")
			}
			return oneScenario(cmd, args)
		},
		RunE: c.explain,
	}
	c.scenario.add(cmd)
	c.scenario.addSeed(cmd)
	cmd.Flags().StringVar(&c.scenarioFile, "scenario", "", "the `SCENARIO` that a recording was made of (default: scenario.yaml beside it)")
	cmd.Flags().IntVar(&c.run, "run", 1, "take run `N` of a recording")
	addFormat(cmd, &c.format, "text", "json", "summary", "log")
	cmd.Flags().StringSliceVar(&c.nodes, "node", nil, "show only these `NAMES` (of nodes, hosts or zones) in a log")
	c.files.add(cmd)
	return cmd
}

func (c *explainCommand) explain(cmd *cobra.Command, args []string) error {
	if c.nodes != nil && c.format != "log" {
		return errors.New("--node needs --format log")
	}
	if err := c.files.check(args[0]); err != nil {
		return err
	}
	h, err := c.open(cmd, args[0])
	if err != nil {
		return err
	}
	nodes, err := chosenNodes(h.Plan, c.nodes, c.format)
	if err != nil {
		return err
	}
	write := map[string]func(io.Writer, *record.History) error{
		"text": reports.WriteStory, "json": reports.WriteFindings, "summary": reports.WriteSummary,
		"log": func(w io.Writer, h *record.History) error { return reports.WriteLog(w, h, nodes) },
	}[c.format]
	passed, err := explore.Guard(h.Seed, func() (bool, error) {
		if err := write(cmd.OutOrStdout(), h); err != nil {
			return false, err
		}
		return h.Passed(), c.files.write(cmd, h)
	})
	return cmp.Or(err, finding(passed))
}

func (c *explainCommand) open(cmd *cobra.Command, name string) (*record.History, error) {
	refuse := func(what string, flags ...string) error {
		for _, flag := range flags {
			if cmd.Flags().Changed(flag) {
				return fmt.Errorf("%s is %s, and --%s does not apply to one", name, what, flag)
			}
		}
		return nil
	}
	if runs := recordingIn(name); runs != "" {
		if err := refuse("a recording", "seed"); err != nil {
			return nil, err
		}
		return c.openRecording(runs)
	}
	if file, err := os.Open(name); err == nil {
		defer func() { _ = file.Close() }()
		if h, err := historyfile.Read(name, file); !errors.Is(err, historyfile.ErrOtherFile) {
			return h, cmp.Or(err, refuse("a saved history", "seed", "set", "run", "scenario"))
		}
	}
	plan, source, err := c.scenario.load(name)
	if err := cmp.Or(err, refuse("a scenario", "run", "scenario")); err != nil {
		return nil, err
	}
	return explore.Guard(plan.Seed, func() (*record.History, error) {
		h, err := new(viewFlags).simulate(cmd, plan, nil, sim.Options{Journal: true, Playback: c.files.wanted()})
		h.Replay = source.Replay(plan.Seed)
		return h, err
	})
}

// recordingIn gives the file of real runs that a name stands for, or nothing.
func recordingIn(name string) string {
	if strings.HasSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), ".jsonl") {
		return name
	}
	for _, file := range []string{"runs.jsonl", "runs.jsonl.gz"} {
		if _, err := os.Stat(filepath.Join(name, file)); err == nil {
			return filepath.Join(name, file)
		}
	}
	return ""
}

func (c *explainCommand) openRecording(path string) (*record.History, error) {
	name := cmp.Or(c.scenarioFile, filepath.Join(filepath.Dir(path), "scenario.yaml"))
	if _, err := os.Stat(name); err != nil && c.scenarioFile == "" {
		return nil, fmt.Errorf("there is no scenario.yaml beside %s: name the scenario that it was made of with --scenario", path)
	}
	scenario, _, err := c.scenario.read(name)
	if err != nil {
		return nil, err
	}
	runs, err := readRecording(path, scenario)
	if err != nil {
		return nil, err
	}
	if c.run < 1 || c.run > len(runs) {
		return nil, fmt.Errorf("--run %d: %s holds %s, counted from 1", c.run, path, text.Count(len(runs), "run"))
	}
	more := []string{"--run", fmt.Sprint(c.run)}
	if c.scenarioFile != "" {
		more = append(more, "--scenario", c.scenarioFile)
	}
	return realHistory(scenario, runs[c.run-1], reports.Source{File: path, Sets: c.scenario.sets}.Command("explain", more...))
}

func realHistory(scenario *scenarios.Scenario, run *record.Result, replay string) (*record.History, error) {
	plan, err := fidelity.ForServer(scenario, run.Server)
	if err != nil {
		return nil, err
	}
	h, err := realrun.Complete(plan, run)
	if err == nil {
		h.Replay = replay
	}
	return h, err
}
