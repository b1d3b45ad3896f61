package conf

import (
	"maps"
	"slices"

	"github.com/sentsim/sentsim/scenarios"
)

// scenario writes the deployment with no steps and no duration. A setting that all servers of a kind
// or of a group have is stated once, and is taken out of their own.
func (d *deployment) scenario() *scenarios.Scenario {
	s := &scenarios.Scenario{Name: "imported", Version: d.version, DNS: d.dns, Cluster: scenarios.Cluster{Sentinels: listOf(d.sentinels, "s")}}
	s.Redis = takeCommon(settingsOf(d.dataServers()))
	s.Sentinel = takeCommon(settingsOf(d.sentinels))
	for name, value := range takeCommon(d.watches(d.groups...)) {
		put(&s.Sentinel, name, value)
	}
	if g := d.groups[0]; len(d.groups) == 1 && g.name == scenarios.DefaultGroup {
		s.Cluster.Replicas = listOf(g.servers[1:], "r")
		for _, sentinel := range d.sentinels {
			maps.Copy(sentinel.settings, sentinel.watches[g])
		}
	} else {
		for _, g := range d.groups {
			s.Groups = append(s.Groups, d.scenarioGroup(g))
		}
	}
	for _, server := range d.servers() {
		if len(server.settings) > 0 {
			put(&s.Nodes, server.name, server.settings)
		}
		if server.hostName != server.name {
			addTo(&s.Hosts, server.hostName, server.name)
		}
		if server.zone != "" {
			addTo(&s.Zones, server.zone, server.hostName)
		}
	}
	return s
}

func (d *deployment) scenarioGroup(g *group) scenarios.Group {
	group := scenarios.Group{Name: g.name, Replicas: listOf(g.servers[1:], g.name+"-r"), Sentinel: takeCommon(d.watches(g)), Redis: takeCommon(settingsOf(g.servers))}
	if master := g.servers[0].name; master != g.name+"-m1" {
		group.Master = master
	}
	watchers := d.watchers(g)
	if len(watchers) < len(d.sentinels) {
		group.WatchedBy = namesOf(watchers)
	}
	for _, s := range watchers {
		if len(s.watches[g]) > 0 {
			put(&group.Overrides, s.name, s.watches[g])
		}
	}
	return group
}

// put makes the map when it is first needed, which keeps empty sections out of the file.
func put[M ~map[string]V, V any](section *M, name string, value V) {
	if *section == nil {
		*section = M{}
	}
	(*section)[name] = value
}

func addTo(places *[]scenarios.Place, name, member string) {
	i := slices.IndexFunc(*places, func(p scenarios.Place) bool { return p.Name == name })
	if i < 0 {
		*places = append(*places, scenarios.Place{Name: name, Members: []string{member}})
	} else if p := &(*places)[i]; !slices.Contains(p.Members, member) {
		p.Members = append(p.Members, member)
	}
}

// listOf gives a count if the servers have the default names, and otherwise the names.
func listOf(servers []*server, prefix string) *scenarios.Nodes {
	if len(servers) > 0 && servers[0].name != prefix+"1" {
		return scenarios.Named(namesOf(servers)...)
	}
	return scenarios.Count(len(servers))
}

func namesOf(servers []*server) (names []string) {
	for _, s := range servers {
		names = append(names, s.name)
	}
	return names
}

func settingsOf(servers []*server) (all []scenarios.Settings) {
	for _, s := range servers {
		all = append(all, s.settings)
	}
	return all
}

// watches lists each sentinel's settings for each of the groups.
func (d *deployment) watches(groups ...*group) (all []scenarios.Settings) {
	for _, g := range groups {
		for _, s := range d.watchers(g) {
			all = append(all, s.watches[g])
		}
	}
	return all
}

// takeCommon takes out what can be said once for all: a setting that each of them has, at the value
// that more than half share. Those that differ keep theirs.
func takeCommon(all []scenarios.Settings) (common scenarios.Settings) {
	for name := range all[0] {
		if usual, ok := usualValue(all, name); ok {
			put(&common, name, usual)
			for _, settings := range all {
				if settings[name] == usual {
					delete(settings, name)
				}
			}
		}
	}
	return common
}

func usualValue(all []scenarios.Settings, name string) (usual string, found bool) {
	counts, needed := map[string]int{}, len(all)/2+1
	if name == "rename-command" || name == "user" { // a node's own would add to the common one, not replace it
		needed = len(all)
	}
	for _, settings := range all {
		value, ok := settings[name]
		if !ok {
			return "", false
		}
		if counts[value]++; counts[value] >= needed {
			usual, found = value, true
		}
	}
	return usual, found
}
