package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
)

// scenarioFlags are --set and, for the commands that add it, --seed.
type scenarioFlags struct {
	sets []string
	seed *uint64
}

// add gives the command --set, and completes its argument with files and the built-ins' names.
func (f *scenarioFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.sets, "set", nil, "change a setting, as `PATH=VALUE`, such as sentinel.quorum=3 (repeatable)")
	cmd.ValidArgsFunction = completeBuiltin(cobra.ShellCompDirectiveDefault)
}

func (f *scenarioFlags) addSeed(cmd *cobra.Command) {
	cmd.Flags().Func("seed", "use seed `N` in place of the scenario's", func(value string) error {
		seed, err := strconv.ParseUint(value, 10, 64)
		if err != nil {
			return errors.New("a seed is a whole number, 0 or more")
		}
		f.seed = &seed
		return nil
	})
}

// read reads a file or built-in and applies the flags, but does not check the outcome.
func (f *scenarioFlags) read(name string) (*scenarios.Scenario, reports.Source, error) {
	return f.readWith(scenarios.Load, name)
}

func (f *scenarioFlags) readWith(load func(string) (*scenarios.Scenario, error), name string) (*scenarios.Scenario, reports.Source, error) {
	source := reports.Source{File: name, Sets: f.sets}
	scenario, err := load(name)
	if err != nil {
		return nil, source, withCommandFor(name, err)
	}
	return scenario, source, f.apply(scenario)
}

func (f *scenarioFlags) apply(scenario *scenarios.Scenario) error {
	for _, set := range f.sets {
		path, value, found := strings.Cut(set, "=")
		if !found { // what was typed is not repeated: it may be a password
			return errors.New("--set takes PATH=VALUE, such as sentinel.quorum=3")
		}
		if err := scenario.Set(strings.TrimSpace(path), value); err != nil {
			return fmt.Errorf("--set: %w", err)
		}
	}
	if f.seed != nil {
		scenario.Seed = f.seed
	}
	return nil
}

// load reads a file or built-in, applies the flags and checks the outcome.
func (f *scenarioFlags) load(name string) (*scenarios.Plan, reports.Source, error) {
	scenario, source, err := f.read(name)
	if err != nil {
		return nil, source, err
	}
	plan, err := scenario.Resolve()
	return plan, source, err
}

// oneScenario is the Args of a command that takes a file or built-in.
func oneScenario(cmd *cobra.Command, args []string) error {
	if err := noLooseSetting(args); err != nil {
		return err
	}
	switch len(args) {
	case 0:
		return fmt.Errorf("name a scenario file or a built-in, as in: %s split-brain\nsentsim scenarios lists the built-ins", cmd.CommandPath())
	case 1:
		return nil
	}
	return fmt.Errorf("%s takes one scenario, and got %d arguments", cmd.Name(), len(args))
}

// completeBuiltin completes a command's only argument. The directive says whether it may be a file too.
func completeBuiltin(files cobra.ShellCompDirective) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, prefix string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		for _, builtin := range scenarios.Builtins() {
			if strings.HasPrefix(builtin.Name, prefix) {
				names = append(names, cobra.CompletionWithDesc(builtin.Name, builtin.Description))
			}
		}
		return names, files
	}
}

// choice is a flag's value out of a fixed list.
type choice struct {
	value   *string
	choices []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.choices, "|") }

func (c choice) Set(value string) error {
	value = strings.ToLower(value)
	if !slices.Contains(c.choices, value) {
		return errors.New("choose one of " + strings.Join(c.choices, ", "))
	}
	*c.value = value
	return nil
}

// addChoice adds a flag that takes one of the choices, with completion. What value holds is the default.
func addChoice(cmd *cobra.Command, value *string, name, usage string, choices ...string) {
	cmd.Flags().Var(choice{value, choices}, name, usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// commaList lists the words that a flag takes.
func commaList[Word ~string](words []Word) string {
	names := make([]string, len(words))
	for i, word := range words {
		names[i] = string(word)
	}
	return strings.Join(names, ", ")
}

// addFormat adds --format. The first is the default.
func addFormat(cmd *cobra.Command, format *string, formats ...string) {
	*format = formats[0]
	addChoice(cmd, format, "format", "what to print", formats...)
}

type seedsValue struct{ *explore.Seeds }

func (seedsValue) Type() string { return "N|A..B" }

func (v seedsValue) Set(value string) (err error) {
	*v.Seeds, err = explore.ParseSeeds(value)
	return err
}

// addSeeds adds --seeds, with 1..count as its default.
func addSeeds(cmd *cobra.Command, seeds *explore.Seeds, count uint64) {
	*seeds = explore.FirstSeeds(count)
	cmd.Flags().Var(seedsValue{seeds}, "seeds", "run the seeds 1 to N, or A to B")
}

// addWorkers adds --workers. It leaves 0, for one on each core, if the flag is not given.
func addWorkers(cmd *cobra.Command, workers *int) {
	cmd.Flags().Func("workers", "do `N` runs at a time (default: one for each core)", countFlag(workers, 4096))
}

// countFlag reads a flag's value as a number from 1 to some limit.
func countFlag(count *int, most int) func(string) error {
	return func(value string) (err error) {
		if *count, err = strconv.Atoi(value); err != nil || *count < 1 || *count > most {
			return fmt.Errorf("give a number from 1 to %d", most)
		}
		return nil
	}
}

// lengthFlag reads a flag's value as a length of time, written as in a scenario.
func lengthFlag(set func(time.Duration)) func(string) error {
	return func(value string) error {
		length, err := scenarios.ParseDuration(value)
		if set(length); err == nil && length < 0 {
			return errors.New("give a time of 0s or more")
		}
		return err
	}
}
