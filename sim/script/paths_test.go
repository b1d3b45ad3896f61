package script

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	_ "github.com/sentsim/sentsim/internal/tools/seeded"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/record"
)

// The measures and the diagnosis read a path from the History, and must find what the packets met.
func TestTheHistoryGivesEachPathItsQuality(t *testing.T) {
	quality := rapid.SampledFrom([]string{"loss: 0", "loss: 100%", "latency: 10us", "latency: 1s", "jitter: 5ms", "latency: 2ms, loss: 10%"})
	link := rapid.Custom(func(t *rapid.T) string {
		ends := rapid.SampledFrom([]string{"m1, s1", "s1, m1", "r1, s2", "east, west", "m1, west"})
		return fmt.Sprintf("{between: [%s], %s}", ends.Draw(t, "ends"), quality.Draw(t, "quality"))
	})
	network := rapid.Custom(func(t *rapid.T) string {
		parts := []string{quality.Draw(t, "all"), "cross-zone: {" + quality.Draw(t, "cross-zone") + "}", "links: [" + link.Draw(t, "link") + "]"}
		return "{" + strings.Join(rapid.Permutation(parts).Draw(t, "parts")[:rapid.IntRange(1, 3).Draw(t, "count")], ", ") + "}"
	})
	rapid.Check(t, func(t *rapid.T) {
		file := "duration: 1m\nhosts: {box: [m1, s1]}\nzones: {east: [box, r1], west: [r2, s2, s3]}\nnetwork: " + network.Draw(t, "first") + "\nsteps:\n"
		for i, change := range rapid.SliceOfN(network, 1, 5).Draw(t, "changes") {
			file += fmt.Sprintf("- {at: %ds, network: %s}\n", i+1, change)
		}
		var plan scenarios.Plan
		if err := plan.UnmarshalText([]byte(file)); err != nil {
			t.Fatalf("%v in\n%s", err, file)
		}
		h, paths, resolver := &record.History{Result: &record.Result{}, Plan: &plan}, NewPaths(&plan), Resolver{Plan: &plan}
		paths.RecordIn(h)
		for i := range plan.Scenario.Steps {
			firing := resolver.Resolve(&plan.Scenario.Steps[i], &record.Event{})
			h.Steps = append(h.Steps, resolver.Record(firing, time.Duration(i+1)*time.Second, i))
			paths.Apply(firing)
			for a, one := range plan.Nodes {
				for b, other := range plan.Nodes[:a] {
					states := h.Path(one.Name, other.Name)
					if got, want := states[len(states)-1].PathQuality, paths.Between(a, b); got != want {
						t.Fatalf("after step %d, %s to %s is %+v, want %+v, in\n%s", i+1, one.Name, other.Name, got, want, file)
					}
				}
			}
		}
	})
}
