package diagnose

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/sentsim/sentsim/internal/tools/seeded"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/record"
)

// DrawnScenarios is set by TestMain.
var DrawnScenarios *rapid.Generator[*scenarios.Scenario]

// lesson is a finding that a story must hold: its kind and cause, and some of its words or its setting.
type lesson struct {
	kind  Kind
	cause Cause
	words string
}

func (l lesson) in(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool {
		return f.Kind == l.kind && f.Cause == l.cause && strings.Contains(fmt.Sprint(f.Text, f.Details, f.Setting), l.words)
	})
}

// lessons are the true causes of the built-in scenarios. Each must be told on the scenario's own seed.
var lessons = map[string][]lesson{
	"crash":              {{Detection, Crashed, "together"}},
	"power-off":          {{Detection, PoweredOff, "its own next PING"}},
	"partition-minority": {{Detection, Partitioned, "cut off"}},
	"partition-majority": {{Election, NoMajority, "cut off"}},
	"split-brain":        {{Masters, Partitioned, "both take writes"}, {Loss, Partitioned, "min-replicas-to-write"}},
	"split-brain-fenced": {{Refusal, TooFewReplicas, "m1 refuses"}, {Loss, Partitioned, "min-replicas-max-lag"}},
	"tilt-pause":         {{Tilt, Stalled, ""}, {Agreement, Tilted, "not down"}},
	"tilt-clock-jump":    {{Tilt, ClockJumped, ""}, {Agreement, Tilted, "not down"}},
	"vote-split":         {{Election, SplitVote, "failover-timeout"}},
	"two-sentinels":      {{NoFailover, NoMajority, "s1: crashed"}},
	"quorum-vs-majority": {{Election, NoMajority, "though the quorum is 2"}},
	"select-by-priority": {{Selection, "", "outranked, with priority"}, {Loss, ReplicaLag, "replica-priority"}},
	"select-by-offset":   {{Selection, "", "behind"}},
	"select-by-run-id":   {{Selection, "", "run id"}},
	"slow-master":        {{Recovery, BackInTime, "after 3s"}, {Detection, Stalled, "paused"}},
	"old-master-returns": {{Masters, StaleMaster, "config file"}, {Repair, StaleMaster, "m1"}},
	"manual-failover":    {{Election, Forced, ""}, {Masters, Forced, ""}},
	"parallel-syncs":     {{Reconfig, "", "parallel-syncs"}},

	"minority-master":               {{Loss, Partitioned, "min-replicas-to-write"}},
	"prestop-loses-writes":          {{Step, PreStopHook, "SENTINEL FAILOVER"}, {Loss, Forced, "redis.preStop"}},
	"pod-returns-empty":             {{Loss, EmptyRestart, "still name m1"}, {Loss, EmptyRestart, "redis.storage"}, {NoFailover, BackInTime, ""}},
	"dead-node":                     {{Step, StartScript, "SENTINEL RESET"}, {Restart, PodHeld, "failing to start"}, {NoFailover, NoKnownReplica, "scripts.resetPeers"}},
	"master-pod-deleted-often":      {{Membership, StaleSentinels, "scripts.sentinelId"}, {Election, StaleSentinels, "long gone"}},
	"trap-pod-held":                 {{Restart, PodHeld, "OrderedReady"}, {Stuck, PodHeld, ""}},
	"two-boxes":                     {{NoFailover, NoMajority, "s1: powered off"}},
	"ghost-sentinels":               {{Membership, StaleSentinels, "SENTINEL RESET"}, {Election, StaleSentinels, "3 sentinels long gone"}},
	"cloned-myid":                   {{NoFailover, SharedID, "myid"}},
	"empty-master-returns":          {{Loss, EmptyRestart, "wiped the copy on r1"}, {NoFailover, BackInTime, ""}},
	"loading-master":                {{NoFailover, StillLoading, "master-reboot-down-after-period"}},
	"manual-failover-loses-writes":  {{Loss, Forced, "SENTINEL FAILOVER"}},
	"client-waits-on-hung-master":   {{Outage, NoTimeout, "connection to m1"}},
	"dns-tilt":                      {{Tilt, SlowLookups, "the name m1"}, {NoFailover, Tilted, "resolve-hostnames"}},
	"reset-blind-window":            {{NoFailover, NoKnownReplica, "SENTINEL RESET"}},
	"only-the-replica-returns":      {{NoFailover, NoGoodReplica, "r1"}, {Masters, StrayMaster, ""}, {Repair, StaleMaster, "orders r1"}},
	"replication-loop":              {{Sync, ReplicationLoop, "config file"}, {Detection, ClaimsReplica, ""}},
	"master-returns-at-new-address": {{Masters, Unlisted, ""}, {Loss, Unlisted, ""}},
	"split-vote":                    {{Election, SplitVote, "needs 9"}},
	"renamed-config-command":        {{NoFailover, OrderRefused, "does not know CONFIG"}},
	"missed-switch-message":         {{Outage, MissedSwitch, "ask-on-subscribe"}},
	"many-groups-one-epoch":         {{Election, VotesVoided, "groups"}},
	"unreachable-announced-address": {{Membership, WrongAddress, "r1"}, {NoFailover, NoGoodReplica, "replica-announce-ip"}},
	"slow-command-failover":         {{Detection, Stalled, downAfter}, {Loss, StaleMaster, "took writes again"}},

	"trap-epoch-tie":      {{Membership, EpochTie, "s1: r1"}},
	"trap-forgotten-node": {{Masters, Unlisted, ""}},
	"trap-jammed-link":    {{NoFailover, JammedLink, "sending no PING"}},
	"trap-no-majority":    {{Detection, Moved, ""}, {NoFailover, StaleSentinels, ""}},
	"trap-no-replica":     {{NoFailover, ReplicationLoop, "link to the master down"}},
	"trap-strangers":      {{Membership, Uninformed, "s3: m1"}},
	"trap-stuck-leader":   {{Reconfig, LeaderStuck, ""}},
	"trap-unwatched":      {{Masters, NoSentinel, ""}},
}

