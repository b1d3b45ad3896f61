package audit

import (
	"slices"
	"strings"

	"github.com/sentsim/sentsim/scenarios"
)

// nodes are some of a plan's nodes, in its order.
type nodes []*scenarios.Node

func allNodes(plan *scenarios.Plan) (all nodes) {
	for i := range plan.Nodes {
		all = append(all, &plan.Nodes[i])
	}
	return all
}

func isData(n *scenarios.Node) bool     { return n.Data != nil }
func isSentinel(n *scenarios.Node) bool { return n.Sentinel != nil }
func isClient(n *scenarios.Node) bool   { return n.Client != nil }
func isServer(n *scenarios.Node) bool   { return n.Client == nil }

// in reports whether the name is that of the node, its host or its zone.
func in(n *scenarios.Node, name string) bool {
	return name == n.Name || name == n.Host || name == n.Zone
}

func (ns nodes) where(keep func(*scenarios.Node) bool) nodes {
	return slices.DeleteFunc(slices.Clone(ns), func(n *scenarios.Node) bool { return !keep(n) })
}

func (ns nodes) without(others ...*scenarios.Node) nodes {
	return ns.where(func(n *scenarios.Node) bool { return !slices.Contains(others, n) })
}

// has reports whether a node, host or zone has the name.
func (ns nodes) has(name string) bool {
	return slices.ContainsFunc(ns, func(n *scenarios.Node) bool { return in(n, name) })
}

func (ns nodes) names() (names []string) {
	for _, n := range ns {
		names = append(names, n.Name)
	}
	return names
}

// shortNames leaves out the group's name in front, as a row stands for all alike groups.
func (d *deployment) shortNames(ns ...*scenarios.Node) []string {
	names := nodes(ns).names()
	for i, n := range ns {
		if n.Group >= 0 {
			names[i] = strings.TrimPrefix(n.Name, d.Groups[n.Group].Name+"-")
		}
	}
	return names
}

// place is a host or a zone with its nodes.
type place struct {
	name string
	nodes
}

func (ns nodes) hosts() []place { return ns.by(func(n *scenarios.Node) string { return n.Host }) }

// zones leaves out the nodes that are in none.
func (ns nodes) zones() []place { return ns.by(func(n *scenarios.Node) string { return n.Zone }) }

func (ns nodes) by(nameOf func(*scenarios.Node) string) (places []place) {
	for _, n := range ns {
		if i := slices.IndexFunc(places, func(p place) bool { return p.name == nameOf(n) }); i >= 0 {
			places[i].nodes = append(places[i].nodes, n)
		} else if nameOf(n) != "" {
			places = append(places, place{nameOf(n), nodes{n}})
		}
	}
	return places
}
