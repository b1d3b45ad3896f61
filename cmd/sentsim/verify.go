package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/sentsim/sentsim/internal/lab"
	"github.com/sentsim/sentsim/internal/lab/fidelity"
	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/reports/verification"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/record"
)

type verifyFlags struct {
	scenarioFlags
	setup            lab.Setup
	server           string
	runs, atOnce     int
	seeds            explore.Seeds
	record, recorded string
	logs             string
	format           string
	all              bool
	install          bool
	files            historyFlags
}

func newVerifyCommand() *cobra.Command {
	f := &verifyFlags{}
	cmd := &cobra.Command{
		Use:   "verify SCENARIO",
		Short: "Run a scenario on real servers, and compare with the simulation",
		Long: `Run a scenario on real redis-server or valkey-server processes, in real time, and test
measure by measure whether the simulated runs could have come from them. The servers run in a sealed
network of their own, which needs Linux but not root. With --recorded it needs no server.

--html and --history are of the first real run; sentsim explain opens any run of a recording.

The exit status is 1 if a measure differs, or if there are too few runs to tell.`,
		Example: `  sentsim verify crash
  sentsim verify my.yaml --runs 30 --record real.jsonl
  sentsim verify my.yaml --recorded real.jsonl
  sentsim verify crash --own-sentinels s1,s2`,
		Args: oneScenario,
		RunE: func(cmd *cobra.Command, args []string) error { return f.verify(cmd, args[0]) },
	}
	f.add(cmd)
	flags := cmd.Flags()
	flags.IntVar(&f.runs, "runs", 10, "make `N` real runs")
	flags.IntVar(&f.atOnce, "at-once", 0, "run `N` clusters at a time (default: about 60 processes for each core)")
	flags.StringVar(&f.server, "server", "", "run the server in `FILE` (default: redis-server, or else valkey-server)")
	flags.StringSliceVar(&f.setup.OwnSentinels, "own-sentinels", nil, "run sentsim's own sentinel, on real sockets, in place of these `NAMES`")
	flags.StringVar(&f.setup.FakeTime, "faketime", "", "use the libfaketime in `FILE` for clock jumps (default: where packages put it)")
	flags.BoolVar(&f.install, "install", false, "first install the real client libraries that the scenario needs, in the user's cache folder")
	flags.StringVar(&f.record, "record", "", "save the real runs in `FILE`, compressed if it ends in .gz")
	flags.StringVar(&f.recorded, "recorded", "", "compare with the runs saved in `FILE`, and start no server")
	flags.StringVar(&f.logs, "keep-logs", "", "save the servers' logs in the new folder `DIR`, as run-1/m1.log and so on")
	flags.BoolVar(&f.all, "all", false, "show every measure")
	addSeeds(cmd, &f.seeds, fidelity.Seeds)
	addFormat(cmd, &f.format, "text", "json")
	f.files.add(cmd)
	return cmd
}

func (f *verifyFlags) check(cmd *cobra.Command, input string) error {
	for _, name := range []string{"runs", "at-once", "server", "own-sentinels", "faketime", "install", "record", "keep-logs"} {
		if f.recorded != "" && cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s is for making real runs, and --recorded makes none", name)
		}
	}
	switch {
	case f.runs < 1 || f.runs > fidelity.MaxRuns:
		return fmt.Errorf("--runs takes a number from 1 to %d", fidelity.MaxRuns)
	case f.atOnce < 1 && cmd.Flags().Changed("at-once"):
		return errors.New("--at-once takes a number above 0")
	case f.seeds.Count() > fidelity.MaxRuns:
		return fmt.Errorf("--seeds may be %d at most here; the real runs limit the test long before that", fidelity.MaxRuns)
	}
	return cmp.Or(checkOutput(f.record, f.files.page.force, input), checkNewFolder(f.logs), f.files.check(input, f.recorded))
}

