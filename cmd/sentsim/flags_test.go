package main

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestAFlagTakesTheSameInEveryCommand(t *testing.T) {
	type use struct{ command, takes, shorthand string }
	first := map[string]use{}
	for _, cmd := range newRootCommand().Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			takes, _ := pflag.UnquoteUsage(flag)
			takes, _, _ = strings.Cut(takes, "|") // a command may take fewer forms, but the first is the same
			here := use{cmd.Name(), takes, flag.Shorthand}
			if there, seen := first[flag.Name]; !seen {
				first[flag.Name] = here
			} else if here.takes != there.takes || here.shorthand != there.shorthand {
				t.Errorf("--%s: %+v, but %+v", flag.Name, there, here)
			}
		})
	}
}

// A flag's value has a name in capitals or a short list of choices, and never the name of a Go type.
func TestHelpFitsAScreenAndNamesEachValue(t *testing.T) {
	for _, cmd := range newRootCommand().Commands() {
		for line := range strings.Lines(cmd.Long + "\n" + cmd.UsageString()) {
			if len(strings.TrimSpace(line)) > helpWidth {
				t.Errorf("a line of the help of %s is too long: %s", cmd.Name(), line)
			}
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if takes, _ := pflag.UnquoteUsage(flag); takes != strings.ToUpper(takes) && flag.Name != "format" {
				t.Errorf("%s --%s takes %s", cmd.Name(), flag.Name, takes)
			}
		})
	}
}
