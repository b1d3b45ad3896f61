package audit_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/audit"
	"github.com/sentsim/sentsim/sim/diagnose"
)

func staleLines(count int) (lines string) {
	for i := range count {
		lines += fmt.Sprintf("sentinel known-sentinel cache 10.0.9.%d 26379 %040d\n", i, 900+i)
	}
	return lines
}

// Each site differs from a sound one in one way. The audit must name that, and only that, and mend it.
func TestWeaknessesInConfigFiles(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change      func(*site)
		cause       diagnose.Cause
		why, remedy string
	}{
		"two sentinels":              {func(s *site) { s.sentinels, s.quorum = []int{1, 2}, 1 }, diagnose.FewSentinels, "only two sentinels", "add sentinel s3"},
		"two sentinels apart":        {func(s *site) { s.sentinels = []int{4, 5} }, diagnose.FewSentinels, "only two sentinels", "add sentinel s3"},
		"majority with the master":   {func(s *site) { s.sentinels = []int{1, 1, 2} }, diagnose.CrowdedSentinels, "the master's host has 2 of the 3", "move s2"},
		"majority with a replica":    {func(s *site) { s.sentinels = []int{1, 2, 2} }, diagnose.CrowdedSentinels, "host 10.0.0.2", "move s3"},
		"quorum above the sentinels": {func(s *site) { s.quorum = 4 }, diagnose.QuorumTooHigh, "quorum 4 is above", "set quorum 2 on"},
		"quorum of all":              {func(s *site) { s.quorum = 3 }, diagnose.QuorumTooHigh, "quorum 3 of 3", "set quorum 2 on"},
		"cloned myid":                {func(s *site) { s.cloned = true }, diagnose.SharedID, "s1, s2, s3 have the same myid", "delete the myid line"},
		"cloned myid, quorum 1":      {func(s *site) { s.cloned, s.quorum = true, 1 }, diagnose.SharedID, "same myid", "delete the myid line"},
		"one stale sentinel":         {func(s *site) { s.sentinel += staleLines(1) }, diagnose.StaleSentinels, "3 of 4", "SENTINEL RESET"},
		"three stale sentinels":      {func(s *site) { s.sentinel += staleLines(3) }, diagnose.StaleSentinels, "4 of 6", "SENTINEL RESET"},
		"priority 0":                 {func(s *site) { s.redis += "slave-priority 0" }, diagnose.PriorityZero, "every replica", "replica-priority 100"},
		"no persistence":             {func(s *site) { s.redis += "appendonly no\nsave \"\"" }, diagnose.NoPersistence, "back, empty", "appendonly yes"},
		"snapshots only":             {func(s *site) { s.redis += "appendonly no" }, diagnose.SnapshotsOnly, "old snapshot", "appendonly yes"},
		"no min-replicas":            {func(s *site) { s.redis = "appendonly yes" }, diagnose.NoMinReplicas, "no min-replicas-to-write", "min-replicas-to-write 1"},
		"min-replicas, one replica":  {func(s *site) { s.data = []int{1, 2} }, diagnose.MinReplicasTooHigh, "single replica", "add replica r2"},
		"a replica with the master":  {func(s *site) { s.data = []int{1, 1, 2, 3}; s.sentinel += "sentinel parallel-syncs cache 3" }, diagnose.MinReplicasTooLow, "together with enough replicas", "r1 to"},
		"no masterauth": {
			func(s *site) { s.redis += "requirepass a"; s.sentinel += "sentinel auth-pass cache a" }, diagnose.WrongPassword, "NOAUTH", "set masterauth",
		},
		"protected mode": {func(s *site) { s.redis += "protected-mode yes" }, diagnose.ProtectedMode, "protected mode", "use one password"},
		"TLS on one side": {func(s *site) {
			s.redis += "tls-port 7000\ntls-cert-file c\ntls-key-file k\ntls-ca-cert-file a\ntls-replication yes"
		}, diagnose.TLSMismatch, "TLS", "set tls-replication"},
		"no channel":        {func(s *site) { s.redis += "user default on nopass ~* resetchannels +@all" }, diagnose.NoPermission, "channel", "add &__sentinel__:hello to user default"},
		"no SLAVEOF":        {func(s *site) { s.redis += "user default on nopass ~* &* +@all -slaveof -replicaof" }, diagnose.NoPermission, "SLAVEOF", "add +slaveof"},
		"writable replicas": {func(s *site) { s.redis += "replica-read-only no" }, diagnose.StrayMaster, "replica-read-only no", "replica-read-only yes"},
		"renamed CONFIG":    {func(s *site) { s.redis += "rename-command CONFIG x" }, diagnose.ErrorReplies, "CONFIG", "sentinel rename-command"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := sound()
			c.change(&s)
			report := run(t, s.plan(t), audit.Options{Load: noLibraries})
			section := report.Sections[0]
			if got := audit.Weaknesses(section.Rows); !slices.Equal(got, []diagnose.Cause{c.cause}) {
				t.Fatalf("the weaknesses are %v, want %s:\n%s", got, c.cause, listRows(section.Rows))
			}
			if first := section.Rows[0]; !strings.Contains(first.Why, c.why) {
				t.Errorf("the first row's cause is %q, want %q in it", first.Why, c.why)
			}
			if got := recommended(section); !strings.Contains(got, c.remedy) {
				t.Fatalf("it recommends %q, want %q in it; it tried %+v", got, c.remedy, section.Advice)
			}
			if len(section.Remaining()) > 0 {
				t.Errorf("after the advice:\n%s", listRows(section.Remaining()))
			}
		})
	}
}