// byChance are the built-ins whose lesson shows only on some seeds.
var byChance = []string{"prestop-loses-writes", "master-pod-deleted-often", "vote-split", "split-vote", "ghost-sentinels", "many-groups-one-epoch", "select-by-run-id"}

func planOf(t testing.TB, scenario *scenarios.Scenario, err error) *scenarios.Plan {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	plan, err := scenario.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func parse(t testing.TB, text string) *scenarios.Plan {
	t.Helper()
	scenario, err := scenarios.Parse("test.yaml", []byte(text))
	return planOf(t, scenario, err)
}

var allSeeds = flag.Bool("all-seeds", false, "run the built-ins with over 100 nodes on 20 seeds too, and not 2")

func TestBuiltins(t *testing.T) {
	for _, builtin := range scenarios.Builtins() {
		t.Run(builtin.Name, func(t *testing.T) {
			t.Parallel()
			plan := parse(t, string(builtin.Text))
			seeds := []uint64{plan.Seed}
			for seed := uint64(1); len(seeds) < 20; seed++ {
				if seed != plan.Seed {
					seeds = append(seeds, seed)
				}
			}
			if len(plan.Nodes) > 100 && !*allSeeds {
				seeds = seeds[:2]
			}
			for _, seed := range seeds {
				_, story := checkRun(t, plan, seed)
				for _, lesson := range lessons[builtin.Name] {
					if !lesson.in(story.Findings) && (seed == plan.Seed || !slices.Contains(byChance, builtin.Name)) {
						t.Fatalf("seed %d does not tell %v:\n%s", seed, lesson, told(story))
					}
				}
			}
		})
	}
}

func TestDrawnScenarios(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		plan, err := DrawnScenarios.Draw(t, "scenario").Resolve()
		if err != nil {
			t.Fatal(err)
		}
		t.Logf("%s", plan.Scenario.Marshal(nil))
		checkRun(t, plan, plan.Seed)
	})
}

