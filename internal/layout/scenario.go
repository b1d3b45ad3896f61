package layout

import (
	"maps"
	"slices"
	"strconv"

	"github.com/sentsim/sentsim/scenarios"
)

// Scenario writes the layout as a scenario with no steps and no duration. A setting that all nodes
// of a kind or of a group have is stated once.
func (l *Layout) Scenario() *scenarios.Scenario {
	l = l.Clone() // hoisting empties the nodes' settings
	s := &scenarios.Scenario{Name: l.Name, Version: l.Version}
	s.Network, s.DNS = l.surroundings()
	sentinels := l.WithRole(Sentinel)
	s.Cluster.Sentinels = listOf(sentinels, "s")
	s.Redis = hoist(settingsOf(l.WithRole(Master, Replica)))
	s.Client = hoist(settingsOf(l.WithRole(Client)))
	s.Sentinel = hoist(settingsOf(sentinels))
	maps.Copy(s.Sentinel, hoist(watchesOf(sentinels, l.Groups...)))

	if slices.Equal(l.Groups, []string{scenarios.DefaultGroup}) {
		only := l.group(scenarios.DefaultGroup, "", sentinels)
		s.Cluster.Master, s.Cluster.Replicas, s.Cluster.Clients = only.Master, only.Replicas, only.Clients
		for _, sentinel := range sentinels {
			maps.Copy(sentinel.Settings, sentinel.Watches[scenarios.DefaultGroup])
		}
	} else {
		for _, name := range l.Groups {
			s.Groups = append(s.Groups, l.group(name, name+"-", sentinels))
		}
	}

	s.Nodes = map[string]scenarios.Settings{}
	for _, node := range l.Nodes {
		if len(node.Settings) > 0 {
			s.Nodes[node.Name] = node.Settings
		}
	}
	s.Hosts, s.Zones = l.places()
	dropEmpty(&s.Sentinel, &s.Redis, &s.Client)
	dropEmpty(&s.Nodes)
	return s
}

// surroundings leaves out what concerns only nodes that the layout no longer has.
func (l *Layout) surroundings() (scenarios.Network, *scenarios.DNS) {
	network, dns := l.Network, l.DNS
	network.Links = slices.DeleteFunc(slices.Clone(network.Links), func(link scenarios.Link) bool {
		return !l.Has(link.Between[0]) || !l.Has(link.Between[1])
	})
	if len(ByZone(l.Nodes)) == 0 {
		network.CrossZone = scenarios.Quality{}
	}
	if dns != nil && dns.Fail != nil {
		dns = new(*dns)
		dns.Fail = new(slices.DeleteFunc(slices.Clone(*dns.Fail), func(name string) bool { return !l.Has(name) }))
	}
	return network, dns
}

// dropEmpty keeps empty sections out of the file.
func dropEmpty[M ~map[string]V, V any](sections ...*M) {
	for _, section := range sections {
		if len(*section) == 0 {
			*section = nil
		}
	}
}

// group describes one group, whose nodes' default names begin with the prefix.
func (l *Layout) group(name, prefix string, sentinels []*Node) scenarios.Group {
	members := &Layout{Nodes: l.Select(func(n *Node) bool { return n.Group == name })}
	group := scenarios.Group{
		Name:     name,
		Replicas: listOf(members.WithRole(Replica), prefix+"r"),
		Sentinel: hoist(watchesOf(sentinels, name)),
		Redis:    hoist(settingsOf(members.WithRole(Master, Replica))),
		Client:   hoist(settingsOf(members.WithRole(Client))),
	}
	if master := members.WithRole(Master)[0].Name; master != prefix+"m1" {
		group.Master = master
	}
	if clients := members.WithRole(Client); len(clients) > 0 {
		group.Clients = listOf(clients, prefix+"c")
	}
	group.Overrides = map[string]scenarios.Settings{}
	for _, sentinel := range sentinels {
		if watch, ok := sentinel.Watches[name]; ok {
			group.WatchedBy = append(group.WatchedBy, sentinel.Name)
			if len(watch) > 0 {
				group.Overrides[sentinel.Name] = watch
			}
		}
	}
	if len(group.WatchedBy) == len(sentinels) {
		group.WatchedBy = nil
	}
	dropEmpty(&group.Sentinel, &group.Redis, &group.Client)
	dropEmpty(&group.Overrides)
	return group
}

func (l *Layout) places() (hosts, zones []scenarios.Place) {
	for _, host := range ByHost(l.Nodes) {
		if len(host.Nodes) > 1 || host.Name != host.Nodes[0].Name {
			hosts = append(hosts, scenarios.Place{Name: host.Name, Members: Names(host.Nodes)})
		}
	}
	for _, zone := range ByZone(l.Nodes) {
		place := scenarios.Place{Name: zone.Name}
		for _, host := range ByHost(zone.Nodes) {
			place.Members = append(place.Members, host.Name)
		}
		zones = append(zones, place)
	}
	return hosts, zones
}

// listOf gives a count if the nodes have the default names, and otherwise the names.
func listOf(nodes []*Node, prefix string) *scenarios.Nodes {
	for i, node := range nodes {
		if node.Name != prefix+strconv.Itoa(i+1) {
			return scenarios.Named(Names(nodes)...)
		}
	}
	return scenarios.Count(len(nodes))
}

func settingsOf(nodes []*Node) []scenarios.Settings {
	all := make([]scenarios.Settings, len(nodes))
	for i, node := range nodes {
		all[i] = node.Settings
	}
	return all
}

func watchesOf(sentinels []*Node, groups ...string) []scenarios.Settings {
	var all []scenarios.Settings
	for _, sentinel := range sentinels {
		for _, group := range groups {
			if watch, ok := sentinel.Watches[group]; ok {
				all = append(all, watch)
			}
		}
	}
	return all
}

// hoist takes out what can be said once for all: a setting that each of them has, at the value that
// more than half share. Those that differ keep theirs.
func hoist(all []scenarios.Settings) scenarios.Settings {
	common := scenarios.Settings{}
	if len(all) == 0 {
		return common
	}
	for name := range all[0] {
		if value, ok := usualValue(all, name); ok {
			common[name] = value
		}
	}
	for _, settings := range all {
		maps.DeleteFunc(settings, func(name, value string) bool {
			usual, ok := common[name]
			return ok && usual == value
		})
	}
	return common
}

func usualValue(all []scenarios.Settings, name string) (usual string, found bool) {
	counts, needed := map[string]int{}, len(all)/2+1
	if name == "rename-command" { // a node's own would add to the common one, not replace it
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
