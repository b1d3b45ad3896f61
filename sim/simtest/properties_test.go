package simtest_test

import (
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9/logging"
	"pgregory.net/rapid"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/simtest"
)

func TestMain(m *testing.M) {
	logging.Disable()
	os.Exit(m.Run())
}

func quickCluster(sentinels, quorum int) *scenarios.Scenario {
	return &scenarios.Scenario{
		Duration: time.Minute,
		Cluster:  scenarios.Cluster{Sentinels: scenarios.Count(sentinels)},
		Sentinel: scenarios.Settings{"quorum": strconv.Itoa(quorum), "down-after-milliseconds": "1000", "failover-timeout": "3000"},
	}
}

func kinds(actions ...scenarios.Action) explore.Space { return explore.Space{Actions: actions} }

func TestOneLeaderToAnEpoch(t *testing.T) {
	contested := 0
	space := kinds(scenarios.Crash, scenarios.Restart, scenarios.Partition, scenarios.CutOneWay, scenarios.Heal, scenarios.SetNetwork)
	rapid.Check(t, func(t *rapid.T) {
		cluster := quickCluster(rapid.IntRange(3, 5).Draw(t, "sentinels"), 1)
		cluster.Network.Latency = new(30 * time.Millisecond) // so that candidacies cross
		result := simtest.Run(t, simtest.Faults(cluster, space).Draw(t, "scenario"))
		candidates, leaders := map[int64]int{}, map[int64]string{}
		for _, event := range result.Events {
			switch epoch := event.Raw.Epoch; {
			case event.Kind == sentinel.TryFailover:
				candidates[epoch]++
			case event.Kind != sentinel.ElectedLeader || event.Raw.Why.CountedEpoch != epoch:
			case leaders[epoch] != "":
				t.Fatalf("%s and %s both lead epoch %d", leaders[epoch], event.Node, epoch)
			default:
				leaders[epoch] = event.Node
				contested += candidates[epoch] - 1
			}
		}
	})
	if contested == 0 {
		t.Error("no leader ever had a rival")
	}
}

// After a heal it can: its candidate's requests then reach the rest.
func TestAMinorityNeverPromotesWhileCutOff(t *testing.T) {
	attempts := 0
	space := kinds(scenarios.Crash, scenarios.Restart, scenarios.Pause, scenarios.ClockJump, scenarios.Cut, scenarios.SetNetwork)
	rapid.Check(t, func(t *rapid.T) {
		minority := []string{"s1", "s2"}[:rapid.IntRange(1, 2).Draw(t, "minority")]
		company := rapid.SliceOfDistinct(rapid.SampledFrom([]string{"r1", "r2", "m1"}), rapid.ID).Draw(t, "company")
		scenario := simtest.Faults(quickCluster(5, len(minority)), space).Draw(t, "scenario")
		cutOff := scenarios.Step{Action: scenarios.Partition, Sides: [][]string{slices.Concat(minority, company), {scenarios.Others}}}
		scenario.Steps = slices.Insert(scenario.Steps, 0, cutOff)
		for _, event := range simtest.Run(t, scenario).Events {
			switch {
			case !slices.Contains(minority, event.Node):
			case event.Kind == sentinel.TryFailover:
				attempts++
			case event.Kind == sentinel.ElectedLeader || event.Kind == sentinel.PromotedReplica:
				t.Fatalf("%s logged %s at %s", event.Node, event.Kind, event.At)
			}
		}
	})
	if attempts == 0 {
		t.Error("no minority ever tried")
	}
}

// fenceSlack is how much later than min-replicas-max-lag a master may stop: lag is counted in whole
// seconds, and looked at once a second.
const fenceSlack = 2 * time.Second

const writeEvery = 50 * time.Millisecond

