package explore

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
)

const overgrown = `
seed: 7
duration: 90s
version: valkey
cluster: {sentinels: 5, replicas: 3, clients: 1}
groups: {a: {}, b: {}}
hosts: {big: [a-m1, b-m1, s1], small: [b-r3, s5]}
sentinel: {quorum: 2, parallel-syncs: 2, auth-pass: secret}
redis: {appendonly: yes, requirepass: secret, masterauth: secret}
nodes: {b-r1: {replica-priority: 0, hz: 20}, s5: {down-after-milliseconds: 700}}
network: {latency: 3ms}
steps:
  - {at: 2.5s, pause: s5, for: 3s}
  - {at: 7.123s, power-off: big, every: 3s, times: 4}
  - {when: +sdown, clock-jump: event-node, by: -4s}
  - {at: 12s, cut: [s2, b-r3]}
  - {at: 31.7s, restart: [s4, b-m1], disk: wiped}
  - {at: 40s, heal: all}
  - {at: 9s, reseed: 3}
`

func parse(t *testing.T, text string) *scenarios.Scenario {
	t.Helper()
	scenario, err := scenarios.Parse("test", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return scenario
}

// longDown is a made-up failure: a master is down for 4 s or more, and one of its replicas has priority 0.
func longDown(scenario *scenarios.Scenario) bool {
	plan, err := scenario.Resolve()
	if err != nil {
		return false
	}
	return slices.ContainsFunc(plan.Groups, func(group scenarios.GroupPlan) bool {
		when := func(actions ...scenarios.Action) time.Duration {
			for _, step := range scenario.Steps {
				hits := slices.ContainsFunc(step.Targets, func(name string) bool { return slices.Contains(plan.Members[name], group.Master) })
				if hits && slices.Contains(actions, step.Action) {
					return step.At
				}
			}
			return 0
		}
		down := when(scenarios.Crash, scenarios.PowerOff)
		return down > 0 && when(scenarios.Restart)-down >= 4*time.Second &&
			slices.ContainsFunc(group.Replicas, func(i int) bool { return plan.Nodes[i].Data.ReplicaPriority == 0 })
	})
}

func TestShrinkReachesTheExactMinimum(t *testing.T) {
	original := parse(t, overgrown)
	got := Shrink(t.Context(), original, longDown).Marshal(nil)
	want := `
seed: 7
duration: 7s
nodes:
  r1: {replica-priority: 0}
steps:
  - {at: 1s, crash: m1}
  - {at: 6s, restart: m1}
`
	if string(got) != strings.TrimPrefix(want, "\n") {
		t.Errorf("got\n%s", got)
	}
	if !slices.Equal(original.Marshal(nil), parse(t, overgrown).Marshal(nil)) {
		t.Error("the original was changed")
	}
}

func TestShrinkTriesOtherSeeds(t *testing.T) {
	lucky := func(s *scenarios.Scenario) bool { return len(s.Steps) == 6 || *s.Seed == 9 }
	if got := Shrink(t.Context(), parse(t, overgrown), lucky); len(got.Steps) > 0 {
		t.Errorf("got\n%s", got.Marshal(nil))
	}
}

func TestAnInterruptedShrinkKeepsWhatItHas(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	got := Shrink(ctx, parse(t, overgrown), func(s *scenarios.Scenario) bool {
		if len(s.Steps) < 6 && longDown(s) {
			cancel()
		}
		return longDown(s)
	})
	if !longDown(got) || len(got.Steps) >= 6 || got.Version == "" {
		t.Errorf("got\n%s", got.Marshal(nil))
	}
}
