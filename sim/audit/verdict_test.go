package audit_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// threeZones is sound for a light load, once it has settings for Redis.
const threeZones = `duration: 10m
hosts: {ha: [m1, s1], hb: [r1, s2], hc: [r2, s3]}
zones: {a: [ha], b: [hb], c: [hc]}
network: {cross-zone: {latency: 1ms, jitter: 300us}}
sentinel: {down-after-milliseconds: 5000, failover-timeout: 20000}
`

const fenced = threeZones + "redis: {appendonly: yes, min-replicas-to-write: 1}\n"

var heavy = audit.Load{Rate: 5000, ValueSize: 1 << 10, DataSize: 20 << 30, Client: "jedis"}

func only(faults ...audit.Fault) []audit.Fault { return faults }

func TestAGroupThatNeverRegainsRedundancyHasNotRecovered(t *testing.T) {
	t.Parallel()
	const firstMasterLacksMasterauth = "redis: {appendonly: yes, requirepass: a}\nnodes: {r1: {masterauth: a}, r2: {masterauth: a}, s1: {auth-pass: a}, s2: {auth-pass: a}, s3: {auth-pass: a}}"
	for _, c := range []struct {
		file   string
		load   audit.Load
		cause  diagnose.Cause
		remedy string
	}{
		{fenced, heavy, diagnose.BufferOverflow, "client-output-buffer-limit replica 4gb"},
		{threeZones + firstMasterLacksMasterauth, audit.Load{}, diagnose.WrongPassword, "set masterauth"},
	} {
		report := run(t, parse(t, c.file), audit.Options{Faults: only(audit.Crash), Load: c.load, Objectives: audit.Objectives{MaxOutage: new(time.Minute)}})
		row, section := rowWith(t, report, c.cause), report.Sections[0]
		if !row.WritesReturn() || row.Recovers() || !slices.Equal(row.Missed, []audit.Objective{audit.Recovery}) || report.Passed() {
			t.Errorf("%s: %+v", c.cause, row)
		}
		if !strings.Contains(recommended(section), c.remedy) || len(section.Remaining()) > 0 {
			t.Errorf("%s: after %q there is\n%s", c.cause, recommended(section), listRows(section.Remaining()))
		}
		if result, err := sim.Run(row.Scenario); err != nil || result.Passed() || !result.NotRedundant {
			t.Errorf("%s: the replay gave %+v, %v", c.cause, result.Outcome, err)
		}
	}
}

func TestTheRateIsReachedOnAnyNetwork(t *testing.T) {
	t.Parallel()
	for _, latency := range []string{"1ms", "80ms"} {
		for _, rate := range []float64{0.5, 33, 5000} {
			plan := parse(t, "client: {wait-replicas: 1}\n"+strings.Replace(fenced, "1ms", latency, 1)+"nodes: {}")
			row := run(t, plan, audit.Options{Faults: only(audit.Freeze), Load: audit.Load{Rate: rate}, NoAdvice: true}).Rows()[0]
			row.Scenario.Steps, row.Scenario.Duration = nil, 5*time.Minute
			result, err := sim.Run(row.Scenario)
			if err != nil {
				t.Fatal(err)
			}
			if reached := float64(result.Writes.Acked) / result.Duration.Seconds(); math.Abs(reached/rate-1) > 0.02 {
				t.Errorf("with a latency of %s, %v writes a second were asked for, and %v made", latency, rate, reached)
			}
		}
	}
}

func TestDroppedPacketsDoNotMakeALossLookSmaller(t *testing.T) {
	t.Parallel()
	options := audit.Options{Faults: only(audit.Cut), NoAdvice: true}
	clean, lossy := run(t, parse(t, fenced), options), run(t, parse(t, strings.Replace(fenced, "network: {", "network: {loss: 0.1, ", 1)), options)
	if want, got := rowWith(t, clean, diagnose.LagWindow).LostTime, rowWith(t, lossy, diagnose.LagWindow).LostTime; got < want-2*time.Second {
		t.Errorf("%v of writes are lost, against %v on a clean network", got, want)
	}
}

