package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/sim"
)

// errFinding ends a command with exit status 1 and no further message: the run was fine, and
// what it printed shows that an expectation, invariant or objective did not hold. Any other error is
// wrong input and gives exit status 2, unless it is an *explore.Bug or context.Canceled.
var errFinding = errors.New("a check did not hold")

// finding is errFinding unless all passed.
func finding(passed bool) error {
	if passed {
		return nil
	}
	return errFinding
}

// helpWidth is the longest line of any help.
const helpWidth = 110

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "sentsim",
		Short: "Simulate Redis Sentinel clusters",
		Long: `sentsim simulates a Redis Sentinel cluster through crashes, partitions and pauses, and tells
how long failover takes and what it loses. One scenario and seed always give the same run.

Exit status: 0 every check held, 1 one did not, 2 wrong input, 3 a bug in sentsim, 130 interrupted.`,
		Example: `  sentsim ui                               if you have nothing: break a cluster in your browser
  sentsim run split-brain --explain        or run a built-in scenario
  sentsim audit sentinel.conf redis.conf   if you have configs, a chart or a compose file
  sentsim postmortem sentinel.log          if you have logs
  sentsim serve crash -- pytest            if you have an application`,
		Version:       fmt.Sprintf("%s, model %d", buildVersion(), sim.ModelVersion),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(flagError)
	cobra.EnableCommandSorting = false
	addGroup(root, "Learn:", newUICommand(), newScenariosCommand(), newRunCommand(), newExplainCommand())
	addGroup(root, "Bring what you have:", newAuditCommand(), newImportCommand(), newPostmortemCommand(), newServeCommand())
	addGroup(root, "Many runs:", newSweepCommand(), newFuturesCommand(), newFuzzCommand(), newReportCommand(), newWorkerCommand())
	root.AddCommand(newVerifyCommand(), newSchemaCommand())
	for _, cmd := range root.Commands() {
		if strings.Contains(cmd.Use, "SCENARIO") {
			cmd.Long += "\n\nA SCENARIO is a YAML file, or the name of a built-in: sentsim scenarios lists them."
		}
	}
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", fmt.Sprintf(".FlagUsagesWrapped %d ", helpWidth)))
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// buildVersion is the tag or commit that Go stamped the binary with.
func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return strings.Trim(info.Main.Version, "()")
	}
	return "devel"
}
