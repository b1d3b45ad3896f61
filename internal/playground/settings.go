package playground

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
)

// setting is a field of the page's form. One with a scope is where the scenario overrides the one before it.
type setting struct {
	Path    string   `json:"path"`
	Name    string   `json:"name"`
	Scope   string   `json:"scope"`
	Doc     string   `json:"doc"`
	Value   string   `json:"value"`
	Choices []string `json:"choices,omitempty"`
	Min     *int64   `json:"min,omitempty"`
	Max     *int64   `json:"max,omitempty"`
}

// offered picks the settings that matter most to a failover. What each takes comes from the format's tables.
var offered = []string{
	"cluster.replicas", "cluster.sentinels", "cluster.clients",
	"sentinel.quorum", "sentinel.down-after-milliseconds", "sentinel.failover-timeout", "sentinel.parallel-syncs",
	"redis.min-replicas-to-write", "redis.min-replicas-max-lag", "redis.replica-priority", "redis.appendonly",
	"client.kind", "client.wait-replicas", "network.latency", "network.jitter", "network.loss", "version", "duration", "seed",
}

func settingsOf(plan *scenarios.Plan) (settings []setting) {
	for _, path := range offered {
		info := scenarios.DescribeKey(path)
		add := func(path, scope, value string) {
			name := path[strings.LastIndexByte(path, '.')+1:]
			settings = append(settings, setting{path, name, scope, info.Doc, value, info.Choices, info.Min, info.Max})
		}
		switch section, name, _ := strings.Cut(path, "."); section {
		case "sentinel", "redis", "client":
			addDirective(plan, section, name, add)
		case "cluster":
			addCount(plan, name, add)
		default:
			add(path, "", plainValue(plan, path))
		}
	}
	return settings
}

func plainValue(plan *scenarios.Plan, path string) string {
	switch path {
	case "network.latency":
		return scenarios.FormatDuration(plan.Quality.Latency)
	case "network.jitter":
		return scenarios.FormatDuration(plan.Quality.Jitter)
	case "network.loss":
		return strconv.FormatFloat(plan.Quality.Loss*100, 'g', 6, 64) + "%"
	case "version":
		return plan.Version.String()
	case "duration":
		return scenarios.FormatDuration(plan.Scenario.Duration)
	}
	return fmt.Sprint(plan.Seed)
}

// addCount leaves out the cluster's number if every group has its own.
func addCount(plan *scenarios.Plan, name string, add func(path, scope, value string)) {
	if name == "sentinels" {
		add("cluster.sentinels", "", fmt.Sprint(len(namesOf(plan, "sentinel"))))
		return
	}
	groups, first, shared := plan.Scenario.Groups, 0, false
	if len(groups) == 0 {
		groups = []scenarios.Group{{}}
	}
	for _, g := range groups {
		own, count := g.Replicas, len(plan.Groups[first].Replicas)
		if name == "clients" {
			own, count = g.Clients, len(plan.Groups[first].Clients)
		}
		if first += max(g.Count, 1); own != nil {
			add("groups."+g.Name+"."+name, g.Name, fmt.Sprint(count))
		} else if !shared {
			add("cluster."+name, "", fmt.Sprint(count))
			shared = true
		}
	}
}

func addDirective(plan *scenarios.Plan, section, name string, add func(path, scope, value string)) {
	s := plan.Scenario
	of := func(sentinel, redis, client scenarios.Settings) string {
		return map[string]scenarios.Settings{"sentinel": sentinel, "redis": redis, "client": client}[section][name]
	}
	addIfSet := func(path, scope, value string) {
		if value != "" {
			add(path+"."+name, scope, value)
		}
	}
	add(section+"."+name, "", cmp.Or(of(s.Sentinel, s.Redis, s.Client), plan.Default(section, name)))
	for _, g := range s.Groups {
		addIfSet("groups."+g.Name+"."+section, g.Name, of(g.Sentinel, g.Redis, g.Client))
		for _, node := range slices.Sorted(maps.Keys(g.Overrides)) {
			addIfSet("groups."+g.Name+".overrides."+node, g.Name+" on "+node, g.Overrides[node][name])
		}
	}
	for _, node := range slices.Sorted(maps.Keys(s.Nodes)) {
		addIfSet("nodes."+node, node, s.Nodes[node][name])
	}
}

func namesOf(plan *scenarios.Plan, kind string) (names []string) {
	for i := range plan.Nodes {
		if kindOf(&plan.Nodes[i]) == kind {
			names = append(names, plan.Nodes[i].Name)
		}
	}
	return names
}
