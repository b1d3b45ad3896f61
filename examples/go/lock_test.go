package example

import (
	"context"
	"flag"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"pgregory.net/rapid"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/simtest"
)

// work is the code under test. It does a job of two seconds under a lock that lasts for eight, again and again.
func work(ctx context.Context, client *redis.Client, job func()) {
	lock := redsync.New(goredis.NewPool(client)).NewMutex("report", redsync.WithExpiry(8*time.Second))
	for ; ctx.Err() == nil; time.Sleep(300 * time.Millisecond) {
		if lock.TryLockContext(ctx) == nil {
			job()
			_, _ = lock.UnlockContext(ctx) // if that fails, the lock expires
		}
	}
}

// holdersOverlap runs two workers through a scenario, and reports whether both ever did the job at once.
func holdersOverlap(t *testing.T, scenario *scenarios.Scenario) (overlap bool, failovers int) {
	synctest.Test(t, func(t *testing.T) {
		cluster := simtest.Start(t, scenario)
		ctx, cancel := context.WithTimeout(t.Context(), scenario.Duration+10*time.Second)
		defer cancel()
		var holders, overlaps atomic.Int32
		var workers sync.WaitGroup
		for _, name := range []string{"app1", "app2"} {
			client := redis.NewFailoverClient(&redis.FailoverOptions{
				MasterName: cluster.Group(), SentinelAddrs: cluster.Sentinels(), Dialer: cluster.From(name).Dial,
			})
			defer client.Close()
			workers.Go(func() {
				work(ctx, client, func() {
					overlaps.Add(holders.Add(1) - 1)
					time.Sleep(2 * time.Second)
					holders.Add(-1)
				})
			})
			time.Sleep(50 * time.Millisecond) // goroutines that wake at one instant run in any order
		}
		workers.Wait()
		overlap, failovers = overlaps.Load() > 0, cluster.Finish().Failovers
	})
	return overlap, failovers
}

func TestOneHolderWhileAllIsWell(t *testing.T) {
	if overlap, _ := holdersOverlap(t, simtest.Load(t, "cluster.yaml")); overlap {
		t.Fatal("two workers held the lock at once")
	}
}

// A lock on one Sentinel group is not safe, so the property below is false. This test passes if rapid shows that.
func TestRapidFindsTwoHolders(t *testing.T) {
	faults := simtest.DataFaults(simtest.Load(t, "cluster.yaml"), explore.Space{
		Actions: []scenarios.Action{scenarios.Partition, scenarios.Heal},
	})
	var smallest *scenarios.Scenario
	var itsFailovers int
	// go-redis has jitter of its own, and rapid stops shrinking at a failure that does not come again.
	// That spoils about one search in ten.
	for search := 0; search < 5 && (smallest == nil || len(smallest.Steps) > 2); search++ {
		rapid.Check(&expectingFailure{t}, func(rt *rapid.T) {
			scenario := faults.Draw(rt, "scenario")
			if overlap, failovers := holdersOverlap(t, scenario); overlap {
				smallest, itsFailovers = scenario, failovers // rapid runs the smallest case last
				rt.Fatal("two workers held the lock at once")
			}
		})
	}
	if smallest == nil {
		t.Fatal("rapid found no schedule with two holders")
	}
	t.Logf("two workers hold the lock at once in this scenario:\n%s", smallest.Marshal(nil))
	if len(smallest.Steps) > 2 || itsFailovers == 0 {
		t.Errorf("want a failover and at most 2 steps; got %d and %d", itsFailovers, len(smallest.Steps))
	}
}

// expectingFailure keeps rapid's finding from failing the test. Your own test gives rapid its t.
type expectingFailure struct{ *testing.T }

func (*expectingFailure) Logf(string, ...any)   {}
func (*expectingFailure) Errorf(string, ...any) {}

func TestMain(m *testing.M) {
	logging.Disable()
	_ = flag.Set("rapid.nofailfile", "true")
	_ = flag.Set("rapid.checks", "1000")
	m.Run()
}
