package sim_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
)

func ExampleRun() {
	result, err := sim.Run(&scenarios.Scenario{
		Duration: time.Minute,
		Sentinel: scenarios.Settings{"down-after-milliseconds": "5000", "failover-timeout": "10000"},
		Nodes:    map[string]scenarios.Settings{"r2": {"replica-priority": "10"}},
		Steps:    []scenarios.Step{{At: 5 * time.Second, Action: scenarios.Crash, Targets: []string{"m1"}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Master, result.Failover.Detect.Round(time.Second), result.Passed())
	// Output: r2 5s true
}

func examplePlan() *scenarios.Plan {
	scenario, err := scenarios.Parse("example", []byte(`
duration: 60s
sentinel: {down-after-milliseconds: 5000, failover-timeout: 10000}
nodes: {r1: {replica-priority: 10}}
steps:
  - {at: 5s, partition: [[m1], [others]]}
`))
	if err != nil {
		log.Fatal(err)
	}
	plan, err := scenario.Resolve()
	if err != nil {
		log.Fatal(err)
	}
	return plan
}

// A world can be stopped anywhere, looked into, and given faults from code.
func ExampleWorld() {
	world := sim.New(examplePlan(), 1, sim.Options{})
	world.RunUntil(8 * time.Second)
	s1, _ := world.Node("s1")
	fmt.Println("s1 holds the master down:", s1.Sentinel.Groups[0].Master.SDown)

	for world.Step() {
		if r1, _ := world.Node("r1"); r1.Data.Role == sentinel.Master {
			break
		}
	}
	m1, _ := world.Node("m1")
	fmt.Println("r1 is promoted, and m1 is a", m1.Data.Role)

	world.RunUntil(world.Now() + 5*time.Second)
	if err := world.Apply(scenarios.Step{Action: scenarios.Heal}); err != nil {
		log.Fatal(err)
	}
	world.Finish()
	m1, _ = world.Node("m1")
	fmt.Println("m1 follows", m1.Data.Master)
	// Output:
	// s1 holds the master down: false
	// r1 is promoted, and m1 is a master
	// m1 follows r1
}

// One world serves any number of seeds.
func ExampleWorld_Reset() {
	world := sim.New(examplePlan(), 1, sim.Options{})
	splitBrains := 0
	for seed := range uint64(100) {
		world.Reset(seed)
		if world.Finish().TwoWritable > 0 {
			splitBrains++
		}
	}
	fmt.Println(splitBrains, "of 100 runs had two masters")
	// Output: 100 of 100 runs had two masters
}

func ExampleInvariant() {
	backedUp := sim.Invariant{Name: "backed-up", Check: func(world *sim.World) error {
		for _, node := range world.State() {
			if node.Data != nil && node.Data.Refusal == "" && len(node.Data.Replicas) == 0 {
				return errors.New(node.Name + " takes writes with no replica")
			}
		}
		return nil
	}}
	result := sim.New(examplePlan(), 1, sim.Options{Invariants: []sim.Invariant{backedUp}}).Finish()
	for _, failure := range result.Failures {
		fmt.Println(failure.Check+":", failure.Seen)
	}
	// Output: backed-up: r1 takes writes with no replica
}
