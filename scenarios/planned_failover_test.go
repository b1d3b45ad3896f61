package scenarios_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
	"github.com/sentsim/sentsim/sim"
)

var everyVersion = []sentinel.Version{sentinel.Redis62, sentinel.Redis7, sentinel.Redis8, sentinel.Valkey}

const (
	// The master's next ping to its replicas then falls inside the failover.
	failoverAt = 3500 * time.Millisecond
	// For longer than down-after-milliseconds.
	laggingReplicas = "steps: [{at: 2s, partition: [[m1], [r1, r2]]}, {at: 12s, heal: all}]"
)

// lateBy is how much later than the rest some kinds hear of a new master: by a refresh that is put
// off, by polling, or by waiting for the failover's end.
var lateBy = map[string]time.Duration{
	"lettuce-master-replica": 5 * time.Second, "haproxy": 6 * time.Second, "redisson": 9 * time.Second, "node-redis": 2 * time.Second,
}

// everyClient is a cluster with one client of each kind, named after it.
func everyClient(t *testing.T, version sentinel.Version, more string) *scenarios.Scenario {
	var nodes []string
	for _, kind := range scenarios.ClientKinds {
		nodes = append(nodes, fmt.Sprintf("%s: {kind: %[1]s}", kind))
	}
	return parse(t, fmt.Sprintf(`version: %s
duration: 35s
cluster: {clients: [%s]}
sentinel: {down-after-milliseconds: 5000, failover-timeout: 20000}
nodes: {%s}
%s`, version, strings.Join(scenarios.ClientKinds, ", "), strings.Join(nodes, ", "), more))
}

func TestPlannedFailoverLosesNothing(t *testing.T) {
	seeds := 10
	if *allSeeds {
		seeds = 300
	}
	for _, c := range []struct {
		name, more      string
		catchUp, outage time.Duration
	}{
		{"calm", "", 0, 3500 * time.Millisecond},
		{"far apart", "network: {latency: 40ms, jitter: 20ms}", 0, 5500 * time.Millisecond},
		{"a full sync would stop writes", "redis: {data-size: 2gb, min-replicas-to-write: 1}", 0, 3500 * time.Millisecond},
		{"lagging replicas", laggingReplicas, 14 * time.Second, 18 * time.Second},
	} {
		for _, version := range everyVersion {
			t.Run(fmt.Sprint(c.name, "/", version), func(t *testing.T) {
				t.Parallel()
				s := everyClient(t, version, c.more)
				failover := resolve(t, s).PlannedFailover(0)
				failover.CatchUp = max(failover.CatchUp, c.catchUp)
				s.Steps = append(s.Steps, failover.Steps(failoverAt)...)
				results := sweep(t, s, seeds, sim.Options{})
				results.hold(t, always)
				longest := map[string]time.Duration{}
				for _, r := range results {
					if r.Failovers != 1 || r.Writes.Lost != 0 {
						t.Errorf("seed %d: %d failovers, %d writes lost", r.Seed, r.Failovers, r.Writes.Lost)
					}
					for _, client := range r.Clients {
						longest[client.Name] = max(longest[client.Name], client.Outage)
						if client.Name != "pinned" && client.Outage > c.outage+lateBy[client.Name] {
							t.Errorf("seed %d: %s waited %s", r.Seed, client.Name, client.Outage)
						}
					}
				}
				t.Log("longest outages:", longest)
			})
		}
	}
}

