package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/reports/html"
)

// pageFlags ask for an HTML report besides what is printed.
type pageFlags struct {
	path  string
	force bool
}

func (f *pageFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "html", "", "also write an interactive report to `FILE`")
	cobra.CheckErr(cmd.MarkFlagFilename("html", "html"))
	addForce(cmd, &f.force)
}

func (f *pageFlags) check(input string) error { return checkOutput(f.path, f.force, input) }

func (f *pageFlags) write(cmd *cobra.Command, page func(io.Writer) error) error {
	if f.path == "" {
		return nil
	}
	if err := writeOutput(f.path, f.force, page); err != nil {
		return err
	}
	notify(cmd, "wrote "+f.path)
	return nil
}

func (f *pageFlags) writeRun(cmd *cobra.Command, run *finishedRun) error {
	return f.write(cmd, func(w io.Writer) error {
		return html.WriteRun(w, run.plan, run.plan.Seed, run.source.Replay(run.plan.Seed))
	})
}

func (f *pageFlags) writeSweep(cmd *cobra.Command, job sweepJob, report *reports.Sweep) error {
	var variants []html.Variant
	for i, row := range report.Rows {
		if row.Summary.Runs > 0 {
			variants = append(variants, html.Variant{
				Vary: row.Vary, Label: row.Label(), Plan: job.Plans[i].Plan, Summary: &row.Summary, Replay: row.Replay,
			})
		}
	}
	if len(variants) == 0 {
		return nil
	}
	return f.write(cmd, func(w io.Writer) error { return html.WriteSweep(w, job.Seeds, variants) })
}