// TestCauses covers what no built-in shows.
func TestCauses(t *testing.T) {
	const fast = "duration: 60s\nsentinel: {down-after-milliseconds: 3000, failover-timeout: 10000%s}\n%s"
	const crash = "steps: [{at: 5s, crash: m1}]\n"
	for name, c := range map[string]struct {
		sentinel, rest string
		want           lesson
	}{
		"healthy":          {"", "", lesson{NoFailover, NotNeeded, "m1 kept answering"}},
		"quorum too high":  {", quorum: 4", crash, lesson{NoFailover, QuorumTooHigh, "3 sentinels"}},
		"quorum of all":    {", quorum: 3", "steps: [{at: 5s, crash: [m1, s3]}]", lesson{NoFailover, NoQuorum, "s3: crashed at 5s"}},
		"one sentinel cut": {"", "steps: [{at: 5s, cut: [m1, s1]}]", lesson{NoFailover, NoQuorum, "still getting answers"}},
		"late fault":       {"", "steps: [{at: 58s, crash: m1}]", lesson{NoFailover, RunEnded, "3s"}},
		"late move":        {"", "steps: [{at: 58s, restart: m1, address: new}]", lesson{NoFailover, RunEnded, "old address"}},
		"names refused":    {", resolve-hostnames: no", "dns: {}\n" + crash, lesson{NoFailover, NoSentinel, "resolve-hostnames is off"}},
		"replica listed twice": {
			", announce-hostnames: no", "dns: {}\nsteps: [{at: 1s, restart: r1, address: new}, {at: 40s, restart: all-sentinels}]",
			lesson{Step, Exited, "lists a replica twice"},
		},
		"no sentinel":    {"", "steps: [{at: 5s, crash: [m1, all-sentinels]}]", lesson{NoFailover, NoSentinel, ""}},
		"no replica":     {"", "cluster: {replicas: 0}\n" + crash, lesson{NoFailover, NoKnownReplica, ""}},
		"priority 0":     {"", "redis: {replica-priority: 0}\n" + crash, lesson{NoFailover, NoGoodReplica, "replica-priority"}},
		"second failure": {"", "cluster: {replicas: 1}\nsteps: [{at: 5s, crash: m1}, {at: 40s, crash: r1}]", lesson{NoFailover, NoGoodReplica, "No failover from r1"}},
		"leader killed":  {"", "steps: [{at: 5s, crash: m1}, {when: +elected-leader, crash: leader}]", lesson{Promotion, LeaderLost, ""}},
		"simulated failure": {
			"", "steps: [{at: 1s, command: SENTINEL SIMULATE-FAILURE crash-after-election, node: all-sentinels}, {at: 5s, crash: m1}]",
			lesson{Step, Exited, "SIMULATE-FAILURE"},
		},
		"replica killed":    {"", "steps: [{at: 5s, crash: m1}, {when: +selected-slave, power-off: event-subject}]", lesson{Promotion, PromotionUnseen, "powered off"}},
		"refused command":   {"", "cluster: {replicas: 0}\nsteps: [{at: 5s, command: SENTINEL FAILOVER mymaster, node: s1}]", lesson{NoFailover, CommandRefused, "NOGOODSLAVE"}},
		"fenced alone":      {"", "redis: {min-replicas-to-write: 1}\nsteps: [{at: 5s, crash: [r1, r2]}]", lesson{NoFailover, StillAnswers, ""}},
		"busy":              {"", "steps: [{at: 5s, busy: m1, for: 20s}]", lesson{Detection, Stalled, "script"}},
		"zone":              {"", "zones: {east: [m1, s1, s2]}\nsteps: [{at: 5s, power-off: east}]", lesson{NoFailover, NoQuorum, "s1 and s2: powered off"}},
		"auth-pass":         {", auth-pass: hunter2-old", "redis: {requirepass: hunter2, masterauth: hunter2}\n", lesson{NoFailover, WrongPassword, "auth-pass"}},
		"masterauth":        {", auth-pass: hunter2", "redis: {requirepass: hunter2}\nsteps: [{at: 5s, restart: r1}]", lesson{Sync, WrongPassword, "masterauth"}},
		"sentinel-pass":     {", requirepass: hunter2, sentinel-pass: hunter2-old", crash, lesson{NoFailover, WrongPassword, "sentinel-pass"}},
		"client's password": {", auth-pass: hunter2", "cluster: {clients: 1}\nredis: {requirepass: hunter2, masterauth: hunter2}\nclient: {password: hunter2-old}", lesson{Outage, WrongPassword, ""}},
		"announce-ip": {
			"", "nodes: {s1: {announce-ip: 192.0.2.1}, s2: {announce-ip: 192.0.2.2}, s3: {announce-ip: 192.0.2.3}}\n" + crash,
			lesson{NoFailover, WrongAddress, "announce-ip"},
		},
		"reboot period": {
			", master-reboot-down-after-period: 2000", "redis: {appendonly: yes, data-size: 10000mb, load-rate: 100mb}\nsteps: [{at: 5s, restart: m1}]",
			lesson{Detection, LoadingTooLong, ""},
		},
		"by hand": {
			"", "cluster: {clients: 1}\nnodes: {m1: {replica-read-only: no}, c1: {kind: pinned}}\nsteps: [{at: 5s, command: SENTINEL FAILOVER mymaster, node: s1}]",
			lesson{Loss, StrayMaster, "writable replica"},
		},
		"clock set back": {"", "steps: [{at: 4s, clock-jump: all-sentinels, by: -1h}, {at: 5s, crash: m1}]", lesson{NoFailover, ClockJumped, "set back at 4s"}},
		"read-only config": {
			"", "redis: {config-writable: no}\nsteps: [{at: 5s, crash: m1}, {at: 30s, restart: current-master}]", lesson{Restart, UnsavedConfig, "read-only"},
		},
		"rewrite on a failing disk": {
			"", "steps: [{at: 1s, fail-disk: [r1, r2], for: 20s}, {at: 5s, crash: m1}, {at: 30s, restart: current-master}]", lesson{Restart, UnsavedConfig, "disk was failing"},
		},
		"no rewrite":                  {"", "steps: [{at: 1s, command: REPLICAOF NO ONE, node: r1}, {at: 2s, restart: r1}]", lesson{Restart, UnsavedConfig, "CONFIG REWRITE"}},
		"sentinel's original config":  {"", "steps: [{at: 5s, crash: m1}, {at: 30s, restart: s1, config: original}]", lesson{Restart, LostConfig, "starts with m1"}},
		"another's address":           {"", "nodes: {r1: {replica-announce-ip: r2}}\nsteps: [{at: 5s, crash: [m1, r2]}]", lesson{NoFailover, NoGoodReplica, "r1: announcing the address of r2"}},
		"replicas without masterauth": {", auth-pass: hunter2", "redis: {requirepass: hunter2}\n" + crash, lesson{NoFailover, NoKnownReplica, "masterauth"}},
		"refused repair": {
			"", "redis: {rename-command: CONFIG hunter2}\nsteps: [{at: 1s, restart: r1, set: {replicaof: no one}}]", lesson{Repair, OrderRefused, "But r1 refused"},
		},
		"loss after a harmless pause": {
			"", "steps: [{at: 6s, pause: m1, for: 100ms}, {at: 5s, network: {loss: 100%, between: [m1, all-sentinels]}}]", lesson{Detection, Partitioned, "100% loss"},
		},
		"sentinels stop after a lost round": {
			"", "redis: {replica-priority: 0}\nsteps: [{at: 5s, crash: m1}, {at: 15s, crash: [s2, s3]}]", lesson{NoFailover, NoQuorum, "crashed at 15s"},
		},
		"replica made to copy an empty node": {
			"", "cluster: {replicas: 1, clients: 1}\nsteps: [{at: 2s, leave: m1}, {at: 20s, join: m1, address: new}, {at: 22s, command: REPLICAOF m1 6379, node: r1},\n" +
				"  {at: 23s, command: SENTINEL REMOVE mymaster, node: all-sentinels}, {at: 23s, command: SENTINEL MONITOR mymaster m1 6379 2, node: all-sentinels}]",
			lesson{Loss, ManualChange, "an operator's REPLICAOF"},
		},
		"killed script":          {"", "steps: [{at: 5s, busy: m1, for: 30s}]", lesson{Detection, Stalled, "SCRIPT KILL"}},
		"switch to a bad name":   {"", "dns: {}\nsteps: [{at: 1s, dns: {fail: [r1, r2]}}, {at: 5s, crash: m1}]", lesson{Reconfig, UnresolvedName, "goes on watching m1"}},
		"names that are ignored": {"", "nodes: {s1: {announce-ip: a.invalid}, s2: {announce-ip: b.invalid}, s3: {announce-ip: c.invalid}}\n" + crash, lesson{NoFailover, UnresolvedName, "resolve-hostnames"}},
		"no name resolves":       {"", "dns: {}\nsteps: [{at: 1s, dns: {fail: [m1]}}, {at: 5s, restart: all-sentinels}]", lesson{Detection, UnresolvedName, "did not resolve"}},
		"announced port":         {"", "redis: {replica-announce-port: 6380}\n" + crash, lesson{NoFailover, NoGoodReplica, "replica-announce-port"}},
		"renamed at a restart":   {"", "steps: [{at: 1s, restart: [r1, r2], set: {rename-command: SLAVEOF hunter2}}, {at: 15s, crash: m1}]", lesson{NoFailover, OrderRefused, "SLAVEOF"}},
		"all start afresh":       {"", "cluster: {clients: 1}\nsteps: [{at: 5s, crash: m1}, {at: 30s, restart: [m1, r1, r2, s1, s2, s3], config: original}]", lesson{Loss, EmptyRestart, "older config files"}},
		"client cut off":         {"", "cluster: {clients: 1}\nsteps: [{at: 5s, cut: [c1, m1]}]", lesson{Outage, Partitioned, "cut off from c1"}},
		"two groups, two causes": {
			"", "groups: {a: {replicas: 0}, b: {sentinel: {quorum: 4}}}\nsteps: [{at: 5s, crash: [a-m1, b-m1]}]", lesson{NoFailover, NoKnownReplica, "Nor in b (quorum-too-high)"},
		},
		"one group of two": {
			"", "groups: {a: {}, b: {replicas: 0}}\nsteps: [{at: 5s, crash: [a-m1, b-m1]}]", lesson{NoFailover, NoKnownReplica, "No failover in b"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			plan := parse(t, fmt.Sprintf(fast, c.sentinel, c.rest))
			for seed := uint64(1); seed <= 5; seed++ {
				_, story := checkRun(t, plan, seed)
				if !c.want.in(story.Findings) || strings.Contains(fmt.Sprint(story.Findings), "hunter2") {
					t.Fatalf("seed %d does not tell %v, or gives a password away:\n%s", seed, c.want, told(story))
				}
			}
		})
	}
}

