package record_test

import (
	"testing"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim"
)

func TestCountNeedless(t *testing.T) {
	for steps, want := range map[string]int{
		"{at: 1s, pause: m1, for: 8s}":                                              1,
		"{at: 1s, restart: m1}, {at: 15s, pause: m1, for: 8s}":                      1,
		"{at: 1s, cut: [m1, r1]}, {at: 2s, heal: all}, {at: 5s, busy: m1, for: 8s}": 1,
		"{at: 1s, crash: m1}":                                                       0,
		"{at: 1s, power-off: m1}":                                                   0,
		"{at: 1s, partition: [[m1], [others]]}":                                     0,
		"{at: 1s, command: SENTINEL FAILOVER mymaster, node: s1}":                   0,
	} {
		scenario, err := scenarios.Parse("test", []byte(
			"{duration: 30s, cluster: {sentinels: 1}, sentinel: {down-after-milliseconds: 2000}, steps: ["+steps+"]}"))
		if err != nil {
			t.Fatal(err)
		}
		result, err := sim.Run(scenario)
		if err != nil {
			t.Fatal(err)
		}
		if got := result.Needless; got != want || result.Failovers != 1 {
			t.Errorf("%s: %d of %d failovers are needless, want %d of 1", steps, got, result.Failovers, want)
		}
	}
}
