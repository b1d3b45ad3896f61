package audit_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/audit"
)

// verdictOf is what a reader acts on: each failure's kind, cause and missed limits, and the advice.
func verdictOf(report *audit.Report) string {
	rows := func(rows []*audit.Row) string {
		var lines []string
		for _, row := range rows {
			for _, failure := range row.Failures {
				lines = append(lines, fmt.Sprintln(failure, row.Kind, row.Cause, row.Missed, row.Recovers()))
			}
		}
		slices.Sort(lines)
		return strings.Join(lines, "")
	}
	section := report.Sections[0]
	return fmt.Sprintf("passed: %v %q\n%s\nafter\n%s\n%s", report.Passed(), report.Unknowns, rows(section.Rows), recommended(section), rows(section.After))
}

// outagesOf gives, by failure, the figures of its row that many seeds are drawn for.
func outagesOf(report *audit.Report) map[string]string {
	all := map[string]string{}
	for _, row := range report.Rows() {
		for _, failure := range row.Failures {
			all[failure] = fmt.Sprint(row.OutageP50, row.OutageP99, row.SplitVotes)
		}
	}
	return all
}

// counted also gives the number of runs that the audit simulates.
func counted(t *testing.T, file string, options audit.Options) (*audit.Report, int64) {
	t.Helper()
	var runs atomic.Int64
	ctx := sim.WithProgress(t.Context(), func(uint64) sim.Listener {
		runs.Add(1)
		return nil
	})
	report, err := audit.Run(ctx, parse(t, file), options)
	if err != nil {
		t.Fatal(err)
	}
	return report, runs.Load()
}

// compareWithThorough gives the share of the runs that the shortcuts leave.
func compareWithThorough(t *testing.T, file string, options audit.Options) float64 {
	t.Helper()
	thrifty, few := counted(t, file, options)
	thorough, all := counted(t, file, options.Thorough())
	if got, want := verdictOf(thrifty), verdictOf(thorough); got != want {
		t.Fatalf("with shortcuts:\n%s\nwithout:\n%s", got, want)
	}
	if got, want := outagesOf(thrifty), outagesOf(thorough); !maps.Equal(got, want) {
		t.Fatalf("p50, p99 and split votes are\n%v with shortcuts, and\n%v without", got, want)
	}
	return float64(few) / float64(all)
}

var shortcutDraws = flag.Int("shortcut-draws", 2, "the number of drawn deployments that are audited with shortcuts and without")

func TestShortcutsChangeNoVerdict(t *testing.T) {
	t.Parallel()
	networks := []string{"{}", "{latency: 2ms, jitter: 1ms}", "{latency: 20ms, jitter: 10ms, loss: 1%}"}
	for draw := range *shortcutDraws {
		t.Run(fmt.Sprint(draw), func(t *testing.T) {
			t.Parallel()
			file, options := rapid.Custom(drawDeployment).Example(draw)+"network: "+networks[draw%len(networks)], rapid.Custom(drawOptions).Example(draw)
			options.Seeds, options.Faults = 14, append(options.Faults, audit.Cut, audit.PowerOff)
			t.Logf("%s\n%v %+v", file, options.Faults, options.Load)
			compareWithThorough(t, file, options)
		})
	}
}

func TestEachShortcutSavesRuns(t *testing.T) {
	t.Parallel()
	const apart = "duration: 1m\nsentinel: {down-after-milliseconds: 5000, failover-timeout: 20000}\n"
	for name, c := range map[string]struct {
		file    string
		options audit.Options
	}{
		"twins, on a slow network": {
			apart + "network: {latency: 30ms}", audit.Options{Seeds: 60, Faults: only(audit.PowerOff, audit.Cut, audit.Freeze), NoAdvice: true},
		},
		"twins, of which the client tells one apart": {
			apart + "client: {kind: go-redis}", audit.Options{Seeds: 60, Faults: only(audit.PowerOff, audit.Cut, audit.Freeze), NoAdvice: true},
		},
		"a remedy that only a restart shows": {
			apart + "client: {kind: jedis}\nredis: {min-replicas-to-write: 1}", audit.Options{Seeds: 8, Faults: only(audit.Restart, audit.Cut, audit.Freeze)},
		},
	} {
		if share := compareWithThorough(t, c.file, c.options); share > 0.85 {
			t.Errorf("%s: %.0f%% of the runs are made", name, 100*share)
		}
	}
}

func TestTheTunerFindsTheSameWithoutShortcuts(t *testing.T) {
	t.Parallel()
	options := audit.Options{
		Seeds: 3, Faults: only(audit.Restart), Load: audit.Load{DataSize: 4 << 30, Client: "jedis"}, Objectives: audit.Objectives{MaxOutage: new(20 * time.Second)},
	}
	if share := compareWithThorough(t, fenced, options); share >= 1 {
		t.Error("no run was saved")
	}
}

func TestPodsInTheMiddleFareAlike(t *testing.T) {
	t.Parallel()
	const sixPods = `
duration: 1m
cluster: {replicas: 5, sentinels: 6}
sentinel: {quorum: 4, down-after-milliseconds: 2000, failover-timeout: 5000}
workloads: {cache: {chart: bitnami-redis}}
dns: {}
`
	options := audit.Options{Seeds: 2, Faults: only(audit.DeletePod, audit.Restart, audit.Pair), NoAdvice: true}
	thrifty, few := counted(t, sixPods, options)
	thorough, all := counted(t, sixPods, options.Thorough())
	if got, want := verdictOf(thrifty), verdictOf(thorough); got != want || few >= all {
		t.Errorf("in %d runs with shortcuts:\n%s\nin %d without:\n%s", few, got, all, want)
	}
}
