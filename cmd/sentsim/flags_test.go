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
