package main

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/reports/html"
	"github.com/sentsim/sentsim/sim/record"
	"github.com/sentsim/sentsim/sim/record/historyfile"
)

// pageFlags ask for a web page besides what is printed.
type pageFlags struct {
	path  string
	force bool
}

func (f *pageFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "html", "", "also write the result as a web page to `FILE`")
	cobra.CheckErr(cmd.MarkFlagFilename("html", "html"))
	addForce(cmd, &f.force)
}

func (f *pageFlags) check(inputs ...string) error { return checkOutput(f.path, f.force, inputs...) }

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

func (f *pageFlags) writeSweep(cmd *cobra.Command, job sweepJob, report *reports.Sweep) error {
	var variants []html.Variant
	for i, row := range report.Rows {
		if row.Summary.Runs > 0 {
			variants = append(variants, html.Variant{
				Vary: row.Vary, Label: row.Label(), Plan: job.Plans[i], Summary: &row.Summary, Replay: row.Replay,
			})
		}
	}
	if len(variants) == 0 {
		return nil
	}
	return f.write(cmd, func(w io.Writer) error { return html.WriteSweep(w, job.Seeds, variants) })
}

// historyFlags ask for a run as a page, or as a file that sentsim explain opens.
type historyFlags struct {
	page pageFlags
	path string
}

func (f *historyFlags) add(cmd *cobra.Command) {
	f.page.add(cmd)
	cmd.Flags().StringVar(&f.path, "history", "", "also save all that is known of the run in `FILE`, which sentsim explain opens")
}

func (f *historyFlags) wanted() bool { return f.path != "" || f.page.path != "" }

func (f *historyFlags) check(inputs ...string) error {
	if f.path != "" && filepath.Clean(f.path) == filepath.Clean(f.page.path) {
		return errors.New("--html and --history name the same file")
	}
	return cmp.Or(f.page.check(inputs...), checkOutput(f.path, f.page.force, inputs...))
}

func (f *historyFlags) write(cmd *cobra.Command, h *record.History) error {
	saved := pageFlags{f.path, f.page.force}
	return errors.Join(
		saved.write(cmd, func(w io.Writer) error { return historyfile.Write(w, h) }),
		f.page.write(cmd, func(w io.Writer) error { return html.WriteRun(w, h) }))
}
