package scenarios_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sentinel"
)

func node(t *testing.T, plan *scenarios.Plan, name string) *scenarios.Node {
	t.Helper()
	i, ok := plan.Index(name)
	if !ok {
		t.Fatalf("no node %s", name)
	}
	return &plan.Nodes[i]
}

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := difference(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestDefaults(t *testing.T) {
	plan := resolve(t, &scenarios.Scenario{Duration: time.Second})
	check(t, "groups", plan.Groups, []scenarios.GroupPlan{{Name: "mymaster", MasterName: "mymaster", Replicas: []int{1, 2}}})
	check(t, "nodes", len(plan.Nodes), 6)
	check(t, "seed", plan.Seed, 1)
	check(t, "network", plan.Quality, scenarios.PathQuality{Latency: 200 * time.Microsecond})
	check(t, "watches", node(t, plan, "s3").Sentinel.Watches, []scenarios.Watch{{GroupOptions: sentinel.DefaultGroupOptions(2)}})
	data := node(t, plan, "r2").Data
	check(t, "persistence", len(data.Save) > 0 || data.AppendOnly, false)
}

func TestDefaultsFollowTheVersion(t *testing.T) {
	for version, want := range map[string]string{
		"redis-6.2": "false 1048576 0s", "redis-7": "true 1048576 10s", "redis-8": "true 1048576 10s", "Valkey": "true 10485760 10s",
	} {
		data := node(t, resolve(t, &scenarios.Scenario{Duration: time.Second, Version: version}), "m1").Data
		check(t, version, fmt.Sprint(data.DisklessSync, data.BacklogSize, data.ShutdownTimeout), want)
	}
}

func TestNamesAndPlaces(t *testing.T) {
	plan := resolve(t, load(t, everything))
	var names []string
	for _, n := range plan.Nodes {
		names = append(names, n.Name)
	}
	check(t, "order", fmt.Sprint(names), "[cache1-m1 cache1-r1 cache2-m1 cache2-r1 q.0 q.1 q.2 s1 s2 watch.example cache1-c1 cache2-c1 app]")
	check(t, "queue", plan.Groups[2], scenarios.GroupPlan{Name: "queue", MasterName: "queue", Master: 4, Replicas: []int{5, 6}, Clients: []int{12}})
	check(t, "east", plan.Members["east"], []int{4, 7, 5})
	s1, s2 := node(t, plan, "s1"), node(t, plan, "s2")
	check(t, "places", []string{s1.Host, s1.Zone, s2.Host, s2.Zone}, []string{"box", "east", "s2", "west"})
	check(t, "groups watched", len(node(t, plan, "watch.example").Sentinel.Watches), 2)
}

func TestTheNarrowestSettingWins(t *testing.T) {
	plan := resolve(t, parse(t, `
duration: 1s
cluster: {sentinels: 3, replicas: 1}
sentinel: {parallel-syncs: 1, rename-command: A B}
redis: {hz: 1, slave-read-only: false, tcp-backlog: 7000}
groups:
  a: {sentinel: {parallel-syncs: 2}, redis: {hz: 2}, overrides: {s3: {parallel-syncs: 4}}}
  b:
nodes:
  s2: {parallel-syncs: 3, rename-command: C D, announce-port: 9}
  s3: {parallel-syncs: 3}
  a-r1: {hz: 3}
`))
	var syncs, hz []int
	for _, n := range plan.Nodes {
		if n.Data != nil {
			hz = append(hz, n.Data.Hz)
			continue
		}
		for _, watch := range n.Sentinel.Watches {
			syncs = append(syncs, watch.ParallelSyncs)
		}
	}
	check(t, "hz", hz, []int{2, 3, 1, 1})
	check(t, "parallel-syncs", syncs, []int{2, 1, 3, 3, 4, 3})
	check(t, "data settings", node(t, plan, "a-r1").Settings, scenarios.Settings{"hz": "3", "replica-read-only": "no"})
	s2 := node(t, plan, "s2")
	check(t, "sentinel settings", s2.Settings, scenarios.Settings{"announce-port": "9"})
	check(t, "watch settings", s2.Sentinel.Watches[0].Settings, scenarios.Settings{"parallel-syncs": "3", "rename-command": "A B C D"})
	check(t, "renames", s2.Sentinel.Watches[0].Renames, sentinel.Renames{"A": "B", "C": "D"})
	check(t, "renames of another", node(t, plan, "s1").Sentinel.Watches[0].Renames, sentinel.Renames{"A": "B"})
}

func TestANodeIsAbsentUntilItFirstJoins(t *testing.T) {
	plan := resolve(t, parse(t, `
duration: 9s
cluster: {sentinels: 4}
hosts: {pod: [r1, s1]}
steps:
  - {at: 5s, join: [pod, s4]}
  - {at: 1s, leave: pod}
  - {at: 1s, cut: [s4, m1]}
`))
	check(t, "s1, s4", []bool{node(t, plan, "s1").Absent, node(t, plan, "s4").Absent}, []bool{false, true})
	check(t, "the majority of those present", node(t, plan, "s4").Sentinel.Watches[0].Quorum, 2)
}

func TestLegalOddities(t *testing.T) {
	for _, text := range []string{
		"duration: 1s\nsentinel: {quorum: 9}",
		"duration: 1s\ncluster: {replicas: 0, sentinels: 0}",
		"duration: 1s\ndescription:\nsteps:\nexpect:\nnodes:\n",
		"duration: 30d\ncluster: {sentinels: 50, clients: 1}\ngroups: {g: {count: 500}}\nclient: {write-every: 100us}",
		"duration: 1s\nredis: {user: default on nopass sanitize-payload ~* &* +@all}",
	} {
		if err := problem(text); err != nil {
			t.Errorf("%s\n%v", text, err)
		}
	}
}

func TestScenariosBuiltInGoAreChecked(t *testing.T) {
	plan := resolve(t, &scenarios.Scenario{Duration: time.Minute})
	for want, step := range map[string]scenarios.Step{
		`unknown action "crsh"; did you mean "crash"?`:     {Action: "crsh"},
		`unknown action "hael"; did you mean "heal"?`:      {Action: "hael"},
		"crash: names nobody":                              {Action: scenarios.Crash},
		"heal takes no targets":                            {Action: scenarios.Heal, Targets: []string{"m1"}},
		"the step has parts of an action other than crash": {Action: scenarios.Crash, Targets: []string{"m1"}, Command: "PING"},
		"for: must be from 1us to 15d, not -1s":            {Action: scenarios.Pause, Targets: []string{"m1"}, For: -time.Second},
	} {
		check(t, "CheckStep", fmt.Sprint(plan.CheckStep(step)), want)
		_, err := (&scenarios.Scenario{Duration: time.Minute, Steps: []scenarios.Step{step}}).Resolve()
		check(t, "Resolve fails", err != nil, true)
	}
	_, err := (&scenarios.Scenario{Duration: time.Second, Redis: scenarios.Settings{"slave-priority": "1", "replica-priority": "2"}}).Resolve()
	check(t, "two spellings", fmt.Sprint(err), "redis.replica-priority: is given twice, under different spellings")
}

func TestEditsChangeNothingOnAnError(t *testing.T) {
	data := scenarios.DefaultData(sentinel.Redis8)
	check(t, "a bad value fails", data.Set("client-output-buffer-limit", "slave 1 1 1 other 1 1 1") != nil, true)
	check(t, "data", data, scenarios.DefaultData(sentinel.Redis8))
	check(t, "save", data.Set("SAVE", `1 1 "" 60 5`), nil)
	check(t, "save points", data.Save, []scenarios.SavePoint{{After: time.Minute, Changes: 5}})

	config := sentinel.Config{Groups: make([]sentinel.GroupConfig, 2)}
	check(t, "quorum", scenarios.EditSentinel(&config, "quorum", "4"), nil)
	check(t, "a bad quorum fails", scenarios.EditSentinel(&config, "quorum", "0") != nil, true)
	check(t, "quorums", []int{config.Groups[0].Quorum, config.Groups[1].Quorum}, []int{4, 4})
}

func TestClassify(t *testing.T) {
	for line, want := range map[[2]string]scenarios.Effect{
		{"Slave-Priority", "1"}:           scenarios.Modelled,
		{"hash-max-ziplist-entries", "5"}: scenarios.Inert,
		{"server_cpulist", "0-7"}:         scenarios.Inert,
		{"maxmemory-clients", "0mb"}:      scenarios.Inert,
		{"maxmemory-clients", "2gb"}:      scenarios.Unmodelled,
		{"cluster-enabled", "yes"}:        scenarios.Unmodelled,
		{"aclfile", "users.acl"}:          scenarios.Unmodelled,
		{"no-such-thing", "1"}:            scenarios.Unknown,
	} {
		effect, why := scenarios.ClassifyRedis(line[0], line[1])
		check(t, line[0], effect, want)
		check(t, line[0]+" has a reason", why != "", want == scenarios.Unmodelled)
	}
}

func BenchmarkResolve(b *testing.B) {
	for _, size := range [][2]int{{0, 3}, {50, 5}, {500, 5}, {500, 50}} {
		s := load(b, "split-brain")
		if size[0] > 0 {
			s = parse(b, fmt.Sprintf("duration: 1s\ngroups: {g: {count: %d}}\ncluster: {sentinels: %d, clients: 1}\nsentinel: {quorum: 2}", size[0], size[1]))
		}
		b.Run(fmt.Sprintf("groups=%d/sentinels=%d", max(size[0], 1), size[1]), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				resolve(b, s)
			}
		})
	}
}
