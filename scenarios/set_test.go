package scenarios_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sentsim/sentsim/scenarios"
)

func TestSet(t *testing.T) {
	type S = scenarios.Scenario
	for assignment, change := range map[string]func(*S){
		"duration=3h":                           func(s *S) { s.Duration = 3 * time.Hour },
		"sentinel.Quorum=3":                     func(s *S) { s.Sentinel["quorum"] = "3" },
		"redis.save=":                           func(*S) {},
		"redis.requirepass=*a: b # c":           func(s *S) { s.Redis["requirepass"] = "*a: b # c" },
		"nodes.q.1.slave-priority=7":            func(s *S) { s.Nodes["q.1"]["replica-priority"] = "7" },
		"nodes.q.2.hz=7":                        func(s *S) { s.Nodes["q.2"] = scenarios.Settings{"hz": "7"} },
		"nodes.q.2={hz: 7}":                     func(s *S) { s.Nodes["q.2"] = scenarios.Settings{"hz": "7"} },
		"nodes.app={kind: pinned}":              func(s *S) { s.Nodes["app"] = scenarios.Settings{"kind": "pinned"} },
		"groups.cache.count=9":                  func(s *S) { s.Groups[0].Count = 9 },
		"cluster.replicas=[a, b]":               func(s *S) { s.Cluster.Replicas = scenarios.Named("a", "b") },
		"network.links.0.loss=0":                func(s *S) { *s.Network.Links[0].Loss = 0 },
		"steps.0.at=2s":                         func(s *S) { s.Steps[0].At = 2 * time.Second },
		"steps[1].at=2s":                        func(s *S) { s.Steps[1].At = 2 * time.Second },
		"steps.0=null":                          func(s *S) { s.Steps = s.Steps[1:] },
		"steps.8.when.after=1s":                 func(s *S) { s.Steps[8].When.After = time.Second },
		"steps.14.network.latency=1s":           func(s *S) { *s.Steps[14].Network.Links[0].Latency = time.Second },
		"steps.18={at: 0, heal: all}":           func(s *S) { s.Steps = append(s.Steps, scenarios.Step{Action: scenarios.Heal}) },
		"dns=null":                              func(s *S) { s.DNS = nil },
		"expect.failovers.max=4":                func(s *S) { s.Expect.Failovers.Max = new(int64(4)) },
		"expect.clients.app.lost-writes.max=10": func(s *S) { *s.Expect.Clients["app"].LostWrites.Max = 10 },
	} {
		got, want := load(t, everything), load(t, everything)
		path, value, _ := strings.Cut(assignment, "=")
		change(want)
		check(t, assignment, got.Set(path, value), nil)
		check(t, assignment, got, want)
	}
}

func TestBadSet(t *testing.T) {
	for assignment, want := range map[string]string{
		"netwrk.latency=1ms":             `unknown key "netwrk"; did you mean "network"?`,
		"replicas=3":                     `unknown key "replicas"; did you mean cluster.replicas?`,
		"r1.hz=3":                        `unknown key "r1"; did you mean nodes.r1.hz?`,
		"redis.requirepass aHVudGVyMg==": "redis.requirepass: an = must follow the path, and then the value",
		"network.latency=5":              "network.latency: 5 needs a unit, such as 5s or 5ms",
		"network..latency=5":             "network..latency: not a path; write one such as sentinel.quorum",
		"steps.5.at=1s":                  "steps.5.at: steps is a list of 1, numbered from 0",
		"duration.x=1":                   "duration.x: duration is a single value, with no parts",
		"sentinel.qorum=null":            "sentinel.qorum: is not set, so there is nothing to remove",
		"redis={a: hunter2":              "redis: the value is not valid YAML; put text in quotes",
		"sentinel.quorum=0":              "sentinel.quorum: must be a whole number from 1 to 2147483647",
		"sentinel.qorum=2":               `sentinel.qorum: unknown sentinel directive "qorum"; did you mean "quorum"?`,
		"nodes.r7.hz=1":                  `nodes.r7: unknown node "r7"; did you mean "r1"?`,
		"cluster.master=primary":         `f.yaml:2: steps.0.crash: unknown node "m1"; did you mean "r1"?`,
	} {
		const text = "duration: 9s\nsteps: [{at: 1s, crash: m1}]\nsentinel: {quorum: 2}"
		s := parse(t, text)
		path, value, _ := strings.Cut(assignment, "=")
		err := s.Set(path, value)
		if err != nil {
			check(t, assignment+" leaves the scenario", s, parse(t, text))
		} else {
			_, err = s.Resolve()
		}
		check(t, assignment, fmt.Sprint(err), want)
	}
}

func FuzzSet(f *testing.F) {
	f.Add("nodes.q.1.hz", "7")
	f.Add("steps.3.set.replicaof", "null")
	f.Add("expect.events.0", "&a {<<: *a}")
	original := load(f, everything)
	f.Fuzz(func(t *testing.T, path, value string) {
		s := original.Clone()
		if s.Set(path, value) != nil {
			check(t, "after an error", s, original)
		} else if _, err := s.Resolve(); err == nil {
			resolve(t, parse(t, string(s.Marshal(nil))))
		}
	})
}
