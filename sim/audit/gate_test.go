package audit_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/diagnose"
)

func TestGatesThatMustNotPass(t *testing.T) {
	t.Parallel()
	const (
		waits = "{wait-replicas: 1, wait-timeout: 500ms}"
		two   = threeZones + "cluster: {clients: 2}\n"
		known = fenced + "cluster: {clients: 1}\n"
	)
	loss, outage := audit.Objectives{MaxLost: new(time.Second)}, audit.Objectives{MaxOutage: new(40 * time.Second)}
	weakness := audit.Objectives{NoWeakness: true}
	for name, c := range map[string]struct {
		file       string
		fault      audit.Fault
		objectives audit.Objectives
		cause      diagnose.Cause // of a row that misses; empty if it is an unknown that keeps it from passing
	}{
		"the second client does not wait": {two + "nodes: {c1: " + waits + "}", audit.Cut, loss, diagnose.NoMinReplicas},
		"the first client does not wait":  {two + "nodes: {c2: " + waits + "}", audit.Cut, loss, diagnose.NoMinReplicas},
		"a pinned client does not wait":   {two + "nodes: {c1: " + waits + ", c2: {kind: pinned}}", audit.Cut, loss, diagnose.NoMinReplicas},
		"only one group's master stalls": {
			"duration: 1m\ngroups: {a: {}, b: {}}\nsteps: [{at: 5s, every: 2m, pause: a-r1, for: 40s}, {at: 9s, every: 2m, pause: b-m1, for: 40s}]",
			audit.Crash, weakness, diagnose.FalseAlarm,
		},
		"the next master has no persistence": {known + "nodes: {r2: {appendonly: no}}", audit.Restart, weakness, diagnose.NoPersistence},
		"the next master has no fence":       {known + "nodes: {r1: {min-replicas-to-write: 0}}", audit.Cut, weakness, diagnose.NoMinReplicas},
		"the command is refused":             {known + "nodes: {r1: {replica-priority: 0}, r2: {replica-priority: 0}}", audit.Manual, outage, diagnose.PriorityZero},
		"two sentinels are slow": {
			known + "nodes: {s2: {down-after-milliseconds: 60000}, s3: {down-after-milliseconds: 60000}}", audit.Crash, weakness, diagnose.UnevenDownAfter,
		},
		"no client is named":     {fenced, audit.PowerOff, outage, ""},
		"the clients are pinned": {known + "client: {kind: pinned}", audit.Crash, outage, ""},
	} {
		report := run(t, parse(t, c.file), audit.Options{Faults: only(c.fault), Objectives: c.objectives, NoAdvice: true})
		missed := slices.ContainsFunc(report.Rows(), func(row *audit.Row) bool { return row.Cause == c.cause && len(row.Missed) > 0 })
		if report.Passed() || missed != (c.cause != "") {
			t.Errorf("%s: with the unknowns %q\n%s", name, report.Unknowns, listRows(report.Rows()))
		}
	}
}

func TestAnAssumedDataSizeIsUnknownWhereItMatters(t *testing.T) {
	t.Parallel()
	options := audit.Options{Objectives: audit.Objectives{MaxOutage: new(40 * time.Second)}, Load: audit.Load{Client: "jedis"}, DataSizeAssumed: true, NoAdvice: true}
	for fault, passes := range map[audit.Fault]bool{audit.Crash: true, audit.Restart: false} {
		options.Faults = only(fault)
		if report := run(t, parse(t, fenced), options); report.Missed() || report.Passed() != passes {
			t.Errorf("%s: the unknowns are %q", fault, report.Unknowns)
		}
	}
}

func TestAGateThatJudgesNothingIsRefused(t *testing.T) {
	t.Parallel()
	if _, err := audit.Run(t.Context(), parse(t, fenced), audit.Options{Faults: only(audit.Pair), Objectives: audit.Objectives{MaxLost: new(time.Second)}}); err == nil {
		t.Error("it ran")
	}
}

func TestTheRowWithNoFailureHasOnlyItsOwnFigures(t *testing.T) {
	t.Parallel()
	report := run(t, parse(t, fenced+"nodes: {r2: {masterauth: unasked}}"), audit.Options{NoAdvice: true})
	row := report.Rows()[slices.IndexFunc(report.Rows(), func(row *audit.Row) bool { return row.Healthy })]
	result, err := sim.Run(row.Scenario)
	if err != nil || result.Writes.Failed > 0 || !row.WritesReturn() || row.Recovers() {
		t.Errorf("the row has %+v, and its replay %+v, %v", row.Figures, result.Writes, err)
	}
}

func TestARateThatIsNotReachedIsTold(t *testing.T) {
	t.Parallel()
	plan := parse(t, strings.Replace(fenced, "network: {", "network: {loss: 0.05, ", 1))
	report := run(t, plan, audit.Options{Faults: only(audit.Freeze), Load: audit.Load{Rate: 5000, DataSize: 1 << 20, Client: "jedis"}, NoAdvice: true})
	if reached := report.Sections[0].Facts.Reached; reached > 0.9 || reached < 0.5 || len(report.Unknowns) != 1 {
		t.Errorf("it reached %v, with the unknowns %q", reached, report.Unknowns)
	}
}

func TestAnyLossAndAnyNewTailIsACost(t *testing.T) {
	t.Parallel()
	plain := audit.Figures{Runs: 100, UsualOutage: 6 * time.Second, OutageP50: 6 * time.Second, OutageP99: 7 * time.Second}
	losing, splitting := plain, plain
	losing.Lost, losing.LostTime = 1, 100*time.Millisecond
	splitting.SplitVotes, splitting.OutageP99 = 2, 6*time.Minute
	if audit.Loss.Compare(plain, losing) <= 0 || audit.OutageTail.Compare(plain, splitting) <= 0 || audit.OutageTail.Compare(splitting, plain) != 0 {
		t.Error("a loss or a tail is taken for luck, or the lack of a split vote for a gain")
	}
}
