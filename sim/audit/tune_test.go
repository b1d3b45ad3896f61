package audit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	_ "github.com/sentsim/sentsim/internal/tools/seeded"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/audit"
)

func TestTheTunerGivesTheGentlestDownAfter(t *testing.T) {
	t.Parallel()
	options := audit.Options{Faults: only(audit.Crash, audit.PowerOff), Seeds: 10, Objectives: audit.Objectives{MaxOutage: new(8 * time.Second)}}
	section := run(t, parse(t, strings.Replace(fenced, "5000", "30000", 1)), options).Sections[0]
	if len(section.Remaining()) > 0 || len(section.Advice[0].Changes) != 1 {
		t.Fatalf("after %q there is\n%s", recommended(section), listRows(section.Remaining()))
	}
	var advised int
	if _, err := fmt.Sscanf(recommended(section), "set down-after-milliseconds %d", &advised); err != nil {
		t.Fatal(err)
	}
	options.NoAdvice = true
	if run(t, parse(t, strings.Replace(fenced, "5000", fmt.Sprint(advised+1500), 1)), options).Passed() {
		t.Errorf("it advises %d, and 1,500 more would do", advised)
	}
}

func TestTheTunerAddsTheReplicaThatWaitNeeds(t *testing.T) {
	t.Parallel()
	plan := parse(t, "duration: 1s\ncluster: {replicas: 1}\nsentinel: {down-after-milliseconds: 5000}")
	section := run(t, plan, audit.Options{Faults: only(audit.Cut), Objectives: audit.Objectives{MaxLost: new(time.Second)}}).Sections[0]
	if advice := recommended(section); len(section.Remaining()) > 0 || !strings.Contains(advice, "WAIT") || !strings.Contains(advice, "add replica") {
		t.Errorf("after %q there is\n%s", advice, listRows(section.Remaining()))
	}
}

func TestTheTunerSaysWhenStallsAndALimitConflict(t *testing.T) {
	t.Parallel()
	section := run(t, parse(t, fenced), audit.Options{
		Faults: only(audit.Crash), Load: audit.Load{Stall: 4 * time.Second}, Objectives: audit.Objectives{MaxOutage: new(5 * time.Second)},
	}).Sections[0]
	if left := section.Remaining(); len(left) != 1 || left[0].Kind != audit.Limit || len(audit.Weaknesses(section.After)) > 0 {
		t.Errorf("after %q there is\n%s", recommended(section), listRows(left))
	}
}

func drawDeployment(t *rapid.T) string {
	pick := func(name string, values ...string) string { return rapid.SampledFrom(values).Draw(t, name) }
	return fmt.Sprintf("duration: 1m\nversion: %s\n%s\nsentinel: {down-after-milliseconds: %s, failover-timeout: %s}\nredis: {appendonly: %s, min-replicas-to-write: %s}\n",
		pick("version", "redis-8", "redis-7", "redis-6.2", "valkey"),
		pick("layout", "hosts: {a: [m1, s1], b: [r1, s2], c: [r2, s3]}", "hosts: {a: [m1, s1, s2]}", "cluster: {replicas: 1}", "cluster: {replicas: 3, sentinels: 2}"),
		pick("down-after", "2000", "5000", "15000"), pick("failover-timeout", "10000", "30000"), pick("appendonly", "yes", "no"), pick("fence", "0", "1"))
}

func drawOptions(t *rapid.T) audit.Options {
	limit := func(name string, seconds ...time.Duration) *time.Duration {
		if drawn := rapid.SampledFrom(append(seconds, 0)).Draw(t, name); drawn > 0 {
			return new(drawn * time.Second)
		}
		return nil
	}
	return audit.Options{
		Seeds: 8, Faults: rapid.SliceOfNDistinct(rapid.SampledFrom(audit.Faults), 1, 3, rapid.ID).Draw(t, "faults"),
		Objectives: audit.Objectives{MaxOutage: limit("outage", 8, 20), MaxLost: limit("loss", 1, 6), NoWeakness: rapid.Bool().Draw(t, "no weakness")},
		Load: audit.Load{
			Rate: rapid.SampledFrom([]float64{0, 2000}).Draw(t, "rate"), DataSize: rapid.SampledFrom([]int64{0, 0, 2 << 30}).Draw(t, "data"),
			Stall:  rapid.SampledFrom([]time.Duration{0, 3 * time.Second}).Draw(t, "stall"),
			Client: rapid.SampledFrom(slices.DeleteFunc(slices.Clone(scenarios.ClientKinds), func(kind string) bool { return kind == "pinned" })).Draw(t, "client"),
		},
	}
}

