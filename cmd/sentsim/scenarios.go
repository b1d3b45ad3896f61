package main

import (
	"fmt"
	"io"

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
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return builtinCompletions(prefix), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				return printBuiltin(cmd.OutOrStdout(), args[0])
			}
			var table terminal.Table
			for _, builtin := range scenarios.Builtins() {
				table.Add(builtin.Name, builtin.Description)
			}
			_, err := io.WriteString(cmd.OutOrStdout(), table.String())
			return err
		},
	}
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
