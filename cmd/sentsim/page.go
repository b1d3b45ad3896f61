package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/reports"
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

func (f *pageFlags) check() error { return checkOutput(f.path, f.force) }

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

func (f *pageFlags) writeRun(cmd *cobra.Command, _ *finishedRun) error {
	return f.write(cmd, func(io.Writer) error { return errors.ErrUnsupported })
}

func (f *pageFlags) writeSweep(cmd *cobra.Command, _ sweepJob, _ *reports.Sweep) error {
	return f.write(cmd, func(io.Writer) error { return errors.ErrUnsupported })
}
