package sim

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sentsim/sentsim/scenarios"
)

func load(tb testing.TB, name string, sets ...string) *scenarios.Plan {
	tb.Helper()
	scenario, err := scenarios.Load(name)
	if err != nil {
		tb.Fatal(err)
	}
	for _, set := range sets {
		path, value, _ := strings.Cut(set, "=")
		if err := scenario.Set(path, value); err != nil {
			tb.Fatal(err)
		}
	}
	plan, err := scenario.Resolve()
	if err != nil {
		tb.Fatal(err)
	}
	return plan
}

func nineZones() string {
	var zones []string
	for z := 1; z <= 8; z++ {
		zones = append(zones, fmt.Sprintf("z%d: [s%d, s%d]", z, 2*z-1, 2*z))
	}
	return "zones={" + strings.Join(zones, ", ") + ", z9: [s17, m1, r1, r2, c1]}"
}

// BenchmarkRun varies the standard workload. Compare ns/message between the cases of one run.
func BenchmarkRun(b *testing.B) {
	groups := func(count int) []string {
		return []string{
			"cluster={sentinels: 5, replicas: 1, clients: 0}", fmt.Sprintf("groups={g: {count: %d}}", count),
			"steps=[{at: 10s, power-off: g1-m1}, {at: 40s, restart: g1-m1}]", "duration=10m",
		}
	}
	for _, c := range []struct {
		name string
		sets []string
	}{
		{"standard", nil},
		{"10x-nodes", []string{"cluster={replicas: 20, sentinels: 30, clients: 10}"}},
		{"10x-duration", []string{"duration=20m"}},
		{"10x-writes", []string{"client.write-every=10ms"}},
		{"jitter", []string{"network.jitter=2ms"}},
		{"loss", []string{"network.loss=0.05"}},
		{"50-sentinels", []string{"cluster.sentinels=50"}},
		{"10000-writes-a-second", []string{"client.write-every=100us", "network.latency=25us"}},
		{"week", []string{"duration=168h"}},
		{"17-sentinels-9-zones", []string{"cluster.sentinels=17", nineZones(), "network.cross-zone.latency=30ms", "duration=10m"}},
		{"100-groups", groups(100)},
		{"500-groups", groups(500)},
	} {
		b.Run(c.name, func(b *testing.B) {
			plan := load(b, "testdata/standard.yaml", c.sets...)
			world, seed, messages := New(plan, 0, Options{}), uint64(0), int64(0)
			b.ReportAllocs()
			for b.Loop() {
				seed++
				world.Reset(seed)
				world.Finish()
				messages += world.env.Network.Delivered()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(messages), "ns/message")
			b.ReportMetric(float64(seed)*plan.Scenario.Duration.Seconds()/b.Elapsed().Seconds(), "x-real-time")
		})
	}
}
