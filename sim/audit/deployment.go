package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/wire"
)

// deployment is a plan without steps, and its nodes by role. Where sentinels or data nodes differ in
// a setting, a field holds the largest value.
type deployment struct {
	*scenarios.Plan
	habits
	master                                              *scenarios.Node // of the first group
	all, servers, masters, replicas, sentinels, clients nodes

	parallelSyncs, quorum, stale int
	downAfter, failoverTimeout   time.Duration
	shortestDownAfter            time.Duration
	maxLag, writeEvery           time.Duration
	rate, bytesPerSecond         float64 // of the first group's writes

	fullSync time.Duration // how long it takes to copy and load the data
	// hold is how long a failure lasts: time enough to detect it, to fence the master and to fail over.
	hold time.Duration
	// patience is how much longer a run goes on if it has not recovered: time for two more elections,
	// for a client's kernel to give up on a connect, and for the full syncs.
	patience time.Duration

	withoutRestarts func() (*deployment, error) // withoutRestartSettings, made once
}

// habits are what a deployment's scenario does not hold.
type habits struct {
	alike       []string // the groups that it stands for
	masterNames []string // by which their sentinels know those
	stalls      [][]scenarios.Step
	recipe      bool                                // a failover by hand follows scenarios.PlannedFailover
	budget      func(workload string, pods int) int // may be nil
}

const longestFullSync = 8 * time.Hour

func newDeployment(s *scenarios.Scenario, h habits) (*deployment, error) {
	plan, err := s.Resolve()
	if err != nil {
		return nil, err
	}
	d := &deployment{Plan: plan, habits: h, master: &plan.Nodes[0], all: allNodes(plan)}
	d.withoutRestarts = sync.OnceValues(d.withoutRestartSettings)
	for _, group := range plan.Groups {
		d.masters = append(d.masters, d.all[group.Master])
	}
	d.servers, d.sentinels, d.clients = d.all.where(isServer), d.all.where(isSentinel), d.all.where(isClient)
	d.replicas = d.all.where(isData).without(d.masters...)
	for _, node := range d.all {
		d.takeIn(node)
	}
	const usualLag, failover, retries, connect = 10 * time.Second, 15 * time.Second, 2, 135 * time.Second
	d.hold = (max(d.downAfter, d.maxLag, usualLag) + failover + 4*d.writeEvery).Round(time.Second)
	d.patience = min(max(retries*2*d.failoverTimeout+2*failover, connect), 2*time.Hour)
	// The data grows while it is copied, and replicas may have to wait for each other's snapshots.
	config := d.master.Data
	size := float64(config.DataSize) + d.bytesPerSecond*(d.hold+connect).Seconds()
	d.fullSync = time.Duration(min(size/float64(config.SyncRate)+size/float64(config.LoadRate), 2*longestFullSync.Seconds()) * float64(time.Second))
	d.patience = (d.patience + d.podTime() + time.Duration(min(len(d.replicas)+1, 4))*d.fullSync).Round(time.Second)
	return d, nil
}

func (d *deployment) takeIn(node *scenarios.Node) {
	switch {
	case isClient(node):
		if d.writeEvery = max(d.writeEvery, node.Client.WriteEvery); node.Group == 0 {
			d.rate += rateOf(node.Client)
			d.bytesPerSecond += rateOf(node.Client) * float64(wire.WriteSize(node.Client.ValueSize))
		}
	case isSentinel(node):
		d.stale = max(d.stale, node.Sentinel.StaleSentinels)
		for _, watch := range node.Sentinel.Watches {
			d.quorum, d.parallelSyncs = max(d.quorum, watch.Quorum), max(d.parallelSyncs, watch.ParallelSyncs)
			d.downAfter = max(d.downAfter, time.Duration(watch.DownAfter)*time.Millisecond)
			d.shortestDownAfter = min(cmp.Or(d.shortestDownAfter, Forever), time.Duration(watch.DownAfter)*time.Millisecond)
			d.failoverTimeout = max(d.failoverTimeout, time.Duration(watch.FailoverTimeout)*time.Millisecond)
		}
	case fence(node.Data) > 0:
		d.maxLag = max(d.maxLag, node.Data.MinReplicasMaxLag)
	}
}

// loadTime is how long the master takes to load its data.
func (d *deployment) loadTime() time.Duration {
	return time.Duration(d.master.Data.DataSize/d.master.Data.LoadRate) * time.Second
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

// shapeOf tells pods apart by the names that podName gives them.
func shapeOf(d *deployment, podName func(*scenarios.Node) string) shape {
	s := shape{labels: map[*scenarios.Node]string{}}
	s.zones = append(s.zones, d.all.where(func(n *scenarios.Node) bool { return n.Zone == "" }).hosts())
	for _, zone := range d.all.zones() {
		s.zones = append(s.zones, zone.hosts())
	}
	var secrets scenarios.Labels // it matters only which passwords are equal
	named := map[string]bool{}   // a node that a setting names is like no other
	for _, node := range d.all {
		label, all := d.role(node), []scenarios.Settings{node.Settings}
		if isSentinel(node) {
			all = append(all, node.Sentinel.Watches[0].Settings)
		}
		for _, settings := range all {
			for _, name := range slices.Sorted(maps.Keys(settings)) {
				label += fmt.Sprintf(" %s=%q", name, secrets.Setting(name, settings[name]))
				for word := range strings.FieldsSeq(settings[name]) {
					named[word] = true
				}
			}
		}
		if inPod(node) {
			label += " " + podName(node)
		} else if node.Pod != "" {
			label += " " + d.WorkloadOf(node).Name
		}
		for i, link := range d.Scenario.Network.Links {
			label += fmt.Sprint(" ", i, in(node, link.Between[0]), in(node, link.Between[1]))
		}
		s.labels[node] = label
	}
	for _, node := range d.all {
		if named[node.Name] {
			s.labels[node] += " " + node.Name
		}
	}
	return s
}

func ownPodName(n *scenarios.Node) string { return n.Pod }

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
