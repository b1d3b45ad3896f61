package simtest_test

import (
	"context"
	"flag"
	"net"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	redigo "github.com/gomodule/redigo/redis"
	"github.com/redis/go-redis/v9"
	"github.com/valkey-io/valkey-go"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/explore"
	"github.com/sentsim/sentsim/sim/simtest"
)

func plain() *scenarios.Scenario {
	return &scenarios.Scenario{Duration: time.Minute, Sentinel: scenarios.Settings{"down-after-milliseconds": "5000", "failover-timeout": "20000"}}
}

// send is one library's way to send a command that answers with a number to the master.
type send func(ctx context.Context, command, key string, arguments ...string) (int64, error)

func newGoRedis(t *testing.T, cluster *simtest.Cluster) *redis.Client {
	client := redis.NewFailoverClient(&redis.FailoverOptions{MasterName: cluster.Group(), SentinelAddrs: cluster.Sentinels(), Dialer: cluster.Dial})
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func withGoRedis(t *testing.T, cluster *simtest.Cluster) send {
	client := newGoRedis(t, cluster)
	return func(ctx context.Context, command, key string, arguments ...string) (int64, error) {
		return client.Do(ctx, redigo.Args{command, key}.AddFlat(arguments)...).Int64()
	}
}

func withValkeyGo(t *testing.T, cluster *simtest.Cluster) send {
	client, err := valkey.NewClient(valkey.ClientOption{
		InitAddress: cluster.Sentinels(), Sentinel: valkey.SentinelOption{MasterSet: cluster.Group()}, DialCtxFn: cluster.DialValkey,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return func(ctx context.Context, command, key string, arguments ...string) (int64, error) {
		return client.Do(ctx, client.B().Arbitrary(command).Keys(key).Args(arguments...).Build()).AsInt64()
	}
}

// withRedigo asks a sentinel before each command, as redigo knows nothing of them.
func withRedigo(_ *testing.T, cluster *simtest.Cluster) send {
	once := func(ctx context.Context, address, command string, arguments ...string) (any, error) {
		conn, err := redigo.DialContext(ctx, "tcp", address, redigo.DialContextFunc(cluster.Dial))
		if err != nil {
			return nil, err
		}
		defer func() { _ = conn.Close() }()
		return redigo.DoContext(conn, ctx, command, redigo.Args{}.AddFlat(arguments)...)
	}
	return func(ctx context.Context, command, key string, arguments ...string) (int64, error) {
		master, err := redigo.Strings(once(ctx, cluster.Sentinels()[0], "SENTINEL", "get-master-addr-by-name", cluster.Group()))
		if err != nil {
			return 0, err
		}
		return redigo.Int64(once(ctx, net.JoinHostPort(master[0], master[1]), command, append([]string{key}, arguments...)...))
	}
}

var libraries = map[string]func(*testing.T, *simtest.Cluster) send{"go-redis": withGoRedis, "valkey-go": withValkeyGo, "redigo": withRedigo}

// addUntil adds a new number to a set ten times a second, and tells how many were acknowledged.
func addUntil(cluster *simtest.Cluster, send send, key string, end time.Duration) (acked int64) {
	for i := 0; cluster.Now() < end; i++ {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		if _, err := send(ctx, "SADD", key, strconv.Itoa(i)); err == nil {
			acked++
		}
		cancel()
		time.Sleep(100 * time.Millisecond)
	}
	return acked
}

func TestLibrariesWriteThroughAFailover(t *testing.T) {
	for library, connect := range libraries {
		for _, step := range []string{"crash: m1", "power-off: m1", "pause: m1, for: 1m", "command: SENTINEL FAILOVER mymaster, node: s2"} {
			t.Run(library+"/"+step, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					cluster := simtest.Start(t, plain())
					send := connect(t, cluster)
					acked := addUntil(cluster, send, "before", 2*time.Second)
					cluster.Apply(step)
					addUntil(cluster, send, "during", 25*time.Second)
					later := addUntil(cluster, send, "after", 27*time.Second)
					for key, want := range map[string]int64{"before": acked, "after": later} {
						if held, err := send(t.Context(), "SCARD", key); err != nil || held != want || held < 19 {
							t.Errorf("%s the failover, %d writes were acknowledged; the master holds %d (%v)", key, want, held, err)
						}
					}
					if run := cluster.Finish(); run.Failovers != 1 || run.Master == "m1" {
						t.Errorf("%d failovers, and %s is the master", run.Failovers, run.Master)
					}
				})
			})
		}
	}
}

// These libraries hold a mutex while they ask a sentinel, which stops a bubble's clock if another goroutine wants it.
func TestGoroutinesShareAClient(t *testing.T) {
	for library, connect := range libraries {
		t.Run(library, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cluster := simtest.Start(t, simtest.Load(t, "crash"))
				send := connect(t, cluster)
				var writers sync.WaitGroup
				for i := range 8 {
					writers.Go(func() {
						if acked := addUntil(cluster, send, strconv.Itoa(i), 20*time.Second); acked < 100 {
							t.Errorf("only %d writes were acknowledged", acked)
						}
					})
				}
				writers.Wait()
			})
		})
	}
}

// BenchmarkFailover is 120 simulated seconds, in which the master crashes and go-redis writes ten times a second.
func BenchmarkFailover(b *testing.B) {
	scenario := simtest.Load(b, "crash")
	scenario.Duration = 2 * time.Minute
	loop := func(t *testing.T) {
		for b.Loop() {
			synctest.Test(t, func(t *testing.T) {
				cluster := simtest.Start(t, scenario)
				client := newGoRedis(t, cluster)
				for i := 0; cluster.Now() < scenario.Duration; i++ {
					client.Set(t.Context(), strconv.Itoa(i), "value", 0)
					time.Sleep(100 * time.Millisecond)
				}
				if run := cluster.Finish(); run.Writes.Acked < 1100 {
					t.Fatalf("only %d writes were acknowledged", run.Writes.Acked)
				}
			})
		}
	}
	// A bubble needs a *testing.T, and this is how a benchmark gets one. -count would repeat the test.
	var once sync.Once
	test := testing.InternalTest{Name: "Bubble", F: func(t *testing.T) { once.Do(func() { loop(t) }) }}
	if !testing.RunTests(func(_, _ string) (bool, error) { return true, nil }, []testing.InternalTest{test}) {
		b.FailNow()
	}
	b.ReportMetric(float64(b.N)*scenario.Duration.Seconds()/b.Elapsed().Seconds(), "times-real")
}

func TestDataFaultsDoNotStopVirtualTime(t *testing.T) {
	scenario := plain()
	scenario.Cluster.Clients = scenarios.Named("app")
	faults, failovers := simtest.DataFaults(scenario, explore.Space{Actions: explore.Accidents}), 0
	for _, library := range []string{"go-redis", "valkey-go"} {
		for i := range *schedules {
			synctest.Test(t, func(t *testing.T) {
				drawn := faults.Example(i)
				cluster := simtest.Start(t, drawn)
				addUntil(cluster, libraries[library](t, cluster), "set", min(drawn.Duration, time.Minute))
				failovers += cluster.Finish().Failovers
			})
		}
	}
	if failovers < *schedules/2 {
		t.Errorf("only %d failovers came of %d schedules", failovers, 2**schedules)
	}
}

var schedules = flag.Int("schedules", 20, "how many drawn schedules each library goes through")