// fencedMaster cuts the master off from its replicas and from most sentinels, with a client that
// keeps writing to it.
func fencedMaster(t *rapid.T, maxLag, downAfter time.Duration) *scenarios.Scenario {
	cut := time.Duration(rapid.IntRange(1000, 3000).Draw(t, "cut at ms")) * time.Millisecond
	side := []string{"m1", "c1", "s1"}[:rapid.IntRange(2, 3).Draw(t, "side")]
	return &scenarios.Scenario{
		Seed:     new(simtest.Seeds().Draw(t, "seed")),
		Duration: cut + max(downAfter, maxLag) + 20*time.Second,
		Cluster:  scenarios.Cluster{Clients: scenarios.Count(1)},
		Sentinel: scenarios.Settings{"down-after-milliseconds": strconv.FormatInt(downAfter.Milliseconds(), 10), "failover-timeout": "3000"},
		Redis:    scenarios.Settings{"min-replicas-to-write": "1", "min-replicas-max-lag": strconv.Itoa(int(maxLag / time.Second))},
		Client:   scenarios.Settings{"kind": "pinned", "write-every": writeEvery.String()},
		Steps:    []scenarios.Step{{At: cut, Action: scenarios.Partition, Sides: [][]string{side, {scenarios.Others}}}},
	}
}

func seconds(t *rapid.T, low, high int, label string) time.Duration {
	return time.Duration(rapid.IntRange(low, high).Draw(t, label)) * time.Second
}

// The old master is fenced in time if min-replicas-max-lag + 2 s <= down-after-milliseconds.
func TestNoDualMasterIfTheFenceComesBeforeDetection(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		maxLag := seconds(t, 2, 10, "max lag")
		scenario := fencedMaster(t, maxLag, maxLag+fenceSlack+seconds(t, 0, 3, "margin"))
		scenario.Expect.NoDualMaster, scenario.Expect.Failovers = true, scenarios.Exactly[int64](1)
		simtest.Run(t, scenario)
	})
}

func TestDualMasterIfTheFenceComesLongAfterDetection(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		downAfter := seconds(t, 1, 5, "down after")
		if result := simtest.Run(t, fencedMaster(t, downAfter+30*time.Second, downAfter)); result.TwoWritable == 0 {
			t.Fatal("there was never a second writable master")
		}
	})
}

func TestLostWritesAreBoundedByTheLagWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		maxLag := seconds(t, 2, 10, "max lag")
		scenario := fencedMaster(t, maxLag, seconds(t, 1, 12, "down after"))
		least, most := int64((maxLag-time.Second)/writeEvery)-1, int64((maxLag+fenceSlack)/writeEvery)+1
		scenario.Expect.LostWrites = &scenarios.Bounds[int64]{Min: &least, Max: &most}
		simtest.Run(t, scenario)
	})
}

// With restarts it need not: see diagnose.Traps.
func TestAHealedNetworkConverges(t *testing.T) {
	failovers := 0
	space := kinds(scenarios.Partition, scenarios.Cut, scenarios.CutOneWay, scenarios.Pause, scenarios.ClockJump, scenarios.SetNetwork)
	rapid.Check(t, func(t *rapid.T) {
		faults := simtest.Faults(quickCluster(3, 2), space).Draw(t, "scenario")
		failovers += simtest.Run(t, simtest.Heal(t, faults, 5*time.Minute)).Failovers
	})
	if failovers == 0 {
		t.Error("no schedule led to a failover")
	}
}

func TestARunDependsOnItsScenarioAndSeedAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scenario := simtest.Scenarios(explore.Space{}).Draw(t, "scenario")
		first := simtest.Run(t, scenario)

		saved, err := scenarios.Parse("saved", scenario.Marshal(nil))
		if err != nil {
			t.Fatal(err)
		}
		plan, err := saved.Resolve()
		if err != nil {
			t.Fatal(err)
		}
		world := sim.New(plan, plan.Seed+1, sim.Options{Journal: true})
		if world.Finish().Digest == first.Digest {
			t.Fatal("another seed gave the same run")
		}
		world.Reset(plan.Seed)
		world.RunUntil(scenario.Duration / 2)
		world.State()
		if again := world.Finish(); again.Digest != first.Digest || len(again.Events) != len(first.Events) {
			t.Fatal("read from a file, watched and in a used world, it gave another run")
		}
	})
}