func TestWhatGrowsWithTheFailureMeetsNoLimit(t *testing.T) {
	t.Parallel()
	generous := audit.Objectives{MaxOutage: new(time.Hour), MaxLost: new(time.Hour)}
	for cause, file := range map[diagnose.Cause]string{
		diagnose.NoMinReplicas:    threeZones,
		diagnose.CrowdedSentinels: "duration: 1s\nhosts: {a: [m1, s1, s2]}\nredis: {min-replicas-to-write: 1}",
	} {
		report := run(t, parse(t, file), audit.Options{Faults: only(audit.Cut), Objectives: generous, NoAdvice: true})
		if row := rowWith(t, report, cause); len(row.Missed) == 0 {
			t.Errorf("%s meets the limits: %+v", cause, row.Figures)
		}
	}
}

func TestStallsMustBeRiddenOut(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		steps string
		stall time.Duration
	}{
		"by the load":       {"", 7 * time.Second},
		"by a step":         {"steps: [{at: 10s, every: 61s, pause: current-master, for: 7s}]", 0},
		"by a flapping cut": {"steps: [{at: 10s, every: 61s, partition: [[m1], [others]]}, {at: 17s, every: 61s, heal: all}]", 0},
	} {
		report := run(t, parse(t, fenced+c.steps), audit.Options{Faults: only(audit.Crash), Load: audit.Load{Stall: c.stall}})
		rowWith(t, report, diagnose.FalseAlarm)
		again := run(t, parse(t, string(report.Sections[0].MarshalAdvised())), audit.Options{Faults: only(audit.Crash), NoAdvice: true})
		stalls := func(row *audit.Row) bool {
			return slices.ContainsFunc(row.Failures, func(f string) bool { return strings.Contains(f, "stalls for 7s") || strings.Contains(f, "recurring") })
		}
		if len(audit.Weaknesses(again.Rows())) > 0 || !slices.ContainsFunc(again.Rows(), stalls) {
			t.Errorf("%s: after %q there is\n%s", name, recommended(report.Sections[0]), listRows(again.Rows()))
		}
	}
}

func TestEachLibraryIsShownAndCanBeFixed(t *testing.T) {
	t.Parallel()
	limit := audit.Objectives{MaxOutage: new(15 * time.Second)}
	options := audit.Options{Faults: only(audit.PowerOff, audit.Freeze), Objectives: limit, ClientAssumed: true}
	plain := run(t, parse(t, fenced), options)
	if plain.Missed() || plain.Passed() {
		t.Fatalf("with the unknowns %q:\n%s", plain.Unknowns, listRows(plain.Rows()))
	}
	for _, library := range plain.Sections[0].Libraries {
		options.Load.Client, options.ClientAssumed = library.Name, false
		report := run(t, parse(t, fenced), options)
		if section := report.Sections[0]; report.Passed() != (len(library.Missed) == 0) || len(section.Remaining()) > 0 {
			t.Errorf("%s was said to miss %v. It has\n%safter %q\n%s", library.Name, library.Missed, listRows(section.Rows), recommended(section), listRows(section.Remaining()))
		}
	}
}

func TestCheck(t *testing.T) {
	t.Parallel()
	for change, want := range map[string]audit.Health{
		"":                                   {Works: true, FailsOver: true, Redundant: true},
		"sentinel: {quorum: 4}":              {Works: true, Cause: diagnose.QuorumTooHigh},
		"redis: {min-replicas-to-write: 3}":  {Cause: diagnose.MinReplicasTooHigh},
		"nodes: {r2: {masterauth: unasked}}": {FailsOver: true, Cause: diagnose.WrongPassword},
	} {
		got, err := audit.Check(t.Context(), parse(t, "duration: 1s\n"+change))
		if got.Why = ""; err != nil || got != want {
			t.Errorf("%q: got %+v, %v; want %+v", change, got, err, want)
		}
	}
}
