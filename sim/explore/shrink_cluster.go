package explore

import (
	"maps"
	"slices"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
)

// simplifyCluster brings the cluster and its settings closer to the defaults.
func (s *shrinker) simplifyCluster() {
	try := func(applies bool, edit func(*scenarios.Scenario)) {
		if applies {
			s.attempt(fewSeeds, edit)
		}
	}
	try(len(s.best.Workloads) > 0, func(c *scenarios.Scenario) { c.Workloads = nil })
	try(len(s.best.Groups) > 0, func(c *scenarios.Scenario) { keepOneGroup(c, 0) })
	try(len(s.best.Groups) > 1, func(c *scenarios.Scenario) { keepOneGroup(c, 1) })
	try(s.best.Cluster.Clients != nil, func(c *scenarios.Scenario) {
		c.Cluster.Clients, c.Client = nil, nil
		forgetMissing(c, s.best)
	})
	try(len(s.best.Zones) > 0, func(c *scenarios.Scenario) { c.Zones, c.Network.CrossZone = nil, scenarios.Quality{} })
	try(len(s.best.Hosts) > 0, func(c *scenarios.Scenario) { c.Hosts = nil })
	try(s.best.DNS != nil, func(c *scenarios.Scenario) { c.DNS = nil })
	try(s.best.ColdStart, func(c *scenarios.Scenario) { c.ColdStart = false })
	try(s.best.Version != "", func(c *scenarios.Scenario) { c.Version = "" })
	try(s.best.Network.Latency != nil, func(c *scenarios.Scenario) { c.Network.Latency = nil })
	try(s.best.Network.Jitter != nil, func(c *scenarios.Scenario) { c.Network.Jitter = nil })
	try(s.best.Network.Loss != nil, func(c *scenarios.Scenario) { c.Network.Loss = nil })
	s.resize(3, func(c *scenarios.Scenario) **scenarios.Nodes { return &c.Cluster.Sentinels })
	s.resize(2, func(c *scenarios.Scenario) **scenarios.Nodes { return &c.Cluster.Replicas })

	try(s.best.Redis["requirepass"]+s.best.Redis["rename-command"]+s.best.Sentinel["requirepass"] != "", func(c *scenarios.Scenario) {
		maps.DeleteFunc(c.Sentinel, mustMatch)
		maps.DeleteFunc(c.Redis, mustMatch)
	})
	for _, node := range slices.Sorted(maps.Keys(s.best.Nodes)) {
		if !s.attempt(fewSeeds, func(c *scenarios.Scenario) { delete(c.Nodes, node) }) && len(s.best.Nodes[node]) > 1 {
			s.dropSettings(func(c *scenarios.Scenario) scenarios.Settings { return c.Nodes[node] })
		}
	}
	s.dropSettings(func(c *scenarios.Scenario) scenarios.Settings { return c.Redis })
	s.dropSettings(func(c *scenarios.Scenario) scenarios.Settings { return c.Client })
	s.dropSettings(func(c *scenarios.Scenario) scenarios.Settings { return c.Sentinel })
}

// mustMatch is true of settings that go only all together: without one, the rest would make another fault.
func mustMatch(name, _ string) bool { return scenarios.IsSecret(name) || name == "rename-command" }

func (s *shrinker) dropSettings(settings func(*scenarios.Scenario) scenarios.Settings) {
	for _, name := range slices.Sorted(maps.Keys(settings(s.best))) {
		if !mustMatch(name, "") {
			s.attempt(fewSeeds, func(c *scenarios.Scenario) { delete(settings(c), name) })
		}
	}
}

// resize tries the usual number of nodes and, above that, one fewer.
func (s *shrinker) resize(usual int, nodes func(*scenarios.Scenario) **scenarios.Nodes) {
	now := *nodes(s.best)
	if now == nil || len(now.Names) > 0 {
		return
	}
	to := func(count *scenarios.Nodes) func(*scenarios.Scenario) {
		return func(c *scenarios.Scenario) {
			*nodes(c) = count
			forgetMissing(c, s.best)
		}
	}
	if !s.attempt(fewSeeds, to(nil)) && now.Count > usual+1 {
		s.attempt(fewSeeds, to(scenarios.Count(now.Count-1)))
	}
}

// forgetMissing takes the nodes that a resized scenario has lost out of its lists.
func forgetMissing(resized, before *scenarios.Scenario) {
	bare := scenarios.Scenario{Duration: resized.Duration, Cluster: resized.Cluster, Groups: resized.Groups}
	old, err := before.Resolve()
	if err != nil {
		return
	}
	plan, err := bare.Resolve()
	if err != nil {
		return
	}
	missing := func(name string) bool {
		_, was := old.Index(name)
		_, is := plan.Index(name)
		return was && !is
	}
	maps.DeleteFunc(resized.Nodes, func(name string, _ scenarios.Settings) bool { return missing(name) })
	eachList(resized, func(names []string) []string { return slices.DeleteFunc(names, missing) })
}

// eachList rewrites every list of nodes in a scenario.
func eachList(scenario *scenarios.Scenario, rewrite func([]string) []string) {
	for _, places := range [][]scenarios.Place{scenario.Hosts, scenario.Zones} {
		for i := range places {
			places[i].Members = rewrite(places[i].Members)
		}
	}
	for i := range scenario.Steps {
		step := &scenario.Steps[i]
		step.Targets = rewrite(step.Targets)
		for side := range step.Sides {
			step.Sides[side] = rewrite(step.Sides[side])
		}
	}
}

// keepOneGroup makes one group the only one, under the default names.
func keepOneGroup(scenario *scenarios.Scenario, index int) {
	before := scenario.Clone()
	name := scenario.Groups[index].Name
	scenario.Groups = nil
	rename := func(node string) string { return strings.TrimPrefix(node, name+"-") }
	eachList(scenario, func(names []string) []string {
		for i := range names {
			names[i] = rename(names[i])
		}
		return names
	})
	scenario.Nodes = map[string]scenarios.Settings{}
	for node, settings := range before.Nodes {
		scenario.Nodes[rename(node)] = settings
	}
	for i := range scenario.Steps {
		step := &scenario.Steps[i]
		words := strings.Split(step.Command, " ")
		for j, word := range words {
			if words[j] = rename(word); word == name {
				words[j] = "mymaster"
			}
		}
		step.Group, step.Command, step.Boot.Address = "", strings.Join(words, " "), rename(step.Boot.Address)
	}
	forgetMissing(scenario, before)
}
