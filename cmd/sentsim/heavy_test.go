package main

import (
	"context"
	"errors"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sentsim/sentsim/reports"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/live"
)

func TestLongRunsGiveSignsOfLifeEverMoreSeldom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var told []string
		signs := &signsOfLife{began: time.Now(), until: time.Hour, tell: func(news string) { told = append(told, news) }}
		for range 100 { // short runs are silent, however many
			listener := signs.listen(1)
			time.Sleep(quietTime / 2)
			listener(sim.Progress{Now: time.Second, End: time.Minute})
		}
		signs.began = time.Now()
		listeners := []sim.Listener{signs.listen(7), signs.listen(8)}
		for now := -3 * time.Second; now < 10*time.Second; now += time.Second {
			time.Sleep(time.Second)
			for _, listener := range listeners {
				listener(sim.Progress{Start: -4 * time.Second, Now: now, End: 10 * time.Second})
			}
		}
		if want := []string{
			"seed 7: the servers are starting and finding each other; 1.000s of simulated time is left before time 0",
			"seed 7: 20.0% of the run is done; at this pace the rest takes 8s",
			"seed 7: 80.0% of the run is done; at this pace the rest takes 2s",
		}; !slices.Equal(told, want) {
			t.Errorf("told %q", told)
		}
	})
}

// stopInRun gives a context that ends as the nth run under it starts, and counts the looks that runs take after that.
func stopInRun(t *testing.T, n int64) (ctx context.Context, looksAfter *atomic.Int64) {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	var runs, looks atomic.Int64
	return sim.WithProgress(ctx, func(uint64) sim.Listener {
		if runs.Add(1) == n {
			cancel()
		}
		return func(sim.Progress) {
			if ctx.Err() != nil {
				looks.Add(1)
			}
		}
	}), &looks
}

func TestEachKindOfWorkStopsInsideARun(t *testing.T) {
	plan, _, err := new(scenarioFlags).load("crash")
	if err != nil {
		t.Fatal(err)
	}
	fuzzer, err := explore.NewFuzzer(explore.FuzzJob{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	for name, work := range map[string]func(context.Context) error{
		"sweep": func(ctx context.Context) error {
			_, err := explore.Sweep{Plans: []*scenarios.Plan{plan}, Seeds: explore.FirstSeeds(9)}.Summarize(ctx, 1)
			return err
		},
		"fuzz":  func(ctx context.Context) error { _, err := fuzzer.WithContext(ctx).Case(1); return err },
		"audit": func(ctx context.Context) error { _, err := audit.Run(ctx, plan, audit.Options{Workers: 1}); return err },
		"runbook": func(ctx context.Context) error {
			_, err := audit.RunRunbook(ctx, plan, audit.Runbook{Builtin: "rolling-upgrade"}, audit.Options{Workers: 1})
			return err
		},
		"serve": func(ctx context.Context) error {
			_, err := live.New(plan.Scenario, live.Options{Context: ctx})
			return err
		},
	} {
		for _, run := range []int64{1, 2} {
			if name == "serve" && run > 1 {
				continue
			}
			ctx, looks := stopInRun(t, run)
			if err := work(ctx); !errors.Is(err, context.Canceled) || looks.Load() != 1 {
				t.Errorf("%s, stopped in run %d: %v after %d looks", name, run, err, looks.Load())
			}
		}
	}
}

func TestAnAuditStopsBeforeItsFirstRun(t *testing.T) {
	// Sorting thousands of groups takes long. If it went on here, it would get to the second and refuse that.
	plan, _, err := new(scenarioFlags).load(writeTemporary(t, "duration: 1m\ngroups: {small: {replicas: 1}, large: {replicas: 100}}"))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := audit.Run(ctx, plan, audit.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestInterruptedShrinkingKeepsWhatItHas(t *testing.T) {
	fuzzer, err := explore.NewFuzzer(explore.FuzzJob{Seed: 1, Maximize: explore.LongestOutage})
	if err != nil {
		t.Fatal(err)
	}
	ctx, looks := stopInRun(t, 10)
	found, err := fuzzer.WithContext(ctx).Minimize(ctx, 1)
	if err != nil || looks.Load() != 2 { // one in the shrinking, one in the run that tries the file
		t.Fatalf("%v after %d looks", err, looks.Load())
	}
	if result, err := sim.Run(found.Scenario); err != nil || result.Digest != found.Scenario.Replay.Digest {
		t.Errorf("the file does not replay: %v\n%s", err, found.Text)
	}

	// With no time even for that, the report must not say that all was well.
	if _, err := fuzzer.WithContext(ctx).Minimize(ctx, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	var out strings.Builder
	report := reports.Fuzz{Fuzzer: fuzzer, Partial: true}
	report.Tally.Add(4, explore.FuzzOutcome{Failed: "converges"})
	if err := report.WriteText(&out); err != nil || !strings.Contains(out.String(), "FAIL case 4: interrupted before it was saved; --cases 4..4") {
		t.Errorf("%v\n%s", err, &out)
	}
}

// writeEndlessLog saves a scenario whose events fill any memory.
func writeEndlessLog(t *testing.T) (path string) {
	t.Helper()
	return writeTemporary(t, `duration: 30d
sentinel: {down-after-milliseconds: 2000, failover-timeout: 5000}
steps: [{every: 20s, pause: current-master, for: 5s}]`)
}

func TestALargeRunUnderUlimitEndsWithTheReason(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux holds a Go program to its ulimit")
	}
	t.Parallel()
	for flag, field := range map[string]string{"-v": "VmSize", "-d": "VmData"} {
		// The limit leaves some 300 MB more than the program takes with nothing to do.
		script := `idle=$(sentsim serve crash -- sh -c 'grep $0 /proc/$PPID/status' $1 2>/dev/null | head -n 1 | tr -dc 0-9)
			ulimit $0 $((idle + 300000)) && exec sentsim run "$2"`
		process := exec.CommandContext(t.Context(), "sh", "-c", script, flag, field, writeEndlessLog(t))
		process.Env = append(process.Environ(), "GOMAXPROCS=2", "MALLOC_ARENA_MAX=1") // or threads take the room by chance
		out, _ := process.CombinedOutput()                                            // its status is checked
		if process.ProcessState.ExitCode() != exitBadInput || !strings.Contains(string(out), "raise ulimit "+flag) || strings.Contains(string(out), "--workers") {
			t.Errorf("ulimit %s: status %d: %.600s", flag, process.ProcessState.ExitCode(), out)
		}
	}
}
