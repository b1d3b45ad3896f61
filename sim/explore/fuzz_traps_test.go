package explore

import (
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/check"
	"github.com/sentsim/sentsim/sim/diagnose"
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
	run, err := simulate(scenario)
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
			for seed := range uint64(5) {
				scenario.Seed = &seed
				run := mustSimulate(t, scenario)
				if got := Diagnose(run.Plan, run.Result); got != string(trap.Cause) {
					t.Errorf("seed %d ends in %q", seed, got)
				}
			}
		})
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
