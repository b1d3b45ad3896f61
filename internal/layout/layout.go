// Package layout holds a deployment as a flat list of processes, each with its place and all of its
// own settings. That form is easy to build from config files and easy to change; Scenario folds it
// back into a short scenario.
package layout

import (
	"maps"
	"slices"

	"github.com/sentsim/sentsim/scenarios"
)

// Role is what a process is at time 0.
type Role string

// The roles.
const (
	Master   Role = "master"
	Replica  Role = "replica"
	Sentinel Role = "sentinel"
	Client   Role = "client"
)

// Layout is a deployment without anything that happens to it.
type Layout struct {
	Name    string
	Version string
	Network scenarios.Network
	DNS     *scenarios.DNS
	Groups  []string
	Nodes   []*Node
}

// Node is one process.
type Node struct {
	Name     string
	Role     Role
	Group    string // empty for a sentinel
	Host     string // its own name if it has a host to itself and the host has no name
	Zone     string
	Settings scenarios.Settings
	Watches  map[string]scenarios.Settings // a sentinel's settings for each group that it monitors
}

// HoldsData reports whether the node is a master or a replica.
func (n *Node) HoldsData() bool { return n.Role == Master || n.Role == Replica }

// Clone returns a copy that shares no settings with n.
func (n *Node) Clone() *Node {
	clone := *n
	clone.Settings = copyOf(n.Settings)
	clone.Watches = map[string]scenarios.Settings{}
	for group, settings := range n.Watches {
		clone.Watches[group] = copyOf(settings)
	}
	return &clone
}

// copyOf never returns nil, so that the copy can be added to.
func copyOf(settings scenarios.Settings) scenarios.Settings {
	clone := scenarios.Settings{}
	maps.Copy(clone, settings)
	return clone
}

// FromPlan lists the nodes that a plan has at time 0.
func FromPlan(plan *scenarios.Plan) *Layout {
	source := plan.Scenario
	l := &Layout{Name: source.Name, Version: source.Version, Network: source.Network, DNS: source.DNS}
	for _, group := range plan.Groups {
		l.Groups = append(l.Groups, group.Name)
	}
	for i, planned := range plan.Nodes {
		if planned.Absent {
			continue
		}
		node := &Node{Name: planned.Name, Host: planned.Host, Zone: planned.Zone, Settings: copyOf(planned.Settings)}
		if planned.Sentinel != nil {
			node.Role, node.Watches = Sentinel, map[string]scenarios.Settings{}
			for _, watch := range planned.Sentinel.Watches {
				node.Watches[l.Groups[watch.Group]] = copyOf(watch.Settings)
			}
		} else {
			node.Role, node.Group = Replica, l.Groups[planned.Group]
			if planned.Client != nil {
				node.Role = Client
			} else if plan.Groups[planned.Group].Master == i {
				node.Role = Master
			}
		}
		l.Nodes = append(l.Nodes, node)
	}
	return l
}

// Clone returns a copy whose nodes can be changed.
func (l *Layout) Clone() *Layout {
	clone := *l
	clone.Nodes = make([]*Node, len(l.Nodes))
	for i, node := range l.Nodes {
		clone.Nodes[i] = node.Clone()
	}
	return &clone
}

// Only returns a copy with one group and the sentinels that monitor it.
func (l *Layout) Only(group string) *Layout {
	only := *l
	only.Groups, only.Nodes = []string{group}, nil
	for _, node := range l.Nodes {
		part := *node
		if watch, ok := node.Watches[group]; ok {
			part.Watches = map[string]scenarios.Settings{group: watch}
		} else if node.Group != group {
			continue
		}
		only.Nodes = append(only.Nodes, part.Clone())
	}
	return &only
}

// Select lists the nodes that pass a test, in order.
func (l *Layout) Select(keep func(*Node) bool) []*Node {
	var kept []*Node
	for _, node := range l.Nodes {
		if keep(node) {
			kept = append(kept, node)
		}
	}
	return kept
}

// WithRole lists the nodes that have one of the roles.
func (l *Layout) WithRole(roles ...Role) []*Node {
	return l.Select(func(n *Node) bool { return slices.Contains(roles, n.Role) })
}

// Has reports whether a node, host or zone has the name.
func (l *Layout) Has(name string) bool {
	return slices.ContainsFunc(l.Nodes, func(n *Node) bool { return n.In(name) })
}

// In reports whether the name is that of the node, its host or its zone.
func (n *Node) In(name string) bool { return name == n.Name || name == n.Host || name == n.Zone }

// Names lists the nodes' names.
func Names(nodes []*Node) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}
	return names
}

// Place is a host or a zone with its nodes.
type Place struct {
	Name  string
	Nodes []*Node
}

// ByHost sorts nodes into their hosts, in order of first appearance.
func ByHost(nodes []*Node) []Place { return by(nodes, func(n *Node) string { return n.Host }) }

// ByZone sorts nodes into their zones, and leaves out those that are in none.
func ByZone(nodes []*Node) []Place { return by(nodes, func(n *Node) string { return n.Zone }) }

func by(nodes []*Node, nameOf func(*Node) string) []Place {
	var places []Place
	index := map[string]int{"": -1}
	for _, node := range nodes {
		name := nameOf(node)
		i, seen := index[name]
		if !seen {
			i, index[name] = len(places), len(places)
			places = append(places, Place{Name: name})
		}
		if i >= 0 {
			places[i].Nodes = append(places[i].Nodes, node)
		}
	}
	return places
}
