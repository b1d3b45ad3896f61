package audit

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/scenarios"
)

// deployment is a plan without steps, and its nodes by role. Where sentinels or data nodes differ in
// a setting, a field holds the largest value.
type deployment struct {
	*scenarios.Plan
	master                                     *scenarios.Node // of the first group
	all, servers, masters, replicas, sentinels nodes

	parallelSyncs, quorum, stale int
	downAfter, failoverTimeout   time.Duration
	maxLag, writeEvery           time.Duration
}

func newDeployment(s *scenarios.Scenario) (*deployment, error) {
	plan, err := s.Resolve()
	if err != nil {
		return nil, err
	}
	d := &deployment{Plan: plan, master: &plan.Nodes[0]}
	for i := range plan.Nodes {
		node := &plan.Nodes[i]
		switch d.all = append(d.all, node); {
		case node.Client != nil:
			d.writeEvery = max(d.writeEvery, node.Client.WriteEvery)
		case node.Data != nil && fence(node.Data) > 0:
			d.maxLag = max(d.maxLag, node.Data.MinReplicasMaxLag)
		case node.Sentinel != nil:
			d.stale = max(d.stale, node.Sentinel.StaleSentinels)
			for _, watch := range node.Sentinel.Watches {
				d.quorum, d.parallelSyncs = max(d.quorum, watch.Quorum), max(d.parallelSyncs, watch.ParallelSyncs)
				d.downAfter = max(d.downAfter, time.Duration(watch.DownAfter)*time.Millisecond)
				d.failoverTimeout = max(d.failoverTimeout, time.Duration(watch.FailoverTimeout)*time.Millisecond)
			}
		}
	}
	for _, group := range plan.Groups {
		d.masters = append(d.masters, d.all[group.Master])
	}
	d.servers, d.sentinels, d.replicas = d.all.where(isServer), d.all.where(isSentinel), d.all.where(isData).without(d.masters...)
	return d, nil
}

// fence is the number of replicas without which a master takes no writes.
func fence(config *scenarios.DataConfig) int {
	if config.MinReplicasMaxLag == 0 {
		return 0
	}
	return config.MinReplicasToWrite
}

func majorityOf(voters int) int { return voters/2 + 1 }

func (d *deployment) role(n *scenarios.Node) string {
	switch {
	case slices.Contains(d.masters, n):
		return "master"
	case isData(n):
		return "replica"
	case isSentinel(n):
		return "sentinel"
	}
	return "client"
}

// shape is the same for two deployments, each with some nodes marked, if they differ only in their
// names. Zones, hosts and nodes form a tree, so sorting each level is enough.
type shape struct {
	zones  [][]place
	labels map[*scenarios.Node]string
}

func shapeOf(d *deployment) shape {
	s := shape{labels: map[*scenarios.Node]string{}}
	s.zones = append(s.zones, d.all.where(func(n *scenarios.Node) bool { return n.Zone == "" }).hosts())
	for _, zone := range d.all.zones() {
		s.zones = append(s.zones, zone.hosts())
	}
	secrets := map[string]int{} // it matters only which passwords are equal
	for _, node := range d.all {
		label, all := d.role(node), []scenarios.Settings{node.Settings}
		if isSentinel(node) {
			all = append(all, node.Sentinel.Watches[0].Settings)
		}
		for _, settings := range all {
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
		for i, link := range d.Scenario.Network.Links {
			label += fmt.Sprint(" ", i, in(node, link.Between[0]), in(node, link.Between[1]))
		}
		s.labels[node] = label
	}
	return s
}

func (s shape) with(marked nodes) string {
	bag := func(parts []string) string {
		slices.Sort(parts)
		return "(" + strings.Join(parts, ",") + ")"
	}
	var zones []string
	for _, zone := range s.zones {
		var hosts []string
		for _, host := range zone {
			var labels []string
			for _, node := range host.nodes {
				labels = append(labels, s.labels[node]+strconv.FormatBool(slices.Contains(marked, node)))
			}
			hosts = append(hosts, bag(labels))
		}
		zones = append(zones, bag(hosts))
	}
	return zones[0] + bag(zones[1:]) // the first holds the hosts that are in no zone
}