func TestAShortDownAfterFiresWhileASentinelWaitsToReconnect(t *testing.T) {
	plan := parse(t, "duration: 10s\nsentinel: {down-after-milliseconds: 500}\nsteps: [{at: 5s, crash: m1}]")
	found := 0
	for seed := range uint64(100) {
		findings, story := checkRun(t, plan, seed)
		for _, f := range findings {
			if f.Kind == Detection && f.Nodes[1] != "m1" {
				if found++; f.Cause != RedialDelay {
					t.Fatalf("seed %d:\n%s", seed, told(story))
				}
			}
		}
	}
	if found == 0 {
		t.Error("no healthy master was marked down")
	}
}

func TestASparseHistoryFollowsChangedSettingsAndSurvivesGaps(t *testing.T) {
	full := sim.Record(parse(t, "duration: 30s\nsteps: [{at: 1s, command: SENTINEL SET mymaster down-after-milliseconds 2000, node: all-sentinels}, {at: 5s, crash: m1}]"), 1)
	for _, missing := range append([]sentinel.EventKind{""}, sentinel.EventKinds...) {
		h, result := *full, *full.Result
		h.Result, h.Final, h.Initial, result.Events = &result, nil, nil, nil
		for _, e := range full.Events {
			raw := *e.Raw
			if e.Raw, raw.Why = &raw, nil; e.Kind != missing {
				result.Events = append(result.Events, e)
			}
		}
		if story := Explain(&h); missing == "" && !(lesson{Detection, Crashed, "limit of 2s"}).in(story.Findings) {
			t.Error(told(story))
		}
	}
}