// The advised deployment, written to a file and audited afresh on other seeds, must be what the audit said it would be.
func TestAdviceHoldsOnOtherSeeds(t *testing.T) {
	t.Parallel()
	var drawn, advised int
	rapid.Check(t, func(rt *rapid.T) {
		options := drawOptions(rt)
		options.Objectives.Pairs = slices.Equal(options.Faults, only(audit.Pair))
		section := run(t, parse(t, drawDeployment(rt)), options).Sections[0]
		if drawn++; section.Advised == nil {
			return
		}
		advised++
		options.Load, options.NoAdvice = audit.Load{}, true
		fresh := run(t, parse(t, string(section.MarshalAdvised())+"seed: 5000\n"), options).Rows()
		for _, row := range fresh {
			if problem := unclaimed(section, row); problem != "" {
				rt.Fatalf("after\n%s\n%s: %s\nIt claimed\n%sand has\n%s", recommended(section), row.Failures[0], problem, listRows(section.After), listRows(fresh))
			}
		}
	})
	if t.Logf("%d of %d drawn deployments got advice", advised, drawn); 2*advised < drawn {
		t.Error("too few to show anything")
	}
}

func rowOf(rows []*audit.Row, failure string) *audit.Row {
	if i := slices.IndexFunc(rows, func(row *audit.Row) bool { return slices.Contains(row.Failures, failure) }); i >= 0 {
		return rows[i]
	}
	return nil
}

// unclaimed says how a row of the fresh audit is worse than the first audit let its reader expect.
func unclaimed(section *audit.Section, row *audit.Row) string {
	claimed := rowOf(section.After, row.Failures[0])
	switch {
	case claimed == nil && row.Kind == audit.Harmless:
		return ""
	case claimed == nil:
		return "the advice does not know this failure"
	case row.Kind == audit.Weakness && claimed.Kind != audit.Weakness:
		return "it is a weakness"
	}
	for _, missed := range row.Missed {
		// The 99th percentile of few runs is their worst, so one split vote decides it.
		if !slices.Contains(claimed.Missed, missed) && (missed != audit.MaxOutage || row.SplitVotes != 1 || row.OutageP99 < 2*row.OutageP50) {
			return "it misses " + string(missed)
		}
	}
	for measure, worse := range clearlyWorse {
		listed := slices.ContainsFunc(section.Costs, func(c audit.Comparison) bool {
			return c.Measure == measure && slices.ContainsFunc(c.Failures, func(f string) bool { return slices.Contains(row.Failures, f) })
		})
		// A row has the worst figure among its failures, so one of them may have had that figure before.
		asBadBefore := slices.ContainsFunc(row.Failures, func(f string) bool {
			before := rowOf(section.Rows, f)
			return before == nil || !worse(before.Figures, row.Figures)
		})
		if !listed && !asBadBefore {
			return "its " + string(measure) + " is worse, and that was not listed"
		}
	}
	return ""
}

// clearlyWorse is the test's own judgement, which owes nothing to the audit's.
var clearlyWorse = map[audit.Measure]func(was, now audit.Figures) bool{
	audit.Outage: func(was, now audit.Figures) bool {
		return was.WritesReturn() && (!now.WritesReturn() || now.UsualOutage > was.UsualOutage*13/10+2*time.Second)
	},
	audit.Loss: func(was, now audit.Figures) bool {
		return !was.LostFromStart && (now.LostFromStart || !was.LossGrows && (now.LossGrows || now.LostTime > was.LostTime*3/2+time.Second))
	},
	audit.Failovers: func(was, now audit.Figures) bool { return was.Needless == 0 && now.Needless > 0 },
	audit.Redundancy: func(was, now audit.Figures) bool {
		return was.Recovers() && now.Redundancy/2 > was.Redundancy+10*time.Second
	},
	audit.TwoMasters: func(was, now audit.Figures) bool { return was.TwoWritable == 0 && now.TwoWritable > 2*time.Second },
}
