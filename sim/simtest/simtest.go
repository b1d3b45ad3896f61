// Package simtest gives rapid generators of clusters and fault schedules, for property tests. They
// draw from the same generator as sentsim fuzz, so rapid shrinks a scenario by simplifying the
// choices that made it.
package simtest

import (
	"math"
	"time"

	"pgregory.net/rapid"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/explore"
)

type chooser struct{ t *rapid.T }

func (c chooser) IntN(n int) int { return rapid.IntRange(0, n-1).Draw(c.t, "choice") }

// Seeds draws the seed of a run.
func Seeds() *rapid.Generator[uint64] { return rapid.Uint64Range(1, math.MaxUint32) }

// Clusters draws healthy clusters with their settings and a seed, as scenarios without steps.
func Clusters(space explore.Space) *rapid.Generator[*scenarios.Scenario] {
	return rapid.Custom(func(t *rapid.T) *scenarios.Scenario {
		cluster := space.Cluster(chooser{t})
		cluster.Seed = new(Seeds().Draw(t, "seed"))
		return cluster
	})
}

// Faults draws copies of a scenario that have a schedule of faults in place of its steps, a duration
// to match, and a seed. What the faults break stays broken: see Heal.
func Faults(cluster *scenarios.Scenario, space explore.Space) *rapid.Generator[*scenarios.Scenario] {
	return rapid.Custom(func(t *rapid.T) *scenarios.Scenario {
		scenario, err := space.Faults(chooser{t}, cluster)
		if err != nil {
			t.Fatalf("the cluster is not valid: %v", err)
		}
		scenario.Seed = new(Seeds().Draw(t, "seed"))
		return scenario
	})
}

// Scenarios draws a cluster and faults for it.
func Scenarios(space explore.Space) *rapid.Generator[*scenarios.Scenario] {
	return rapid.Custom(func(t *rapid.T) *scenarios.Scenario {
		return Faults(space.Cluster(chooser{t}), space).Draw(t, "faults")
	})
}

// Heal returns a copy of a scenario that goes on to undo its faults, and must converge within a time.
func Heal(t rapid.TB, scenario *scenarios.Scenario, within time.Duration) *scenarios.Scenario {
	t.Helper()
	healed, err := explore.Heal(scenario, within)
	if err != nil {
		t.Fatalf("%v\n%s", err, scenario.Marshal(nil))
	}
	healed.Expect.Converges = &within
	return healed
}

// Run runs a scenario, and fails the test if an invariant or expectation does not hold. If the test
// fails, then or later, its log has the scenario as a file for sentsim run.
func Run(t rapid.TB, scenario *scenarios.Scenario) *sim.Result {
	t.Helper()
	t.Logf("scenario:\n%s", scenario.Marshal(nil))
	result, err := sim.Run(scenario)
	if err != nil {
		t.Fatalf("%v", err)
	}
	for _, failure := range result.Failures {
		t.Fatalf("%s at %s: expected %s; seen %s", failure.Check, failure.At, failure.Expected, failure.Seen)
	}
	return result
}