func TestSoundLayoutsHaveOnlyLimits(t *testing.T) {
	t.Parallel()
	zones := func(members ...[]string) (places []scenarios.Place) {
		for i, hosts := range members {
			places = append(places, scenarios.Place{Name: fmt.Sprint("z", i), Members: hosts})
		}
		return places
	}
	for name, change := range map[string]func(*site){
		"a host in each zone": func(s *site) { s.zones = zones([]string{"10.0.0.1"}, []string{"10.0.0.2"}, []string{"10.0.0.3"}) },
		"two hosts in each zone": func(s *site) {
			s.sentinels, s.zones = []int{4, 5, 6}, zones([]string{"m1", "s1"}, []string{"r1", "s2"}, []string{"r2", "s3"})
		},
		"five sentinels": func(s *site) { s.sentinels, s.quorum = []int{1, 2, 3, 4, 5}, 3 },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := sound()
			change(&s)
			report := run(t, s.plan(t), audit.Options{Load: noLibraries, Objectives: audit.Objectives{NoWeakness: true}})
			section := report.Sections[0]
			if !report.Passed() || recommended(section) != "fail over by hand only with the recipe for it" {
				t.Errorf("advice %+v for\n%s", section.Advice, listRows(section.Rows))
			}
			for _, limit := range []diagnose.Cause{diagnose.LagWindow, diagnose.Forced, diagnose.DetectionTime, diagnose.Harmless} {
				if row := rowWith(t, report, limit); !row.Recovers() {
					t.Errorf("%s: %+v", row.Failures[0], row.Figures)
				}
			}
		})
	}
}

// These show in some runs only, so they need more seeds.
func TestWeaknessesOfSomeRuns(t *testing.T) {
	t.Parallel()
	for cause, c := range map[diagnose.Cause]struct {
		file  string
		fault audit.Fault
	}{
		diagnose.QuorumTooLow:        {"sentinel: {quorum: 1, down-after-milliseconds: 3000, failover-timeout: 3000}", audit.Cut},
		diagnose.ParallelSyncsTooLow: {"sentinel: {down-after-milliseconds: 3000}\ncluster: {replicas: 3}\nhosts: {h: [m1, r1]}", audit.PowerOff},
	} {
		plan := parse(t, "duration: 1s\nredis: {min-replicas-to-write: 1}\n"+c.file)
		report := run(t, plan, audit.Options{Seeds: 20, Faults: []audit.Fault{c.fault}})
		if rowWith(t, report, cause); report.Sections[0].Advised == nil || len(report.Sections[0].Remaining()) > 0 {
			t.Errorf("%s: it tried %+v", cause, report.Sections[0].Advice)
		}
	}
}

func TestARemedyThatBringsAWeaknessComesWithItsOwn(t *testing.T) {
	t.Parallel()
	s := sound()
	s.data, s.redis = []int{1, 2}, "appendonly yes"
	advice := run(t, s.plan(t), audit.Options{}).Sections[0].Advice[0]
	if !advice.Recommended || !strings.Contains(advice.Text(), "min-replicas-to-write 1 on every data node; add replica") || advice.Helps[0].After.Lost >= advice.Helps[0].Before.Lost {
		t.Errorf("it advises %+v", advice)
	}
}

func TestWeaknessesThatHideEachOtherAreAllMended(t *testing.T) {
	t.Parallel()
	s := sound()
	s.data, s.sentinels, s.redis = []int{1, 2}, []int{1, 2}, "save \"\"\nreplica-priority 0"
	section := run(t, s.plan(t), audit.Options{}).Sections[0]
	if section.Advised == nil {
		t.Fatalf("it tried %+v", section.Advice)
	}
	again := run(t, parse(t, string(section.MarshalAdvised())), audit.Options{NoAdvice: true}).Rows()
	if left := audit.Weaknesses(again); len(left) > 0 {
		t.Errorf("after\n%s\nthere is still\n%s", recommended(section), listRows(again))
	}
}

