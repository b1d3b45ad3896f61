package main

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/internal/input/conf"
	"github.com/sentsim/sentsim/internal/input/logs"
	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/sim/postmortem"
)

// replayFlags steer the part of a postmortem that takes the simulator.
type replayFlags struct {
	output  string
	skip    bool
	workers int
}

func (f *replayFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "write the scenario that replays the incident to `FILE`")
	cmd.Flags().BoolVar(&f.skip, "no-replay", false, "only tell the story and infer the settings")
	addWorkers(cmd, &f.workers)
	cmd.MarkFlagsMutuallyExclusive("output", "no-replay")
	cmd.MarkFlagsMutuallyExclusive("output", "list")
}

// investigate adds the settings, the replay and the remedies to the report of an incident.
func (f *replayFlags) investigate(cmd *cobra.Command, report *reports.Postmortem) error {
	h := report.History
	options := postmortem.Options{Configured: configuredFor(report), Workers: f.workers}
	report.Replay = &reports.Replay{Report: &postmortem.Report{Settings: postmortem.Infer(h, options.Configured)}, History: h, Saved: f.output}
	if !f.skip {
		ctx, cancel := interruptible(cmd)
		defer cancel()
		bar, shown := newProgress(cmd, -1, "runs"), 0
		options.Progress = func(stage string, runs int) {
			if bar.bar != nil {
				bar.bar.Describe(terminal.Clip(text.Safe(stage), 40))
			}
			bar.add(runs - shown)
			shown = runs
		}
		found, err := postmortem.Investigate(ctx, h, options)
		if bar.clear(); err != nil {
			return err
		}
		report.Replay.Report = found
	}
	return logs.Assume(h, postmortem.Known(report.Replay.Settings))
}

// configuredFor reads the config files beside the logs. The logs are told even if those cannot be used.
func configuredFor(report *reports.Postmortem) *postmortem.Configured {
	all := report.Logs
	if len(all.Configs) == 0 {
		return nil
	}
	imported, err := conf.Read(all.Configs, conf.Options{})
	if err != nil {
		all.Warnings = append(all.Warnings, "The config files were not used: "+err.Error())
		return nil
	}
	plan, err := imported.Scenario.Resolve()
	if err != nil {
		all.Warnings = append(all.Warnings, "The config files were not used: "+err.Error())
		return nil
	}
	group := report.History.Plan.Groups[0].Name
	configured := postmortem.Configure(plan, group, !imported.SentinelsAssumed)
	if configured == nil {
		all.Warnings = append(all.Warnings, "The config files were not used: they have several groups, and none is "+group+".")
	}
	return configured
}

// save writes the scenario, if that was asked for. It writes the closest one too, which says that it is no more.
func (f *replayFlags) save(cmd *cobra.Command, report *reports.Postmortem, force bool, inputs []string) error {
	switch {
	case f.output == "":
		return nil
	case report.Replay == nil || report.Replay.Replay == nil:
		notify(cmd, "there is no scenario, so "+f.output+" was not written")
		return nil
	}
	for _, file := range report.Logs.Files {
		inputs = append(slices.Clip(inputs), file.Name)
	}
	if err := checkOutput(f.output, force, slices.Concat(inputs, report.Logs.Configs)...); err != nil {
		return err
	}
	err := writeOutput(f.output, force, func(w io.Writer) error {
		_, err := w.Write(report.Replay.Replay.Marshal(report.History.Clock))
		return err
	})
	if err == nil {
		notify(cmd, "wrote "+f.output)
	}
	return err
}