func (f *verifyFlags) verify(cmd *cobra.Command, name string) error {
	if err := f.check(cmd, name); err != nil {
		return err
	}
	scenario, source, err := f.read(name)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()

	report := &verification.Report{Scenario: scenario.Name, OwnSentinels: f.setup.OwnSentinels}
	var observed []*record.Result
	if f.recorded != "" {
		observed, err = readRecording(f.recorded, scenario)
	} else {
		observed, report.Staging, err = f.runForReal(ctx, cmd, scenario)
	}
	if err != nil {
		return err
	}
	if f.files.wanted() {
		first, err := realHistory(scenario, observed[0], source.Command("verify"))
		if err != nil {
			return err
		} else if err := f.files.write(cmd, first); err != nil {
			return err
		}
	}
	report.Server = observed[0].Server
	if report.Comparison, err = fidelity.Verify(ctx, scenario, observed, f.seeds); err != nil {
		return err
	}
	if f.format == "json" {
		err = report.WriteJSON(cmd.OutOrStdout())
	} else {
		err = report.WriteText(cmd.OutOrStdout(), f.all)
	}
	return cmp.Or(err, finding(report.Verdict() == fidelity.Agrees))
}

func readRecording(path string, scenario *scenarios.Scenario) ([]*record.Result, error) {
	runs, err := fidelity.ReadRecording(path)
	switch {
	case err != nil:
		return nil, err
	case runs[0].Scenario != scenario.Name:
		return nil, fmt.Errorf("%s is a recording of the scenario %q, and this one is %q", path, runs[0].Scenario, scenario.Name)
	case runs[0].Duration != 0 && runs[0].Duration != scenario.Duration:
		return nil, fmt.Errorf("the runs in %s last %s, and the scenario lasts %s", path, text.Duration(runs[0].Duration), text.Duration(scenario.Duration))
	}
	return runs, nil
}

func (f *verifyFlags) runForReal(ctx context.Context, cmd *cobra.Command, scenario *scenarios.Scenario) (_ []*record.Result, _ *verification.Staging, err error) {
	if f.setup.Server, err = lab.FindServer(ctx, f.server); err != nil {
		return nil, nil, err
	}
	plan, err := fidelity.ForServer(scenario, f.setup.Server.Name)
	if err != nil {
		return nil, nil, err
	}
	f.setup.KeepLog = f.logs != ""
	if f.install {
		if err := lab.InstallLibraries(ctx, plan, cmd.ErrOrStderr()); err != nil {
			return nil, nil, err
		}
	}
	stage, err := lab.New(ctx, plan, f.setup)
	if err != nil {
		return nil, nil, err
	}
	const processesPerCore = 60
	atOnce := min(f.runs, cmp.Or(f.atOnce, max(1, processesPerCore*runtime.GOMAXPROCS(0)/lab.Weight(plan))))
	rounds := time.Duration((f.runs + atOnce - 1) / atOnce)
	cmd.PrintErrf("Making %s on %s, %d at a time. This takes about %s.\n",
		text.Count(f.runs, "run"), f.setup.Server.Name, atOnce, text.Duration((rounds * (lab.Warmup + lab.StartUp(plan, atOnce) + scenario.Duration)).Round(time.Second)))

	bar := newProgress(cmd, int64(f.runs), "runs")
	batch, err := stage.RunMany(ctx, f.runs, atOnce, func() { bar.add(1) })
	bar.clear()
	runs := batch.Results()
	// Real runs are slow to make, so those that ended are saved whatever became of the rest.
	if f.record != "" && len(runs) > 0 {
		err = errors.Join(err, writeOutput(f.record, f.files.page.force, func(w io.Writer) error { return fidelity.WriteRecording(w, f.record, runs) }))
	}
	if f.logs != "" {
		err = errors.Join(err, writeLogs(f.logs, plan, batch.Runs))
	}
	staging := &verification.Staging{Spoiled: batch.Spoiled}
	for _, run := range batch.Runs {
		staging.MeanDelay += run.MeanDelay / time.Duration(len(runs))
		staging.WorstDelay = max(staging.WorstDelay, run.WorstDelay)
	}
	return runs, staging, err
}

// writeLogs numbers the runs as a recording has them.
func writeLogs(dir string, plan *scenarios.Plan, runs []*lab.Run) error {
	for i, run := range runs {
		folder := filepath.Join(dir, fmt.Sprint("run-", i+1))
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
		for _, node := range plan.Nodes {
			if node.Client != nil {
				continue
			}
			if err := writeOutput(filepath.Join(folder, node.Name+".log"), false, func(w io.Writer) error {
				_, err := io.WriteString(w, run.Log.Of(node.Name))
				return err
			}); err != nil {
				return err
			}
		}
	}
	return nil
}