func TestEachRowReplays(t *testing.T) {
	t.Parallel()
	s := sound()
	s.redis, s.quorum = "save \"\"", 3
	limit := int64(20)
	for _, row := range run(t, s.plan(t), audit.Options{NoAdvice: true, Objectives: audit.Objectives{MaxLostWrites: &limit}}).Rows() {
		result, err := sim.Run(parse(t, string(row.Marshal())).Scenario)
		if err != nil {
			t.Fatal(err)
		}
		switch {
		case row.Scenario.Description != row.Failures[0]:
			t.Errorf("%s replays %s", row.Failures[0], row.Scenario.Description)
		case result.Passed() != (len(row.Missed) == 0):
			t.Errorf("%s misses %v, and its replay %+v", row.Failures[0], row.Missed, result.Failures)
		case row.Cause == diagnose.NoMinReplicas || row.Cause == diagnose.NoPersistence:
			if result.Writes.Lost != row.Lost {
				t.Errorf("%s loses %d, and its replay %d", row.Failures[0], row.Lost, result.Writes.Lost)
			}
		case row.Cause == diagnose.DetectionTime && (result.Outage > row.OutageP99 || result.Outage < row.OutageP99-2*time.Second):
			t.Errorf("%s is out for %v, and its replay for %v", row.Failures[0], row.OutageP99, result.Outage)
		}
	}
}

func TestAMissedObjectiveGetsTimings(t *testing.T) {
	t.Parallel()
	s := sound()
	s.sentinel = "sentinel failover-timeout cache 5000"
	limit := 25 * time.Second
	report := run(t, s.plan(t), audit.Options{Faults: []audit.Fault{audit.Crash}, Objectives: audit.Objectives{MaxOutage: &limit}})
	section := report.Sections[0]
	if report.Passed() || !strings.Contains(recommended(section), "down-after-milliseconds") || len(section.Remaining()) > 0 {
		t.Errorf("advice %+v for\n%s", section.Advice, listRows(section.Rows))
	}
}

// manyGroups spreads the masters of alike groups over three hosts.
func manyGroups(count int) string {
	file := fmt.Sprintf("duration: 1s\ngroups: {g: {count: %d}}\nsentinel: {down-after-milliseconds: 5000, failover-timeout: 15000}\nhosts:\n", count)
	for host := range 3 {
		members := []string{fmt.Sprint("s", host+1)}
		for g := range count {
			members = append(members, fmt.Sprintf("g%d-%s", g+1, []string{"m1", "r1", "r2"}[(g+host)%3]))
		}
		file += fmt.Sprintf("  h%d: [%s]\n", host, strings.Join(members, ", "))
	}
	return file
}

func TestAlikeGroupsAreAuditedOnce(t *testing.T) {
	t.Parallel()
	options := audit.Options{NoAdvice: true, Seeds: 2}
	one, many := run(t, parse(t, manyGroups(1)), options), run(t, parse(t, manyGroups(48)), options)
	if len(many.Sections) != 2 || len(many.Sections[0].Groups) != 48 || !many.Sections[1].Together || many.Runs != one.Runs+options.Seeds {
		t.Errorf("%d sections and %d runs, against %d runs for one group", len(many.Sections), many.Runs, one.Runs)
	}
	differing := run(t, parse(t, manyGroups(3)+"nodes: {g2-r1: {replica-priority: 0}, g2-r2: {replica-priority: 0}}"), options)
	if groups := differing.Sections[1].Groups; !slices.Equal(groups, []string{"g2"}) || rowWith(t, differing, diagnose.PriorityZero) == nil {
		t.Errorf("the second section is of %v", groups)
	}
}

func TestWorkersDoNotChangeTheReportAndProgressIsTold(t *testing.T) {
	t.Parallel()
	plan := sound().plan(t)
	var last audit.Progress
	alone := run(t, plan, audit.Options{Workers: 1, Progress: func(p audit.Progress) { last = p }})
	if many := run(t, plan, audit.Options{Workers: 8}); listRows(alone.Rows()) != listRows(many.Rows()) {
		t.Errorf("one worker gave\n%s\nand eight\n%s", listRows(alone.Rows()), listRows(many.Rows()))
	}
	if last.Done != last.Total || last.Runs != alone.Runs {
		t.Errorf("the last progress is %+v, after %d runs", last, alone.Runs)
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	if _, err := audit.Run(t.Context(), parse(t, "duration: 1s\ncluster: {sentinels: 70}"), audit.Options{}); err == nil {
		t.Error("70 sentinels were audited")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := audit.Run(ctx, parse(t, "duration: 1s"), audit.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled audit gave %v", err)
	}
}

// BenchmarkAudit runs whole audits, advice included, on one worker: their time is their CPU time.
func BenchmarkAudit(b *testing.B) {
	defaults := sound()
	defaults.redis, defaults.sentinel = "", ""
	apart := defaults
	apart.sentinels = []int{4, 5, 6}
	for _, c := range []struct {
		name string
		plan *scenarios.Plan
	}{
		{"sound", sound().plan(b)},
		{"redis-defaults", defaults.plan(b)},
		{"redis-defaults-six-hosts", apart.plan(b)},
		{"1-group", parse(b, manyGroups(1))},
		{"48-groups", parse(b, manyGroups(48))},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(run(b, c.plan, audit.Options{Seeds: audit.DefaultSeeds, Workers: 1}).Runs), "runs")
			}
		})
	}
}
