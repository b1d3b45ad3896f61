package audit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sentsim/sentsim/internal/text"
	"github.com/sentsim/sentsim/scenarios"
	"github.com/sentsim/sentsim/sim/diagnose"
)

// onWorkload gives keys of a workload values: a path, its value, and so on.
func onWorkload(w *scenarios.WorkloadPlan, what, caveat string, pairs ...string) Change {
	c := Change{Text: what, Caveat: caveat, InFiles: true, sets: w.Name + pairs[0]}
	for pair := range slices.Chunk(pairs, 2) {
		path := "workloads." + w.Name + "." + pair[0]
		c.Fields, c.Lines = append(c.Fields, Field{w.Name, pair[0], pair[1]}), append(c.Lines, "--set "+path+"="+pair[1])
		c.edits = append(c.edits, func(_ *deployment, s *scenarios.Scenario) { _ = s.Set(path, pair[1]) }) // if it fails, the change is seen not to help
	}
	return c
}

// podRemedies gives nil for a cause whose remedies are the same without pods.
func podRemedies(o *outcome) []remedy {
	d := o.in
	w := d.WorkloadOf(d.master)
	if w == nil {
		return nil
	}
	switch o.cause {
	case diagnose.NoClaim:
		return []remedy{{onWorkload(w, "keep the data on a persistent volume", "", "redis.storage", scenarios.Claim)}}
	case diagnose.NoBudget:
		return []remedy{keepApart(d), {onWorkload(w, "let a drain evict one pod at a time", "", "maxUnavailable", "1")}}
	case diagnose.ProbeKillsLoading:
		return []remedy{{waitForLoading(d, w)}}
	case diagnose.SlowLookups:
		return []remedy{{useAddresses()}}
	case diagnose.FixedMaster:
		return []remedy{askSentinels(d)}
	case diagnose.NoPreStop, diagnose.HookLosesWrites:
		return []remedy{handOverInHook(d, w)}
	case diagnose.StaleSentinels:
		if s := d.WorkloadOf(d.sentinels[0]); s != nil && d.stale == 0 {
			return []remedy{keepIdentity(s)}
		}
	}
	return nil
}

// keepApart gives each pod of a workload a host of its own.
func keepApart(d *deployment) remedy {
	_, fields := d.apart()
	if len(fields) == 0 {
		return nil
	}
	return remedy{{
		Text: "require the pods to run on different nodes", Caveat: "The cluster then needs a node for each, and one more for a drain.", Fields: fields,
		edits: []edit{func(d *deployment, s *scenarios.Scenario) {
			all, _ := d.apart()
			arrange(s, all)
		}},
	}}
}

func (d *deployment) apart() (all nodes, changed []Field) {
	all = slices.Clone(d.all)
	for _, w := range d.Workloads {
		var taken []string
		for _, pod := range w.Members {
			host := d.Nodes[pod.Containers[0]].Host
			if slices.Contains(taken, host) && w.Kind != scenarios.PlainContainer {
				host, changed = all.freeName("node-"), append(changed, Field{w.Name, Apart, ""})
				for _, i := range pod.Containers {
					all[i] = new(*all[i])
					all[i].Host = host
				}
			}
			taken = append(taken, host)
		}
	}
	return all, slices.Compact(changed)
}

// addPods adds pods like a node's own to its workload.
func addPods(d *deployment, like *scenarios.Node, count int) remedy {
	w := d.WorkloadOf(like)
	total := len(w.Pods) + count
	c := Change{Text: fmt.Sprintf("run %d pods of %s", total, w.Name), Fields: []Field{{w.Name, Replicas, strconv.Itoa(total)}}}
	if w.Kind == scenarios.PlainContainer {
		c.Text = "add " + text.Count(count, strings.Replace(d.role(like), "master", "replica", 1))
	}
	c.edits = slices.Repeat([]edit{addPod(like.Name)}, count)
	if grown, err := d.with(c.edits...); err == nil && len(grown.all.zones()) > len(d.all.zones()) {
		c.Caveat = "The cluster then needs a third zone."
	}
	if sentinels := len(d.sentinels) + count; slices.ContainsFunc(w.Members[0].Containers, func(i int) bool { return isSentinel(&d.Nodes[i]) }) && d.quorum != majorityOf(sentinels) {
		return asOne(c, setQuorum(d, majorityOf(sentinels)))
	}
	return remedy{c}
}

