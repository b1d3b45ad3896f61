package explore

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/check"
	"github.com/sentsim/sentsim/sim/diagnose"
	"github.com/sentsim/sentsim/sim/record"
)

func builtin(t *testing.T, name string) *scenarios.Scenario {
	t.Helper()
	scenario, err := scenarios.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return scenario
}

func mustSimulate(t *testing.T, scenario *scenarios.Scenario) simulation {
	t.Helper()
	run, err := new(Fuzzer).simulate(scenario)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestEachTrapHasABuiltinThatStaysInIt(t *testing.T) {
	for _, trap := range diagnose.Traps {
		t.Run(string(trap.Cause), func(t *testing.T) {
			scenario := builtin(t, "trap-"+string(trap.Cause))
			scenario.Duration = 10 * time.Minute
			seeds := []uint64{0, 1, 2, 3, 4}
			if scenario.Seed != nil { // it shows a matter of chance
				seeds = []uint64{*scenario.Seed}
			}
			for _, seed := range seeds {
				scenario.Seed = &seed
				run := mustSimulate(t, scenario)
				if got := Diagnose(run.Plan, run.Result); got != string(trap.Cause) {
					t.Errorf("seed %d ends in %q", seed, got)
				}
			}
		})
	}
}

// The same final state, in a run in which nothing happened that could lead there, is a bug and no trap.
func TestATrapNeedsItsCause(t *testing.T) {
	for _, trap := range diagnose.Traps {
		run := mustSimulate(t, builtin(t, "trap-"+string(trap.Cause)))
		if found := diagnose.TrapOf(run.History, "mymaster"); found == nil || found.Cause != trap.Cause || len(found.Details) == 0 {
			t.Errorf("%s: got %+v", trap.Cause, found)
		}
		run.Steps, run.Journal, run.Exemptions = nil, nil, nil
		if trap.Cause == diagnose.FalseAlarm { // its cause is a setting
			run.Plan.Nodes[len(run.Plan.Nodes)-1].Sentinel.Watches[0].DownAfter = 1000
		}
		if found := diagnose.TrapOf(run.History, "mymaster"); found != nil {
			t.Errorf("%s without its cause: got %+v", trap.Cause, found)
		}
	}
}

func TestTheCauseMustFitTheNodeTheGroupAndTheTime(t *testing.T) {
	const start = "duration: 120s\ngroups: {a: {}, b: {}}\nsentinel: {down-after-milliseconds: 1000, failover-timeout: 3000}\nsteps:\n"
	const returns = "  - {at: 20s, crash: a-m1}\n  - {at: 40s, command: SENTINEL RESET a, node: all-sentinels}\n  - {at: 45s, restart: a-m1}\n"
	for name, other := range map[string]string{
		"another group's reset":             "  - {at: 41s, command: SENTINEL RESET b, node: all-sentinels}\n",
		"another node's move":               "  - {at: 41s, restart: b-r1, address: new}\n",
		"a reset before it was last listed": "  - {at: 1s, command: SENTINEL RESET a, node: all-sentinels}\n",
		"a reset of only some":              "  - {at: 41s, command: SENTINEL RESET a, node: [s1, s2]}\n",
	} {
		run := mustSimulate(t, parse(t, start+returns+other))
		if found := diagnose.TrapOf(run.History, "a"); found == nil || found.Cause != diagnose.Unlisted {
			t.Fatalf("%s: got %+v", name, found)
		}
		run.Journal = slices.DeleteFunc(run.Journal, func(e record.Entry) bool { return e.At == 40*time.Second })
		if found := diagnose.TrapOf(run.History, "a"); found != nil {
			t.Errorf("%s is taken for the cause: %q", name, found.Details)
		}
	}
}

// Each of these was once found by a long search, and left unexplained.
func TestRareWaysIntoTraps(t *testing.T) {
	const quick = "sentinel: {down-after-milliseconds: 1000, failover-timeout: 3000}\n"
	for _, c := range []struct{ trap, scenario string }{
		{"shared-id", `start: cold
cluster: {sentinels: 4}
sentinel: {failover-timeout: 5000}
steps: [{at: 1s, restart: s3, myid: s4}, {at: 3s, restart: m1, address: new}]`},
		{"stale-name", quick + "dns: {}\nsteps: [{at: 1s, restart: m1, address: r2}]\nnodes: {r1: {replica-priority: 0}}"},
		{"stale-name", "start: cold\ndns: {}\nsteps: [{at: 1s, restart: r1, address: m1}, {at: 2s, restart: m1}]"},
		{"stuck-leader", quick + `dns: {}
cluster: {sentinels: 1, replicas: 1}
steps: [{at: 1s, crash: m1}, {when: +promoted-slave, leave: r1}, {at: 20s, restart: m1}]`},
		{"no-replica", quick + "cluster: {replicas: 1}\nnodes: {r1: {replica-priority: 0}}\nsteps: [{at: 1s, restart: m1, address: r1}]"},
		{"no-replica", quick + `cluster: {sentinels: 1}
steps: [{at: 1s, command: SENTINEL REMOVE mymaster, node: s1}, {at: 2s, command: SENTINEL MONITOR mymaster r1 6379 1, node: s1}]`},
		{"own-replica", `cluster: {sentinels: 2}
sentinel: {stale-sentinels: 2}
workloads: {redis: {stableAddress: true, scripts: {master: config, sentinelId: fixed, peers: listed}}}
steps: [{at: 1s, delete-pod: s1}]`},
		{"pod-held", quick + `workloads: {redis: {scripts: {master: ask-and-ping, initContainer: true}}}
redis: {replica-priority: 0}
steps: [{at: 1s, delete-pod: m1}]`},
		{"strangers", quick + `groups: {a: {}, b: {}}
steps:
  - {at: 1s, leave: b-m1}
  - {at: 1s, power-off: s2}
  - {at: 1s, partition: [[s2], [s1, s3]]}
  - {at: 15s, restart: s2, config: original}
  - {at: 30s, heal: all}`},
	} {
		for seed := range 5 {
			run := mustSimulate(t, parse(t, fmt.Sprintf("duration: 5m\nseed: %d\n%s", seed, c.scenario)))
			if got := Diagnose(run.Plan, run.Result); got != c.trap {
				t.Errorf("seed %d ends in %q, not %s:\n%s", seed, got, c.trap, c.scenario)
			}
		}
	}
}

func TestASwitchThatFailsHoldsUpAnotherGroups(t *testing.T) {
	scenario := parse(t, `duration: 90s
groups: {a: {}, b: {}}
dns: {}
cluster: {sentinels: 1, replicas: 1}
sentinel: {down-after-milliseconds: 1000, failover-timeout: 3000}
steps: [{at: 1s, crash: a-m1}, {when: +promoted-slave, leave: a-r1}, {at: 30s, crash: b-m1}, {at: 40s, restart: a-m1}, {at: 40s, leave: b-m1}]`)
	heldUp := 0
	for seed := range uint64(10) { // it depends on the order in which the groups are visited
		scenario.Seed = &seed
		run := mustSimulate(t, scenario)
		if check.GroupStates(run.Plan, run.Final, run.Directory)[1].Unsettled() == nil {
			continue
		}
		if heldUp++; trapOf(run.History, "b") != "stuck-leader" {
			t.Errorf("seed %d ends in %q", seed, trapOf(run.History, "b"))
		}
	}
	if heldUp == 0 {
		t.Error("no switch was held up")
	}
}

func TestARolloutCanLeaveALinkToAnotherGroup(t *testing.T) {
	scenario := parse(t, `duration: 10m
cluster: {sentinels: 4}
groups: {a: {}, b: {}}
workloads:
  redis:
    podManagementPolicy: Parallel
    terminationGracePeriodSeconds: 5
    startTime: 0s
    redis: {storage: none, readinessProbe: {check: ping, periodSeconds: 4}, preStop: sleep, preStopSeconds: 3}
    sentinel: {storage: none, preStop: pause-and-failover, preStopSeconds: 10}
    scripts: {master: original, sentinelId: fixed, peers: listed}
steps: [{at: 1s, rollout: a-m1}]`)
	held := 0
	for seed := range uint64(10) { // it depends on the order in which the groups are visited
		scenario.Seed = &seed
		run := mustSimulate(t, scenario)
		if group := check.GroupStates(run.Plan, run.Final, run.Directory)[0]; group.Unsettled() != nil && trapOf(run.History, "a") == "" {
			t.Errorf("seed %d is unexplained: %v", seed, group.Unsettled())
		} else if trapOf(run.History, "a") == "shared-link" {
			held++
		}
	}
	if held == 0 {
		t.Error("no link was held")
	}
}

func TestAResetOfTheOtherGroupFreesASharedLink(t *testing.T) {
	scenario := builtin(t, "trap-shared-link")
	scenario.Steps = append(scenario.Steps, scenarios.Step{At: 30 * time.Second, Action: scenarios.Command, Targets: []string{"s1", "s2"}, Command: "SENTINEL RESET other"})
	run := mustSimulate(t, scenario)
	if problems := check.GroupStates(run.Plan, run.Final, run.Directory)[0].Unsettled(); problems != nil {
		t.Error(problems)
	}
}

func TestAJammedLinkDoesNotHideThatNoReplicaIsFit(t *testing.T) {
	scenario := builtin(t, "trap-jammed-link")
	if err := scenario.Set("redis.replica-priority", "0"); err != nil {
		t.Fatal(err)
	}
	if run := mustSimulate(t, scenario); Diagnose(run.Plan, run.Result) != "no-replica" {
		t.Errorf("it ends in %q", Diagnose(run.Plan, run.Result))
	}
}

func TestTheWayOutOfEachTrapWorks(t *testing.T) {
	on := func(node, command string) scenarios.Step {
		return scenarios.Step{At: 2 * time.Minute, Action: scenarios.Command, Targets: []string{node}, Command: command}
	}
	for name, steps := range map[string][]scenarios.Step{
		"unwatched":      {on(scenarios.AllSentinels, "SENTINEL MONITOR mymaster r1 6379 2"), on("m1", "REPLICAOF r1 6379")},
		"forgotten-node": {on("m1", "REPLICAOF r1 6379")},
		"strangers":      {on("m1", "REPLICAOF r1 6379")},
		"epoch-tie":      {on("s2", "SENTINEL FAILOVER mymaster")},
		"stuck-leader":   {on(scenarios.AllSentinels, "SENTINEL SET mymaster quorum 2")},
		"no-majority":    {on("s1", "SENTINEL FAILOVER mymaster")},
		"starved":        {on("s3", "SENTINEL FAILOVER mymaster")},
		"jammed-link":    {on("s1", "SENTINEL FAILOVER mymaster")},
		"stale-name":     {on("r1", "REPLICAOF m1 6379")},
		"no-replica":     {on("m1", "REPLICAOF NO ONE")},
	} {
		scenario := builtin(t, "trap-"+name)
		scenario.Steps, scenario.Duration = append(scenario.Steps, steps...), 4*time.Minute
		if err := scenario.Set("nodes.r1.replica-priority", "10"); err != nil {
			t.Fatal(err)
		}
		run := mustSimulate(t, scenario)
		// A node that has moved stays a stray master until it is told otherwise.
		moved := name == "stuck-leader" || name == "no-majority" || name == "starved" || name == "jammed-link"
		problem := check.GroupStates(run.Plan, run.Final, run.Directory)[0].Disagreement()
		if left := Diagnose(run.Plan, run.Result); moved && left != "forgotten-node" || !moved && problem != nil {
			t.Errorf("%s: %v (%s)", name, problem, left)
		}
	}
}

func TestAClusterOnItsWayToRecoveryIsInNoTrap(t *testing.T) {
	for _, name := range []string{"old-master-returns", "split-brain", "manual-failover", "slow-master"} {
		scenario := builtin(t, name)
		scenario.Expect = scenarios.Expect{}
		last, end := scenario.Steps[len(scenario.Steps)-1].At, scenario.Duration
		for scenario.Duration = last; scenario.Duration <= end; scenario.Duration += time.Second {
			run := mustSimulate(t, scenario)
			if trap := Diagnose(run.Plan, run.Result); trap != "" {
				t.Errorf("%s is said to be in the trap %s at %s", name, trap, scenario.Duration)
			}
		}
	}
}
