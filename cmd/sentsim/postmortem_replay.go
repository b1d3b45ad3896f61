package main

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/internal/incident"
	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/reports"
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
	ctx, cancel := interruptible(cmd)
	defer cancel()
	options, bar, shown := incident.Options{NoReplay: f.skip}, newProgress(cmd, -1, "runs"), 0
	options.Workers, options.Progress = f.workers, func(stage string, runs int) {
		if bar.bar != nil {
			bar.bar.Describe(terminal.Clip(text.Safe(stage), 40))
		}
		bar.add(runs - shown)
		shown = runs
	}
	err := incident.Investigate(ctx, report, options)
	bar.clear()
	report.Replay.Saved = f.output
	return err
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
