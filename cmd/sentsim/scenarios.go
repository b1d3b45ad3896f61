package main

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/scenarios"
)

func newScenariosCommand() *cobra.Command {
	return &cobra.Command{
		Use:        "scenarios [NAME]",
		SuggestFor: []string{"list", "ls", "examples", "builtins"},
		Short:      "List the built-in scenarios, or print one",
		Example: `  sentsim scenarios
  sentsim scenarios split-brain > my.yaml`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeBuiltin(cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				return printBuiltin(cmd.OutOrStdout(), args[0])
			}
			return printThemes(cmd.OutOrStdout())
		},
	}
}

// themes put the built-ins in order, the simplest first. A name may be a pattern.
var themes = []struct{ title, names string }{
	{"A plain failover", "crash power-off slow-master old-master-returns parallel-syncs select-by-*"},
	{"Quorum and elections", "quorum-vs-majority two-sentinels two-boxes vote-split split-vote many-groups-one-epoch ghost-sentinels cloned-myid"},
	{"Partitions", "split-brain* partition-* minority-master"},
	{"Stalls and TILT", "slow-command-failover tilt-* dns-tilt"},
	{"Restarts", "empty-master-returns loading-master master-returns-at-new-address only-the-replica-returns replication-loop clusters-merge"},
	{"Kubernetes", "prestop-loses-writes pod-returns-empty dead-node master-pod-deleted-often"},
	{"Operators and settings", "manual-failover* planned-failover reset-blind-window renamed-config-command unreachable-announced-address"},
	{"Runbooks", "rolling-upgrade host-migration password-rotation"},
	{"Clients", "client-* missed-switch-message"},
	{"Traps: states that Sentinel never leaves by itself", "trap-*"},
	{"Others", "*"},
}

func printThemes(out io.Writer) error {
	left, table, titles := scenarios.Builtins(), terminal.Table{Indent: "  "}, map[int]string{}
	for _, theme := range themes {
		titles[len(table.Rows)] = "\n" + theme.title + "\n"
		for pattern := range strings.FieldsSeq(theme.names) {
			left = slices.DeleteFunc(left, func(builtin scenarios.Builtin) bool {
				matches, _ := path.Match(pattern, builtin.Name)
				if matches {
					table.Add(builtin.Name, builtin.Description)
				}
				return matches
			})
		}
	}
	var list strings.Builder
	for row, line := range strings.SplitAfter(table.String(), "\n")[:len(table.Rows)] { // one table, so that the themes line up
		list.WriteString(titles[row] + line)
	}
	_, err := io.WriteString(out, list.String()[1:])
	return err
}

func printBuiltin(out io.Writer, name string) error {
	var names []string
	for _, builtin := range scenarios.Builtins() {
		if builtin.Name == name {
			_, err := out.Write(builtin.Text)
			return err
		}
		names = append(names, builtin.Name)
	}
	if guess := scenarios.Closest(name, names); guess != "" {
		return fmt.Errorf("no built-in scenario %q; did you mean %q?", name, guess)
	}
	return fmt.Errorf("no built-in scenario %q; sentsim scenarios lists them", name)
}

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print a JSON Schema of scenario files, for editors",
		Long: `Print a JSON Schema of scenario files. An editor with the YAML language server then completes and
checks a scenario that begins with this line:

  # yaml-language-server: $schema=sentsim.schema.json`,
		Example: "  sentsim schema > sentsim.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := cmd.OutOrStdout().Write(scenarios.Schema())
			return err
		},
	}
}
