package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/audit"
)

func (f *auditFlags) addRunbook(cmd *cobra.Command) {
	f.remember(cmd, "runbook", "audit the steps of a `SCENARIO`, or rolling-upgrade, host-migration or password-rotation", func(value string) error {
		f.runbook = value
		return nil
	})
}

func (f *auditFlags) checkArgs(cmd *cobra.Command, args []string) error {
	if f.runbook != "" && len(args) == 0 {
		return nil
	}
	return someInput(cmd, args)
}

// isRunbook tells a procedure from faults that recur, which may wait too.
func isRunbook(plan *scenarios.Plan) bool {
	return plan.Scenario.IsRunbook() && !slices.ContainsFunc(plan.Scenario.Steps, func(step scenarios.Step) bool { return step.Every != 0 })
}

func (f *auditFlags) readRunbook(args []string) (runbook audit.Runbook, err error) {
	switch _, noFile := os.Stat(f.runbook); {
	case f.runbook == "" || slices.Equal(args, []string{f.runbook}):
	case noFile != nil && audit.IsBuiltinRunbook(f.runbook):
		runbook.Builtin = f.runbook
	default:
		runbook.From, err = scenarios.Load(f.runbook)
	}
	return runbook, err
}

func (f *auditFlags) auditRunbook(ctx context.Context, bar *stageBar, args []string, plan *scenarios.Plan, input reports.Audit) error {
	if f.page.path != "" || f.format == "html" {
		return errors.New("a runbook's audit has no page: use --row N or --advised, and then sentsim run --html")
	}
	runbook, err := f.readRunbook(args)
	if err != nil {
		return err
	}
	report := reports.Runbook{Input: input}
	if len(plan.Groups) > 1 && runbook != (audit.Runbook{}) {
		report.Input.Warnings = append(input.Warnings, "only one group is audited: the first, or the one that the runbook's first step names")
	}
	f.options.PlainOnly = f.advised
	report.RunbookReport, err = audit.RunRunbook(ctx, plan, runbook, f.options)
	if bar.clear(); err != nil {
		return err
	}
	out, rows := bar.cmd.OutOrStdout(), report.Rows()
	switch {
	case f.advised:
		_, err = out.Write(report.Scenario.Marshal(map[string]string{"": "The deployment with the runbook " + report.Name + "."}))
		return err
	case f.row > len(rows):
		return fmt.Errorf("--row is %d, and this audit has %s", f.row, text.Count(len(rows), "row"))
	case f.row > 0:
		_, err = out.Write(rows[f.row-1].Marshal())
		return err
	}
	if err := map[string]func(io.Writer) error{"text": report.WriteText, "json": report.WriteJSON}[f.format](out); err != nil {
		return err
	}
	return finding(report.Passed())
}
