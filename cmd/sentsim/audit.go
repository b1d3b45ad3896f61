package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/internal/terminal"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/audit"
)

type auditFlags struct {
	scenario scenarioFlags
	configs  configFlags
	page     pageFlags
	options  audit.Options

	format, runbook string
	row             int
	advised, all    bool
	// given are the flags that decide what the rows are, as words for a shell.
	given []string
}

func newAuditCommand() *cobra.Command {
	var f auditFlags
	cmd := &cobra.Command{
		Use:   "audit FILE|DIR|-... | URL | SCENARIO",
		Short: "Find out which failures a deployment survives, and what to change",
		Long: `Try every failure that a deployment can meet, many times each, and print what comes of it, worst
first. For each weakness, try the likely remedies and recommend those that are measured to help. If a
--max limit is missed, search for the gentlest settings that meet them all.

The deployment is config files, a compose file, Kubernetes manifests or a sentinel's URL, all read as
by sentsim import, or a scenario. The exit status is 1 only with --no-weakness or a --max limit: if it
is missed, or if something unknown could make it so.

With --runbook, or a scenario whose steps wait, try each failure after each step. The exit status is
then also 1 if the runbook does harm by itself, or leaves the cluster less safe.`,
		Example: `  sentsim audit /etc/redis/sentinel.conf /etc/redis/redis.conf
  helm template cache ./chart | sentsim audit -
  sentsim audit compose.yaml
  sentsim audit prod.yaml --html audit.html
  sentsim audit prod.yaml --row 2 > row2.yaml
  sentsim audit configs/ --rate 5000/s --data-size 20gb --client jedis --max-outage 8s
  sentsim audit configs/ --runbook rolling-upgrade`,
		Args: f.checkArgs,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.addRunbook(cmd)
	f.addLoad(cmd)
	f.addObjectives(cmd)
	f.remember(cmd, "faults", "try only these `KINDS` of fault, with commas between, or all: "+commaList(audit.Faults), f.setFaults)
	f.remember(cmd, "seeds", fmt.Sprintf("run each failure on up to `N` seeds (default %d)", audit.DefaultSeeds), countFlag(&f.options.Seeds, 1_000_000))
	flags.BoolVar(&f.options.NoAdvice, "no-advice", false, "try no remedies")
	flags.BoolVar(&f.all, "all", false, "list every failure of each row, and every effect of each change")
	flags.IntVar(&f.row, "row", 0, "print only the worst run of row `N`, as a scenario")
	flags.BoolVar(&f.advised, "advised", false, "print only the deployment with the recommended changes, as a scenario")
	addFormat(cmd, &f.format, "text", "json", "html")
	f.page.add(cmd)
	f.configs.add(cmd)
	f.scenario.add(cmd)
	cmd.ValidArgsFunction = nil // any number of files
	addWorkers(cmd, &f.options.Workers)
	cmd.MarkFlagsMutuallyExclusive("row", "advised", "format")
	cmd.MarkFlagsMutuallyExclusive("row", "advised", "html")
	cmd.MarkFlagsMutuallyExclusive("advised", "no-advice")
	return cmd
}

// remember adds a flag that the command which replays a row must repeat.
func (f *auditFlags) remember(cmd *cobra.Command, name, usage string, set func(string) error) {
	cmd.Flags().Func(name, usage, func(value string) error {
		f.given = append(f.given, "--"+name, reports.Quote(value))
		return set(value)
	})
}

func (f *auditFlags) addObjectives(cmd *cobra.Command) {
	objectives := &f.options.Objectives
	limit := func(into **time.Duration) func(string) error {
		return lengthFlag(func(d time.Duration) { *into = &d })
	}
	cmd.Flags().BoolVar(&objectives.NoWeakness, string(audit.NoWeakness), false, "exit 1 if there is a weakness")
	f.remember(cmd, string(audit.MaxOutage), "exit 1 if a failure's write outage is over `TIME` at p99", limit(&objectives.MaxOutage))
	f.remember(cmd, string(audit.MaxLost), "exit 1 if a run loses more than `TIME` of writes", limit(&objectives.MaxLost))
	f.remember(cmd, string(audit.MaxLostWrites), "exit 1 if a run loses more than `N` writes", func(value string) error {
		n, err := strconv.ParseInt(value, 10, 64)
		if objectives.MaxLostWrites = &n; err != nil || n < 0 {
			return errors.New("give a whole number, 0 or more")
		}
		return nil
	})
	f.remember(cmd, string(audit.MaxTwoMasters), "exit 1 if a run has two writable masters for over `TIME`", limit(&objectives.MaxTwoMasters))
	cmd.Flags().BoolVar(&objectives.Pairs, "gate-pairs", false, "hold the loss of two hosts to the --max limits too")
}

func (f *auditFlags) setFaults(list string) error {
	for name := range strings.SplitSeq(list, ",") {
		fault := audit.Fault(strings.ToLower(strings.TrimSpace(name)))
		switch {
		case fault == "all":
			f.options.Faults = append(f.options.Faults, audit.Faults...)
		case fault == audit.Fault(scenarios.Pause):
			f.options.Faults = append(f.options.Faults, audit.Freeze)
		case slices.Contains(audit.Faults, fault):
			f.options.Faults = append(f.options.Faults, fault)
		default:
			return errors.New("choose from " + commaList(audit.Faults))
		}
	}
	return nil
}

func (f *auditFlags) run(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("row") && f.row < 1 {
		return errors.New("--row takes the number of a row, from 1")
	}
	if err := f.page.check(args...); err != nil {
		return err
	}
	if len(args) == 0 {
		args = []string{f.runbook}
	}
	plan, report, err := f.readDeployment(args)
	if err != nil {
		return err
	}
	if err := f.checkClientOptions(plan); err != nil {
		return err
	}
	ctx, cancel := interruptible(cmd)
	defer cancel()
	bar := &stageBar{cmd: cmd}
	f.options.Progress, f.options.NoAdvice = bar.show, f.options.NoAdvice || f.row > 0
	if f.runbook != "" || isRunbook(plan) {
		return f.auditRunbook(ctx, bar, args, plan, report)
	}
	report.Report, err = audit.Run(ctx, plan, f.options)
	cancel() // a page takes more runs, which Ctrl-C must end too
	if bar.clear(); err != nil {
		return err
	}
	if f.row > 0 || f.advised {
		return f.printScenario(cmd.OutOrStdout(), report.Report)
	}
	if err := f.page.write(cmd, report.WriteHTML); err != nil {
		return err
	}
	write := map[string]func(io.Writer) error{"text": report.WriteText, "json": report.WriteJSON, "html": report.WriteHTML}[f.format]
	if err := write(cmd.OutOrStdout()); err != nil {
		return err
	}
	return finding(report.Passed())
}

func (f *auditFlags) printScenario(w io.Writer, report *audit.Report) error {
	var file []byte
	rows := report.Rows()
	advised := slices.DeleteFunc(slices.Clone(report.Sections), func(s *audit.Section) bool { return s.Advised == nil })
	switch {
	case f.row > len(rows):
		return fmt.Errorf("--row is %d, and this audit has %s", f.row, text.Count(len(rows), "row"))
	case f.row > 0:
		file = rows[f.row-1].Marshal()
	case len(advised) == 0:
		return errors.New("this audit recommends no change")
	case len(advised) > 1:
		return errors.New("the groups differ, and each kind has its own advised scenario: use --format json or --html")
	default:
		file = advised[0].MarshalAdvised()
	}
	_, err := w.Write(file)
	return err
}

// stageBar shows an audit's progress as one bar after another.
type stageBar struct {
	progress
	cmd *cobra.Command
}

func (b *stageBar) show(p audit.Progress) {
	if p.Done == 1 {
		b.clear()
		if b.progress = newProgress(b.cmd, int64(p.Total), "failures"); b.bar != nil {
			const widest = 36
			b.bar.Describe(terminal.Clip(text.Safe(p.Stage), widest))
		}
	}
	b.add(1)
}
