package audit

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/layout"
	"github.com/sentsim/sentsim/scenarios"
)

// deployment is a layout with the values of its settings, defaults included. Where sentinels or
// data nodes differ, a field holds the largest value.
type deployment struct {
	*layout.Layout
	planned map[string]*scenarios.Node

	master    *layout.Node // of the first group
	replicas  []*layout.Node
	sentinels []*layout.Node

	parallelSyncs              int
	quorum, stale              int
	downAfter, failoverTimeout time.Duration
	maxLag, writeEvery         time.Duration
	sharedID                   []string // the sentinels whose id is also another's
}

func newDeployment(l *layout.Layout) (*deployment, error) {
	scenario := l.Scenario()
	scenario.Duration = time.Minute
	plan, err := scenario.Resolve()
	if err != nil {
		return nil, err
	}
	d := &deployment{
		Layout: l, planned: map[string]*scenarios.Node{},
		master: l.WithRole(layout.Master)[0], replicas: l.WithRole(layout.Replica), sentinels: l.WithRole(layout.Sentinel),
	}
	ids := map[string]int{}
	for i := range plan.Nodes {
		node := &plan.Nodes[i]
		d.planned[node.Name] = node
		switch {
		case node.Client != nil:
			d.writeEvery = max(d.writeEvery, node.Client.WriteEvery)
		case node.Data != nil && fence(node.Data) > 0:
			d.maxLag = max(d.maxLag, node.Data.MinReplicasMaxLag)
		case node.Sentinel != nil:
			ids[node.Sentinel.MyID]++
			d.stale = max(d.stale, node.Sentinel.StaleSentinels)
			for _, watch := range node.Sentinel.Watches {
				d.quorum, d.parallelSyncs = max(d.quorum, watch.Quorum), max(d.parallelSyncs, watch.ParallelSyncs)
				d.downAfter = max(d.downAfter, time.Duration(watch.DownAfter)*time.Millisecond)
				d.failoverTimeout = max(d.failoverTimeout, time.Duration(watch.FailoverTimeout)*time.Millisecond)
			}
		}
	}
	for _, sentinel := range d.sentinels {
		if id := d.planned[sentinel.Name].Sentinel.MyID; id != "" && ids[id] > 1 {
			d.sharedID = append(d.sharedID, sentinel.Name)
		}
	}
	return d, nil
}

func (d *deployment) data(node *layout.Node) *scenarios.DataConfig { return d.planned[node.Name].Data }

// fence is the number of replicas without which a master takes no writes.
func fence(config *scenarios.DataConfig) int {
	if config.MinReplicasMaxLag == 0 {
		return 0
	}
	return config.MinReplicasToWrite
}

func majorityOf(voters int) int { return voters/2 + 1 }

// servers are the nodes that can fail.
func servers(l *layout.Layout) []*layout.Node {
	return l.WithRole(layout.Master, layout.Replica, layout.Sentinel)
}

// shortNames lists nodes without their group's name in front, as a row stands for all alike groups.
func shortNames(nodes ...*layout.Node) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = strings.TrimPrefix(node.Name, node.Group+"-")
	}
	return names
}

// withProbes returns the layout with the audit's own clients in place of the scenario's: in each
// group, one for each way of following the sentinels, on a host that never fails.
func withProbes(plan *scenarios.Plan) *layout.Layout {
	l := layout.FromPlan(plan)
	l.Nodes = servers(l)
	for _, group := range plan.Groups {
		var kinds []scenarios.Settings
		for _, i := range group.Clients {
			client := plan.Nodes[i]
			known := slices.ContainsFunc(kinds, func(s scenarios.Settings) bool { return maps.Equal(s, client.Settings) })
			if !known && !client.Client.Pinned {
				kinds = append(kinds, client.Settings)
			}
		}
		if len(group.Clients) == 0 {
			kinds = append(kinds, plan.Scenario.Client)
		} else if len(kinds) == 0 {
			kinds = append(kinds, nil)
		}
		for _, settings := range kinds {
			probe := add(l, layout.Node{Role: layout.Client, Group: group.Name, Settings: settings}, "c")
			if strings.EqualFold(probe.Settings["kind"], pinned) {
				delete(probe.Settings, "kind")
			}
		}
	}
	return l
}

const pinned = "pinned"

// add puts a copy of a node on a host of its own, under the first free name with the letter.
func add(l *layout.Layout, like layout.Node, letter string) *layout.Node {
	node := like.Clone()
	if node.Group != "" && l.Has(node.Group+"-m1") {
		letter = node.Group + "-" + letter
	}
	node.Name = freeName(l, letter)
	node.Host, node.Zone = node.Name, ""
	l.Nodes = append(l.Nodes, node)
	return node
}

func freeName(l *layout.Layout, prefix string) string {
	for n := 1; ; n++ {
		if name := prefix + strconv.Itoa(n); !l.Has(name) {
			return name
		}
	}
}

// shape is the same for two layouts, each with some nodes marked, if they differ only in their
// names. Zones, hosts and nodes form a tree, so sorting each level is enough.
type shape struct {
	zones  [][]layout.Place
	labels map[*layout.Node]string
}

func shapeOf(l *layout.Layout) shape {
	s := shape{labels: map[*layout.Node]string{}}
	s.zones = append(s.zones, layout.ByHost(l.Select(func(n *layout.Node) bool { return n.Zone == "" })))
	for _, zone := range layout.ByZone(l.Nodes) {
		s.zones = append(s.zones, layout.ByHost(zone.Nodes))
	}
	secrets := map[string]int{} // it matters only which passwords are equal
	for _, node := range l.Nodes {
		label := string(node.Role)
		for _, settings := range []scenarios.Settings{node.Settings, node.Watches[l.Groups[0]]} {
			for _, name := range slices.Sorted(maps.Keys(settings)) {
				value := settings[name]
				if scenarios.IsSecret(name) && value != "" {
					if secrets[value] == 0 {
						secrets[value] = len(secrets) + 1
					}
					value = strconv.Itoa(secrets[value])
				}
				label += fmt.Sprintf(" %s=%q", name, value)
			}
		}
		for i, link := range l.Network.Links {
			label += fmt.Sprint(" ", i, node.In(link.Between[0]), node.In(link.Between[1]))
		}
		s.labels[node] = label
	}
	return s
}

func (s shape) with(marked []*layout.Node) string {
	bag := func(parts []string) string {
		slices.Sort(parts)
		return "(" + strings.Join(parts, ",") + ")"
	}
	var zones []string
	for _, zone := range s.zones {
		var hosts []string
		for _, host := range zone {
			var nodes []string
			for _, node := range host.Nodes {
				nodes = append(nodes, s.labels[node]+strconv.FormatBool(slices.Contains(marked, node)))
			}
			hosts = append(hosts, bag(nodes))
		}
		zones = append(zones, bag(hosts))
	}
	return zones[0] + bag(zones[1:]) // the first holds the hosts that are in no zone
}
