package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record/resultjson"
)

func newReportCommand() *cobra.Command {
	var format string
	var seeds explore.Seeds
	cmd := &cobra.Command{
		Use:   "report FILE...",
		Short: "Print the statistics of a sweep that was run in parts",
		Long: `Print what one sweep of all the seeds would have, from files that sweep --format jsonl wrote.
The file - is standard input.

A run that comes twice is counted once. If seeds are missing, the statistics are marked as partial
and the exit status is 2. Runs of different scenarios or model versions are refused.`,
		Example: `  sentsim sweep my.yaml --seeds 1..5000 --format jsonl > part1.jsonl
  sentsim sweep my.yaml --seeds 5001..10000 --format jsonl > part2.jsonl
  sentsim report part1.jsonl part2.jsonl --seeds 10000`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) == 0 {
				return errors.New("name the files that sweep --format jsonl wrote; for a run's web page, use run --html FILE")
			}
			var merger reports.Merger
			if cmd.Flags().Changed("seeds") {
				merger.Want = &seeds
			}
			for _, file := range files {
				if err := mergeFile(cmd, &merger, file); err != nil {
					return err
				}
			}
			return printMerged(cmd, &merger, format)
		},
	}
	cmd.Flags().Var(seedsValue{&seeds}, "seeds", "the seeds that there should be, so that a missing first or last part is noticed")
	cmd.Flags().Lookup("seeds").DefValue = ""
	addFormat(cmd, &format, "text", "json", "summary-csv")
	return cmd
}

func mergeFile(cmd *cobra.Command, merger *reports.Merger, name string) error {
	in := cmd.InOrStdin()
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		in = file
	}
	empty := true
	err := resultjson.Read(name, in, func(line resultjson.Line) error {
		empty = false
		return merger.Add(line)
	})
	if err == nil && empty { // the trace of a part that died at once
		return fmt.Errorf("%s holds no runs", name)
	}
	return err
}

func printMerged(cmd *cobra.Command, merger *reports.Merger, format string) error {
	if err := writeStatistics(cmd.OutOrStdout(), merger.Sweep(), format); err != nil {
		return err
	}
	if merger.Sweep().OldFormat && format != "text" {
		notify(cmd, reports.OldFormatNote)
	}
	if overlaps := merger.Overlaps(); overlaps != "" {
		notify(cmd, "the parts overlap: seeds "+overlaps+" came more than once, and are counted once")
	}
	if gaps := merger.Gaps(); len(gaps) > 0 {
		return errors.New("the parts have gaps: missing are seeds " + strings.Join(gaps, "\nand seeds "))
	}
	return finding(merger.Sweep().Passed())
}