// addPod puts the new pod on a host of its own if the others have one each.
func addPod(likeName string) edit {
	return func(d *deployment, s *scenarios.Scenario) {
		like := d.all[slices.Index(d.all.names(), likeName)]
		w, all := d.WorkloadOf(like), slices.Clone(d.all)
		host, zone := like.Host, like.Zone
		if peers := d.servers.where(func(n *scenarios.Node) bool { return d.WorkloadOf(n) == w }); !d.isOneMachine() && len(peers.hosts()) == len(w.Pods) {
			host, zone = all.freeName("node-"), nextZone(all, peers)
		}
		var names []string
		for _, old := range d.servers.where(func(n *scenarios.Node) bool { return n.Pod == like.Pod }) {
			node := *old
			if node.Name, node.Host, node.Zone = all.freeName("s"), host, zone; isData(old) {
				node.Name = all.freeName(prefix(s, 0) + "r")
			}
			if node.Pod = node.Name; inPod(old) {
				node.Pod = w.Name + "-" + strconv.Itoa(len(w.Pods))
			}
			add(&node, old)(d, s)
			all, names = append(all, &node), append(names, node.Name)
		}
		grown := &s.Workloads[slices.IndexFunc(s.Workloads, func(other scenarios.Workload) bool { return other.Name == w.Name })]
		grown.Pods = append(grown.Pods, names)
		if d.budget != nil && *w.MaxUnavailable == d.budget(w.Name, len(w.Pods)) { // or else advice has replaced it
			grown.MaxUnavailable = new(d.budget(w.Name, len(grown.Pods)))
		}
		arrange(s, all)
	}
}

// nextZone is where one more pod goes. Pods that are spread over zones stay spread, over three if there are fewer.
func nextZone(all, peers nodes) string {
	const usualZones = 3
	zones := all.zones()
	if len(peers.zones()) < 2 {
		return peers[0].Zone
	} else if len(zones) < usualZones && len(peers.zones()) == len(peers.hosts()) {
		return all.freeName("zone-")
	}
	taken := func(zone place) int { return len(peers) - len(peers.without(zone.nodes...)) }
	return slices.MinFunc(zones, func(a, b place) int { return taken(a) - taken(b) }).name
}

// waitForLoading gives a starting data node twice the time that a full sync takes.
func waitForLoading(d *deployment, w *scenarios.WorkloadPlan) Change {
	const period = 10
	probe, wait := w.Redis.StartupProbe, (2*d.fullSync + time.Minute).Round(time.Minute)
	pairs := []string{"redis.startupProbe.periodSeconds", strconv.Itoa(period), "redis.startupProbe.failureThreshold", strconv.Itoa(int(wait.Seconds()) / period)}
	if probe.Check != scenarios.CheckPing && probe.Check != scenarios.CheckSynced {
		pairs = append(pairs, "redis.startupProbe.check", scenarios.CheckPing)
	}
	return onWorkload(w, "give a data node "+text.Duration(wait)+" to load, with a start-up probe", "", pairs...)
}

func useAddresses() Change {
	return Change{
		Text: "give the master a fixed IP address, and monitor it by that", Fields: []Field{{Path: Addresses}},
		edits: []edit{set(isSentinel, "resolve-hostnames", unset), set(isSentinel, "announce-hostnames", unset), func(_ *deployment, s *scenarios.Scenario) { s.DNS = nil }},
	}
}

func askSentinels(d *deployment) remedy {
	var changes []Change
	for _, other := range d.Workloads {
		if !other.Scripts.Asks() && other.Kind != scenarios.PlainContainer {
			changes = append(changes, onWorkload(&other, "have a starting pod of "+other.Name+" ask the sentinels who the master is", "", "scripts.master", scenarios.MasterAsk))
		}
	}
	return asOne(changes...)
}

func keepIdentity(w *scenarios.WorkloadPlan) remedy {
	if w.Kind == scenarios.PlainContainer {
		return remedy{onWorkload(w, "let each sentinel keep its file, and with it its id", "", "sentinel.storage", scenarios.Claim)}
	}
	return remedy{onWorkload(w, "give each sentinel a myid line that goes with its pod's name", "", "scripts.sentinelId", scenarios.FixedID)}
}

// handOverInHook also keeps the pod's sentinel running, as that one leads the failover.
func handOverInHook(d *deployment, w *scenarios.WorkloadPlan) remedy {
	const wait, shutdown = 20, 10
	var pairs []string
	if w.Redis.PreStop != scenarios.PreStopPauseAndFailover {
		pairs = []string{"redis.preStop", scenarios.PreStopPauseAndFailover, "redis.preStopSeconds", strconv.Itoa(wait)}
	}
	if d.WorkloadOf(d.sentinels[0]) == w && w.Sentinel.PreStop == scenarios.None {
		pairs = append(pairs, "sentinel.preStop", scenarios.PreStopSleep, "sentinel.preStopSeconds", strconv.Itoa(wait))
	}
	if len(pairs) == 0 {
		return nil
	} else if *w.TerminationGracePeriodSeconds < wait+shutdown {
		pairs = append(pairs, "terminationGracePeriodSeconds", strconv.Itoa(wait+shutdown))
	}
	return remedy{onWorkload(w, "hand over in preStop: pause writes, fail over, and keep the sentinel up meanwhile", "", pairs...)}
}