func TestNameAndTextPlayNoPart(t *testing.T) {
	stories := map[string]bool{}
	for _, name := range []string{"split-brain", "two-boxes"} {
		scenario, _ := scenarios.Load("split-brain")
		scenario.Name, scenario.Description, scenario.Expect = name, name, scenarios.Expect{}
		_, story := checkRun(t, planOf(t, scenario, nil), 1)
		stories[fmt.Sprint(story.Findings)] = true
	}
	if len(stories) != 1 {
		t.Error("the story depends on the scenario's name or description")
	}
}

func TestEachGroupHasItsOwnStory(t *testing.T) {
	plan := parse(t, "duration: 60s\ngroups: {g: {count: 5}}\nsteps: [{at: 1s, crash: [g2-m1, g4-m1, g4-r1, g4-r2]}]")
	result := sim.Record(plan, 1)
	stories := ByGroup(result)
	for group, want := range map[string]lesson{
		"g1": {NoFailover, NotNeeded, "g1-m1"}, "g2": {Promotion, "", "g2-r"}, "g4": {NoFailover, NoGoodReplica, "g4-r1"},
	} {
		story := stories[group]
		if !want.in(story.Findings) {
			t.Errorf("%s does not tell %v:\n%s", group, want, told(story))
		}
		var struck []string
		if first := story.Findings[0]; first.Kind == Step {
			struck = first.Nodes
		}
		if own := map[string]string{"g2": "g2-m1", "g4": "g4-m1 g4-r1 g4-r2"}[group]; strings.Join(struck, " ") != own {
			t.Errorf("%s begins with a step on %v, want %q", group, struck, own)
		}
	}
}