func TestSimplerPlannedFailoversLoseWrites(t *testing.T) {
	const pause = "{at: 3s, command: CLIENT PAUSE %d WRITE, node: m1}"
	for _, c := range []struct {
		name, steps string
		losers      []string
	}{
		{"a pause that ends", fmt.Sprintf(pause+", {at: 4s, command: SENTINEL FAILOVER mymaster, node: s1}", 15000),
			[]string{"pinned", "lettuce", "ioredis"}},
		{"a pause while the replicas lag", fmt.Sprintf(pause+", {at: 2s, partition: [[m1], [r1, r2]]}, {at: 15s, heal: all}", 600000),
			scenarios.ClientKinds},
		{"a fence with no wait", `{at: 2s, partition: [[m1], [r1, r2]]}, {at: 3s, command: CONFIG SET min-replicas-to-write 99, node: m1},
  {at: 3s, command: SENTINEL FAILOVER mymaster, node: s1}, {at: 12s, heal: all}`, scenarios.ClientKinds},
	} {
		for _, version := range everyVersion {
			t.Run(fmt.Sprint(c.name, "/", version), func(t *testing.T) {
				t.Parallel()
				for _, r := range sweep(t, everyClient(t, version, "steps: ["+c.steps+"]"), 5, sim.Options{}) {
					for _, client := range r.Clients {
						if slices.Contains(c.losers, client.Name) && client.Writes.Lost == 0 {
							t.Errorf("seed %d: %s lost nothing", r.Seed, client.Name)
						}
					}
				}
			})
		}
	}
}

// Once the old master is its own replica, the sentinels finish the job by themselves.
func TestPlannedFailoverMayStopHalfway(t *testing.T) {
	steps := resolve(t, everyClient(t, sentinel.Redis7, "")).PlannedFailover(0).Steps(failoverAt)
	for done := 2; done < len(steps); done++ {
		s := everyClient(t, sentinel.Redis7, "")
		s.Steps, s.Duration = steps[:done], 100*time.Second
		for _, r := range sweep(t, s, 5, sim.Options{}) {
			if r.Failovers != 1 || r.Writes.Lost != 0 {
				t.Errorf("after %s, seed %d: %d failovers, %d writes lost", steps[done-1].Command, r.Seed, r.Failovers, r.Writes.Lost)
			}
		}
	}
}

func TestPlannedFailoverNamesWhatDefeatsIt(t *testing.T) {
	for _, setting := range []string{"min-replicas-max-lag 0", "replica-read-only no"} {
		s := everyClient(t, sentinel.Redis7, "redis: {"+strings.Replace(setting, " ", ": ", 1)+"}")
		failover := resolve(t, s).PlannedFailover(0)
		check(t, "the obstacle", failover.Obstacle, setting)
		s.Steps = failover.Steps(failoverAt)
		s.Steps = append(s.Steps, scenarios.Step{At: failoverAt, Action: scenarios.Partition, Sides: [][]string{{"m1"}, {"r1", "r2"}}})
		check(t, "writes are lost with "+setting, sweep(t, s, 1, sim.Options{})[0].Writes.Lost > 0, true)
	}
}

func TestPlannedFailoverOfOneGroupAmongSeveral(t *testing.T) {
	s := parse(t, "duration: 20s\ngroups: {a: {clients: 1}, b: {clients: 1}}")
	s.Steps = resolve(t, s).PlannedFailover(1).Steps(failoverAt)
	r := sweep(t, s, 1, sim.Options{})[0]
	check(t, "failovers of a and b, and lost writes", fmt.Sprint(r.Groups[0].Failovers, r.Groups[1].Failovers, r.Writes.Lost), "0 1 0")
}

// What is shown, and what real servers have confirmed, must be what the code gives.
func TestPlannedFailoverIsTheSameEverywhere(t *testing.T) {
	for file, version := range map[string]sentinel.Version{
		"builtin/planned-failover.yaml":                             sentinel.Redis62,
		"../testdata/recordings/planned-failover-6.2/scenario.yaml": sentinel.Redis62,
		"../testdata/recordings/planned-failover/scenario.yaml":     sentinel.Redis8,
	} {
		s := load(t, file)
		failover := resolve(t, s).PlannedFailover(0)
		failover.Version = version
		want := failover.Steps(s.Steps[0].At)
		for i := range want {
			want[i].Group = "" // there is only one
		}
		check(t, file, s.Steps, want)
	}
	script := scenarios.PlannedFailover{Version: sentinel.Redis62, Group: "mymaster"}.Script()
	for file, margin := range map[string]string{"builtin/planned-failover.yaml": "\n# ", "../docs/incidents.md": "\n"} {
		if want := margin + strings.Join(script, margin); !strings.Contains(readText(t, file), want) {
			t.Errorf("%s must have:%s", file, want)
		}
	}
}
