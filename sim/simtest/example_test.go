package simtest_test

import (
	"fmt"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/simtest"
)

func ExampleFaults() {
	cluster := &scenarios.Scenario{
		Duration: time.Minute,
		Sentinel: scenarios.Settings{"down-after-milliseconds": "2000", "failover-timeout": "10000"},
	}
	partitions := simtest.Faults(cluster, explore.Space{Actions: []scenarios.Action{scenarios.Partition}, MaxSteps: 1})

	// In a property, this is partitions.Draw(t, "scenario"), and simtest.Run runs it.
	scenario := partitions.Example(1)
	fmt.Println(len(scenario.Steps), scenario.Steps[0].Action)
	// Output: 1 partition
}
