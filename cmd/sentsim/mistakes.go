package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sentsim/sentsim/internal/input"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record/historyfile"
)

// flagError adds the likely fix. It repeats nothing of another flag's value, which may be a password.
func flagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		err = unknownFlag(cmd, unknown)
	} else if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && strings.HasPrefix(invalid.GetValue(), "--") {
		err = fmt.Errorf("--%s needs a value, and another flag follows it", invalid.GetFlag().Name)
	}
	return fmt.Errorf("%w\nSee %s --help", err, cmd.CommandPath())
}

func unknownFlag(cmd *cobra.Command, err *pflag.NotExistError) error {
	dashes, name := "--", err.GetSpecifiedName()
	if letters := err.GetSpecifiedShortnames(); letters != "" {
		dashes = "-"
		name, _, _ = strings.Cut(letters, "=")
	}
	var names []string
	var guess string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		names = append(names, flag.Name)
		if c, ok := flag.Value.(choice); ok && slices.Contains(c.choices, name) && cmd.Flags().Lookup(name) == nil {
			guess = flag.Name + " " + name
		}
	})
	if strings.Contains(name, ".") && slices.Contains(names, "set") {
		guess = "set " + name + "=VALUE"
	}
	message := "unknown flag: " + dashes + name
	if guess = cmp.Or(guess, scenarios.Closest(name, names)); guess != "" {
		message += "; did you mean --" + guess + "?"
	}
	var owners []string
	for _, other := range cmd.Root().Commands() {
		if other.Flags().Lookup(name) != nil {
			owners = append(owners, other.Name())
		}
	}
	if owners != nil && cmd.Flags().Lookup(name) == nil {
		message += "\n--" + name + " is a flag of: " + commaList(owners)
	}
	return errors.New(message)
}

// noLooseSetting refuses an argument NAME=VALUE that is no file, and does not repeat the value.
func noLooseSetting(args []string) error {
	for _, arg := range args {
		if name, _, found := strings.Cut(arg, "="); found {
			if _, err := os.Stat(arg); err != nil {
				return fmt.Errorf("%s=... is no file; a setting needs a flag of its own before it, such as --set", name)
			}
		}
	}
	return nil
}

// withCommandFor adds, to the error of a file that is no scenario, the command that does take it.
func withCommandFor(name string, err error) error {
	if info, missing := os.Stat(name); missing != nil || !info.Mode().IsRegular() { // a pipe cannot be read twice
		return err
	}
	content, _ := scenarios.Text(name) // what cannot be read gets no hint
	hint := input.CommandFor(name, content)
	if isHistory(name) {
		hint = "This is a saved history, and no scenario: give it to sentsim explain"
	}
	if hint == "" {
		return err
	}
	return fmt.Errorf("%w\n%s", err, hint)
}

func isHistory(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	_, err = historyfile.Read(name, file)
	return err == nil
}
