package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/internal/input"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/scenarios"
)

// checkClientOptions refuses a --set for the clients that --client would drop.
func (f *auditFlags) checkClientOptions(plan *scenarios.Plan) error {
	kind := plan.Scenario.Client["kind"]
	for _, set := range f.scenario.sets {
		path, _, _ := strings.Cut(set, "=")
		if option, ok := strings.CutPrefix(path, "client."); ok && f.options.Load.Drops(kind, option) {
			return fmt.Errorf("--set %s is for the scenario's %s client, which --client replaces: add --set client.kind=%s", path, kind, f.options.Load.Client)
		}
	}
	return nil
}

// readDeployment reads the deployment, and begins the report with what there is to say of the input.
func (f *auditFlags) readDeployment(args []string) (*scenarios.Plan, reports.Audit, error) {
	report, words := reports.Audit{All: f.all}, f.given
	if f.options.Objectives.NoWeakness {
		words = append(words, "--no-weakness")
	}
	if f.options.Load.PlannedFailover {
		words = append(words, "--planned-failover")
	}
	if f.options.Objectives.Pairs {
		words = append(words, "--gate-pairs")
	}
	finish := func(more ...string) {
		shown := withoutLogin(args)
		command := reports.Source{File: shown[0], Sets: f.scenario.sets}.Command("audit", shown[1:]...)
		report.Command = strings.Join(slices.Concat([]string{command}, more, words), " ")
		if slices.Contains(args, input.Stdin) {
			report.Command = "... | " + report.Command
		}
	}
	if !isLive(args) {
		in, err := f.configs.open(args)
		if err != nil {
			return nil, report, err
		}
		if name, content, isScenario := in.Scenario(); isScenario {
			if len(f.configs.words(nil)) > 0 {
				return nil, report, errors.New("--var, --zone, --workdir and --sentinels are for config files; change a scenario with --set")
			}
			finish()
			plan, err := f.readScenario(name, content)
			return plan, report, err
		}
	}
	imported, err := f.configs.read(args)
	if err != nil {
		return nil, report, err
	}
	if err := f.page.check(imported.Files...); err != nil {
		return nil, report, err
	}
	finish(f.configs.words(imported.PublicVariables)...)
	report.Assumed, report.Warnings, report.DataAssumed = imported.Assumed, imported.Warnings, imported.DataAssumed
	if report.Files = imported.Files; len(report.Files) == 0 {
		report.Files = withoutLogin(args)
	}
	imported.Scenario.Steps = nil // the example may name a node that --set takes away
	if err := f.scenario.apply(imported.Scenario); err != nil {
		return nil, report, err
	}
	plan, err := imported.Scenario.Resolve()
	imported.Inform(&f.options)
	return plan, report, err
}

// readScenario reads a scenario from its text if it came through a pipe, and otherwise by its name.
func (f *auditFlags) readScenario(name string, content []byte) (*scenarios.Plan, error) {
	if info, err := os.Stat(name); content == nil || err == nil && info.Mode().IsRegular() {
		plan, _, err := f.scenario.load(name)
		return plan, err
	}
	scenario, err := scenarios.Parse(name, content)
	if err == nil {
		err = f.scenario.apply(scenario)
	}
	if err != nil {
		return nil, err
	}
	return scenario.Resolve()
}