// longRuns repeat one trouble for as long as they last.
var longRuns = map[string]string{
	"aborts":    "cluster: {sentinels: 2, clients: 1}\nsteps: [{at: 5s, crash: [m1, s1]}]",
	"failovers": "cluster: {clients: 2}\nclient: {write-every: 1s, timeout: 30s}\nsteps: [{at: 5s, every: 40s, pause: current-master, for: 9s}]",
	"flapping":  "steps: [{at: 5s, every: 20s, cut: [m1, s1]}, {at: 12s, every: 20s, heal: all}, {at: 9s, every: 45s, pause: s2, for: 3s}]",
}

func longRun(t testing.TB, name, duration string) *record.History {
	plan := parse(t, "duration: "+duration+"\nsentinel: {quorum: 1, down-after-milliseconds: 3000, failover-timeout: 5000}\n"+longRuns[name])
	return sim.Record(plan, 1)
}

func TestLongRunsAreFolded(t *testing.T) {
	for name := range longRuns {
		result := longRun(t, name, "1h")
		all, story := newRun(result).tell(), Explain(result)
		count := 0
		for _, f := range story.Findings {
			if f.Kind != NoFailover {
				count += f.Times
			}
		}
		if len(all) < 200 || count != len(all) || len(story.Findings) > mostFindings+1 {
			t.Errorf("%s: %d findings stand for %d of %d:\n%s", name, len(story.Findings), count, len(all), told(story))
		}
	}
}

func BenchmarkExplain(b *testing.B) {
	for name := range longRuns {
		for _, duration := range []string{"1h", "10h"} {
			result := longRun(b, name, duration)
			b.Run(name+"/"+duration, func(b *testing.B) {
				for b.Loop() {
					Explain(result)
				}
			})
		}
	}
}

func told(story *Story) (text string) {
	for _, f := range story.Findings {
		text += fmt.Sprintln(moment(f.At), f.Kind, f.Cause, f.Text, f.Details, f.Setting, f.Evidence)
	}
	return text
}
